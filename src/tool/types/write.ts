/** `reins types`: compiles an entry's document, and writes its types or checks that they are up to date. */
import { basename, dirname } from "node:path";
import type { Call } from "../../app/types.ts";
import { ValidationError } from "../../base/errors.ts";
import { confirm } from "../../exec/confirm.ts";
import { readIfPresent } from "../../host/fs/files.ts";
import { applyChanges } from "../../host/fs/tree.ts";
import { loadEntry } from "../entry.ts";
import { compileApp } from "../ship/contents.ts";
import { generateTypes, listTypedOperations, TYPES_BANNER } from "./generate.ts";

export async function writeTypes(call: Call, { entry, check }: { entry: string; check?: boolean }): Promise<object> {
  const { session, options, files } = call;
  if (!options.out?.endsWith(".ts")) {
    const hint = `${options.hints?.repeat({ remove: "out" })} --out src/operations.d.ts`;
    throw new ValidationError({ subtype: "missing_flag", message: "--out must name a TypeScript file.", hint });
  }
  const path = files.resolve(options.out, "--out");
  const app = await loadEntry(entry, session.host);
  if (!app.document) {
    const message = `${app.name} has no \`openapi\` document to take types from.`;
    throw new ValidationError({ subtype: "no_document", message });
  }
  const { compiled } = await compileApp(app, session.host);
  const text = await generateTypes(compiled);

  // Git may check the file out with CRLF.
  const before = readIfPresent(path)?.toString().replaceAll("\r\n", "\n");
  const result = { path, operations: listTypedOperations(compiled).length, written: before !== text };
  if (before === text) return result;
  if (check) {
    const hint = options.hints?.repeat({ remove: "check" });
    throw new ValidationError({ subtype: "drift", message: `${path} is out of date.`, hint });
  }
  if (before !== undefined && !before.includes(TYPES_BANNER)) await confirm(call, `replace ${path}`);
  await applyChanges(dirname(path), new Map([[basename(path), { content: Buffer.from(text) }]]));
  return result;
}
