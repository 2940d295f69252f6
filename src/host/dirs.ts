import { dirname, join, resolve } from "node:path";
import envPaths from "env-paths";
import type { Host } from "./host.ts";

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

/** A folder and each of its parents, the nearest first. */
export const ancestors = (dir: string): string[] => (dirname(dir) === dir ? [dir] : [dir, ...ancestors(dirname(dir))]);
