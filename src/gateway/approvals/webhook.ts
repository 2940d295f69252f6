/** Announces a new approval to the operator's webhook. */
import type { Session } from "../../app/types.ts";
import { NetworkError, toError } from "../../base/errors.ts";
import { type Approval, approvalFacts } from "./store.ts";

const WEBHOOK_MS = 5000;

/** Rejects unless the webhook answers 2xx in time. Errors name only its host, because such a URL is often a secret. */
export async function callWebhook({ app, host }: Session, url: string, approval: Approval): Promise<void> {
  const { id, subject, command, method, expires } = approval;
  const body = JSON.stringify({
    event: "approval_requested",
    app: app.name,
    ...approvalFacts(approval),
    expires_at: new Date(expires).toISOString(),
    // Slack and Mattermost show this field as markup, so it holds nothing that the agent wrote.
    text: `${subject} asks to run ${command ?? `a ${method} request`} on ${app.name}. Review ${id} with: reins gateway approvals ${app.name}`,
  });
  const failure = (why: string, cause?: unknown) =>
    new NetworkError({
      subtype: "webhook_failed",
      message: `The approval webhook at ${new URL(url).host} failed: ${why}.`,
      cause,
    });
  const request = { method: "POST", url, headers: { "content-type": "application/json" }, body };
  const reply = await host
    .transport(request, { idle: WEBHOOK_MS, deadline: Date.now() + WEBHOOK_MS })
    .catch((cause) => {
      throw failure(toError(cause).subtype, cause);
    });
  reply.cancel?.();
  if (reply.status >= 300) throw failure(`HTTP ${reply.status}`);
}
