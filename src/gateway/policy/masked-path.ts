/** Paths for the audit log, without the values that the document calls passwords. */

import { REDACTED } from "../../base/secrets.ts";
import { PLACEHOLDER, placeholderName } from "../../base/url.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import { matchRoutes, type Route, routeBucket } from "../../catalog/routes.ts";
import type { Operation } from "../../model/operation.ts";
import { flatten } from "../../schema/fold.ts";

const ANY_METHOD = "*";

/** It goes by the path alone, since a request may be refused before it is read, or for its method. */
export function pathMasker(catalog?: Catalog): (path: string) => string {
  const buckets = new Map<string, Route[]>();
  const masks = new Map<Route, boolean[]>();
  for (const { name } of catalog?.modules().flatMap((module) => catalog.list(module.name)) ?? []) {
    const { operation, detail } = catalog?.command(name) ?? {};
    for (const one of [operation, detail]) {
      const mask = catalog && one ? passwordSegments(one, catalog) : [];
      if (!one || !mask.includes(true)) continue;
      const [route, key] = [{ path: one.path, effect: one.effect }, routeBucket(ANY_METHOD, one.path)];
      buckets.set(key, [...(buckets.get(key) ?? []), route]);
      masks.set(route, mask);
    }
  }
  return (path) => {
    const [route] = masks.size ? matchRoutes(ANY_METHOD, path, (key) => buckets.get(key) ?? []) : [];
    if (!route) return path;
    const [segments, mask] = [segmentsOf(path), masks.get(route)];
    // A value that spans segments has moved the others.
    if (segments.length !== mask?.length) return route.path;
    return `/${segments.map((segment, index) => (mask[index] ? REDACTED : segment)).join("/")}`;
  };
}

const segmentsOf = (path: string) => path.split("/").filter(Boolean);

function passwordSegments({ path, parameters }: Operation, { resolve }: Catalog): boolean[] {
  const names = parameters
    .filter((one) => one.in === "path" && flatten(one.schema, resolve).format === "password")
    .map(({ name }) => name);
  return segmentsOf(path).map((segment) =>
    [...segment.matchAll(PLACEHOLDER)].some(([, inner = ""]) => names.includes(placeholderName(inner))),
  );
}
