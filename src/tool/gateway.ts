import type { Call, Command } from "../app/types.ts";
import { builtin, integer, requiredText, type Spec, text, texts, toggle, word } from "../builtins/builtin.ts";
import type { OpenGateway } from "../gateway/open.ts";
import { requireRegistration } from "./apps.ts";
import { registeredApp } from "./registry.ts";

const app = word("A registered app, or the entry file of an app made with the SDK");
const redis = text("The Redis that replicas share, as a URL. Also APP_GATEWAY_REDIS");
const textOr = (fallback: string, description: string) => text(description, { default: fallback }) as Spec<string>;

async function open<T>(call: Call, given: { app: string; redis?: string }, work: (opened: OpenGateway) => Promise<T>) {
  const { host } = call.session;
  const [{ isEntry, loadEntry }, { withGateway }] = await Promise.all([
    import("./entry.ts"),
    import("../gateway/open.ts"),
  ]);
  const found = isEntry(given.app)
    ? await loadEntry(given.app, host)
    : registeredApp(given.app, await requireRegistration(host, given.app));
  return withGateway(found, host, given.redis, work);
}

const serveGateway = builtin({
  name: "gateway serve",
  summary: "Run a proxy that holds an app's credentials, so that agents need only a token",
  description: 'It prints {"url":…} when it is ready, and stops gracefully on SIGTERM.',
  changesFiles: true,
  standalone: true,
  inputs: {
    app,
    listen: textOr("127.0.0.1:8787", "HOST:PORT. Port 0 takes a free one"),
    audit: text("The file to add audit lines to. The default is in the app's state folder"),
    "allow-from": texts("Take requests only from this address or CIDR range"),
    "tls-cert": text("Serve https with this PEM certificate"),
    "tls-key": text("The certificate's PEM key"),
    "rate-limit": text("How many requests a subject may send, such as 600/m"),
    "max-body": textOr("1gb", "The largest request body"),
    "idle-timeout": textOr("60s", "How long a request may go without progress"),
    "time-limit": textOr("1h", "How long a request and its reply may take"),
    "public-url": text("The gateway's URL as clients see it, for the links that it rewrites"),
    "approval-webhook": text("POST each new approval to this URL. Also APP_GATEWAY_APPROVAL_WEBHOOK"),
    "approval-ttl": textOr("1h", "How long an approval may wait, and then how long it may be used"),
    "approval-max-waiting": integer("How many approvals may wait for one subject", {
      default: 20,
      minimum: 1,
      maximum: 1000,
    }),
    "approval-max-body": textOr("1mb", "The largest body of a request that needs approval"),
    redis,
  },
  async run(call, given) {
    const { serveGateway } = await import("../gateway/serve.ts");
    return { exitCode: await open(call, given, (opened) => serveGateway(opened, given)) };
  },
});

const token = builtin({
  name: "gateway token",
  summary: "Issue a short-lived token for an app's gateway",
  description:
    "A rule is a pattern of command names with optional path and query arguments ('issue get * owner=acme'), or a method and a path ('GET /parcels/*').",
  changesFiles: true,
  inputs: {
    app,
    subject: requiredText("Who it is for, as the audit log and the rate limit will know them"),
    allow: texts("Allow only what these rules match. The default is every read"),
    ask: texts("Let what these rules match through only once a person has approved it, whatever --allow says"),
    deny: texts("Refuse what these rules match, whatever --allow and --ask say"),
    ttl: textOr("15m", "How long it lasts"),
    redis,
  },
  async run(call, given) {
    const { issueToken } = await import("../gateway/tokens/issue.ts");
    const { issued, notices } = await open(call, given, (opened) => issueToken(opened, given));
    call.log.notices.push(...notices);
    return { data: issued };
  },
});

const revoke = builtin({
  name: "gateway revoke",
  summary: "Revoke a gateway token before it expires",
  changesFiles: true,
  inputs: { app, id: word("The token's id"), redis },
  async run(call, { id, ...given }) {
    const { revokeToken } = await import("../gateway/tokens/issue.ts");
    return { data: await open(call, given, (opened) => revokeToken(opened, id)) };
  },
});

const loadReview = () => import("../gateway/approvals/review.ts");

const approvals = builtin({
  name: "gateway approvals",
  summary: "List the requests that wait for a person's approval",
  changesFiles: true,
  inputs: { app, watch: toggle("On a terminal, ask about each request as it comes"), redis },
  async run(call, given) {
    const { listWaiting, skippedRedisNotices, watchApprovals } = await loadReview();
    if (given.watch) return open(call, given, watchApprovals).then(() => ({ exitCode: 0 }));
    return open(call, given, async (opened) => {
      call.log.notices.push(...skippedRedisNotices(opened));
      return { data: await listWaiting(opened) };
    });
  },
});

const approvalId = word("The approval's id");

const approve = builtin({
  name: "gateway approve",
  summary: "Let a waiting request through once",
  changesFiles: true,
  inputs: { app, id: approvalId, redis },
  async run(call, { id, ...given }) {
    const { decideApproval } = await loadReview();
    return { data: await open(call, given, (opened) => decideApproval(opened, id, { status: "approved" })) };
  },
});

const deny = builtin({
  name: "gateway deny",
  summary: "Refuse a waiting request, or withdraw an approval that is not yet used",
  changesFiles: true,
  inputs: { app, id: approvalId, reason: text("Why, for the agent and the audit log"), redis },
  async run(call, { id, reason, ...given }) {
    const { decideApproval } = await loadReview();
    return { data: await open(call, given, (opened) => decideApproval(opened, id, { status: "denied", reason })) };
  },
});

export const commands: Command[] = [serveGateway, token, revoke, approvals, approve, deny];
