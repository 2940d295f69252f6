import { join } from "node:path";

export const startsAtHome = (path: string): boolean => /^~([/\\]|$)/.test(path);

export const expandHome = (path: string, home: string): string =>
  startsAtHome(path) ? join(home, path.slice(1)) : path;
