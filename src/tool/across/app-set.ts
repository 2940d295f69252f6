/** Several apps behind one command. Each has its own session, and so its own credentials, secrets and policy. */
import { catalogSettings, isRemote } from "../../app/document.ts";
import { openSearchSource, type SearchSource } from "../../app/search.ts";
import { isReadOnly, openSession } from "../../app/session.ts";
import type { App, Session } from "../../app/types.ts";
import { ConfigError, type ReinsError, toError } from "../../base/errors.ts";
import { clip } from "../../base/text.ts";
import { openIfUpToDate } from "../../catalog/cache.ts";
import { loadVariables } from "../../config/variables.ts";
import type { Host } from "../../host/host.ts";
import type { Notice } from "../../model/notice.ts";
import { toErrorReport } from "../../output/report.ts";
import { appNames, unknownApp } from "../apps.ts";
import { findRegistration, isAppName, launchedApp } from "../registry.ts";

/** How long a server that does not answer may hold up the other apps, while a document is first downloaded. */
const DOWNLOAD_WAIT_MS = 10_000;

type AppSource = SearchSource & { staleness?: string };

export interface AppSet {
  names: string[];
  /** Opens an app when it is first needed. After a failure it tries again. */
  open(name: string): Promise<Session>;
  /** The app's catalog, and why it may be out of date. A session is opened only if that takes one. */
  openSource(name: string): Promise<AppSource>;
}

/** The named apps, or else all that are registered. If `outer` is read-only, so is each of them. */
export function createAppSet(outer: Pick<Session, "host" | "readOnly">, chosen: string[] = []): AppSet {
  const { host, readOnly } = outer;
  /** An app that could not be opened has an empty entry. */
  const sessions = new Map<string, Promise<Session> | undefined>();
  async function findApp(name: string): Promise<App> {
    const registration = isAppName(name) ? await findRegistration(host, name) : undefined;
    if (!registration) throw unknownApp(host, name);
    return launchedApp(host, name, registration, { readOnly });
  }
  function open(name: string, app?: App): Promise<Session> {
    const session = sessions.get(name) ?? Promise.resolve(app ?? findApp(name)).then((one) => openSession(one, host));
    sessions.set(name, session);
    session.catch(() => sessions.set(name, undefined));
    return session;
  }
  return {
    names: chosen.length ? [...new Set(chosen)] : appNames(host),
    open: (name) => open(name),
    async openSource(name) {
      const app = sessions.has(name) ? undefined : await findApp(name);
      const source = (app && (await openCached(app, host))) ?? (await runInApp(await open(name, app), openInSession));
      return { ...source, prefix: name };
    },
  };
}

/** A local document's cached catalog depends on no credential. */
async function openCached(app: App, host: Host): Promise<AppSource | undefined> {
  if (isRemote(app.document?.source)) return undefined;
  const catalog = openIfUpToDate({ ...app.document, ...catalogSettings(app), folders: app.folders(host) });
  return catalog && { app, catalog, readOnly: isReadOnly(app, await loadVariables(host, app.envPrefix)) };
}

async function openInSession(session: Session): Promise<AppSource> {
  const { document, bin } = session.app;
  const source = openSearchSource(session).then((opened) => ({ ...opened, staleness: session.staleness() }));
  if (!isRemote(document?.source) || (await session.catalogCache().catch(() => undefined))?.stored) return source;
  const late = new ConfigError({ message: "Its document has not been downloaded yet.", hint: `${bin} refresh` });
  const timeout = new Promise<never>((_, reject) => setTimeout(reject, DOWNLOAD_WAIT_MS, late).unref());
  return Promise.race([source, timeout]);
}

/** Runs `work`, and redacts its failure with the app's secrets, which the outer command does not know. */
export async function runInApp<T>(session: Session, work: (session: Session) => Promise<T>): Promise<T> {
  try {
    return await work(session);
  } catch (thrown) {
    const error = toError(thrown);
    throw Object.assign(error, toErrorReport(error, session.secrets));
  }
}

export interface AppFailure {
  name: string;
  error: ReinsError;
}

interface Gathered<T> {
  results: T[];
  failures: AppFailure[];
}

/** Runs `work` for all the apps at once. One that fails does not stop the others. */
export async function runInEach<T>(names: string[], work: (name: string) => Promise<T>): Promise<Gathered<T>> {
  const outcomes = await Promise.allSettled(names.map(work));
  return {
    results: outcomes.flatMap((outcome) => (outcome.status === "fulfilled" ? [outcome.value] : [])),
    failures: names.flatMap((name, at) => {
      const outcome = outcomes[at];
      return outcome?.status === "rejected" ? { name, error: toError(outcome.reason) } : [];
    }),
  };
}

/** One notice that names every app that was left out, if any was. */
export function noticeFailures(failures: AppFailure[]): Notice[] {
  const [first] = failures;
  if (!first) return [];
  const message = failures.map(({ name, error }) => `"${name}" is left out: ${clip(error.message, 200)}`).join(" ");
  return [{ type: "app_unavailable", message, hint: first.error.hint ?? `reins ${first.name} doctor` }];
}

/** The catalog of each app that has one, and notices about those that are broken or out of date. */
export async function openSources(apps: AppSet): Promise<{ sources: SearchSource[]; notices: Notice[] }> {
  const { results, failures } = await runInEach(apps.names, apps.openSource);
  const stale = results.filter(({ staleness }) => staleness).map(({ app }) => app.name);
  const notices = noticeFailures(failures);
  if (stale.length) {
    const message = `The commands of ${stale.join(", ")} may be out of date.`;
    notices.push({ type: "stale_catalog", message, hint: `reins ${stale[0]} refresh` });
  }
  return { sources: results, notices };
}
