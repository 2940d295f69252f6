/** From a request's method and target to what is forwarded. Nothing after this reads the client's target again. */

import type { Session } from "../../app/types.ts";
import { REDACTED } from "../../base/secrets.ts";
import { clip } from "../../base/text.ts";
import { decode } from "../../base/url.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import type { Route } from "../../catalog/routes.ts";
import type { Operation } from "../../model/operation.ts";
import type { Paging } from "../../model/paging.ts";
import type { Facts } from "../audit.ts";
import { openUpstream, type Upstream } from "../forward/upstream.ts";
import { recent } from "../recent.ts";
import { Refusal } from "../refusal.ts";
import type { TokenClaims } from "../tokens/jwt.ts";
import type { State } from "../tokens/state.ts";
import { allowedInputs, filterQuery, guardedNames, type Inputs, openInputs } from "./inputs.ts";
import { isAllowedByPath, judge, matchRequest } from "./judge.ts";
import { pathOf } from "./paths.ts";

export interface ForwardPlan {
  method: string;
  path: string;
  /** Without its `?`. */
  query: string;
  /** The undeclared parameters that were left out. */
  dropped: string[];
  command: string | null;
  isRead: boolean;
  paging?: Paging;
  inputs: Inputs;
  upstream: Upstream;
}

/** The decisions that one version of the document leads to. */
export interface Planner {
  catalog?: Catalog;
  /** Throws a refusal unless the token allows the request. The command's name is noted in `facts` either way. */
  plan(
    grant: TokenClaims,
    method: string,
    target: string,
    facts: Pick<Facts, "command">,
  ): ForwardPlan | Promise<ForwardPlan>;
  /** Lets the token follow a next-page link that the API gave it, even where the document would not. */
  vouch(grant: TokenClaims, from: ForwardPlan, target: string): Promise<void>;
}

export function createPlanner(session: Session, state: State, catalog?: Catalog): Planner {
  const open = openInputs(guardedNames(catalog?.meta.api));
  const upstreams = new Map<Operation | undefined, Upstream>();
  const routeInputs = new Map<Route, Inputs>();
  const plans = recent<ForwardPlan>(30_000);

  function read(method: string, target: string) {
    const path = pathOf(target);
    const query = target.slice(path.length);
    const sighting = matchRequest(session.app, catalog, method, path, query);
    const { route, operation } = sighting;
    if (!catalog || !route || !operation) return { sighting, query: query.slice(1), inputs: open };
    const inputs = routeInputs.get(route) ?? allowedInputs(route, operation, catalog);
    routeInputs.set(route, inputs);
    return { sighting, query: query.slice(1), inputs };
  }

  async function decide(
    grant: TokenClaims,
    method: string,
    target: string,
    facts: Pick<Facts, "command">,
  ): Promise<ForwardPlan> {
    // Its reply repeats the request, and so the API's credential.
    if (method === "TRACE") throw new Refusal("not_allowed", "TRACE is never forwarded.");
    const { sighting, query, inputs } = read(method, target);
    const { path, route, operation, isRead } = sighting;
    facts.command = route?.command ?? null;
    let filtered = filterQuery(query, inputs);
    const isUndocumented = route ? filtered.dropped.length > 0 : !isAllowedByPath(sighting, grant.rules);
    const linked = isUndocumented && method === "GET" ? linkedQuery(query, inputs) : undefined;
    const voucher = linked === undefined ? undefined : await state.voucher(grant, `${path}?${linked}`);
    facts.command ??= voucher || null;
    judge(sighting, grant.rules, session.readOnly, voucher !== undefined);

    if (voucher !== undefined) filtered = { query: linked ?? "", dropped: [] };
    // Without its `dry_run=true`, say, a write would do what was not asked for.
    if (filtered.dropped.length && !isRead) {
      const names = clip(filtered.dropped.join(", "), 200);
      throw new Refusal("input_denied", `"${facts.command}" does not declare these parameters: ${names}.`);
    }
    const upstream = upstreams.get(operation) ?? (await openUpstream(session, operation));
    upstreams.set(operation, upstream);
    return {
      method,
      path,
      query: filtered.query,
      dropped: filtered.dropped,
      command: facts.command,
      isRead,
      paging: operation?.paging,
      inputs,
      upstream,
    };
  }

  const keyOf = ({ id }: TokenClaims, method: string, target: string) => `${id} ${method} ${target}`;
  return {
    catalog,
    plan(grant, method, target, facts) {
      const key = keyOf(grant, method, target);
      const known = plans.get(key);
      if (known) facts.command = known.command;
      // One that dropped a parameter may yet be vouched for.
      return (
        known ??
        decide(grant, method, target, facts).then((plan) => (plan.dropped.length ? plan : plans.keep(key, plan)))
      );
    },
    async vouch(grant, from, target) {
      if (plans.get(keyOf(grant, "GET", target))) return;
      const { sighting, query, inputs } = read("GET", target);
      if (sighting.isRead && (!sighting.route || filterQuery(query, inputs).dropped.length))
        await state.vouch(grant, `${sighting.path}?${linkedQuery(query, inputs)}`, from.command ?? "");
    },
  };
}

/** The whole query of a link, less the API's credential, or the mark that a scrubbed body has in its place. */
const linkedQuery = (query: string, { guarded }: Inputs): string =>
  filterQuery(query, openInputs(guarded))
    .query.split("&")
    .filter((pair) => !decode(pair).endsWith(`=${REDACTED}`))
    .join("&");
