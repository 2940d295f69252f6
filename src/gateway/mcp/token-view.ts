/** The app as one token's MCP tools see it: like a sandbox, with no credential of the API's and no file of this machine. */
import { join } from "node:path";
import { findByPath, readMethodAndPath } from "../../app/by-path.ts";
import { findCommand, findOperation } from "../../app/commands.ts";
import { openSession } from "../../app/session.ts";
import type { App, Session } from "../../app/types.ts";
import { memoize } from "../../base/memoize.ts";
import { type ServedApps, serveOneApp } from "../../builtins/mcp/apps.ts";
import type { Catalog, CommandRecord } from "../../catalog/catalog.ts";
import { memorySink } from "../../host/host.ts";
import type { Transport } from "../../model/http.ts";
import { publishOperation } from "../http/published.ts";
import type { OpenGateway } from "../open.ts";
import { type GatewayPolicy, mayRunCommand } from "../policy/judge.ts";

/** A catalog without the parameters that carry credentials. */
const publishCatalog = memoize((catalog: Catalog): Catalog => {
  const publishRecord = memoize(
    ({ name, operation, detail }: CommandRecord): CommandRecord => ({
      name,
      operation: publishOperation(operation, catalog.meta.api),
      detail: detail && publishOperation(detail, catalog.meta.api),
    }),
  );
  return {
    ...catalog,
    command(name) {
      const record = catalog.command(name);
      return record && publishRecord(record);
    },
  };
});

/** Returns a catalog that has only the commands which the policy lets a token run. */
export function filterCatalog(whole: Catalog, policy: GatewayPolicy): Catalog {
  const catalog = publishCatalog(whole);
  const commands = whole.commands().filter(({ name }) => mayRunCommand(name, whole, policy));
  const names = new Set(commands.map(({ name }) => name));
  const list = (module: string) => catalog.list(module).filter(({ name }) => names.has(name));
  const operations = (id: string) => catalog.operations(id).filter(({ command }) => names.has(command));
  const modules = catalog.modules().flatMap((module) => {
    const listed = list(module.name);
    const reads = listed.filter(({ effect }) => effect === "read").length;
    return listed.length ? [{ ...module, commands: listed.length, reads }] : [];
  });
  return {
    ...catalog,
    list,
    operations,
    modules: () => modules,
    commands: () => commands,
    command: (name) => (names.has(name) ? catalog.command(name) : undefined),
    operationIds: () => catalog.operationIds().filter((id) => operations(id).length),
  };
}

export interface TokenView {
  /** The token itself, which the tools send with each request. */
  bearer: string;
  /** The URL by which the tools know the gateway. */
  base: string;
  transport: Transport;
  catalog?: Catalog;
  /** The result of `filterCatalog` for the token. */
  allowed?: Catalog;
}

async function openClientSession({ session, folder }: OpenGateway, view: TokenView): Promise<Session> {
  const { app, host, readOnly, variables } = session;
  // Nothing creates this folder, so the session finds no `.env`, profile, context or login.
  const nowhere = join(folder, "no-files");
  // An SDK app's own commands and plugins are code that belongs in a sandbox, and not beside the API's credentials.
  const clientApp: App = {
    ...app,
    readOnly,
    commands: new Map(),
    plugins: [],
    headers: undefined,
    oauth: undefined,
    endpoint: undefined,
    folders: () => ({ state: nowhere, cache: nowhere }),
  };
  const clientHost = {
    ...host,
    env: { [variables.nameOf("GATEWAY_URL")]: view.base, [variables.nameOf("GATEWAY_TOKEN")]: view.bearer },
    cwd: nowhere,
    home: nowhere,
    stdout: memorySink(),
    stderr: memorySink(),
    transport: view.transport,
  };
  // The gateway's catalog stands in for the document, so this session must not open one.
  return { ...(await openSession({ ...clientApp, document: undefined }, clientHost)), app: clientApp };
}

function withCatalog(session: Session, catalog?: Catalog): Session {
  const cache = catalog && {
    stored: catalog,
    stale: undefined,
    current: async () => catalog,
    refresh: async () => catalog,
    lookAgain: async () => false,
  };
  return { ...session, catalog: async () => catalog, catalogCache: async () => cache };
}

/** True if the words run an operation, and do not only ask about commands. */
async function runsOperation(session: Session, words: string[]): Promise<boolean> {
  if (words.includes("--help") || words.includes("-h")) return false;
  const byPath = await readMethodAndPath(session, words);
  if (byPath) return !!(await findByPath(session, byPath));
  const command = (await findCommand(session, words))?.command;
  if (command && command.name !== "call") return command.kind === "operation";
  return !!(await findOperation(session, (command ? words[1] : words.join(" ")) ?? ""));
}

/**
 * Search, describe, help and suggestions see only what the token may run. Any other operation can still be called, so
 * that the pipeline refuses it with the reason, and audits the attempt.
 */
export async function serveToken(gateway: OpenGateway, view: TokenView): Promise<ServedApps> {
  const session = await openClientSession(gateway, view);
  const allowed = await serveOneApp(withCatalog(session, view.allowed));
  const whole = await serveOneApp(withCatalog(session, view.catalog && publishCatalog(view.catalog)));
  return {
    ...allowed,
    async locate(words) {
      const located = await whole.locate(words);
      return (await runsOperation(located.session, located.words)) ? located : allowed.locate(words);
    },
  };
}
