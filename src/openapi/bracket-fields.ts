import { type JsonObject, own, setOwn } from "../base/json.ts";
import type { Body } from "../model/command.ts";
import { mediaKind } from "../model/http.ts";

/** A form field of a curl command, such as `-F "include[]=a"` or `-d expires_after[seconds]=60`, inside JSON text. */
const BRACKET_FIELD = /\s(?:-F|--form|-d|--data(?:-urlencode)?) +(?:\\"|')?(\w+)\[([A-Za-z_]\w*)?\]=/g;

/**
 * Some documents give a form's lists and objects no encoding, while their own curl samples write them with brackets, and
 * the server ignores any other spelling. OpenAI's does. Such fields are marked to be sent as the samples send them.
 */
export function markBracketFields(body: Body | undefined, operation: JsonObject): void {
  const forms = body?.content.filter(({ mediaType }) => ["form", "multipart"].includes(mediaKind(mediaType))) ?? [];
  if (!forms.length) return;
  const samples = Object.entries(operation).filter(([key]) => key === "description" || key.startsWith("x-"));
  for (const [, name = "", key] of JSON.stringify(samples).matchAll(BRACKET_FIELD)) {
    for (const form of forms) {
      form.encoding ??= {};
      if (!own(form.encoding, name)) setOwn(form.encoding, name, key ? { style: "deepObject" } : { brackets: true });
    }
  }
}
