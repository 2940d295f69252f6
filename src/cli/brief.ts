/** Applies `--output brief` to a command's output. */
import type { Call } from "../app/types.ts";
import { PLACEHOLDER, placeholderName } from "../base/url.ts";
import { singular } from "../english/words.ts";
import { isStream } from "../http/reply.ts";
import { catalogModuleOf, lastWord } from "../model/command.ts";
import { chooseListFields, keepFields, toBrief } from "../output/brief.ts";
import type { BriefSubject, FieldPath } from "../output/brief-fields.ts";
import { asResult, type Printable } from "../output/render.ts";
import { streamOutput } from "../output/stream.ts";

export async function briefSubject({ session, command }: Pick<Call, "session" | "command">): Promise<BriefSubject> {
  const { returns, resolve, columns, operation } = command;
  const catalog = operation && (await session.catalog());
  const related = catalog?.list(catalogModuleOf(command.name, catalog.meta.api.mount)) ?? [];
  const paths = related.flatMap(({ path, detailPath }) => [path ?? "", detailPath ?? ""]);
  // What the list's own path takes says where the items are, and not which one is meant.
  const own = operation?.path.endsWith("}") ? [] : parametersIn(operation?.path ?? "");
  const takenIds = [...new Set(paths.flatMap(parametersIn))].filter((name) => !own.includes(name));
  const referenceIds = catalog?.modules().map(({ name }) => `${singular(lastWord(name)).replaceAll("-", "_")}_id`);
  return { returns, resolve, columns, takenIds, referenceIds };
}

const parametersIn = (path: string) => [...path.matchAll(PLACEHOLDER)].map(([, inner = ""]) => placeholderName(inner));

/** A reply that is not JSON has no fields, and stays as it is. */
export async function briefOutput(output: Printable, subject: BriefSubject): Promise<Printable> {
  const result = await asResult(output);
  if (result) return { data: toBrief(result.data, subject), meta: result.meta };
  const stream = "reply" in output && isStream(output.reply) ? streamOutput(output) : output;
  if (!("items" in stream)) return output;
  async function* items(batches: AsyncIterable<unknown[]>) {
    let fields: FieldPath[] = [];
    for await (const batch of batches) {
      if (!fields.length) fields = chooseListFields(batch, subject);
      yield batch.map((item) => keepFields(item, fields));
    }
  }
  return { ...stream, items: items(stream.items) };
}
