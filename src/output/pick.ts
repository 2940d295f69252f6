import { ValidationError } from "../base/errors.ts";
import { isObject, type JsonObject, setOwn, valueAt } from "../base/json.ts";
import { didYouMean, joinNames } from "../base/nearest.ts";

/** What is wanted at one level of a value, and what has been met there. */
interface Level {
  /** Each start of a wanted name that could be one field, since a field's own name may hold dots. */
  keys: string[];
  wanted: string[];
  /** The fields that were found: `null` for one that is kept whole. */
  found: Map<string, Level | null>;
  /** Fields that exist here, taken from the first values met. */
  existing: Set<string>;
  values: number;
  first?: JsonObject;
}

export interface Picker {
  /** The picked fields of an object, or of each item. Arrays on the way are passed through. */
  pick(value: unknown): unknown;
  /** The error for the names that have matched nothing so far. */
  fault(): ValidationError | undefined;
}

/** How many values are looked at for the list of fields that an error shows. */
const SAMPLED_VALUES = 50;

export function createPicker(names: string[]): Picker {
  const root = levelFor(names);
  return {
    pick: (value) => pickFrom(value, root),
    fault() {
      const message = names
        .map((name) => mismatch(root, name, ""))
        .filter(Boolean)
        .join(" ");
      if (!message) return undefined;
      const hint = root.existing.size ? `The fields are: ${joinNames([...root.existing], 100)}` : "Leave out --pick.";
      return new ValidationError({ subtype: "unknown_field", message, hint });
    },
  };
}

function levelFor(wanted: string[]): Level {
  const keys = new Set<string>();
  for (const name of wanted) {
    for (let dot = name.indexOf("."); dot >= 0; dot = name.indexOf(".", dot + 1)) keys.add(name.slice(0, dot));
    keys.add(name);
  }
  return { keys: [...keys], wanted, found: new Map(), existing: new Set(), values: 0 };
}

const after = (key: string, name: string) => (name.startsWith(`${key}.`) ? [name.slice(key.length + 1)] : []);

function pickFrom(value: unknown, level: Level): unknown {
  if (Array.isArray(value)) return value.map((item) => pickFrom(item, level));
  if (value === null || value === undefined) return value;
  level.values++;
  if (!isObject(value)) return value;
  if (level.values <= SAMPLED_VALUES) for (const key in value) level.existing.add(key);
  level.first ??= value;
  const picked: JsonObject = {};
  for (const key of level.keys) {
    if (!Object.hasOwn(value, key)) continue;
    const inner = levelBelow(level, key);
    setOwn(picked, key, inner ? pickFrom(value[key], inner) : value[key]);
  }
  return picked;
}

/** Notes that a field was found, and returns what is wanted inside it: `null` for all of it. */
function levelBelow(level: Level, key: string): Level | null {
  let inner = level.found.get(key);
  if (inner === undefined) {
    inner = level.wanted.includes(key) ? null : levelFor(level.wanted.flatMap((name) => after(key, name)));
    level.found.set(key, inner);
  }
  return inner;
}

/** Why a name matched nothing. Below an empty list or a `null` there is no telling, so any name passes. */
function mismatch(level: Level, name: string, prefix: string): string | undefined {
  if (!level.values || level.found.has(name)) return undefined;
  const deeper = [...level.found].flatMap(([key, inner]) =>
    after(key, name).map((rest) => (inner ? mismatch(inner, rest, `${prefix}${key}.`) : undefined)),
  );
  if (deeper.length) return deeper.includes(undefined) ? undefined : deeper[0];
  const inside = prefix && ` ${prefix.slice(0, -1)} has: ${joinNames([...level.existing], 60) || "no fields"}.`;
  const [word = name] = name.split(".", 1);
  // The commonest slip is to pick an item's field from the object that wraps the list.
  const [holder] =
    Object.entries(level.first ?? {}).find(([, field]) => valueAt([field].flat()[0], [word]) !== undefined) ?? [];
  const guess = holder
    ? ` Did you mean ${prefix}${holder}.${name}?`
    : didYouMean(word, level.existing, (field) => prefix + field);
  return `--pick ${prefix}${name} matches no field.${guess}${inside}`;
}
