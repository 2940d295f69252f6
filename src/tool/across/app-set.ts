/** Several apps behind one command. Each has its own session, and so its own credentials, secrets and policy. */
import { setTimeout as sleep } from "node:timers/promises";
import { isRemote } from "../../app/document.ts";
import { openSearchSource, type SearchSource } from "../../app/search.ts";
import { openSession } from "../../app/session.ts";
import type { Session } from "../../app/types.ts";
import { ConfigError, type ReinsError, toError } from "../../base/errors.ts";
import { clip } from "../../base/text.ts";
import type { Notice } from "../../model/notice.ts";
import { toErrorReport } from "../../output/report.ts";
import { appNames, unknownApp } from "../apps.ts";
import { findRegistration, isAppName, launchedApp } from "../registry.ts";

/** How long a server that does not answer may hold up the other apps, while a document is first downloaded. */
const DOWNLOAD_WAIT_MS = 10_000;

export interface AppSet {
  names: string[];
  /** Opens an app when it is first needed. After a failure it tries again. */
  open(name: string): Promise<Session>;
}

/** The named apps, or else all that are registered. If `outer` is read-only, so is each of them. */
export function createAppSet(outer: Pick<Session, "host" | "readOnly">, chosen: string[] = []): AppSet {
  const { host, readOnly } = outer;
  const sessions = new Map<string, Promise<Session>>();
  async function openApp(name: string): Promise<Session> {
    const registration = isAppName(name) ? await findRegistration(host, name) : undefined;
    if (!registration) throw unknownApp(host, name);
    return openSession(await launchedApp(host, name, registration, { readOnly }), host);
  }
  return {
    names: chosen.length ? [...new Set(chosen)] : appNames(host),
    open(name) {
      const session = sessions.get(name) ?? openApp(name);
      sessions.set(name, session);
      session.catch(() => sessions.delete(name));
      return session;
    },
  };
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
export async function runInEach<T>(apps: AppSet, work: (session: Session) => Promise<T>): Promise<Gathered<T>> {
  const outcomes = await Promise.allSettled(apps.names.map(async (name) => runInApp(await apps.open(name), work)));
  return {
    results: outcomes.flatMap((outcome) => (outcome.status === "fulfilled" ? [outcome.value] : [])),
    failures: apps.names.flatMap((name, at) => {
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

async function openSource(session: Session): Promise<SearchSource> {
  const { name, document, bin } = session.app;
  const source = openSearchSource(session).then((opened) => ({ ...opened, prefix: name }));
  if (!isRemote(document?.source) || (await session.catalogCache().catch(() => undefined))?.stored) return source;
  const timeout = sleep(DOWNLOAD_WAIT_MS, undefined, { ref: false }).then(() => {
    throw new ConfigError({ message: "Its document has not been downloaded yet.", hint: `${bin} refresh` });
  });
  return Promise.race([source, timeout]);
}

/** The catalog of each app that has one, and notices about those that are broken or out of date. */
export async function openSources(apps: AppSet): Promise<{ sources: SearchSource[]; notices: Notice[] }> {
  const stale: string[] = [];
  const { results, failures } = await runInEach(apps, async (session) => {
    const source = await openSource(session);
    if (session.staleness()) stale.push(session.app.name);
    return source;
  });
  const notices = noticeFailures(failures);
  if (stale.length) {
    const message = `The commands of ${stale.sort().join(", ")} may be out of date.`;
    notices.push({ type: "stale_catalog", message, hint: `reins ${stale[0]} refresh` });
  }
  return { sources: results, notices };
}
