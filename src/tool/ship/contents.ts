/** Makes what a built app and a new project hold besides their code: the catalog, the name map and the skills. */

import { catalogSource } from "../../app/document.ts";
import { openSession } from "../../app/session.ts";
import type { App, Session } from "../../app/types.ts";
import { toError } from "../../base/errors.ts";
import { offeredSkills } from "../../builtins/skills/offered.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import { type RebuildOptions, rebuild } from "../../catalog/rebuild.ts";
import { NAME_MAP_VERSION } from "../../catalog/source.ts";
import { withTemporaryFolder } from "../../host/fs/files.ts";
import { dirsUnder } from "../../host/fs/paths.ts";
import type { Tree } from "../../host/fs/tree.ts";
import type { Host } from "../../host/host.ts";
import type { Compiled } from "../../openapi/compile.ts";
import { toErrorReport } from "../../output/report.ts";
import { findUsageProblems } from "../curation.ts";
import { failForProblems } from "./checks.ts";
import { jsonText } from "./files.ts";
import { SHIPPED } from "./shipped.ts";

export interface CompiledApp {
  /** The document as it was before `revise` changed it. */
  compiled: Compiled;
  catalog: Catalog;
  names: Record<string, string>;
}

/** Compiles an app's document as it is now, reading it with the app's credentials. Nothing is stored. */
export async function compileApp(app: App, host: Host, options: RebuildOptions = {}): Promise<CompiledApp> {
  const session = await openSession(app, host);
  let compiled: Compiled | undefined;
  function revise(original: Compiled): Compiled {
    compiled = original;
    return options.revise?.(original) ?? original;
  }
  try {
    const { catalog, names = {} } = await rebuild(await catalogSource(session), { ...options, revise });
    if (!compiled) throw new Error("The document was not compiled.");
    return { compiled, catalog, names };
  } catch (thrown) {
    const error = toError(thrown);
    // The outer session does not know this one's secrets.
    throw Object.assign(error, toErrorReport(error, session.secrets));
  }
}

/** A name map's file. It is sorted, so that a change to it is easy to review. */
export const namesText = (names: Record<string, string>): string =>
  jsonText({
    version: NAME_MAP_VERSION,
    names: Object.fromEntries(Object.entries(names).sort(([a], [b]) => (a < b ? -1 : 1))),
  });

/** Runs `work` on an app as a new user has it. This machine's variables and profiles do not affect it. */
function withNewUser<T>(
  app: App,
  host: Host,
  catalog: Catalog | undefined,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  return withTemporaryFolder(async (home) => {
    const dirs = dirsUnder(home);
    const document = catalog && { ...app.document, prebuilt: () => catalog.file };
    return work(
      await openSession({ ...app, document, folders: () => dirs }, { ...host, env: {}, cwd: home, home, dirs }),
    );
  });
}

/** Fails for an example or an alias that does not work. */
export const checkUsage = async (app: App, host: Host, catalog?: Catalog): Promise<void> =>
  failForProblems(await withNewUser(app, host, catalog, findUsageProblems));

export function buildSkills(app: App, host: Host, catalog?: Catalog): Promise<Tree> {
  return withNewUser(app, host, catalog, async (session) => {
    const tree: Tree = new Map();
    for (const { name, files } of offeredSkills(session))
      for (const [path, file] of await files()) tree.set(`${SHIPPED.skills}/${name}/${path}`, file);
    return tree;
  });
}
