import { join } from "node:path";
import { isPresent, listFolder, readIfPresent, statOf } from "../../host/files.ts";
import type { Tree } from "../../host/tree.ts";
import { ValidationError } from "../../model/errors.ts";
import { isObject, type JsonObject } from "../../model/json.ts";

/** A file's path inside a folder, and its content. */
export type File = [path: string, content: string | Buffer];

/** A file that starts with `#!` is executable. */
export const treeOf = (files: File[]): Tree =>
  new Map(
    files.map(([path, text]) => [path, { content: Buffer.from(text), executable: `${text.slice(0, 2)}` === "#!" }]),
  );

export const jsonText = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;

/** The package.json in a folder. It is empty if there is none. */
export function packageIn(folder: string): JsonObject {
  const parsed: unknown = JSON.parse(`${readIfPresent(join(folder, "package.json")) ?? "{}"}`.trimStart());
  return isObject(parsed) ? parsed : {};
}

/** Refuses anything but a new folder, or one that holds nothing more than a new Git repository. */
export function checkEmpty(folder: string): void {
  const isFolder = statOf(folder)?.isDirectory();
  if (isFolder ? listFolder(folder).every((name) => name === ".git") : !isPresent(folder)) return;
  throw new ValidationError({
    subtype: "not_empty",
    message: `${folder} ${isFolder ? "is not empty" : "exists, and is not a folder"}. Nothing was written.`,
    hint: "Name a new or empty folder.",
  });
}
