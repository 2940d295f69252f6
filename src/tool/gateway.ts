import type { Call, Command } from "../app/types.ts";
import { builtin, requiredText, type Spec, text, texts, word } from "../builtins/builtin.ts";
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
  description: "A rule is a pattern of command names ('issue get *'), or a method and a path ('GET /parcels/*').",
  changesFiles: true,
  inputs: {
    app,
    subject: requiredText("Who it is for, as the audit log and the rate limit will know them"),
    allow: texts("Allow only what these rules match. The default is every read"),
    deny: texts("Refuse what these rules match, whatever --allow says"),
    ttl: textOr("15m", "How long it lasts"),
    redis,
  },
  async run(call, { subject, allow, deny, ttl, ...given }) {
    const { issue } = await import("../gateway/tokens/issue.ts");
    return { data: await open(call, given, (opened) => issue(opened, subject, { allow, deny }, ttl)) };
  },
});

const revoke = builtin({
  name: "gateway revoke",
  summary: "Revoke a gateway token before it expires",
  changesFiles: true,
  inputs: { app, id: word("The token's id"), redis },
  async run(call, { id, ...given }) {
    const { revoke } = await import("../gateway/tokens/issue.ts");
    return { data: await open(call, given, (opened) => revoke(opened, id)) };
  },
});

export const commands: Command[] = [serveGateway, token, revoke];
