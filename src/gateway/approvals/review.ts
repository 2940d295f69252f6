/** The person's side of approvals: listing and deciding them. It needs the gateway's state, which no token can reach. */
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { ConfigError, isReinsError, ValidationError } from "../../base/errors.ts";
import type { Host } from "../../host/host.ts";
import { badFlag } from "../../input/problems.ts";
import type { Notice } from "../../model/notice.ts";
import { findAuditPath, writeAuditLine } from "../audit.ts";
import type { OpenGateway } from "../open.ts";
import { formatApproval, type ListedApproval, showApproval } from "./display.ts";
import { type Approval, approvalFacts, groupOfId, withApproval } from "./store.ts";

const POLL_MS = 500;
const MAX_REASON = 500;

export interface Decision {
  status: "approved" | "denied";
  reason?: string;
}

function refuseSandbox({ session }: OpenGateway): void {
  if (!session.knownEndpoint()?.gateway) return;
  throw new ConfigError({
    subtype: "not_the_gateway",
    message: `${session.app.name} is set to go through a gateway here, and a gateway token cannot see or decide approvals.`,
    hint: "A person runs this on the gateway's machine, or with its --redis.",
  });
}

/** Says that there may be more approvals in a Redis that this command was not given. */
export function skippedRedisNotices({ skippedRedis }: OpenGateway): Notice[] {
  if (!skippedRedis) return [];
  const message = `This machine has used Redis at ${skippedRedis.address}. Give --redis URL for the approvals that wait there.`;
  return [{ type: "gateway_warning", message }];
}

/** Returns the requests that wait, the oldest first. `except` holds the ids to leave out. */
export async function listWaiting(gateway: OpenGateway, except = new Set<string>()): Promise<ListedApproval[]> {
  refuseSandbox(gateway);
  const { approvals: store, state } = gateway;
  const all: Approval[] = [];
  for (const group of await store.groups()) all.push(...(await store.read(group)));
  const waiting = all.filter(
    ({ id, status, expires }) => status === "waiting" && expires > Date.now() && !except.has(id),
  );
  const listed: ListedApproval[] = [];
  for (const approval of waiting.sort((a, b) => a.requested - b.requested)) {
    const request = (await state.isRevoked(approval.token)) ? undefined : await store.readRequest(approval.id);
    if (request) listed.push(showApproval(approval, request));
  }
  return listed;
}

function unknownApproval(gateway: OpenGateway): ValidationError {
  const { name } = gateway.session.app;
  return new ValidationError({
    subtype: "unknown_approval",
    message: `${name} has no approval with that id. It may have expired.`,
    hint: skippedRedisNotices(gateway)[0]?.message ?? `reins gateway approvals ${name}`,
  });
}

/** Throws unless the approval can still be given this decision. An approval that is not yet used can be denied. */
async function checkOpen({ state }: OpenGateway, approval: Approval, { status }: Decision): Promise<void> {
  const closed = (why: string) =>
    new ValidationError({ subtype: "approval_closed", message: `The approval ${approval.id} ${why}.` });
  const isOpen = approval.status === "waiting" || (approval.status === "approved" && status === "denied");
  if (!isOpen) throw closed(`was already ${approval.status}`);
  if (approval.expires <= Date.now()) throw closed("has expired");
  if (await state.isRevoked(approval.token)) throw closed("is for a token that was revoked");
}

export async function decideApproval(gateway: OpenGateway, id: string, decision: Decision): Promise<object> {
  refuseSandbox(gateway);
  const { session, folder, approvals: store } = gateway;
  const { status, reason } = decision;
  if (reason && reason.length > MAX_REASON) throw badFlag("reason", `takes up to ${MAX_REASON} characters.`);
  const group = groupOfId(id);
  if (!group) throw unknownApproval(gateway);
  const { env } = session.host;
  const decidedBy = env.SUDO_USER ?? env.USER ?? env.USERNAME;
  const auditPath = await findAuditPath(folder);
  let isLogged = false;
  for (;;) {
    const all = await store.read(group);
    const approval = all.find((one) => one.id === id);
    if (!approval) throw unknownApproval(gateway);
    await checkOpen(gateway, approval, decision);
    // The line comes first, so that no decision takes effect without one.
    if (!isLogged)
      writeAuditLine(auditPath, `approval_${status}`, { ...approvalFacts(approval), decided_by: decidedBy, reason });
    isLogged = true;
    const expires = Math.min(Date.now() + approval.lifetime, approval.token.expires);
    const decided = { ...approval, status, reason, decidedBy, expires };
    if (!(await store.replace(group, all, withApproval(all, decided)))) continue;
    await store.removeRequest(id);
    return { [status]: id, expires_at: new Date(expires).toISOString() };
  }
}

/** Reads answers from the terminal. A line typed while no question is shown is dropped, so it approves nothing. */
function openPrompt({ stdin, stderr }: Host) {
  const lines = createInterface({ input: Readable.from(stdin.read()) });
  let answer = (_line?: string) => {};
  const prompt = {
    isClosed: false,
    /** Resolves to `undefined` at the end of input. */
    async ask(question: string): Promise<string | undefined> {
      await stderr.write(question);
      if (prompt.isClosed) return undefined;
      return new Promise((resolve) => {
        answer = resolve;
      });
    },
  };
  lines.on("line", (line) => answer(line.trim()));
  lines.on("close", () => {
    prompt.isClosed = true;
    answer();
  });
  return prompt;
}

async function askForDecision(prompt: ReturnType<typeof openPrompt>, { id, method, url }: ListedApproval) {
  for (;;) {
    // The question repeats the request line, because a long body may have pushed it off the screen.
    const answer = await prompt.ask(`Approve ${id}, ${method} ${url}? [y]es, [n]o REASON, or Enter to skip: `);
    if (!answer) return undefined;
    if (/^y(es)?$/i.test(answer)) return { status: "approved" } as const;
    const denial = /^no?(?:\s+(.+))?$/i.exec(answer);
    if (denial) return { status: "denied", reason: denial[1] } as const;
  }
}

/** Asks about each request as it comes, until the terminal's input ends. */
export async function watchApprovals(gateway: OpenGateway): Promise<void> {
  const { host } = gateway.session;
  if (!host.stdin.isTerminal || !host.stderr.isTerminal)
    throw badFlag("watch", "needs a terminal.", "In a script, use `reins gateway approvals`, `approve` and `deny`.");
  const notes = skippedRedisNotices(gateway).map(({ message }) => `${message}\n`);
  const shown = new Set<string>();
  let [next] = await listWaiting(gateway);
  await host.stderr.write(`${notes.join("")}Waiting for requests. Press Ctrl-D to stop.\n`);
  const prompt = openPrompt(host);
  while (!prompt.isClosed) {
    if (next) {
      shown.add(next.id);
      await host.stderr.write(formatApproval(next));
      await host.stderr.write(`${await applyAnswer(gateway, next.id, await askForDecision(prompt, next))}\n`);
    } else await host.sleep(POLL_MS);
    [next] = await listWaiting(gateway, shown);
  }
}

/** Returns the line that tells the person what happened. */
async function applyAnswer(gateway: OpenGateway, id: string, decision?: Decision): Promise<string> {
  if (!decision) return "Skipped.";
  try {
    await decideApproval(gateway, id, decision);
    return decision.status === "approved" ? "Approved." : "Denied.";
  } catch (error) {
    // Someone else has decided it, or it expired while the question was shown.
    if (isReinsError(error) && error.type === "validation") return error.message;
    throw error;
  }
}
