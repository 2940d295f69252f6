import { join } from "node:path";
import { messageOf } from "../base/errors.ts";
import { isAbsoluteUrl } from "../base/url.ts";
import { listFolder, openFile, statOf, touch, writeAtomically } from "../host/fs/files.ts";
import { type Catalog, openCatalog } from "./catalog.ts";
import type { RebuildOptions } from "./rebuild.ts";
import { type CatalogSource, catalogPath, fileSignature, hashSettings } from "./source.ts";

const HOUR = 3_600_000;
const MINUTE = 60_000;
/** How many milliseconds a process that runs many commands waits before it checks the local files again. */
const FILE_CHECK_INTERVAL = 50;

/** Holds an app's catalog, and rebuilds it when the document changes. */
export interface CatalogCache {
  /** The cached catalog, if any. Reading it does no I/O. */
  readonly stored: Catalog | undefined;
  /** Why the catalog in use may be out of date. */
  readonly stale: string | undefined;
  /** Returns the catalog. It is first built if there is none, or revalidated if a check is due. */
  current(): Promise<Catalog>;
  /** Revalidates the document after a command was not found. Returns true if the catalog changed. */
  lookAgain(): Promise<boolean>;
  /** Reads the document now. On failure it throws, and the old catalog is kept. */
  refresh(options?: RebuildOptions): Promise<Catalog>;
}

export function createCatalogCache(source: CatalogSource): CatalogCache {
  const remote = isAbsoluteUrl(source.source ?? "");
  let { catalog, path } = findStored(source);
  const borrowed = !catalog && remote && !source.account ? borrowCatalog(source) : undefined;
  // A borrowed catalog has never been checked, so its first use tries to download the document.
  let checkedAt = catalog?.file.modified ?? 0;
  catalog ??= borrowed?.catalog;
  path ??= borrowed?.path;
  let filesCheckedAt = 0;
  let stale: string | undefined;
  let pending: Promise<Catalog> | undefined;

  // A marker is an empty file whose modification time tells other processes when something last happened.
  const marker = (name: string) => join(source.folders.cache, name);
  const markedRecently = (name: string) => isWithin(statOf(marker(name))?.mtimeMs, MINUTE);
  const mark = (name: string) => writeAtomically(marker(name), "", { fsync: false }).catch(() => {});

  /** True unless a local file or a setting has changed. A prebuilt catalog depends on neither. */
  const matchesFiles = (one: Catalog) => !path || isUpToDate(one, source);

  async function refresh(options?: RebuildOptions): Promise<Catalog> {
    const { rebuild } = await import("./rebuild.ts");
    const rebuilt = await rebuild(source, options);
    await rebuilt.save();
    if (rebuilt.catalog !== catalog) path = catalogPath(source, source.account);
    else if (path) touch(path);
    else await mark("checked");
    catalog = rebuilt.catalog;
    checkedAt = Date.now();
    stale = undefined;
    return catalog;
  }

  /** Revalidates the document, and keeps the old catalog on failure. Concurrent callers share one check. */
  function check(old: Catalog | undefined): Promise<Catalog> {
    const isReusable = old && old !== borrowed?.catalog && matchesFiles(old);
    pending ??= refresh({ unless: isReusable ? old : undefined, hurried: !!old })
      .catch(async (error) => {
        if (!old) throw error;
        stale = messageOf(error);
        if (remote) await mark("failed");
        return old;
      })
      .finally(() => {
        pending = undefined;
      });
    return pending;
  }

  return {
    get stored() {
      return catalog;
    },
    get stale() {
      return stale;
    },
    async current() {
      if (!catalog) return check(undefined);
      if (!pending && isWithin(filesCheckedAt, FILE_CHECK_INTERVAL)) return catalog;
      filesCheckedAt = Date.now();
      // A prebuilt catalog has no file to touch, so a marker records its last check.
      const due =
        remote && !isWithin(checkedAt, HOUR) && (!!path || !isWithin(statOf(marker("checked"))?.mtimeMs, HOUR));
      if (!due && matchesFiles(catalog)) return catalog;
      if (!remote || !markedRecently("failed")) return check(catalog);
      stale ??= "The last check of the document failed.";
      return catalog;
    },
    async lookAgain() {
      const old = catalog;
      if (!remote && old && !stale && !matchesFiles(old)) return (await check(old)) !== old;
      if (!remote || stale || markedRecently("probed")) return false;
      await mark("probed");
      return (await check(old)) !== old;
    },
    refresh,
  };
}

const isUpToDate = ({ meta }: Catalog, source: Omit<CatalogSource, "download">) =>
  meta.recipe === hashSettings(source) && meta.stamps.every(([file, was]) => fileSignature(file) === was);

/** The cached catalog of a local document, unless it must be rebuilt. */
export function openIfUpToDate(source: Omit<CatalogSource, "download">): Catalog | undefined {
  const file = openFile(catalogPath(source));
  const catalog = file && openCatalog(file);
  if (catalog && isUpToDate(catalog, source)) return catalog;
  file?.close();
  return undefined;
}

const isWithin = (time: number | undefined, period: number) =>
  time !== undefined && Math.abs(Date.now() - time) < period;

/**
 * Opens the account's own catalog, or else the public one that was fetched without an account, or else the prebuilt
 * one.
 */
function findStored(source: CatalogSource): { catalog?: Catalog; path?: string } {
  for (const account of source.account ? [source.account, undefined] : [undefined]) {
    const path = catalogPath(source, account);
    const file = openFile(path);
    const catalog = file && openCatalog(file);
    if (catalog && (!source.prebuilt || catalog.meta.recipe === hashSettings(source))) return { catalog, path };
    file?.close();
  }
  const file = source.prebuilt?.();
  return { catalog: file && openCatalog(file) };
}

/**
 * Opens the newest catalog that any account has downloaded. It lets `search` and `describe` work when the document needs
 * a credential and none is set.
 */
function borrowCatalog(source: CatalogSource): { catalog: Catalog; path: string } | undefined {
  const { cache } = source.folders;
  const modified = (path: string) => statOf(path)?.mtimeMs ?? 0;
  const paths = listFolder(cache)
    .filter((name) => /^catalog-.*\.bin$/.test(name))
    .map((name) => join(cache, name));
  for (const path of paths.sort((a, b) => modified(b) - modified(a))) {
    const file = openFile(path);
    const catalog = file && openCatalog(file);
    if (catalog?.meta.recipe === hashSettings(source)) return { catalog, path };
    file?.close();
  }
  return undefined;
}
