/**
 * Compares the schemas of two snapshots. Schemas are shared and recursive, so each pair of an old and a new one is
 * compared once. The pairs form a graph, in which each knows how far it is from the nearest difference.
 */
import { own } from "../../base/json.ts";
import type { Resolve, Schema } from "../../model/schema.ts";
import { type Folded, flatten } from "../../schema/fold.ts";
import {
  type Category,
  compareChoices,
  compareConstraints,
  compareFieldNames,
  compareRequired,
  compareTypes,
  type Direction,
  type Fields,
  type Finding,
} from "./keywords.ts";
import type { Snapshot } from "./snapshot.ts";

const CATEGORIES: Category[] = ["breaking", "added", "changed"];

interface Pair {
  before: Schema;
  after: Schema;
  findings: Finding[];
  /** By the step that leads to each, such as `.owner`. */
  children: Map<string, Pair>;
  parents: Pair[];
  /** The number of steps to the nearest finding of each category. */
  distance: Partial<Record<Category, number>>;
  /** The categories whose findings, here and below, have been listed for some command. */
  listed: Partial<Record<Category, true>>;
}

export type SchemaComparer = (before: Schema, after: Schema) => Finding[];

export function createSchemaComparer(old: Snapshot, current: Snapshot, direction: Direction): SchemaComparer {
  const oldSide = createSide(old, direction);
  const newSide = createSide(current, direction);
  const pairs = new Map<string, Pair>();

  function findPair(before: Schema, after: Schema, unvisited: Pair[]): Pair {
    const key = `${oldSide.identify(before)} ${newSide.identify(after)}`;
    let pair = pairs.get(key);
    if (!pair) {
      pair = { before, after, findings: [], children: new Map(), parents: [], distance: {}, listed: {} };
      pairs.set(key, pair);
      unvisited.push(pair);
    }
    return pair;
  }

  function visit(pair: Pair, unvisited: Pair[]): void {
    const before = oldSide.read(pair.before);
    const after = newSide.read(pair.after);
    pair.findings = compareViews(before, after, direction);
    for (const [step, was, now] of commonParts(before, after)) {
      const child = findPair(was, now, unvisited);
      pair.children.set(step, child);
      child.parents.push(pair);
    }
  }

  return (before, after) => {
    const added: Pair[] = [];
    const root = findPair(before, after, added);
    // The loop also visits the pairs that it adds.
    for (const pair of added) visit(pair, added);
    for (const category of CATEGORIES) measureDistances(added, category);
    return CATEGORIES.flatMap((category) => listFindings(root, category));
  };
}

interface View {
  schema: Folded;
  fields: Fields;
}

function createSide({ schemas }: Snapshot, direction: Direction) {
  const resolve: Resolve = (ref) => own(schemas, ref);
  const numbers = new Map<Schema, number>();

  /** Flattening wraps recursive fields in ever new `allOf` and `anyOf` lists. Their members stay the same. */
  function listMembers(schema: Schema): string[] {
    const isWrapper = Object.keys(schema).length === 1;
    if (isWrapper && schema.$ref !== undefined) return [schema.$ref];
    const parts = isWrapper && (schema.allOf ?? schema.anyOf);
    if (parts) return parts.flatMap(listMembers);
    if (!numbers.has(schema)) numbers.set(schema, numbers.size);
    return [`${numbers.get(schema)}`];
  }

  /** Returns a key that is the same for every reference to one schema. */
  function identify(schema: Schema): string {
    const members = [...new Set(listMembers(schema))].sort();
    return JSON.stringify([members.length > 1 && !!schema.allOf, members]);
  }

  function read(given: Schema): View {
    const schema = flatten(given, resolve);
    const excluded = direction === "input" ? "readOnly" : "writeOnly";
    const fields = Object.entries(schema.properties ?? {}).filter(([, field]) => !flatten(field, resolve)[excluded]);
    return { schema, fields: new Map(fields) };
  }

  return { identify, read };
}

function compareViews(before: View, after: View, direction: Direction): Finding[] {
  const types = compareTypes(before.schema, after.schema, direction);
  // Once the type has broken, its other keywords would only repeat that.
  if (types.some(({ category }) => category === "breaking")) return types;
  const findings = [
    ...types,
    ...compareChoices(before.schema, after.schema, direction),
    ...compareFieldNames(before.fields, after.fields),
  ];
  if (direction === "result") return findings;
  const required = compareRequired(before.schema, after.schema, after.fields);
  const isRepeated = ({ path }: Finding) => required.some((other) => other.path === path);
  return [
    ...findings.filter((one) => !isRepeated(one)),
    ...required,
    ...compareConstraints(before.schema, after.schema),
  ];
}

type Part = [step: string, before: Schema, after: Schema];

const ANY: Schema = {};

/** Lists the fields, items and map values that both schemas have. */
function commonParts({ schema: before, fields: was }: View, { schema: after, fields: now }: View): Part[] {
  const parts: Part[] = [];
  const add = (step: string, oldPart?: Schema | boolean, newPart?: Schema | boolean) => {
    const asSchema = (part: Schema | boolean) => (typeof part === "object" ? part : ANY);
    if (oldPart && newPart) parts.push([step, asSchema(oldPart), asSchema(newPart)]);
  };
  for (const [name, field] of was) add(`.${name}`, field, now.get(name));
  const readItems = ({ items, types }: Folded) => items ?? types?.includes("array");
  add("[]", readItems(before), readItems(after));
  for (const [index, item] of before.prefixItems?.entries() ?? []) add(`[${index}]`, item, after.prefixItems?.[index]);
  add(".*", before.additionalProperties, after.additionalProperties);
  return parts;
}

/** The children of a pair that was compared earlier are all known, so only the new pairs need a distance. */
function measureDistances(added: Pair[], category: Category): void {
  const changed: Pair[] = [];
  function offer(pair: Pair, distance: number): void {
    if (distance >= (pair.distance[category] ?? Infinity)) return;
    pair.distance[category] = distance;
    changed.push(pair);
  }
  for (const pair of added) {
    if (pair.findings.some((one) => one.category === category)) offer(pair, 0);
    for (const child of pair.children.values()) offer(pair, (child.distance[category] ?? Infinity) + 1);
  }
  // The loop also visits the pairs that it adds.
  for (const pair of changed)
    for (const parent of pair.parents) offer(parent, (pair.distance[category] ?? Infinity) + 1);
}

/**
 * In a large API nearly every schema leads to every other, so listing every finding for every command would bury the
 * reader. The first command that reaches a finding lists it. The others list only those that are nearest to them.
 */
function listFindings(root: Pair, category: Category): Finding[] {
  const nearest = root.distance[category];
  if (nearest === undefined) return [];
  const maxDepth = Math.max(nearest, 1);
  const findings: Finding[] = [];
  const reached = new Map([[root, { path: "", depth: 0 }]]);
  // The loop also visits the pairs that it adds, so each is reached by its shortest path.
  for (const [pair, { path, depth }] of reached) {
    pair.listed[category] = true;
    const found = pair.findings.filter((one) => one.category === category);
    for (const one of found) findings.push({ ...one, path: path + one.path });
    for (const [step, child] of pair.children) {
      const distance = child.distance[category];
      if (distance === undefined || reached.has(child)) continue;
      if (!child.listed[category] || depth + 1 + distance <= maxDepth)
        reached.set(child, { path: path + step, depth: depth + 1 });
    }
  }
  return findings;
}
