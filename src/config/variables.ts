import { join } from "node:path";
import { codeOf } from "../base/errors.ts";
import { memoize } from "../base/memoize.ts";
import { readIfPresent } from "../host/fs/files.ts";
import type { Host } from "../host/host.ts";

export type Source = "environment" | "./.env" | "~/.env";

/** One place that variables come from. */
export interface Layer {
  source: Source;
  /** Looks a variable up by the part of its name that follows the prefix. An empty one counts as unset. */
  get(suffix: string): string | undefined;
}

/** An app's `APP_` variables. */
export interface Variables {
  /** In the order in which they win. */
  layers: Layer[];
  /** The full name: `TOKEN` is `GITEA_TOKEN`. */
  nameOf(suffix: string): string;
  /** The value that wins, or with `only` the one from that place. */
  find(suffix: string, only?: string): { value: string; source: Source } | undefined;
  /** Like `find`, but ignores `./.env`: a folder that was cloned from someone else may not make this choice. */
  findTrusted(suffix: string): string | undefined;
  /** Takes a variable's full name. */
  isSet(name: string): boolean;
}

/** The variables that AWS's own tools read. They have no prefix. */
const AWS_NAME = /^AWS_/;

export async function loadVariables(
  host: Host,
  prefix: string,
  renamed: Record<string, string> = {},
): Promise<Variables> {
  const nameOf = (suffix: string) => renamed[suffix] ?? (AWS_NAME.test(suffix) ? suffix : `${prefix}_${suffix}`);
  const places = new Map<Source, Host["env"]>([["environment", host.env]]);
  // UTF-16 text is full of zeros.
  const signs = [`${prefix}_`, "AWS_", "\0", ...Object.values(renamed)];
  for (const [source, bytes] of readDotenvFiles(host)) {
    // Most such files are another program's, and are not worth loading a parser for.
    if (bytes && signs.some((text) => bytes.includes(text))) places.set(source, await parseDotenv(bytes));
  }
  const layers = [...places].map(
    ([source, values]): Layer => ({ source, get: (suffix) => values[nameOf(suffix)] || undefined }),
  );
  return {
    layers,
    nameOf,
    find(suffix, only) {
      const layer = layers.find(({ source, get }) => source === (only ?? source) && get(suffix));
      return layer && { value: layer.get(suffix) ?? "", source: layer.source };
    },
    findTrusted: (suffix) => layers.find(({ source, get }) => source !== "./.env" && get(suffix))?.get(suffix),
    isSet: (name) => [...places.values()].some((values) => values[name]),
  };
}

/** They are read once in a run, however many apps it opens. */
const readDotenvFiles = memoize(
  ({ cwd, home }: Host): Map<Source, Buffer | undefined> =>
    new Map([
      ["./.env", cwd === home ? undefined : readDotenv(join(cwd, ".env"))],
      ["~/.env", readDotenv(join(home, ".env"))],
    ]),
);

async function parseDotenv(bytes: Uint8Array): Promise<Record<string, string>> {
  const [{ parse }, { decodeText }] = await Promise.all([import("dotenv"), import("../base/encoding.ts")]);
  return parse(decodeText(bytes));
}

/** A file that belongs to another user is not this user's settings. */
function readDotenv(path: string): Buffer | undefined {
  try {
    return readIfPresent(path);
  } catch (error) {
    if (codeOf(error) === "EACCES") return undefined;
    throw error;
  }
}
