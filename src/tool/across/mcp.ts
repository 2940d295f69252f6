import type { Call, Session } from "../../app/types.ts";
import { ValidationError } from "../../base/errors.ts";
import { joinNames } from "../../base/nearest.ts";
import { createSecrets, type Secrets } from "../../base/secrets.ts";
import { VERSION } from "../../base/version.ts";
import { builtin, rest } from "../../builtins/builtin.ts";
import type { ServedApps } from "../../builtins/mcp/apps.ts";
import { runBuiltin } from "../../builtins/run-builtin.ts";
import { noticeText } from "../../output/report.ts";
import { type AppSet, createAppSet, noticeFailures, runInEach } from "./app-set.ts";
import { describeInApp, listApps } from "./describe.ts";
import { locateAcross, refuseSharedHeader, withoutProgram } from "./locate.ts";
import { searchAcross } from "./search.ts";

const mcp = builtin({
  name: "mcp",
  summary: "Serve several apps to an MCP client over stdio",
  description:
    "Offers the four tools of an app's own `mcp`. A command starts with its app's name, and each app keeps its own " +
    "credentials and policy. --dry-run and --max-time apply to every call.",
  standalone: true,
  inputs: { names: rest("The apps to serve. The default is all that are registered") },
  async run(call, { names }) {
    refuseSharedHeader(call);
    const { serveOverStdio } = await import("../../builtins/mcp/stdio.ts");
    await serveOverStdio(call, await serveApps(call, names));
    return { exitCode: 0 };
  },
});

async function serveApps({ session }: Call, chosen: string[]): Promise<ServedApps> {
  const apps = createAppSet(session, chosen);
  const sessions = await openAll(session, apps);
  const locate = locateAcross(apps, chosen.length === 1 ? chosen[0] : undefined);
  const search = searchAcross(
    () => apps,
    async () => [],
  );
  return {
    name: "reins",
    subject: joinNames(apps.names, 20),
    version: VERSION,
    description: `A command starts with the name of its app: ${joinNames(apps.names)}.`,
    readOnly: sessions.length === apps.names.length && sessions.every(({ readOnly }) => readOnly),
    secrets: joinSecrets(sessions),
    locate,
    search: (query, limit) => runBuiltin(session, [search], { words: [query], limit }),
    async describe(typed, part) {
      if (!withoutProgram(apps, typed).length) return listApps(apps);
      const located = await locate(typed);
      return describeInApp(located.session, { words: located.words, ...part });
    },
  };
}

/** A name that is not registered is an error. An app that is broken is only reported, since it may be fixed later. */
async function openAll({ host }: Session, apps: AppSet): Promise<Session[]> {
  if (!apps.names.length)
    throw new ValidationError({ subtype: "no_apps", message: "No app is registered.", hint: "reins add --help" });
  const { results, failures } = await runInEach(apps.names, apps.open);
  const unknown = failures.find(({ error }) => error.subtype === "unknown_app");
  if (unknown) throw unknown.error;
  const style = { format: "compact", terminal: host.stderr.isTerminal } as const;
  if (failures.length) await host.stderr.write(noticeText(noticeFailures(failures), style));
  return results;
}

/** A script's log and its own errors belong to no one app, so they are searched for the secrets of all. */
function joinSecrets(sessions: Session[]): Secrets {
  const none = createSecrets();
  const all = () => ({ ...none.all(), secrets: sessions.flatMap(({ secrets }) => secrets.all().secrets) });
  return createSecrets({ ...none, all });
}

export const commands = [mcp];
