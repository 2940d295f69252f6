/** The steps of a request: token, rate limit, plan, headers and body, credential, approval, audit, send, reply. */

import type { Session } from "../app/types.ts";
import { splitUrl } from "../base/url.ts";
import type { Catalog } from "../catalog/catalog.ts";
import { GATEWAY_PATHS } from "../http/gateway.ts";
import type { ApprovalGate } from "./approvals/gate.ts";
import { type BodyLimit, hasBody, type IncomingBody, openBody } from "./forward/body.ts";
import { type Forwarded, type ReplyContext, relay } from "./forward/reply.ts";
import type { GatewayExchange } from "./http/exchange.ts";
import { publishFiles, sendFile } from "./http/published.ts";
import type { McpEndpoint } from "./mcp/endpoint.ts";
import type { OpenGateway } from "./open.ts";
import { createBodyScanner } from "./policy/forms.ts";
import { filterHeaders } from "./policy/inputs.ts";
import { createPathMasker } from "./policy/masked-path.ts";
import { createPlanner, type ForwardPlan } from "./policy/plan.ts";
import { Refusal } from "./refusal.ts";
import type { ServeSettings } from "./settings.ts";
import { createVerifier, type TokenClaims } from "./tokens/jwt.ts";
import type { GatewayState } from "./tokens/state.ts";

/** A body that the credential signs is held in memory, so it has a lower limit than one that is streamed. */
const MAX_SIGNED_BODY = 100 * 2 ** 20;

export interface Gateway {
  /** Answers the request, or rejects with the reason for refusing it. */
  handle(exchange: GatewayExchange): Promise<void>;
  /** Returns a path as the audit log may show it. */
  maskPath(path: string): string;
  /** Switches to a new version of the document, if there is one. */
  refresh(): Promise<void>;
}

/** Everything that is derived from one version of the document. */
const loadDocument = (session: Session, state: GatewayState, catalog?: Catalog) => ({
  catalog,
  planner: createPlanner(session, state, catalog),
  files: publishFiles(session.app, catalog),
  maskPath: createPathMasker(catalog),
});

export async function createGateway(
  opened: OpenGateway,
  settings: ServeSettings,
  gate: ApprovalGate,
): Promise<Gateway> {
  const { session, state } = opened;
  const { app, secrets } = session;
  const { rate, maxBody, publicUrl } = settings;
  const verify = createVerifier({ key: state.key, app: app.name });
  let document = loadDocument(session, state, await session.catalog());
  const apiBase = splitUrl((await session.endpoint()).url).path.replace(/\/+$/, "");
  const publicPath = publicUrl && new URL(publicUrl).pathname.replace(/\/$/, "");
  let mcpEndpoint: Promise<McpEndpoint> | undefined;

  async function authenticate({ request, facts }: GatewayExchange): Promise<TokenClaims> {
    const token = await verify(request.headers.authorization);
    facts.subject = token.subject;
    facts.token_id = token.id;
    await checkStillValid(token);
    return token;
  }

  async function checkStillValid(token: TokenClaims): Promise<void> {
    if (token.expires <= Date.now()) throw new Refusal("expired_token", "The gateway token has expired.");
    if (await state.isRevoked(token)) throw new Refusal("revoked_token", "The gateway token was revoked.");
  }

  async function checkRate(subject: string, { limit, period }: { limit: number; period: number }): Promise<void> {
    const [count, left] = await state.count(subject, period);
    if (count <= limit) return;
    const message = `${subject} has used its ${limit} requests in ${period / 1000} s.`;
    throw new Refusal("rate_limited", message, { retryAfter: Math.ceil(left / 1000) });
  }

  async function handle(exchange: GatewayExchange): Promise<void> {
    const { method = "", url: target = "", headers } = exchange.request;
    const token = await authenticate(exchange);
    // An MCP message does not count against the rate limit, because each request that it causes does.
    if (splitUrl(target).path === GATEWAY_PATHS.mcp && !exchange.facts.via) return serveMcp(exchange, token);
    if (rate) await checkRate(token.subject, rate);

    const { files, planner } = document;
    const file = method === "GET" && files.get(target);
    if (file) return sendFile(exchange, file());
    if (target.startsWith("/.reins/")) throw new Refusal("unknown_operation", "The gateway has no such endpoint.");
    const plan = await planner.plan(token, { method, target, headers }, exchange.facts);
    const forwarded = await forward(exchange, token, plan);
    await relay(
      exchange,
      forwarded,
      replyContext(plan, (next) => planner.vouch(token, plan, next)),
    );
  }

  async function serveMcp(exchange: GatewayExchange, token: TokenClaims): Promise<void> {
    mcpEndpoint ??= import("./mcp/endpoint.ts").then(({ createMcpEndpoint }) => createMcpEndpoint(opened, settings));
    const serve = await mcpEndpoint;
    await serve({
      exchange,
      token,
      catalog: document.catalog,
      onToolRequest(request, response) {
        const child = exchange.startChild(request, response);
        handle(child).catch(child.fail);
      },
    });
  }

  async function chooseBodyLimit({ upstream, needsApproval }: ForwardPlan): Promise<BodyLimit> {
    if (needsApproval)
      return { bytes: Math.min(maxBody, settings.approvals.maxBody), wholeFor: "a request that needs approval" };
    if (!(await upstream.needsWholeBody())) return { bytes: maxBody };
    return { bytes: Math.min(maxBody, MAX_SIGNED_BODY), wholeFor: "a signed request" };
  }

  async function receiveBody(
    exchange: GatewayExchange,
    plan: ForwardPlan,
    headers: Record<string, string>,
  ): Promise<IncomingBody> {
    const { method, inputs } = plan;
    // A server that does not expect a body may take it for the next request, or for more parameters.
    if ((method === "GET" || method === "HEAD") && !inputs.bodyKinds?.length)
      throw new Refusal("input_denied", `This ${method} does not take a body.`);
    return openBody(exchange, await chooseBodyLimit(plan), createBodyScanner(headers, plan));
  }

  async function forward(exchange: GatewayExchange, token: TokenClaims, plan: ForwardPlan): Promise<Forwarded> {
    const { request, facts } = exchange;
    const { method, path, query, upstream } = plan;
    const headers = filterHeaders(request.headers, plan.inputs);
    const body = hasBody(request) ? await receiveBody(exchange, plan, headers) : undefined;
    Object.assign(headers, body?.framing);
    const allowed = { method, path, query, headers, body: body?.whole };
    const sent = await upstream.authorize(allowed);
    if (plan.needsApproval) {
      await gate.pass(token, { ...allowed, base: upstream.base }, facts);
      // Redis may have gone back to a snapshot while the body arrived. That restores spent approvals, and voids tokens.
      await checkStillValid(token);
    }
    await exchange.logForward();
    const reply = await exchange.send(sent, upstream.url, body);
    if (reply.statusCode !== 401 || !(await upstream.renew(sent))) return { sent, reply };

    reply.destroy();
    if (body && !body.whole) {
      const message = "The gateway had to renew its credential. Send the body again.";
      throw new Refusal("no_credential", message, { retryAfter: 1 });
    }
    const resent = await upstream.authorize(allowed);
    return { sent: resent, reply: await exchange.send(resent, upstream.url, body) };
  }

  function replyContext(plan: ForwardPlan, vouch: ReplyContext["vouch"]): ReplyContext {
    const { base, outline } = plan.upstream;
    return {
      plan,
      url: `${base}${plan.path}?${plan.query}`,
      bases: [base, apiBase],
      upstreamHeader: publicPath ? `${outline} ${publicPath}` : outline,
      publicUrl,
      secrets,
      vouch,
    };
  }

  return {
    handle,
    maskPath: (path) => document.maskPath(path),
    async refresh() {
      const catalog = await session.catalog();
      if (catalog !== document.catalog) document = loadDocument(session, state, catalog);
    },
  };
}
