import { mediaKind, type Reply } from "../model/http.ts";
import { checkNotCutOff, collect, isStream, readJson, readReplyText } from "./reply.ts";

/** A reply as code wants it: parsed JSON, an array of a stream's values, text, bytes, or `null` if it is empty. */
export async function readData(reply: Reply): Promise<unknown> {
  const bytes = await collect(reply);
  const json = bytes.length ? await readJson(reply) : null;
  if (isStream(reply)) {
    const values: unknown[][] = [];
    for await (const batch of (await import("./events.ts")).readStreamValues(reply)) values.push(batch);
    return values.flat();
  }
  if (json !== undefined) return json;
  checkNotCutOff(reply);
  const type = reply.headers["content-type"];
  return type && mediaKind(type) === "binary" ? bytes : readReplyText(reply);
}
