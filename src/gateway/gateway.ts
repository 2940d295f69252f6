/** address → token → rate → plan → headers and body → audit → credential → send → reply. */
import type { IncomingMessage } from "node:http";
import { DROPPED_HEADER } from "../http/gateway.ts";
import { parseLinks } from "../http/paging/items.ts";
import { encode } from "../model/path.ts";
import { overridesMethod } from "../run/policy.ts";
import type { Audit } from "./audit.ts";
import { hasBody, openBody } from "./body.ts";
import type { Exchange } from "./exchange.ts";
import { filterHeaders } from "./inputs.ts";
import type { Opened } from "./open.ts";
import { createPlanner, type Plan } from "./plan.ts";
import { Refusal } from "./refusal.ts";
import { type ReplySetting, readLink, replyHeaders } from "./replies.ts";
import { ownFiles, sendFile } from "./served.ts";
import type { Settings } from "./settings.ts";
import { createVerifier, type Grant } from "./tokens.ts";

export interface Gateway {
  /** Answers the exchange, or rejects with the reason why not. */
  handle(exchange: Exchange): Promise<void>;
  /** Takes up a new version of the document, if there is one. */
  refresh(): Promise<void>;
}

export async function createGateway({ session, state }: Opened, settings: Settings, audit: Audit): Promise<Gateway> {
  const { app, secrets } = session;
  const { rate, maxBody, publicUrl } = settings;
  const verify = createVerifier({ key: state.key, app: app.name });
  let planner = createPlanner(session, state, await session.catalog());
  let files = ownFiles(app, planner.catalog);
  const apiBase = (await session.endpoint()).url.replace(/\/*(\?.*)?$/, "");
  const publicPath = publicUrl.replace(/^\w+:\/\/[^/]*/, "");

  async function checkStanding(grant: Grant): Promise<void> {
    if (grant.expires <= Date.now()) throw new Refusal("expired_token", "The gateway token has expired.");
    if (await state.isRevoked(grant)) throw new Refusal("revoked_token", "The gateway token was revoked.");
    if (!rate) return;
    const [count, left] = await state.count(grant.subject, rate.period);
    if (count <= rate.limit) return;
    const message = `${grant.subject} has used its ${rate.limit} requests in ${rate.period / 1000} s.`;
    throw new Refusal("rate_limited", message, { retryAfter: Math.ceil(left / 1000) });
  }

  async function handle(exchange: Exchange): Promise<void> {
    const { request, facts } = exchange;
    const { method = "", url: target = "", headers } = request;
    const grant = await verify(headers.authorization);
    facts.subject = grant.subject;
    facts.token_id = grant.id;
    await checkStanding(grant);

    const file = method === "GET" && files.get(target);
    if (file) return sendFile(exchange, file());
    if (overridesMethod(headers, "")) throw new Refusal("input_denied", "A method override is refused.");
    const plan = await planner.plan(grant, method, target, facts);
    const reply = await forward(exchange, plan);
    await relay(exchange, grant, plan, reply);
  }

  async function forward(exchange: Exchange, plan: Plan): Promise<IncomingMessage> {
    const { request, response, facts } = exchange;
    const { upstream } = plan;
    const headers = filterHeaders(request.headers, plan.inputs);
    const invite = () => request.headers.expect && response.writeContinue();
    const body = hasBody(request) ? await openBody(request, headers, plan, maxBody, invite) : undefined;
    const credential = await upstream.credential();
    await audit.announce(facts);
    const reply = await exchange.send(plan, headers, credential, body);
    if (reply.statusCode !== 401 || !(await upstream.renew(credential))) return reply;
    reply.destroy();
    if (!body || body.canResend) return exchange.send(plan, headers, await upstream.credential(), body);
    throw new Refusal("no_credential", "The gateway had to renew its credential. Send the body again.", {
      retryAfter: 1,
    });
  }

  async function relay(exchange: Exchange, grant: Grant, plan: Plan, reply: IncomingMessage): Promise<void> {
    const { base, outline } = plan.upstream;
    const setting: ReplySetting = {
      url: `${base}${plan.path}?${plan.query}`,
      bases: [base, apiBase],
      announcement: publicPath ? `${outline} ${publicPath}` : outline,
      publicUrl,
      secrets,
      guarded: plan.inputs.guarded,
    };
    const headers = replyHeaders(reply.headers, setting);
    if (plan.dropped.length) headers[DROPPED_HEADER] = plan.dropped.map(encode).join(", ").slice(0, 500);
    const next = plan.isRead && reply.headers.link && parseLinks(`${reply.headers.link}`).get("next");
    const target = next && readLink(next, setting).target;
    // This page is good even if the next one will be refused.
    if (target) await planner.vouch(grant, plan, target).catch(() => {});
    exchange.answer(reply.statusCode ?? 502, headers, reply);
  }

  return {
    handle,
    async refresh() {
      const catalog = await session.catalog();
      if (catalog === planner.catalog) return;
      planner = createPlanner(session, state, catalog);
      files = ownFiles(app, catalog);
    },
  };
}
