// Valid values for a document's schemas. It reads the document itself, and shares no code with Reins.
import { runInNewContext } from "node:vm";
import RandExp from "randexp";

/** The schema admits no value, or none was found. */
export class NoSample extends Error {}

/** A placeholder for a file's path. */
export const FILE = "sample.bin";

const OPTIONAL_FIELDS = [8, 3, 2];
const MAX_DEPTH = 12;
const FORMATS = { date: "2031-04-09", "date-time": "2031-04-09T08:00:00Z", byte: "c2FtcGxl", binary: FILE };

function typeOf(value) {
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  return Number.isInteger(value) ? "integer" : typeof value;
}

function impliedType(parts) {
  if (stated(parts, "properties").length) return "object";
  return stated(parts, "items").length ? "array" : "string";
}

const allows = (type, found) => [type].flat().some((one) => one === found || (one === "number" && found === "integer"));
const stated = (parts, key) => parts.flatMap((part) => (part[key] === undefined ? [] : [part[key]]));
const least = (parts, key, floor) => Math.max(floor, ...stated(parts, key));
const most = (parts, key) => Math.min(...stated(parts, key));

function tryRegExp(pattern) {
  for (const flags of ["u", ""]) {
    try {
      return new RegExp(pattern, flags);
    } catch {}
  }
}

/** A repeated group can backtrack for hours. */
function matches(pattern, text) {
  if (!/\)[*+{]/.test(pattern.source) || text.length < 12) return pattern.test(text);
  try {
    return runInNewContext("pattern.test(text)", { pattern, text }, { timeout: 100 });
  } catch {
    return false;
  }
}

export function createSampler(document, seed = 1) {
  function random(count) {
    seed = (seed * 48271) % 2147483647;
    return seed % count;
  }
  const pick = (items) => items[random(items.length)];

  function target(ref) {
    const keys = ref.split("/").map((key) => decodeURIComponent(key).replaceAll("~1", "/").replaceAll("~0", "~"));
    const found = keys.shift() === "#" && keys.reduce((node, key) => node?.[key], document);
    if (!found) throw new NoSample("a reference cannot be followed");
    return found;
  }
  const follow = (node) => (typeof node?.$ref === "string" ? follow(target(node.$ref)) : node);

  /** An alternative that says only `nullable` is how OpenAPI 3.0 generators write `null`. */
  function pickAlternative(union) {
    const one = pick(union);
    return one?.nullable === true && Object.keys(one).length === 1 ? { type: "null" } : one;
  }

  /** The plain schemas that a value must satisfy at once, with one alternative of each union chosen. */
  function partsOf(schema, seen = new Set()) {
    const part = follow(schema);
    if (!part || seen.has(part)) return [];
    seen.add(part);
    const unions = [part.oneOf, part.anyOf].filter(
      (union) => union?.length && !union.some((one) => seen.has(follow(one))),
    );
    return [part, ...[...(part.allOf ?? []), ...unions.map(pickAlternative)].flatMap((inner) => partsOf(inner, seen))];
  }

  function text(parts) {
    const min = least(parts, "minLength", 1);
    const max = most(parts, "maxLength");
    const patterns = stated(parts, "pattern").flatMap((pattern) => tryRegExp(pattern) ?? []);
    const fits = (value) =>
      typeof value === "string" &&
      [...value].length >= Math.min(min, max) &&
      [...value].length <= max &&
      patterns.every((pattern) => matches(pattern, value));
    if (stated(parts, "contentEncoding").includes("binary")) return FILE;
    const plain = FORMATS[stated(parts, "format")[0]] ?? "sample".padEnd(min, "x").slice(0, max);
    const known = [plain, ...stated(parts, "example"), ...stated(parts, "default")].find(fits);
    if (known !== undefined) return known;
    for (let attempt = 0; patterns.length && attempt < 60; attempt++) {
      const value = matching(pick(patterns), attempt % 2 ? Math.min(min, 2000) : 3);
      if (fits(value) && !/\p{Cc}|^\s|\s$|(^|[/\\])\.\.?([/\\;]|$)/u.test(value)) return value;
    }
    throw new NoSample("no text was found for a pattern and its lengths");
  }

  function matching(pattern, repeats) {
    try {
      // RandExp knows no Unicode classes, and makes as many repeats as a pattern allows.
      const source = pattern.source.replace(/\\p\{N\w*\}/g, "1").replace(/\\[pP]\{\w+\}/g, "a");
      const maker = new RandExp(source.replace(/\{(\d+),\d{3,}\}/g, "{$1,}"));
      return Object.assign(maker, { max: repeats, randInt: (from, to) => from + random(to - from + 1) }).gen();
    } catch {}
  }

  function number(parts, isWhole) {
    const bound = (inclusive, exclusive, beyond) =>
      parts.flatMap((part) => [
        ...(typeof part[exclusive] === "number" ? [(value) => beyond(value, part[exclusive])] : []),
        ...(part[inclusive] === undefined
          ? []
          : [(value) => beyond(value, part[inclusive]) || (value === part[inclusive] && part[exclusive] !== true)]),
      ]);
    const rules = [
      ...bound("minimum", "exclusiveMinimum", (value, limit) => value > limit),
      ...bound("maximum", "exclusiveMaximum", (value, limit) => value < limit),
      ...stated(parts, "multipleOf").map((step) => (value) => Number.isInteger(value / step)),
    ];
    const limits = ["minimum", "maximum", "exclusiveMinimum", "multipleOf"].flatMap((key) => stated(parts, key));
    const candidates = [
      0.5 + random(99),
      1 + random(99),
      0.5,
      ...limits.flatMap((limit) => [+limit, +limit + 1, +limit - 1]),
    ];
    const value = candidates.find((one) => (!isWhole || Number.isInteger(one)) && rules.every((rule) => rule(one)));
    if (value === undefined) throw new NoSample("no number lies within the bounds");
    return value;
  }

  function array(parts, depth) {
    const length = Math.min(least(parts, "minItems", depth < OPTIONAL_FIELDS.length ? 2 : 0), most(parts, "maxItems"));
    const items = Array.from({ length }, () => sample({ allOf: stated(parts, "items") }, depth + 1));
    const unique = [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];
    if (!stated(parts, "uniqueItems").includes(true)) return items;
    if (unique.length < least(parts, "minItems", 0)) throw new NoSample("too few different items were found");
    return unique;
  }

  function object(parts, depth) {
    const sets = stated(parts, "properties");
    const required = stated(parts, "required").filter(Array.isArray).flat();
    const names = [...new Set(sets.flatMap(Object.keys))];
    const optional = Array.from({ length: names.length && (OPTIONAL_FIELDS[depth] ?? 0) }, () => pick(names));
    const others = stated(parts, "additionalProperties");
    if (depth < 2 && others.length && others.every(Boolean)) optional.push("another");
    const fields = [...new Set([...required, ...optional])].flatMap((name) => {
      const allOf = parts.map((part) =>
        Object.hasOwn(part.properties ?? {}, name) ? part.properties[name] : part.additionalProperties,
      );
      if (partsOf({ allOf }).some((part) => part.readOnly)) return [];
      const value = sampleIf(required.includes(name), { allOf }, depth + 1);
      return value === undefined ? [] : [[name, value]];
    });
    return Object.fromEntries(fields);
  }

  function sample(schema, depth = 0) {
    if (depth > MAX_DEPTH) throw new NoSample("a schema requires itself");
    const parts = partsOf(schema);
    const types = stated(parts, "type");
    const isAllowed = (type) => types.every((one) => allows(one, type));
    const [choices, ...more] = [...stated(parts, "enum"), ...stated(parts, "const").map((one) => [one])];
    if (choices) {
      const valid = choices.filter((one) => isAllowed(typeOf(one)) && more.every((list) => list.includes(one)));
      const fitting = valid.filter((one) => typeof one !== "string" || isFitting(parts, one));
      if (!fitting.length) throw new NoSample("no choice fits the rest of its schema");
      return pick(fitting);
    }
    const type = [...types.flat(), impliedType(parts)].find(isAllowed);
    const makers = {
      string: () => text(parts),
      integer: () => number(parts, true),
      number: () => number(parts, false),
      boolean: () => pick([true, false]),
      null: () => null,
      array: () => array(parts, depth),
      object: () => object(parts, depth),
    };
    if (!makers[type]) throw new NoSample("a schema's types contradict each other");
    return makers[type]();
  }

  const isFitting = (parts, value) =>
    value.length >= least(parts, "minLength", 0) &&
    value.length <= most(parts, "maxLength") &&
    stated(parts, "pattern").every((pattern) => tryRegExp(pattern)?.test(value) ?? true);

  /** Samples a value. If none is found, it throws for a needed value, and otherwise returns `undefined`. */
  function sampleIf(isNeeded, schema, depth = 0) {
    const attempts = isNeeded && depth === 0 ? 5 : 1;
    let failure;
    for (let attempt = 0; attempt < attempts; attempt++) {
      try {
        return sample(schema, depth);
      } catch (error) {
        if (!(error instanceof NoSample)) throw error;
        failure = error;
      }
    }
    if (isNeeded) throw failure;
  }

  return { follow, random, sampleIf };
}
