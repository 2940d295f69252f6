import type { JsonObject } from "../base/json.ts";
import { clip } from "../base/text.ts";
import type { Problem } from "../model/operation.ts";
import { fileName, stringOf } from "./parse.ts";

/** The newest versions that Reins fully supports. In both specifications, a patch version adds no features. */
const NEWEST = { OpenAPI: "3.2", Overlay: "1.2" };

/** True if `version` has the features of `since`, which is a major and a minor number. */
export function isAtLeast(version: unknown, since: string): boolean {
  const [major = 0, minor = 0] = (stringOf(version) ?? "").split(".").map((part) => Number.parseInt(part, 10));
  const [sinceMajor = 0, sinceMinor = 0] = since.split(".").map(Number);
  return major > sinceMajor || (major === sinceMajor && minor >= sinceMinor);
}

export const isSwagger = (document: JsonObject): boolean => document.openapi === undefined;

/** Returns a warning if a file's version is newer than Reins knows. */
export function checkVersion(format: keyof typeof NEWEST, version: unknown, name: string): Problem[] {
  const newest = NEWEST[format];
  const next = newest.replace(/\d+$/, (minor) => `${Number(minor) + 1}`);
  if (!isAtLeast(version, next)) return [];
  return [
    {
      level: "warning",
      where: fileName(name),
      message: `${format} ${clip(`${version}`, 20)} is newer than Reins knows. It is read as ${newest}, so what it adds is ignored.`,
      fix: "Upgrade Reins, or check calls with --dry-run.",
      prominent: true,
    },
  ];
}
