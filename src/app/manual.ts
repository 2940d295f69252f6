import type { Catalog } from "../catalog/catalog.ts";
import type { Manual } from "../manual/manual.ts";
import type { Chapter } from "../manual/reference.ts";
import { moduleOf } from "../model/command.ts";
import {
  declaredCommands,
  isVisible,
  listAllModules,
  listCommands,
  listModules,
  namedCommand,
  summarise,
} from "./commands.ts";
import { isRemote } from "./document.ts";
import type { Command, Session } from "./types.ts";

/** What help, the guide and skills say about a session's app. A document that cannot be had only makes it shorter. */
export async function buildManual(session: Session): Promise<Manual> {
  const { app, credentials, readOnly } = session;
  const cache = await session.catalogCache().catch(() => undefined);
  // Help never waits for a first download.
  const isAtHand = cache?.stored ?? !isRemote(app.document?.source);
  const catalog = isAtHand ? await cache?.current().catch(() => undefined) : undefined;
  const { title = "", description: about, version } = catalog?.meta.api ?? {};
  const { name, bin, envPrefix, envelope, exitCodes, context, callsApi } = app;
  return {
    name,
    bin,
    envPrefix,
    envelope,
    exitCodes,
    context,
    callsApi,
    readOnly,
    about,
    takesBodies: !readOnly || !!catalog?.meta.readsTakeBodies,
    confirms: whatNeedsYes(session),
    readOnlyVariable: session.variables.nameOf("READ_ONLY"),
    prefersText: app.defaultFormat === "human",
    description: app.description ?? title,
    version: app.version ?? version,
    // A document may be there only to say how credentials are sent.
    generated: !!app.document && catalog?.meta.commands !== 0,
    mount: catalog?.meta.api.mount ?? app.mount,
    modules: listAllModules(session, catalog),
    firstWords: listModules(session, catalog),
    featured: listFeatured(session, catalog),
    aliases: declaredCommands(session)
      .filter(({ kind }) => kind === "alias")
      .map(summarise),
    builtins: Object.keys(app.builtins).filter(
      (word) => !app.commands.has(word) && !catalog?.modules().some(({ name }) => name === word),
    ),
    credentials: await credentials.variables(),
    login: await credentials.canLogin(),
  };
}

/** The commands that an author has declared or named. Those that share a first word are together. */
function listFeatured(session: Session, catalog: Catalog | undefined): Command[] {
  const named = (catalog?.featured() ?? [])
    .filter((summary) => isVisible(session, summary) && !session.app.commands.has(summary.name))
    .flatMap(({ name }) => namedCommand(session.app, catalog, name) ?? []);
  const all = [...declaredCommands(session).filter(({ kind }) => kind !== "alias"), ...named];
  const words = all.map(({ name }) => moduleOf(name));
  return all.sort((a, b) => words.indexOf(moduleOf(a.name)) - words.indexOf(moduleOf(b.name)));
}

function whatNeedsYes(session: Session): Manual["confirms"] {
  if (session.app.confirm && session.app.document) return "destructive";
  return declaredCommands(session).some(({ confirm }) => confirm) ? "declared" : "none";
}

/** Every visible command but the built-ins, by module. It fails if the document cannot be had. */
export async function buildChapters(session: Session, wanted = (_module: string) => true): Promise<Chapter[]> {
  const { app } = session;
  const catalog = await session.catalog();
  const commandOf = (name: string) => namedCommand(app, catalog, name);
  return Promise.all(
    listAllModules(session, catalog)
      .filter(({ name }) => wanted(name))
      .map(async ({ name, description }) => {
        const commands = (await listCommands(session, name)).flatMap((summary) => commandOf(summary.name) ?? []);
        return { name, description, commands };
      }),
  );
}
