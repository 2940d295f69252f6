/** Which operation a request is for, and whether a token's rules let it through. */

import type { App } from "../../app/types.ts";
import { PLACEHOLDER, placeholderName } from "../../base/url.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import { candidateRoutes, type Route } from "../../catalog/routes.ts";
import { guessUndocumented } from "../../english/effect.ts";
import type { Effect } from "../../model/command.ts";
import { isMilder } from "../../model/effects.ts";
import type { Operation } from "../../model/operation.ts";
import { statedEffect } from "../../policy/effect.ts";
import { flatten, typesOf } from "../../schema/fold.ts";
import { Refusal } from "../refusal.ts";
import { otherReadings, splitAtEscapes, withoutFormat } from "./paths.ts";
import type { Rules } from "./rules.ts";

/** A request as the document sees it. It does not depend on the token. */
export interface MatchedRequest {
  method: string;
  path: string;
  /** Both are absent for a request that the document lacks. */
  route?: Route;
  operation?: Operation;
  isRead: boolean;
  readings: Reading[];
}

/** One way in which a server may read a path: the route that the document means by it, and all that could be run. */
interface Reading {
  path: string;
  route?: Route;
  routes: Route[];
  /** The effect that the app states for the path. */
  stated?: Effect;
}

/** `query` is empty, or starts with `?`. */
export function matchRequest(
  app: App,
  catalog: Catalog | undefined,
  method: string,
  path: string,
  query: string,
): MatchedRequest {
  const read = (one: string) => withStated(app, readingOf(catalog, method, one, query), method, query);
  const own = read(path);
  const { route } = own;
  const readings = [own].concat(otherReadings(path).map(read));
  // Where the route itself spells out an extension, the server does not take it for a format.
  if (/\.|%2e/i.test(path) && (!route || /\/\{[^}]*\}\/?$/.test(route.path)))
    readings.push(...readings.map((reading) => read(withoutFormat(reading.path))));

  const record = route?.command === undefined ? undefined : catalog?.command(route.command);
  const operation = record?.detail?.path === route?.path ? record?.detail : record?.operation;
  if (catalog && operation) checkSeparators(catalog, operation, path);
  const isRead =
    readings.every(({ routes }) => routes.every(({ effect }) => effect === "read")) &&
    readings.every(({ stated = "read" }) => stated === "read") &&
    (!!route || (own.stated ?? guessUndocumented(method, path + query).effect) === "read");
  return { method, path, route, operation, isRead, readings };
}

/** A stated effect may guard a path more than its routes do, as when it names one value of a parameter. */
function withStated(app: App, reading: Reading, method: string, query: string): Reading {
  const stated = statedEffect(app, method, reading.path + query, reading.route);
  if (!stated) return reading;
  const routes = reading.routes.map((route) => (isMilder(route.effect, stated) ? { ...route, effect: stated } : route));
  return { ...reading, routes, stated };
}

function readingOf(catalog: Catalog | undefined, method: string, path: string, query: string): Reading {
  const matches = catalog?.match(method, path + query) ?? [];
  const chosen = candidateRoutes(matches, path);
  const reading = { path, route: chosen[0], routes: chosen.length ? chosen : matches };
  if (method !== "HEAD") return reading;
  // Most servers answer a HEAD by running the GET, so that counts too unless it is a read with a HEAD of its own.
  const { route, routes } = readingOf(catalog, "GET", path, query);
  const others = routes.filter((one) => one.path !== reading.route?.path || one.effect !== "read");
  return { path, route: reading.route ?? route, routes: [...reading.routes, ...others] };
}

/** An encoded slash may lead to a route that the document lacks, so it passes only in a value that can hold one. */
function checkSeparators({ resolve }: Catalog, operation: Operation, path: string): void {
  if (!path.includes("%")) return;
  const segments = path.split("/").filter(Boolean);
  for (const [index, template] of operation.path.split("/").filter(Boolean).entries()) {
    const [placeholder] = template.matchAll(PLACEHOLDER);
    const segment = segments[index] ?? "";
    if (placeholder?.[0] !== template || splitAtEscapes(segment) === segment) continue;
    const name = placeholderName(placeholder[1] ?? "");
    const view = flatten(operation.parameters.find((one) => one.in === "path" && one.name === name)?.schema, resolve);
    const isNumber = typesOf(view)?.every((type) => ["integer", "number", "boolean", "null"].includes(type));
    if (isNumber || view.format === "uuid" || view.enum?.every((value) => !`${value}`.includes("/")))
      throw new Refusal("malformed_request", `The path parameter ${name} cannot hold a slash.`);
  }
}

/** Throws unless the rules allow all that a server could take the request for. `vouched` stands in for a route. */
export function judge(sighting: MatchedRequest, rules: Rules, readOnly: boolean, vouched = false): void {
  const { method, path, route, readings, isRead } = sighting;
  const asked = `${method} ${path.slice(0, 200)}`;
  const unknown = () => new Refusal("unknown_operation", `${asked} is no operation that this token allows.`);
  if (!route && !vouched && !isAllowedByPath(sighting, rules)) throw unknown();

  function checkRoute(one: Route, path: string): void {
    if (one.command === undefined) throw unknown();
    const isAllowed = rules.allowsCommand(one) || (isAllowedByPath(sighting, rules) && rules.allowsPath(method, path));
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
