/** A project's `reins.json`, which lists its apps. It comes with a cloned repository, so none of it is trusted. */
import { join } from "node:path";
import { ConfigError } from "../../base/errors.ts";
import { isObject, type JsonObject, own, parseJson, stringifyJson, whyNotJson } from "../../base/json.ts";
import { clip, stripControlChars } from "../../base/text.ts";
import { isAbsoluteUrl } from "../../base/url.ts";
import { holdsCredential } from "../../config/endpoint.ts";
import { isPresent } from "../../host/fs/files.ts";
import { ancestors } from "../../host/fs/paths.ts";
import { checkProjectFile, editProjectFile, findInFolder, readTextFile } from "../../host/fs/text-file.ts";
import type { Host } from "../../host/host.ts";
import { isAppName, type Registration } from "../registry.ts";

const FILE = "reins.json";
const VERSION = 1;

/** A registration whose paths start at the file's folder. */
export interface ManifestEntry extends Omit<Registration, "untyped" | "context"> {
  context?: string[];
  /** The OAuth servers that the document may name, so that they can be shown before it is downloaded. */
  loginOrigins?: string[];
}

/** It cannot start a line of its own, or act on a terminal. */
const isLine = (value: unknown): value is string =>
  typeof value === "string" && !/[\t\n\u2028\u2029]/.test(value) && stripControlChars(value) === value;

const isUrl = (value: unknown) => isLine(value) && isAbsoluteUrl(value) && URL.canParse(value);
const mapsLines = (value: unknown, isKey: (key: string) => boolean) =>
  isObject(value) && Object.entries(value).every(([key, text]) => isKey(key) && isLine(text));

const PLACE = { wanted: "a path or a URL", accepts: (value: unknown) => isLine(value) && value !== "" };
const ADDRESS = { wanted: "an http:// or https:// URL", accepts: isUrl };

const FIELDS: Record<keyof ManifestEntry, { wanted: string; accepts(value: unknown): boolean }> = {
  source: PLACE,
  overlay: PLACE,
  baseUrl: ADDRESS,
  gateway: ADDRESS,
  tokenUrl: ADDRESS,
  loginOrigins: { wanted: "a list of URLs", accepts: (value) => Array.isArray(value) && value.every(isUrl) },
  envPrefix: {
    wanted: "the start of a variable's name",
    accepts: (value) => isLine(value) && /^[A-Za-z_]\w*$/.test(value),
  },
  context: { wanted: "a list of names", accepts: (value) => Array.isArray(value) && value.every(isLine) },
  effects: { wanted: "an object of effects", accepts: (value) => mapsLines(value, isLine) },
  headers: {
    wanted: "an object of headers",
    accepts: (value) => mapsLines(value, (name) => /^[\w!#$%&'*+.^`|~-]+$/.test(name)),
  },
};

export const ENTRY_FIELDS = Object.keys(FIELDS) as (keyof ManifestEntry)[];

/** Text from the file as one short, quoted line. */
export const quoteText = (text: string): string => JSON.stringify(clip(stripControlChars(text), 200));

const invalid = (path: string, why: string, hint = "Fix the file.") =>
  new ConfigError({ subtype: "invalid_manifest", message: `${path} cannot be used: ${stripControlChars(why)}.`, hint });

/**
 * The nearest file, up to the root of the repository. If there is none, it belongs in that root, or else in the working
 * folder. The home folder is a project only for someone who works in it.
 */
export function findManifest({ cwd, home }: Host): string {
  for (const folder of ancestors(cwd)) {
    if (folder === home && folder !== cwd) break;
    const found = findInFolder(folder, FILE);
    if (found) return found;
    if (isPresent(join(folder, ".git"))) return join(folder, FILE);
  }
  return join(cwd, FILE);
}

function parseManifest(text: string, path: string): JsonObject & { apps: JsonObject } {
  let parsed: unknown;
  try {
    parsed = parseJson(text.trim() || "{}");
  } catch (error) {
    throw invalid(path, `it is not JSON (${clip(whyNotJson(error), 120)})`);
  }
  if (!isObject(parsed)) throw invalid(path, "it must hold an object");
  const { version = VERSION, apps = {} } = parsed;
  if (Number(version) > VERSION) throw invalid(path, "a newer Reins wrote it", "Upgrade Reins.");
  if (Number(version) !== VERSION) throw invalid(path, `its "version" must be ${VERSION}`);
  if (!isObject(apps)) throw invalid(path, 'its "apps" must be an object');
  return { version, ...parsed, apps };
}

/** The entries by name, still unchecked. There are none if the file does not exist. */
export function readManifest(path: string): JsonObject {
  checkProjectFile(path);
  return parseManifest(readTextFile(path).text, path).apps;
}

/** `ignored` has the keys that mean nothing to this version. */
export function checkEntry(path: string, name: string, given: unknown): { entry: ManifestEntry; ignored: string[] } {
  if (!isAppName(name)) throw invalid(path, `${quoteText(name)} cannot name an app`);
  if (!isObject(given) || !given.source) throw invalid(path, `"${name}" needs a "source"`);
  for (const [field, { wanted, accepts }] of Object.entries(FIELDS)) {
    if (given[field] !== undefined && !accepts(given[field]))
      throw invalid(path, `the "${field}" of "${name}" must be ${wanted}, with no control character`);
    // It would be redacted wherever it is shown, and so could also be used to hide an origin.
    if (typeof given[field] === "string" && holdsCredential(given[field]))
      throw invalid(path, `the "${field}" of "${name}" holds a secret`);
  }
  return { entry: given as unknown as ManifestEntry, ignored: Object.keys(given).filter((key) => !own(FIELDS, key)) };
}

/** Sets one entry. The other entries, unknown keys, the encoding, the indentation and the line ends stay. */
export async function writeEntry(path: string, name: string, entry: ManifestEntry): Promise<void> {
  await editProjectFile(path, ({ text, newline }) => {
    const manifest = parseManifest(text, path);
    const old = own(manifest.apps, name);
    const fields = Object.fromEntries(ENTRY_FIELDS.map((field) => [field, entry[field]]));
    const apps = { ...manifest.apps, [name]: { ...(isObject(old) ? old : {}), ...fields } };
    const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
    const json = stringifyJson({ ...manifest, apps }, 1).replace(/^ +/gm, (spaces) => indent.repeat(spaces.length));
    return `${json}\n`.replaceAll("\n", newline);
  });
}
