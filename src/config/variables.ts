import { join } from "node:path";
import { codeOf } from "../base/errors.ts";
import { readIfPresent } from "../host/fs/files.ts";
import type { Host } from "../host/host.ts";

export type Source = "environment" | "./.env" | "~/.env";

/** One place that variables come from. */
export interface Layer {
  source: Source;
  /** By the part of the name that follows the prefix. An empty value is no value. */
  get(suffix: string): string | undefined;
  /** Some variable's suffix starts like this. */
  hasAny(start: string): boolean;
}

/** An app's `APP_` variables. */
export interface Variables {
  /** In the order in which they win. */
  layers: Layer[];
  /** The full name: `TOKEN` is `GITEA_TOKEN`. */
  nameOf(suffix: string): string;
  /** The value that wins, or with `only` the one from that place. */
  find(suffix: string, only?: string): { value: string; source: Source } | undefined;
}

export async function loadVariables(
  host: Host,
  prefix: string,
  renamed: Record<string, string> = {},
): Promise<Variables> {
  const nameOf = (suffix: string) => renamed[suffix] ?? `${prefix}_${suffix}`;
  const layerOf = (source: Source, values: Host["env"]): Layer => ({
    source,
    get: (suffix) => values[nameOf(suffix)] || undefined,
    hasAny: (start) => Object.keys(values).some((name) => name.startsWith(nameOf(start))),
  });
  const layers = [layerOf("environment", host.env)];
  for (const [source, folder] of [
    ["./.env", host.cwd],
    ["~/.env", host.home],
  ] as const) {
    const bytes = source === "./.env" && host.cwd === host.home ? undefined : readDotenv(join(folder, ".env"));
    // Most such files are another program's, and are not worth loading a parser for. UTF-16 text is full of zeros.
    if (!bytes || ![`${prefix}_`, "\0", ...Object.values(renamed)].some((text) => bytes.includes(text))) continue;
    layers.push(layerOf(source, (await import("./dotenv.ts")).parseDotenv(bytes)));
  }
  return {
    layers,
    nameOf,
    find(suffix, only) {
      const layer = layers.find(({ source, get }) => source === (only ?? source) && get(suffix));
      return layer && { value: layer.get(suffix) ?? "", source: layer.source };
    },
  };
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
