import type { Manual } from "../manual/manual.ts";
import type { Chapter } from "../manual/reference.ts";
import { declaredCommands, listCommands, listModules, namedCommand, summarise } from "./commands.ts";
import { isRemote } from "./document.ts";
import type { Session } from "./types.ts";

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
    modules: listModules(session, catalog),
    declared: declaredCommands(session).map(summarise),
    builtins: Object.keys(app.builtins).filter(
      (word) => !app.commands.has(word) && !catalog?.modules().some(({ name }) => name === word),
    ),
    credentials: await credentials.variables(),
    login: await credentials.canLogin(),
  };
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
    listModules(session, catalog)
      .filter(({ name }) => wanted(name))
      .map(async ({ name, description }) => {
        const commands = (await listCommands(session, name)).flatMap((summary) => commandOf(summary.name) ?? []);
        return { name, description, commands };
      }),
  );
}
