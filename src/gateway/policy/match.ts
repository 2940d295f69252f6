/** Which operations a request may be for. The answer does not depend on the token. */

import type { App } from "../../app/types.ts";
import { PLACEHOLDER, pathSegments, placeholderName, withQuery } from "../../base/url.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import { candidateRoutes, type Route } from "../../catalog/routes.ts";
import { isMilder } from "../../model/effects.ts";
import type { Operation } from "../../model/operation.ts";
import { fitsHeaders, isReadRequest, statedRule } from "../../policy/effect.ts";
import { flatten, typesOf } from "../../schema/fold.ts";
import { Refusal } from "../refusal.ts";
import { otherReadings, splitAtEscapes, withoutFormat } from "./paths.ts";

/** The parts of a request that choose an operation. */
export interface RequestHead {
  method: string;
  path: string;
  /** Without its `?`. */
  query: string;
  headers: Record<string, unknown>;
}

export interface MatchedRequest {
  method: string;
  path: string;
  /** The route and the operation are absent for a request that the document lacks. */
  route?: Route;
  operation?: Operation;
  isRead: boolean;
  /** The path as it is spelled comes first. */
  readings: PathReading[];
}

/** One way in which a server may read a path. */
export interface PathReading {
  path: string;
  /** The route that the document means by this path. */
  route?: Route;
  /** Every route that a server could run for this path. */
  routes: Route[];
  /** True if the path's last extension was removed, as a server does that takes it for a format. */
  dropsFormat?: boolean;
}

export async function matchRequest(app: App, catalog: Catalog | undefined, head: RequestHead): Promise<MatchedRequest> {
  const { method, path, query } = head;
  const read = (spelling: string) => readPath(app, catalog, { ...head, path: spelling });
  const own = read(path);
  const { route } = own;
  const readings = [own, ...otherReadings(path).map(read)];
  // Where the route itself spells out an extension, the server does not take it for a format.
  if (/\.|%2e/i.test(path) && (!route || /\/\{[^}]*\}\/?$/.test(route.path)))
    readings.push(...readings.map((reading) => ({ ...read(withoutFormat(reading.path)), dropsFormat: true })));

  const operation = catalog && route && routeOperation(catalog, route);
  if (catalog && operation) checkSeparators(catalog, operation, path);
  let isRead = true;
  for (const reading of readings) {
    // Only the path as it is spelled is guessed at, if the document lacks it.
    const presumed = reading === own && !route ? undefined : true;
    isRead &&= await isReadRequest(app, { method, target: withQuery(reading.path, query) }, reading.routes, presumed);
  }
  return { method, path, route, operation, isRead, readings };
}

/** The one or two operations that a command sends: a list may share its command with the read of one item. */
export function commandOperations(catalog: Catalog, command: string): Operation[] {
  const record = catalog.command(command);
  return [record?.operation, record?.detail].filter((operation) => operation !== undefined);
}

/** Returns nothing for a hidden operation. */
export function routeOperation(catalog: Catalog, { command, path }: Route): Operation | undefined {
  const record = command === undefined ? undefined : catalog.command(command);
  return record?.detail?.path === path ? record.detail : record?.operation;
}

function readPath(app: App, catalog: Catalog | undefined, head: RequestHead): PathReading {
  const reading = findRoutes(catalog, head);
  const stated = statedRule(app, head.method, withQuery(head.path, head.query), reading.route)?.effect;
  if (!stated) return reading;
  // A stated effect may guard a path more than its routes do, as when it names one value of a parameter.
  const routes = reading.routes.map((route) => (isMilder(route.effect, stated) ? { ...route, effect: stated } : route));
  return { ...reading, routes };
}

function findRoutes(catalog: Catalog | undefined, head: RequestHead): PathReading {
  const { method, path, query, headers } = head;
  const matches = catalog?.match(method, withQuery(path, query)).filter((route) => fitsHeaders(route, headers)) ?? [];
  const chosen = candidateRoutes(matches, path);
  const reading = { path, route: chosen[0], routes: chosen.length ? chosen : matches };
  if (method !== "HEAD") return reading;

  // Most servers answer a HEAD by running the GET, so that counts too, unless it is a read with a HEAD of its own.
  const get = findRoutes(catalog, { ...head, method: "GET" });
  const others = get.routes.filter((one) => one.path !== reading.route?.path || one.effect !== "read");
  return {
    path,
    route: reading.route ?? get.route,
    routes: [...reading.routes, ...others],
  };
}

/** An encoded slash may lead to a route that the document lacks, so it passes only in a value that can hold one. */
function checkSeparators({ resolve }: Catalog, operation: Operation, path: string): void {
  if (!path.includes("%")) return;
  const segments = pathSegments(path);
  for (const [index, template] of pathSegments(operation.path).entries()) {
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
