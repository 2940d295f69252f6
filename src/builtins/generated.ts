/** Writes generated Markdown into a folder that an author also edits. `skills` and `docs` share this. */
import { isUtf8 } from "node:buffer";
import { join } from "node:path";
import type { Call } from "../app/types.ts";
import { ValidationError } from "../base/errors.ts";
import { joinNames } from "../base/nearest.ts";
import { applyChanges, type Changes, readTree, type Tree, type TreeFile } from "../host/fs/tree.ts";
import { mergeGenerated, withoutGenerated } from "../manual/markers.ts";
import type { Result } from "../model/result.ts";
import { toggle } from "./builtin.ts";

export const CHECK = toggle("Write nothing, and exit 2 if the files are out of date");

export interface Generated {
  /** The app that the markers name. */
  app: string;
  dir: string;
  files: Map<string, string>;
  /** The one folder in `dir` where pages of earlier runs may be left. */
  pages: string;
}

/** Decodes a file that will be written back. It refuses invalid UTF-8, since decoding that would lose bytes. */
export function editableText({ content }: TreeFile, file: string): string {
  if (isUtf8(content)) return content.toString().replace(/^\ufeff/, "");
  throw new ValidationError({ subtype: "unreadable_file", message: `${file} is not text in UTF-8.` });
}

/** Works out the changes that bring `present` up to date. It throws if a file cannot be changed safely. */
export function planChanges({ app, dir, files, pages }: Generated, present: Tree): Changes {
  const changes: Changes = new Map();
  const leftovers = [...present]
    .filter(([path, { content }]) => path.startsWith(`${pages}/`) && content.includes("<!-- reins:"))
    .map(([path]) => path);
  for (const path of new Set([...leftovers, ...files.keys()])) {
    const file = present.get(path);
    const fullPath = join(dir, path);
    const before = file && editableText(file, fullPath);
    const after = updateText(before, files.get(path), app, fullPath);
    if (after !== before) changes.set(path, after === undefined ? undefined : { content: Buffer.from(after) });
  }
  return changes;
}

/** Returns a file's new text, or `undefined` if it should not exist. `fresh` is absent if it is no longer generated. */
function updateText(before: string | undefined, fresh: string | undefined, app: string, file: string) {
  if (before === undefined) return fresh;
  return fresh ? mergeGenerated(before, fresh, file) : withoutGenerated(before, app, file);
}

/** Writes what has changed, or with `check` fails if anything has. */
export async function writeGenerated(call: Call, generated: Generated, check = false): Promise<Result> {
  const { dir, files, pages } = generated;
  const isOurs = (path: string) =>
    files.has(path) || path === pages || (path.startsWith(`${pages}/`) && path.endsWith(".md"));
  const changes = planChanges(generated, readTree(dir, isOurs));
  if (check && changes.size) {
    throw new ValidationError({
      subtype: "drift",
      message: `${dir} is out of date: ${joinNames([...changes.keys()], 10)}.`,
      hint: call.options.hints?.repeat({ remove: "check" }),
    });
  }
  await applyChanges(dir, changes);
  const written = [...changes.values()].filter(Boolean).length;
  return { data: { path: dir, files: files.size, written, removed: changes.size - written } };
}
