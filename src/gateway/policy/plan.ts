/** Turns a request's method and target into what is forwarded. Nothing after this reads the client's target again. */

import type { IncomingHttpHeaders } from "node:http";
import type { Session } from "../../app/types.ts";
import { REDACTED } from "../../base/secrets.ts";
import { clip } from "../../base/text.ts";
import { decode, splitUrl } from "../../base/url.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import type { Route } from "../../catalog/routes.ts";
import type { Operation } from "../../model/operation.ts";
import type { Paging } from "../../model/paging.ts";
import { hasOverrideHeader } from "../../policy/override.ts";
import type { RequestFacts } from "../audit.ts";
import { openUpstream, type Upstream } from "../forward/upstream.ts";
import { Refusal } from "../refusal.ts";
import type { TokenClaims } from "../tokens/jwt.ts";
import type { GatewayState, Voucher } from "../tokens/state.ts";
import { type AllowedInputs, allowedInputs, filterQuery, openInputs, withoutHopHeaders } from "./inputs.ts";
import { boundQueryNames, isGrantedByPath, judge } from "./judge.ts";
import { type MatchedRequest, matchRequest } from "./match.ts";
import { checkTarget } from "./paths.ts";

export interface ClientRequestHead {
  method: string;
  /** The path and the query, as the client spelled them. */
  target: string;
  headers: IncomingHttpHeaders;
}

export interface ForwardPlan {
  method: string;
  path: string;
  /** Without its `?`. */
  query: string;
  /** The undeclared parameters that were left out. */
  dropped: string[];
  command: string | null;
  isRead: boolean;
  needsApproval: boolean;
  /** The query parameters that the token's rules bind, as `looseName` spells them. */
  boundNames(): string[];
  paging?: Paging;
  inputs: AllowedInputs;
  upstream: Upstream;
}

/** Makes the decisions for one version of the document. */
export interface Planner {
  /** Throws a refusal unless the token allows the request. It sets `facts.command` either way. */
  plan(token: TokenClaims, request: ClientRequestHead, facts: Pick<RequestFacts, "command">): Promise<ForwardPlan>;
  /** Lets the token follow a next-page link that the API gave it, even if the document lacks that link. */
  vouch(token: TokenClaims, from: ForwardPlan, target: string): Promise<void>;
}

interface ParsedRequest {
  matched: MatchedRequest;
  query: string;
  inputs: AllowedInputs;
}

interface ChosenQuery {
  query: string;
  dropped: string[];
  voucher?: Voucher;
}

export function createPlanner(session: Session, state: GatewayState, catalog?: Catalog): Planner {
  const undocumentedInputs = openInputs(catalog?.meta.api);
  const upstreams = new Map<Operation | undefined, Upstream>();
  const routeInputs = new Map<Route, AllowedInputs>();

  async function parse({ method, target, headers }: ClientRequestHead): Promise<ParsedRequest> {
    checkTarget(target);
    const { path, query } = splitUrl(target);
    const head = { method, path, query, headers: withoutHopHeaders(headers) };
    const matched = await matchRequest(session.app, catalog, head);
    const { route, operation } = matched;
    if (!catalog || !route || !operation) return { matched, query, inputs: undocumentedInputs };
    const inputs = routeInputs.get(route) ?? allowedInputs(route, operation, catalog);
    routeInputs.set(route, inputs);
    return { matched, query, inputs };
  }

  /** Chooses the query to forward. A link that was vouched for keeps the parameters that the document lacks. */
  async function chooseQuery(token: TokenClaims, { matched, query, inputs }: ParsedRequest): Promise<ChosenQuery> {
    const filtered = filterQuery(query, inputs);
    const isDocumented = matched.route ? !filtered.dropped.length : isGrantedByPath(matched, token.rules);
    if (isDocumented || matched.method !== "GET") return filtered;
    const linked = linkedQuery(query, inputs);
    const voucher = await state.findVoucher(token, `${matched.path}?${linked}`);
    return voucher === undefined ? filtered : { query: linked, dropped: [], voucher };
  }

  async function decide(token: TokenClaims, parsed: ParsedRequest, facts: Pick<RequestFacts, "command">) {
    const { matched, inputs } = parsed;
    const { method, path, route, operation, isRead } = matched;
    facts.command = route?.command ?? null;
    const { query, dropped, voucher } = await chooseQuery(token, parsed);
    facts.command ??= voucher?.command ?? null;
    const { rules } = token;
    const verdict = judge({ matched, query, isVouched: !!voucher }, { rules, readOnly: session.readOnly, catalog });

    // A write that lost a parameter such as `dry_run=true` would do something that was not asked for.
    if (dropped.length && !isRead) {
      const names = clip(dropped.join(", "), 200);
      throw new Refusal("input_denied", `"${facts.command}" does not declare these parameters: ${names}.`);
    }
    const upstream = upstreams.get(operation) ?? (await openUpstream(session, operation));
    upstreams.set(operation, upstream);
    return {
      method,
      path,
      query,
      dropped,
      command: facts.command,
      isRead,
      needsApproval: verdict.needsApproval || !!voucher?.needsApproval,
      boundNames: () => (route?.command && operation ? boundQueryNames(rules, route.command, operation) : []),
      paging: operation?.paging,
      inputs,
      upstream,
    };
  }

  return {
    async plan(token, request, facts) {
      if (hasOverrideHeader(request.headers)) throw new Refusal("input_denied", "A method override is refused.");
      // The reply to a TRACE repeats the request, including the API's credential.
      if (request.method === "TRACE") throw new Refusal("not_allowed", "TRACE is never forwarded.");
      return decide(token, await parse(request), facts);
    },
    async vouch(token, { command, needsApproval }, target) {
      const { matched, query, inputs } = await parse({ method: "GET", target, headers: {} });
      if (matched.isRead && (!matched.route || filterQuery(query, inputs).dropped.length))
        await state.vouch(token, `${matched.path}?${linkedQuery(query, inputs)}`, { command, needsApproval });
    },
  };
}

/** A link's whole query, without the API's credential or the mask that replaced it in a body. */
const linkedQuery = (query: string, inputs: AllowedInputs): string =>
  filterQuery(query, { ...inputs, query: () => "many" })
    .query.split("&")
    .filter((pair) => !decode(pair).endsWith(`=${REDACTED}`))
    .join("&");
