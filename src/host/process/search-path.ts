import { accessSync, constants } from "node:fs";
import { delimiter, isAbsolute, join, resolve } from "node:path";
import { statOf } from "../fs/files.ts";
import type { Host } from "../host.ts";

export const isWindows = process.platform === "win32";

/** The folders on `PATH`, less any that depend on the working folder. */
export const searchPath = ({ env }: Host): string[] =>
  (env.PATH ?? "")
    .split(delimiter)
    .filter(isAbsolute)
    .map((folder) => resolve(folder));

/** Every program of a name in these folders, in the order in which a shell would try them. */
export function programsNamed(name: string, host: Host, folders = searchPath(host)): string[] {
  const endings = isWindows ? (host.env.PATHEXT ?? ".COM;.EXE;.BAT;.CMD").toLowerCase().split(";") : [""];
  return folders.flatMap((folder) => endings.map((ending) => join(folder, name + ending))).filter(isProgram);
}

function isProgram(path: string): boolean {
  try {
    const stats = statOf(path);
    return !!stats?.isFile() && (isWindows || !!(stats.mode & 0o111));
  } catch {
    return false; // A shell passes over a folder that it may not enter.
  }
}

export function isWritable(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
