import type { Draft } from "./draft.ts";
import { depthOf, groupBy, isItem, shapeOf } from "./route.ts";

const READ_METHODS = ["head", "post", "get"];
const WRITE_METHODS = ["get", "post", "put", "patch", "delete"];

/** A number that grows with the version: v1alpha, v1beta2, v1, v1.1, v2. */
function versionRank(version: string): number {
  if (!version) return 0;
  const [release = "", stage, draft] = version.split(/(alpha|beta)/);
  const [major = 0, minor = 0, patch = 0] = release.match(/\d+/g)?.map(Number) ?? [];
  const maturity = stage ? (stage === "beta" ? 50 : 0) + Number(draft) : 99;
  return ((major * 100 + minor) * 100 + patch) * 100 + (maturity || 0);
}

/** Orders drafts that want one name, with the one first that people most likely mean by it. */
export type Precedence = (a: Draft, b: Draft) => number;

export function precedence(drafts: Draft[], context: string[], stored: Map<string, string>): Precedence {
  const families = groupBy(drafts, ({ family }) => family);
  const roots = groupBy(drafts, ({ steps }) => steps[0]?.word);
  const itemFamilies = new Set(drafts.filter(isItem).map(({ family }) => family));
  const merits: ((draft: Draft) => number | boolean)[] = [
    ({ operation, resource }) => stored.get(operation.key)?.endsWith(` ${resource}`) ?? false,
    ({ params }) => params.some((param) => context.includes(param)),
    ({ django, operation }) => django || !operation.deprecated,
    ({ version }) => versionRank(version),
    ({ anchored }) => anchored,
    // `/orgs/{org}` has no parent to be named by.
    ({ family, steps }) => steps.length === 1 && itemFamilies.has(family),
    ({ family }) => families.get(family)?.length ?? 0,
    ({ steps }) => -steps.length,
    ({ steps }) => roots.get(steps[0]?.word)?.length ?? 0,
    depthOf,
    ({ verb, operation }) => (verb === "get" ? READ_METHODS : WRITE_METHODS).indexOf(operation.method),
    // People read and add to a collection, but change and delete one item.
    (draft) => isItem(draft) === (draft.verb === "update" || draft.verb === "delete"),
    ({ params }) => -params.length,
    ({ operation }) => -shapeOf(operation.path).length,
  ];
  return (a, b) => {
    for (const merit of merits) {
      const lead = Number(merit(b)) - Number(merit(a));
      if (lead) return lead;
    }
    return a.operation.key < b.operation.key ? -1 : 1;
  };
}
