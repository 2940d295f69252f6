import { createHash } from "node:crypto";
import { basename } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { ConfigError, InternalError, isReinsError } from "../base/errors.ts";
import { isAbsoluteUrl } from "../base/url.ts";
import { fileFault, readBytes, statOf, writeAtomically } from "../host/fs/files.ts";
import { collect } from "../http/reply.ts";
import type { Reply } from "../model/http.ts";
import type { Api } from "../model/operation.ts";
import { type Compiled, compile } from "../openapi/compile.ts";
import { MAX_DOCUMENT_BYTES, tooLarge, unusable } from "../openapi/parse.ts";
import { type Catalog, type CatalogMeta, openCatalog, type Stamp } from "./catalog.ts";
import { memoryFile } from "./pack.ts";
import {
  type CatalogSource,
  catalogPath,
  fileSignature,
  hashSettings,
  nameMap,
  nameMapAt,
  type Pins,
  pins,
} from "./source.ts";
import { writeCatalog } from "./write.ts";

export interface Rebuilt {
  catalog: Catalog;
  /** The name of every operation, past and present. Absent if the document had not changed. */
  names?: Record<string, string>;
  /** Stores the catalog, its names and its pins. Nothing is stored before this. */
  save(): Promise<void>;
}

export interface RebuildOptions {
  /** The existing catalog. If the remote document has not changed, this is returned and nothing is compiled. */
  unless?: Catalog;
  /** Take the base URL and OAuth endpoints from the document, and not from what was pinned. */
  repin?: boolean;
  /** Give up soon on a slow server, because there is an old catalog to fall back on. */
  hurried?: boolean;
  /** The catalog is for other machines, so it may hold no path of this one. */
  portable?: boolean;
  /** Changes what was compiled, before the catalog and the names are made from it. */
  revise?(compiled: Compiled): Compiled;
}

/** Reads a document and compiles it. */
export async function rebuild(from: CatalogSource, options: RebuildOptions = {}): Promise<Rebuilt> {
  const { unless, repin, hurried, portable, revise = (compiled) => compiled } = options;
  const { source, overlay, folders } = from;
  if (!source) {
    const message = "This app's commands were fixed when it was built, so there is no document to read.";
    throw new ConfigError({ subtype: "no_document", message, hint: "Install a newer version of it." });
  }
  const label = (where: string) => (portable ? basename(where.replace(/\?.*/, "")) : where);
  const stamps: Stamp[] = [];
  const download = (url: string, headers = {}) => from.download(url, headers, !hurried);
  const read = async (where: string) =>
    isAbsoluteUrl(where) ? readBody(await download(where), where) : readLocal(where, label(where), stamps);

  const reply = isAbsoluteUrl(source) ? await download(source, conditionalHeaders(unless?.meta)) : undefined;
  const unchanged = unless && { catalog: unless, save: async () => {} };
  if (unchanged && reply?.status === 304) return unchanged;
  const bytes = reply ? await readBody(reply, source) : readLocal(source, source, stamps);
  const digest = reply && createHash("sha1").update(bytes).digest("hex");
  if (unchanged && digest && digest === unless.meta.digest) return unchanged;

  const previous = (await nameMap(folders.state).read())?.names;
  const original = await compile(
    { bytes, name: source },
    {
      location: reply ? new URL(reply.url) : pathToFileURL(source),
      fetch: (url) => read(url.protocol === "file:" ? fileURLToPath(url) : url.href),
      overlay: overlay ? { bytes: await read(overlay), name: label(overlay) } : undefined,
      context: from.context,
      effects: from.effects,
      reserved: from.reserved,
      declared: from.declared,
      mount: from.mount,
      previous: mergeNames(previous, await readProjectNames(from, stamps)),
    },
  );
  const compiled = revise(original);
  const pinned = await readPins(from, repin);
  const { api, baseUrl } = withPins(compiled, pinned);
  const { etag, "last-modified": lastModified } = reply?.headers ?? {};
  const meta = {
    recipe: hashSettings(from),
    api,
    baseUrl,
    commands: compiled.commands.length,
    readsTakeBodies: compiled.commands.some(({ operation }) => operation.effect === "read" && !!operation.body),
    stamps: portable ? [] : stamps,
    etag,
    lastModified,
    digest,
  };
  const { names } = compiled;
  const packed = writeCatalog(compiled, meta);
  const catalog = openCatalog(memoryFile(packed));
  if (!catalog) throw new InternalError({ message: "The new catalog cannot be read." });

  return {
    catalog,
    names,
    async save() {
      if (JSON.stringify(names) !== JSON.stringify(previous)) await nameMap(folders.state).write({ names });
      if (from.pinned && !pinned) await pins(folders.state).write({ baseUrl, schemes: oauthSchemes(api) });
      // A catalog is only a cache. If it cannot be saved, the next run rebuilds it.
      await writeAtomically(catalogPath(from, from.account), packed, { mode: 0o600, fsync: false }).catch(() => {});
    },
  };
}

async function readProjectNames(
  { names }: CatalogSource,
  stamps: Stamp[],
): Promise<Record<string, string> | undefined> {
  if (!names) return undefined;
  stamps.push([names, fileSignature(names)]);
  return (await nameMapAt(names).read())?.names;
}

async function readPins(from: CatalogSource, repin = false): Promise<Pins | undefined> {
  if (!from.pinned || repin) return undefined;
  return readShippedPins(from) ?? pins(from.folders.state).read();
}

/** A built app keeps the URLs that its author saw, whatever a user's first download says. */
function readShippedPins({ prebuilt }: CatalogSource): Pins | undefined {
  const file = prebuilt?.();
  const meta = file && openCatalog(file)?.meta;
  file?.close();
  return meta && { baseUrl: meta.baseUrl, schemes: oauthSchemes(meta.api) };
}

/** The project's names win. A stored name is dropped if the project gives it to another operation. */
function mergeNames(stored: Record<string, string> = {}, shipped?: Record<string, string>): Record<string, string> {
  if (!shipped) return stored;
  const taken = new Set(Object.values(shipped));
  return { ...Object.fromEntries(Object.entries(stored).filter(([, name]) => !taken.has(name))), ...shipped };
}

const conditionalHeaders = ({ etag, lastModified }: Partial<CatalogMeta> = {}) => ({
  ...(etag && { "if-none-match": etag }),
  ...(lastModified && { "if-modified-since": lastModified }),
});

async function readBody(reply: Reply, name: string): Promise<Buffer> {
  if (Number(reply.headers["content-length"]) > MAX_DOCUMENT_BYTES) {
    // Leaving the loop closes the connection.
    for await (const _ of reply.rest ?? []) break;
    throw tooLarge(name);
  }
  return collect(reply, MAX_DOCUMENT_BYTES, () => tooLarge(name));
}

function readLocal(path: string, name: string, stamps: Stamp[]): Buffer {
  try {
    // The signature is taken before the read, so that the next run notices a change between the two.
    stamps.push([path, fileSignature(path)]);
    const stats = statOf(path);
    if (stats && !stats.isFile()) throw unusable(name, "is not a regular file");
    if (stats && stats.size > MAX_DOCUMENT_BYTES) throw tooLarge(name);
    return readBytes(path);
  } catch (error) {
    throw isReinsError(error) ? error : unusable(name, `cannot be read: ${fileFault(error)}`, { cause: error });
  }
}

const oauthSchemes = ({ schemes }: Api) =>
  Object.fromEntries(
    Object.entries(schemes).filter(([, scheme]) => scheme.flows ?? scheme.openIdConnectUrl ?? scheme.oauth2MetadataUrl),
  );

/** Applies the pinned URLs, so that a later version of a document cannot send credentials to a new place. */
function withPins({ api, baseUrl }: Compiled, pinned?: Pins): Pick<Compiled, "api" | "baseUrl"> {
  if (!pinned) return { api, baseUrl };
  const unpinned = Object.entries(api.schemes).map(
    ([name, { flows, openIdConnectUrl, oauth2MetadataUrl, ...rest }]) => [name, rest],
  );
  return { api: { ...api, schemes: { ...Object.fromEntries(unpinned), ...pinned.schemes } }, baseUrl: pinned.baseUrl };
}
