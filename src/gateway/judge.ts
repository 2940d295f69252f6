/** Which operation a request is for, and whether a token's rules let it through. */
import type { Catalog } from "../catalog/catalog.ts";
import { contenders, type Route } from "../catalog/routes.ts";
import type { Operation } from "../model/operation.ts";
import { PLACEHOLDER, placeholderName } from "../model/path.ts";
import { clip } from "../model/words.ts";
import { looksLikeRead } from "../run/policy.ts";
import { flatten, typesOf } from "../schema/fold.ts";
import { otherReadings, splitAtEscapes, withoutFormat } from "./paths.ts";
import { Refusal } from "./refusal.ts";
import type { Rules } from "./rules.ts";

/** A request as the document sees it. It does not depend on the token. */
export interface Sighting {
  method: string;
  path: string;
  /** Both are absent for a request that the document lacks. */
  route?: Route;
  operation?: Operation;
  isRead: boolean;
  /** Each way in which a server may read the path, and the routes that it would then run. */
  readings: { path: string; routes: Route[] }[];
}

/** `query` is empty, or starts with `?`. */
export function sight(catalog: Catalog | undefined, method: string, path: string, query: string): Sighting {
  // Most servers answer a HEAD by running the GET.
  const methods = method === "HEAD" ? ["HEAD", "GET"] : [method];
  const routesOf = (reading: string) =>
    methods.map((one) => {
      const matches = catalog?.match(one, reading + query) ?? [];
      const chosen = contenders(matches, reading);
      return { method: one, route: chosen[0], rivals: chosen.length ? chosen : matches };
    });
  const own = routesOf(path);
  const { route, method: declared } = own.find((one) => one.route) ?? {};
  const readings = [
    { path, routes: own.flatMap(({ rivals }) => rivals) },
    ...otherReadings(path).map((other) => ({ path: other, routes: routesOf(other).flatMap(({ rivals }) => rivals) })),
  ];
  if (!route || /\/\{[^}]*\}\/?$/.test(route.path)) {
    for (const bare of readings.flatMap((one) => (withoutFormat(one.path) === one.path ? [] : withoutFormat(one.path))))
      readings.push({ path: bare, routes: routesOf(bare).flatMap(({ rivals }) => rivals) });
  }

  const record = route?.command === undefined ? undefined : catalog?.command(route.command);
  const operation = [record?.operation, record?.detail].find(
    (one) => one?.path === route?.path && one?.method === declared?.toLowerCase(),
  );
  if (catalog && operation) checkSeparators(catalog, operation, path);
  const routes = readings.flatMap((reading) => reading.routes);
  const isRead =
    routes.every(({ effect }) => effect === "read") && (!!route || looksLikeRead({ method, url: path + query }));
  return { method, path, route, operation, isRead, readings };
}

/** An encoded slash may lead to a route that the document lacks, so it passes only in a value that can hold one. */
function checkSeparators({ resolve }: Catalog, operation: Operation, path: string): void {
  if (splitAtEscapes(path) === path) return;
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
export function judge(sighting: Sighting, rules: Rules, readOnly: boolean, vouched = false): void {
  const { method, path, route, readings, isRead } = sighting;
  const asked = `${method} ${clip(path, 200)}`;
  const unknown = () => new Refusal("unknown_operation", `${asked} is no operation that this token allows.`);
  if (!route && !vouched && !isAllowedByPath(sighting, rules)) throw unknown();

  for (const reading of readings) {
    if (rules.deniesPath(method, reading.path)) throw new Refusal("not_allowed", `This token may not send ${asked}.`);
    for (const one of reading.routes) {
      if (one.command === undefined) throw unknown();
      const isAllowed =
        rules.allowsCommand(one) || (isAllowedByPath(sighting, rules) && rules.allowsPath(method, reading.path));
      if (isAllowed && !rules.deniesCommand(one)) continue;
      const why = one.command === route?.command ? "" : `, which the API could take ${asked} for`;
      throw new Refusal("not_allowed", `This token may not run "${one.command}"${why}.`);
    }
  }
  if (readOnly && !isRead) throw new Refusal("read_only", `${asked} is refused, because the gateway is read-only.`);
}

export const isAllowedByPath = ({ method, path }: Sighting, rules: Rules): boolean =>
  rules.allowsPath(method, path) &&
  otherReadings(path).every((other) => rules.allowsPath(method, splitAtEscapes(other)));
