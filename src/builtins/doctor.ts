import { contextValues } from "../app/context.ts";
import type { Session } from "../app/types.ts";
import { credentialProblems, readAuthStatus } from "../auth/status.ts";
import { toError } from "../base/errors.ts";
import type { Problem } from "../model/operation.ts";
import { howToState } from "../policy/read-only.ts";
import { builtin, toggle } from "./builtin.ts";

const SHOWN = 25;

const doctor = builtin({
  name: "doctor",
  summary: "Show what is wrong with the document, the set-up and the credentials",
  inputs: { all: toggle(`List more than the first ${SHOWN} problems and doubtful effects`) },
  async run({ session }, { all }) {
    const problems: Problem[] = [];
    /** Runs one check, and records an error that it throws as a problem. */
    const check = <T>(where: string, action: () => Promise<T>) =>
      action().catch((thrown) => {
        const { message, hint } = toError(thrown);
        problems.push({ level: "error", where, message, fix: hint ?? "Fix what the message names." });
      });

    const catalog = await check("document", () => session.catalog());
    const endpoint = await check("base URL", () => session.endpoint());
    await check("context", async () => problems.push(...(await findMissingContext(session))));
    const credentials = await check("credentials", async () => {
      const status = await readAuthStatus(session.credentials);
      problems.push(...(await credentialProblems(session.credentials, status)));
      return status.source;
    });
    const stale = session.staleness();
    if (stale)
      problems.push({
        level: "error",
        where: "document",
        message: stale,
        fix: `Fix it, and run: ${session.app.bin} refresh`,
      });

    // In a built app only the author can fix the document, and `reins build` has already told them.
    const reported = session.app.document?.prebuilt ? undefined : catalog;
    const found = [...problems, ...(reported?.problems() ?? [])]
      .sort((a, b) => a.level.localeCompare(b.level) || Number(!!b.prominent) - Number(!!a.prominent))
      .map(({ prominent, failsBuild, ...problem }) => problem);
    // Possible writes that would go unguarded come before possible reads that would be refused needlessly.
    const doubts = (reported?.doubts() ?? []).toSorted(
      (a, b) => Number(a.maybe === "read") - Number(b.maybe === "read"),
    );
    const limit = all ? Infinity : SHOWN;
    const left = Math.max(found.length - limit, 0) + Math.max(doubts.length - limit, 0);
    return {
      data: session.secrets.redact({
        healthy: found.every(({ level }) => level !== "error"),
        document: session.app.document?.source,
        base_url: endpoint?.url,
        credentials,
        commands: (catalog?.meta.commands ?? 0) + session.app.commands.size,
        read_only: session.readOnly,
        problems: found.slice(0, limit),
        doubtful_effects: doubts.length
          ? { operations: doubts.slice(0, limit), fix: howToState(session.app, "METHOD /path", "EFFECT") }
          : undefined,
        more: left ? `${left} more: ${session.app.bin} doctor --all` : undefined,
      }),
    };
  },
});

async function findMissingContext(session: Session): Promise<Problem[]> {
  const values = await contextValues(session, {});
  return session.app.context
    .filter((name) => !Object.hasOwn(values, name))
    .map((name) => ({
      level: "warning",
      where: "context",
      message: `${name} is not set.`,
      fix: `${session.app.bin} context set ${name} VALUE`,
    }));
}

export const commands = [doctor];
