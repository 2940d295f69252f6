/** Decides what a token's rules say about a request: `deny` wins over `ask`, and `ask` wins over `allow`. */

import type { Catalog } from "../../catalog/catalog.ts";
import { type Route, toTemplate } from "../../catalog/routes.ts";
import type { Operation } from "../../model/operation.ts";
import { looseName } from "../../policy/override.ts";
import { Refusal } from "../refusal.ts";
import { type CallReading, findParameters, possiblyMatches, surelyMatches } from "./arguments.ts";
import { commandOperations, type MatchedRequest, type PathReading, routeOperation } from "./match.ts";
import { otherReadings, splitAtEscapes } from "./paths.ts";
import { type CommandRule, RULE_KINDS, type Rules } from "./rules.ts";

export interface JudgedRequest {
  matched: MatchedRequest;
  /** The query that will be forwarded, without its `?`. */
  query: string;
  /** The API gave this URL as a next-page link, so it needs no documented route. */
  isVouched: boolean;
}

export interface GatewayPolicy {
  rules: Rules;
  readOnly: boolean;
  catalog?: Catalog;
}

const describeRequest = ({ method, path }: MatchedRequest) => `${method} ${path.slice(0, 200)}`;

const unknownOperation = (request: MatchedRequest) =>
  new Refusal("unknown_operation", `${describeRequest(request)} is not an operation that this token allows.`);

/** Throws unless the rules let through everything that a server could take the request for. */
export function judge(request: JudgedRequest, policy: GatewayPolicy): { needsApproval: boolean } {
  const { matched } = request;
  const { method, route, readings, isRead } = matched;
  const { rules, readOnly } = policy;
  if (!route && !request.isVouched && !isGrantedByPath(matched, rules)) throw unknownOperation(matched);
  let needsApproval = false;
  for (const reading of readings) {
    if (rules.restrictsPath("deny", method, reading.path))
      throw new Refusal("not_allowed", `This token may not send ${describeRequest(matched)}.`);
    const verdicts = reading.routes.map((candidate) => judgeRoute(request, reading, candidate, policy));
    needsApproval ||= verdicts.includes("ask") || rules.restrictsPath("ask", method, reading.path);
  }
  if (readOnly && !isRead)
    throw new Refusal("read_only", `${describeRequest(matched)} is refused, because the gateway is read-only.`);
  return { needsApproval };
}

function judgeRoute(
  { matched, query }: JudgedRequest,
  reading: PathReading,
  route: Route,
  { rules, catalog }: GatewayPolicy,
) {
  const { command } = route;
  const operation = catalog && routeOperation(catalog, route);
  if (command === undefined || !catalog || !operation) throw unknownOperation(matched);
  const { path, dropsFormat } = reading;
  const call: CallReading = { operation, resolve: catalog.resolve, path, query, dropsFormat };
  const restricts = ({ args }: CommandRule) => args.every((arg) => possiblyMatches(arg, call));
  const asking = rules.forCommand("ask", command);
  const granting = [...rules.forCommand("allow", command), ...asking];

  const isGranted =
    (rules.allowsEveryRead && route.effect === "read") ||
    granting.some(({ args }) => args.every((arg) => surelyMatches(arg, call))) ||
    (rules.grantsPath(matched.method, path) && isGrantedByPath(matched, rules));
  const denial = rules.forCommand("deny", command).find(restricts);
  if (isGranted && !denial) return asking.some(restricts) ? "ask" : "allow";

  const why = command === matched.route?.command ? "" : `, which the API could take ${describeRequest(matched)} for`;
  throw new Refusal("not_allowed", `This token may not run "${command}"${explainArguments(denial, granting)}${why}.`);
}

function explainArguments(denial: CommandRule | undefined, granting: CommandRule[]): string {
  const spell = ({ args }: CommandRule) => args.map(({ name, pattern }) => `${name}=${pattern}`).join(" ");
  if (denial) return denial.args.length ? ` with ${spell(denial)}` : "";
  return granting.length ? ` except with ${granting.map(spell).join(", or with ")}` : "";
}

export const isGrantedByPath = ({ method, path }: MatchedRequest, rules: Rules): boolean =>
  rules.grantsPath(method, path) &&
  otherReadings(path).every((other) => rules.grantsPath(method, splitAtEscapes(other)));

/** The query parameters of a command that some rule binds, as `looseName` spells them. */
export function boundQueryNames(rules: Rules, command: string, operation: Operation): string[] {
  return RULE_KINDS.flatMap((kind) => rules.forCommand(kind, command))
    .flatMap(({ args }) => args.flatMap(({ name }) => findParameters(operation, name)))
    .filter((parameter) => parameter.in === "query")
    .map(({ name }) => looseName(name));
}

/** True if the rules let some call of a command through, even if only with approval or with certain arguments. */
export function mayRunCommand(command: string, catalog: Catalog, { rules, readOnly }: GatewayPolicy): boolean {
  const isTotal = ({ args }: CommandRule, operation: Operation) =>
    args.every(
      ({ name, pattern }) => pattern === "*" && findParameters(operation, name).some(({ required }) => required),
    );
  const granting = [...rules.forCommand("allow", command), ...rules.forCommand("ask", command)];
  return commandOperations(catalog, command).some((operation) => {
    const isRead = operation.effect === "read";
    const method = operation.method.toUpperCase();
    const template = toTemplate(operation.path);
    if (readOnly && !isRead) return false;
    if (rules.restrictsPath("deny", method, template)) return false;
    if (rules.forCommand("deny", command).some((rule) => isTotal(rule, operation))) return false;
    return (
      (rules.allowsEveryRead && isRead) ||
      granting.some(({ args }) => args.every(({ name }) => findParameters(operation, name).length)) ||
      rules.grantsSomePath(method, template)
    );
  });
}
