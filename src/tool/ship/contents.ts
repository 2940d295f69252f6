/** What a built app holds besides its code: the catalog, the name map and the skills. */

import { catalogSource, isRemote } from "../../app/document.ts";
import { openSession } from "../../app/session.ts";
import type { App } from "../../app/types.ts";
import { toError } from "../../base/errors.ts";
import { offeredSkills } from "../../builtins/skills/offered.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import { rebuild } from "../../catalog/rebuild.ts";
import { NAME_MAP_VERSION } from "../../catalog/source.ts";
import { holdsCredential } from "../../config/signed-url.ts";
import { readBytes, remove, temporaryFolder } from "../../host/fs/files.ts";
import { dirsUnder } from "../../host/fs/paths.ts";
import type { Tree } from "../../host/fs/tree.ts";
import type { Host } from "../../host/host.ts";
import { toErrorReport } from "../../output/report.ts";
import { type File, jsonText } from "./files.ts";
import { type Manifest, SHIPPED } from "./shipped.ts";

export interface CompiledApp {
  catalog: Catalog;
  names: Record<string, string>;
}

/** An app's document as it is now, read with the app's credentials. Nothing is stored. */
export async function compileApp(app: App, host: Host, portable: boolean): Promise<CompiledApp> {
  const session = await openSession(app, host);
  try {
    const { catalog, names = {} } = await rebuild(await catalogSource(session), { portable });
    return { catalog, names };
  } catch (thrown) {
    const error = toError(thrown);
    // The outer session does not know this one's secrets.
    throw Object.assign(error, toErrorReport(error, session.secrets));
  }
}

/** A document stays fresh only if anyone may know where it, and any remote overlay, is. */
export function shippedDocument({ source, overlay }: NonNullable<App["document"]>): NonNullable<Manifest["document"]> {
  if (!isRemote(source) || [source, overlay].some(holdsCredential)) return {};
  return !overlay || isRemote(overlay) ? { source, overlay } : { source, shipsOverlay: true };
}

export function documentFiles({ document = {} }: App, { catalog: { file }, names }: CompiledApp): File[] {
  const overlay = shippedDocument(document).shipsOverlay ? document.overlay : undefined;
  return [
    [SHIPPED.catalog, file.read(0, file.size)],
    [SHIPPED.names, namesText(names)],
    ...(overlay ? [[SHIPPED.overlay, readBytes(overlay)] satisfies File] : []),
  ];
}

/** A name map's file. It is sorted, so that a change to it is easy to review. */
export const namesText = (names: Record<string, string>): string =>
  jsonText({
    version: NAME_MAP_VERSION,
    names: Object.fromEntries(Object.entries(names).sort(([a], [b]) => (a < b ? -1 : 1))),
  });

/** An app's skills, as a user with nothing set up sees them: this machine's variables and profiles have no say. */
export async function buildSkills(app: App, host: Host, catalog?: Catalog): Promise<Tree> {
  const home = temporaryFolder();
  const dirs = dirsUnder(home);
  const document = catalog && { ...app.document, prebuilt: () => catalog.file };
  try {
    const session = await openSession(
      { ...app, document, folders: () => dirs },
      { ...host, env: {}, cwd: home, home, dirs },
    );
    const tree: Tree = new Map();
    for (const { name, files } of offeredSkills(session))
      for (const [path, file] of await files()) tree.set(`${SHIPPED.skills}/${name}/${path}`, file);
    return tree;
  } finally {
    remove(home);
  }
}
