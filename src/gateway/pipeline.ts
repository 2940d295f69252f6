/** address → token → rate → plan → headers and body → audit → credential → send → reply. */

import { overridesMethod } from "../policy/override.ts";
import type { Audit } from "./audit.ts";
import { hasBody, openBody } from "./forward/body.ts";
import { type Forwarded, type ReplySetting, relay } from "./forward/reply.ts";
import { askingReadably } from "./forward/scrub.ts";
import type { UpstreamCredential } from "./forward/upstream.ts";
import type { GatewayExchange } from "./http/exchange.ts";
import { ownFiles, sendFile } from "./http/published.ts";
import type { Opened } from "./open.ts";
import { filterHeaders } from "./policy/inputs.ts";
import { pathMasker } from "./policy/masked-path.ts";
import { createPlanner, type ForwardPlan } from "./policy/plan.ts";
import { Refusal } from "./refusal.ts";
import type { ServeSettings } from "./settings.ts";
import { createVerifier, type TokenClaims } from "./tokens/jwt.ts";

export interface Gateway {
  /** Answers the exchange, or rejects with the reason why not. */
  handle(exchange: GatewayExchange): Promise<void>;
  /** A path as the audit log may show it. */
  masked(path: string): string;
  /** Takes up a new version of the document, if there is one. */
  refresh(): Promise<void>;
}

export async function createGateway(
  { session, state }: Opened,
  settings: ServeSettings,
  audit: Audit,
): Promise<Gateway> {
  const { app, secrets } = session;
  const { rate, maxBody, publicUrl } = settings;
  const verify = createVerifier({ key: state.key, app: app.name });
  let planner = createPlanner(session, state, await session.catalog());
  let files = ownFiles(app, planner.catalog);
  let mask = pathMasker(planner.catalog);
  const apiBase = (await session.endpoint()).url.replace(/\/*(\?.*)?$/, "");
  const publicPath = publicUrl.replace(/^\w+:\/\/[^/]*/, "");

  async function checkStanding(grant: TokenClaims): Promise<void> {
    if (grant.expires <= Date.now()) throw new Refusal("expired_token", "The gateway token has expired.");
    if (await state.isRevoked(grant)) throw new Refusal("revoked_token", "The gateway token was revoked.");
    if (!rate) return;
    const [count, left] = await state.count(grant.subject, rate.period);
    if (count <= rate.limit) return;
    const message = `${grant.subject} has used its ${rate.limit} requests in ${rate.period / 1000} s.`;
    throw new Refusal("rate_limited", message, { retryAfter: Math.ceil(left / 1000) });
  }

  async function handle(exchange: GatewayExchange): Promise<void> {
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
    const forwarded = await forward(exchange, plan);
    await relay(exchange, plan, forwarded, replySetting(plan), (next) => planner.vouch(grant, plan, next));
  }

  async function forward(exchange: GatewayExchange, plan: ForwardPlan): Promise<Forwarded> {
    const { request, response, facts } = exchange;
    const { upstream } = plan;
    const headers = filterHeaders(request.headers, plan.inputs);
    const invite = () => request.headers.expect && response.writeContinue();
    const body = hasBody(request) ? await openBody(request, headers, plan, maxBody, invite) : undefined;
    const send = async (credential: UpstreamCredential) => ({
      credential,
      reply: await exchange.send(plan, askingReadably(headers, credential), credential, body),
    });
    const credential = await upstream.credential();
    await audit.announce(facts);
    const first = await send(credential);
    if (first.reply.statusCode !== 401 || !(await upstream.renew(credential))) return first;
    first.reply.destroy();
    if (!body || body.canResend) return send(await upstream.credential());
    throw new Refusal("no_credential", "The gateway had to renew its credential. Send the body again.", {
      retryAfter: 1,
    });
  }

  function replySetting(plan: ForwardPlan): ReplySetting {
    const { base, outline } = plan.upstream;
    return {
      url: `${base}${plan.path}?${plan.query}`,
      bases: [base, apiBase],
      announcement: publicPath ? `${outline} ${publicPath}` : outline,
      publicUrl,
      secrets,
      guarded: plan.inputs.guarded,
    };
  }

  return {
    handle,
    masked: (path) => mask(path),
    async refresh() {
      const catalog = await session.catalog();
      if (catalog === planner.catalog) return;
      planner = createPlanner(session, state, catalog);
      files = ownFiles(app, catalog);
      mask = pathMasker(catalog);
    },
  };
}
