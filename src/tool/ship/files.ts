import { dirname, join } from "node:path";
import { ConfigError, messageOf, ValidationError } from "../../base/errors.ts";
import { isObject, type JsonObject } from "../../base/json.ts";
import { isPresent, listFolder, readIfPresent, statOf } from "../../host/fs/files.ts";
import { explainUnwritable } from "../../host/fs/paths.ts";
import type { Tree } from "../../host/fs/tree.ts";

/** A file's path inside a folder, and its content. */
export type File = [path: string, content: string | Buffer];

/** A file that starts with `#!` is executable. */
export const treeOf = (files: File[]): Tree =>
  new Map(
    files.map(([path, text]) => [path, { content: Buffer.from(text), executable: `${text.slice(0, 2)}` === "#!" }]),
  );

export const jsonText = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;

/** Reads the package.json in a folder. The result is empty if there is none. */
export function packageIn(folder: string): JsonObject {
  const path = join(folder, "package.json");
  try {
    const parsed: unknown = JSON.parse(`${readIfPresent(path) ?? "{}"}`.trimStart());
    return isObject(parsed) ? parsed : {};
  } catch (error) {
    throw new ConfigError({
      subtype: "damaged_file",
      message: `${path} cannot be used: ${messageOf(error)}`,
      cause: error,
    });
  }
}

/** Refuses a path that leads through a file. */
export function checkReachable(path: string): void {
  const obstacle = explainUnwritable(dirname(path));
  if (obstacle)
    throw new ValidationError({
      subtype: "not_a_folder",
      message: `${obstacle} is not a folder. Nothing was written.`,
    });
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
