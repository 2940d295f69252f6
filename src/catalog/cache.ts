import { join } from "node:path";
import { messageOf } from "../base/errors.ts";
import { isAbsoluteUrl } from "../base/url.ts";
import { openFile, statOf, touch, writeAtomically } from "../host/fs/files.ts";
import { type Catalog, openCatalog } from "./catalog.ts";
import type { RebuildOptions } from "./rebuild.ts";
import { type CatalogSource, catalogPath, fileSignature, hashSettings } from "./source.ts";

const HOUR = 3_600_000;
const MINUTE = 60_000;
/** How long a process that runs many commands trusts its last look at the files. */
const MOMENT = 50;

/** Holds an app's catalog, and keeps it in step with the document. */
export interface CatalogCache {
  /** What is at hand, without asking anyone. */
  readonly stored: Catalog | undefined;
  /** Why the catalog in use may be out of date. */
  readonly stale: string | undefined;
  /** The catalog, made or checked first if that is due. */
  current(): Promise<Catalog>;
  /** Checks the document because a command was not found. True if that gave a new catalog. */
  lookAgain(): Promise<boolean>;
  /** Reads the document now. A failure is thrown, and the old catalog stays. */
  refresh(options?: RebuildOptions): Promise<Catalog>;
}

export function createCatalogCache(source: CatalogSource): CatalogCache {
  const remote = isAbsoluteUrl(source.source ?? "");
  let { catalog, path } = findStored(source);
  let checkedAt = catalog?.file.modified ?? 0;
  let lookedAt = 0;
  let stale: string | undefined;
  let pending: Promise<Catalog> | undefined;

  const marker = (name: string) => join(source.folders.cache, name);
  const markedLately = (name: string) => isWithin(statOf(marker(name))?.mtimeMs, MINUTE);
  const mark = (name: string) => writeAtomically(marker(name), "", { fsync: false }).catch(() => {});

  /** True unless a local file or a setting has changed. A prebuilt catalog has neither. */
  const matchesFiles = ({ meta }: Catalog) =>
    !path || (meta.recipe === hashSettings(source) && meta.stamps.every(([file, was]) => fileSignature(file) === was));

  async function refresh(options?: RebuildOptions): Promise<Catalog> {
    const { rebuild } = await import("./rebuild.ts");
    const rebuilt = await rebuild(source, options);
    await rebuilt.save();
    if (rebuilt.catalog !== catalog) path = catalogPath(source, source.account);
    else if (path) touch(path);
    else await mark("checked");
    [catalog, checkedAt, stale] = [rebuilt.catalog, Date.now(), undefined];
    return catalog;
  }

  /** A failed check keeps the old catalog. Runs that share this process share one check. */
  function check(old: Catalog | undefined): Promise<Catalog> {
    pending ??= refresh({ unless: old && matchesFiles(old) ? old : undefined, hurried: !!old })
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
      if (!pending && isWithin(lookedAt, MOMENT)) return catalog;
      lookedAt = Date.now();
      // A prebuilt catalog cannot be touched, so a marker stands for its last check.
      const due =
        remote && !isWithin(checkedAt, HOUR) && (!!path || !isWithin(statOf(marker("checked"))?.mtimeMs, HOUR));
      if (!due && matchesFiles(catalog)) return catalog;
      if (!remote || !markedLately("failed")) return check(catalog);
      stale ??= "The last check of the document failed.";
      return catalog;
    },
    async lookAgain() {
      const old = catalog;
      if (!remote && old && !stale && !matchesFiles(old)) return (await check(old)) !== old;
      if (!remote || stale || markedLately("probed")) return false;
      await mark("probed");
      return (await check(old)) !== old;
    },
    refresh,
  };
}

const isWithin = (time: number | undefined, period: number) =>
  time !== undefined && Math.abs(Date.now() - time) < period;

/** The account's own catalog; else one that was fetched with no account, and so is public; else the prebuilt one. */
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
