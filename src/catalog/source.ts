import { join } from "node:path";
import { hashText } from "../base/hash.ts";
import { isObject } from "../base/json.ts";
import { BUILD } from "../base/version.ts";
import { type OpenFile, statOf } from "../host/fs/files.ts";
import { type Stored, stored } from "../host/fs/stored.ts";
import type { StatedEffects } from "../model/effects.ts";
import type { Reply } from "../model/http.ts";
import type { Api } from "../model/operation.ts";

/** Where an app's document is, and the settings that affect its catalog. */
export interface DocumentSettings {
  /** An absolute path, or a URL. Absent where only a prebuilt catalog is shipped. */
  source?: string;
  overlay?: string;
  /** The document's first base URL and OAuth endpoints are kept, whatever later versions say. */
  pinned?: boolean;
  /** A catalog that ships with the app, used until a newer one is made. */
  prebuilt?(): OpenFile | undefined;
  /** Identifies the app's build, so that a new build does not use an older one's catalog. */
  edition?: number;
  /** The path of a name map that is kept with the app's code, if it exists. Its names win over those stored here. */
  names?: string;
}

export interface CatalogSource extends DocumentSettings {
  context: string[];
  effects?: StatedEffects;
  /** First words that generated commands may not have. */
  reserved: string[];
  /** The names of the app's declared commands. */
  declared?: string[];
  mount?: string;
  folders: { state: string; cache: string };
  /** The account whose credentials download the document. Each account has its own catalog. */
  account?: string;
  /** Sends a GET, with credentials if the URL is the API's. It rejects unless the status is 2xx or 304. */
  download(url: string, headers: Record<string, string>, patient: boolean): Promise<Reply>;
}

/** The URLs that are kept from the first version of a remote document. */
export interface Pins {
  baseUrl?: string;
  schemes: Api["schemes"];
}

/** Identifies the build of Reins and the settings that a catalog depends on. */
export function hashSettings(from: Omit<CatalogSource, "download">): string {
  const { source, overlay, context, effects, reserved, declared, mount, edition } = from;
  return `${BUILD} ${hashText(JSON.stringify([source, overlay, context, effects, reserved, declared, mount, edition]))}`;
}

/** An account's file name has two hashes, which makes a collision between accounts very unlikely. */
export const catalogPath = ({ folders }: Pick<CatalogSource, "folders">, account?: string): string =>
  join(
    folders.cache,
    account ? `catalog-${hashText(account)}-${hashText(`${account.length}${account}.`)}.bin` : "catalog.bin",
  );

/** Returns text that changes whenever a file does. It includes ctime, since copies often keep their mtime. */
export function fileSignature(path: string): string {
  const stats = statOf(path);
  return stats ? `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : "";
}

export type NameMap = Stored<{ names: Record<string, string> }>;

export const NAME_MAP_VERSION = 1;

export const nameMapAt = (path: string): NameMap => stored(path, NAME_MAP_VERSION, ({ names }) => isObject(names));

export const nameMap = (state: string): NameMap => nameMapAt(join(state, "names.json"));

/** The file name of an app's name map in its project. */
export const namesFile = (app: string): string => `${app}.names.json`;

export const pins = (state: string): Stored<Pins> =>
  stored(join(state, "pins.json"), 1, ({ schemes }) => isObject(schemes));
