import { dirname, join, resolve } from "node:path";
import envPaths from "env-paths";
import type { Host } from "../host.ts";
import { isPresent, statOf } from "./files.ts";

export const dirsUnder = (root: string): Host["dirs"] => ({
  config: join(root, "config"),
  cache: join(root, "cache"),
  state: join(root, "state"),
});

/** The platform's folders for Reins, or those under `REINS_HOME`. */
export function reinsDirs(): Host["dirs"] {
  if (process.env.REINS_HOME) return dirsUnder(resolve(process.env.REINS_HOME));
  const { config, cache, log, data } = envPaths("reins", { suffix: "" });
  // On Linux `log` is the XDG state folder. Elsewhere it is a folder that cleaning tools empty.
  return { config, cache, state: process.platform === "linux" ? log : data };
}

/** The folders of a CLI that runs by itself, and not as `reins NAME`. */
export const cliFolders = (dirs: Host["dirs"], name: string): { state: string; cache: string } => ({
  state: join(dirs.config, "clis", name),
  cache: join(dirs.cache, "clis", name),
});

/** A folder and each of its parents, the nearest first. */
export const ancestors = (dir: string): string[] => (dirname(dir) === dir ? [dir] : [dir, ...ancestors(dirname(dir))]);

/** The folder of the package that a file belongs to, or the file's own if there is none. */
export const packageRoot = (file: string): string =>
  ancestors(dirname(file)).find((folder) => statOf(join(folder, "package.json"))) ?? dirname(file);

/** The folder that Reins is installed in. */
export const reinsRoot = (): string => packageRoot(import.meta.filename);

export const startsAtHome = (path: string): boolean => /^~([/\\]|$)/.test(path);

export const expandHome = (path: string, home: string): string =>
  startsAtHome(path) ? join(home, path.slice(1)) : path;

/** Finds the file or broken link that prevents creating a folder, at the folder's own path or at a parent's. */
export function explainUnwritable(folder: string): string | undefined {
  const nearest = ancestors(folder).find(isPresent);
  return nearest && !statOf(nearest)?.isDirectory() ? nearest : undefined;
}
