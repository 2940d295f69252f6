/** Paths for the audit log, without the passwords in them. */

import { REDACTED } from "../../base/secrets.ts";
import { PLACEHOLDER, pathSegments, placeholderName } from "../../base/url.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import { createRouter, type Route, routeBucket } from "../../catalog/routes.ts";
import { holdsPassword } from "../../input/passwords.ts";
import type { Operation } from "../../model/operation.ts";
import { flatten } from "../../schema/fold.ts";
import { commandOperations } from "./match.ts";

const ANY_METHOD = "*";

/** The masker ignores the method, because a request with the wrong method is refused but still logged. */
export function createPathMasker(catalog?: Catalog): (path: string) => string {
  const masks = catalog ? findPasswordRoutes(catalog) : new Map<Route, boolean[]>();
  if (!masks.size) return (path) => path;
  const buckets = new Map<string, Route[]>();
  for (const route of masks.keys()) {
    const key = routeBucket(ANY_METHOD, route.path);
    buckets.set(key, [...(buckets.get(key) ?? []), route]);
  }
  const router = createRouter((key) => buckets.get(key) ?? []);
  return (path) => {
    const [route] = router(ANY_METHOD, path);
    if (!route) return path;
    const segments = pathSegments(path);
    const mask = masks.get(route);
    // A value that spans several segments has shifted the others, so the template is logged instead.
    if (segments.length !== mask?.length) return route.path;
    return `/${segments.map((segment, index) => (mask[index] ? REDACTED : segment)).join("/")}`;
  };
}

/** Maps each route that has a password in its path to a flag for each segment, which is true where the password is. */
function findPasswordRoutes(catalog: Catalog): Map<Route, boolean[]> {
  const masks = new Map<Route, boolean[]>();
  for (const operation of catalog.commands().flatMap(({ name }) => commandOperations(catalog, name))) {
    const mask = passwordSegments(operation, catalog);
    if (mask.includes(true)) masks.set({ path: operation.path, effect: operation.effect }, mask);
  }
  return masks;
}

function passwordSegments({ path, parameters }: Operation, { resolve }: Catalog): boolean[] {
  const names = parameters
    .filter((one) => one.in === "path" && holdsPassword(one.name, flatten(one.schema, resolve)))
    .map(({ name }) => name);
  return pathSegments(path).map((segment) =>
    [...segment.matchAll(PLACEHOLDER)].some(([, inner = ""]) => names.includes(placeholderName(inner))),
  );
}
