import { join } from "node:path";
import { hashText } from "../base/hash.ts";
import { isObject } from "../base/json.ts";
import { BUILD } from "../base/version.ts";
import { type OpenFile, statOf } from "../host/fs/files.ts";
import { type Stored, stored } from "../host/fs/stored.ts";
import type { StatedEffects } from "../model/effects.ts";
import type { Reply } from "../model/http.ts";
import type { Api } from "../model/operation.ts";

/** An app's document, and what shapes the catalog that is made from it. */
export interface DocumentSettings {
  /** An absolute path, or a URL. Absent where only a prebuilt catalog is shipped. */
  source?: string;
  overlay?: string;
  /** The document's first base URL and OAuth endpoints are kept, whatever later versions say. */
  pinned?: boolean;
  /** A catalog that ships with the app, used until a newer one is made. */
  prebuilt?(): OpenFile | undefined;
  /** Tells one build of the app from another, so that no catalog outlives the build that made it. */
  edition?: number;
  /** The path of a name map that is kept with the app's code, if it exists. Its names win over those stored here. */
  names?: string;
}

export interface CatalogSource extends DocumentSettings {
  context: string[];
  effects?: StatedEffects;
  /** First words that generated commands may not have. */
  reserved: string[];
  folders: { state: string; cache: string };
  /** Whose view of the document this is, where it is downloaded with credentials. */
  account?: string;
  /** A GET that resolves for 2xx and 304, with credentials if the URL is the API's. */
  download(url: string, headers: Record<string, string>, patient: boolean): Promise<Reply>;
}

export interface Pins {
  baseUrl?: string;
  schemes: Api["schemes"];
}

export const hashSettings = ({ source, overlay, context, effects, reserved, edition }: CatalogSource): string =>
  `${BUILD} ${hashText(JSON.stringify([source, overlay, context, effects, reserved, edition]))}`;

/** Two hashes, so that no two accounts are likely ever to share a file. */
export const catalogPath = ({ folders }: CatalogSource, account?: string): string =>
  join(
    folders.cache,
    account ? `catalog-${hashText(account)}-${hashText(`${account.length}${account}.`)}.bin` : "catalog.bin",
  );

/** What changes when a file does. The change time is included, since copies often keep the modification time. */
export function fileSignature(path: string): string {
  const stats = statOf(path);
  return stats ? `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : "";
}

export type NameMap = Stored<{ names: Record<string, string> }>;

export const NAME_MAP_VERSION = 1;

export const nameMapAt = (path: string): NameMap => stored(path, NAME_MAP_VERSION, ({ names }) => isObject(names));

export const nameMap = (state: string): NameMap => nameMapAt(join(state, "names.json"));

/** What an app's name map is called in its project. */
export const namesFile = (app: string): string => `${app}.names.json`;

export const pins = (state: string): Stored<Pins> =>
  stored(join(state, "pins.json"), 1, ({ schemes }) => isObject(schemes));
