import { groupBy } from "../base/group.ts";
import type { Draft } from "./draft.ts";
import { countPickedParents, isItem, pathShape } from "./route.ts";

/** Methods from the least to the most likely meaning of a read, and of a write. */
const READ_METHODS = ["head", "post", "get"];
const WRITE_METHODS = ["get", "post", "put", "patch", "delete"];

const MATURITY: Record<string, number> = { alpha: 0, beta: 50, released: 99 };

/** A number that grows with the version: v1alpha, v1beta2, v1, v1.1, v2. */
function versionRank(version: string): number {
  if (!version) return 0;
  const [release = "", stage = "released", revision] = version.split(/(alpha|beta)/);
  const [major = 0, minor = 0, patch = 0] = release.match(/\d+/g)?.map(Number) ?? [];
  const maturity = (MATURITY[stage] ?? 0) + (Number(revision) || 0);
  return ((major * 100 + minor) * 100 + patch) * 100 + maturity;
}

/** Sorts the drafts that want one name. The first is the one that people most likely mean by it. */
export type Precedence = (a: Draft, b: Draft) => number;

export function createPrecedence(drafts: Draft[], context: string[], stored: Map<string, string>): Precedence {
  const families = groupBy(drafts, ({ family }) => family);
  const roots = groupBy(drafts, ({ segments }) => segments[0]?.word);
  const itemFamilies = new Set(drafts.filter(isItem).map(({ family }) => family));
  // The first criterion on which two drafts differ decides, and the higher value wins.
  const criteria: ((draft: Draft) => number | boolean)[] = [
    ({ operation, resource }) => stored.get(operation.key)?.endsWith(` ${resource}`) ?? false,
    ({ params }) => params.some((param) => context.includes(param)),
    ({ resourceIsFromId, operation }) => resourceIsFromId || !operation.deprecated,
    ({ version }) => versionRank(version),
    ({ pathNamesModule }) => pathNamesModule,
    // `/orgs/{org}` has no parent that could qualify its name.
    ({ family, segments }) => segments.length === 1 && itemFamilies.has(family),
    ({ family }) => families.get(family)?.length ?? 0,
    ({ segments }) => -segments.length,
    ({ segments }) => roots.get(segments[0]?.word)?.length ?? 0,
    countPickedParents,
    ({ verb, operation }) => (verb === "get" ? READ_METHODS : WRITE_METHODS).indexOf(operation.method),
    // People read and add to a collection, but change and delete one item.
    (draft) => isItem(draft) === (draft.verb === "update" || draft.verb === "delete"),
    ({ params }) => -params.length,
    ({ operation }) => -pathShape(operation.path).length,
  ];
  return (a, b) => {
    for (const criterion of criteria) {
      const lead = Number(criterion(b)) - Number(criterion(a));
      if (lead) return lead;
    }
    return a.operation.key < b.operation.key ? -1 : 1;
  };
}
