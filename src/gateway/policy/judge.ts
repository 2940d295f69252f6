/** Whether a token's rules let a request through. */

import type { Route } from "../../catalog/routes.ts";
import { Refusal } from "../refusal.ts";
import type { MatchedRequest } from "./match.ts";
import { otherReadings, splitAtEscapes } from "./paths.ts";
import type { Rules } from "./rules.ts";

/** Throws unless the rules allow all that a server could take the request for. A `vouched` link needs no route. */
export function judge(matched: MatchedRequest, rules: Rules, readOnly: boolean, vouched = false): void {
  const { method, path, route, readings, isRead } = matched;
  const asked = `${method} ${path.slice(0, 200)}`;
  const unknown = () => new Refusal("unknown_operation", `${asked} is no operation that this token allows.`);
  if (!route && !vouched && !isAllowedByPath(matched, rules)) throw unknown();

  function checkRoute(one: Route, path: string): void {
    if (one.command === undefined) throw unknown();
    const isAllowed = rules.allowsCommand(one) || (isAllowedByPath(matched, rules) && rules.allowsPath(method, path));
    if (isAllowed && !rules.deniesCommand(one)) return;
    const why = one.command === route?.command ? "" : `, which the API could take ${asked} for`;
    throw new Refusal("not_allowed", `This token may not run "${one.command}"${why}.`);
  }

  for (const reading of readings) {
    if (rules.deniesPath(method, reading.path)) throw new Refusal("not_allowed", `This token may not send ${asked}.`);
    for (const one of reading.routes) checkRoute(one, reading.path);
  }
  if (readOnly && !isRead) throw new Refusal("read_only", `${asked} is refused, because the gateway is read-only.`);
}

export const isAllowedByPath = ({ method, path }: MatchedRequest, rules: Rules): boolean =>
  rules.allowsPath(method, path) &&
  otherReadings(path).every((other) => rules.allowsPath(method, splitAtEscapes(other)));
