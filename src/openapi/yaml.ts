import { CORE_SCHEMA, floatCoreTag, intCoreTag, loadAll, mergeTag, NOT_RESOLVED } from "js-yaml";
import { MAX_DEPTH } from "../model/json.ts";

/** `1.0` and `007` may be versions and codes, so they stay text until a schema says that they are numbers. */
const keepingDigits = (tag: typeof intCoreTag): typeof intCoreTag => ({
  ...tag,
  resolve(text, isExplicit, name) {
    const value = tag.resolve(text, isExplicit, name);
    return isExplicit || String(value) === text ? value : NOT_RESOLVED;
  },
});

/** The core schema leaves `NO`, `on` and dates as text. */
const schema = CORE_SCHEMA.withTags(mergeTag, keepingDigits(intCoreTag), keepingDigits(floatCoreTag));

/** The value of a YAML text, or `undefined` if it is empty. As in JSON, the last of a repeated key wins. */
export function parseYaml(text: string): unknown {
  const options = { schema, json: true, maxDepth: MAX_DEPTH + 2, maxTotalMergeKeys: 5_000_000 };
  // A closing `---` starts an empty document.
  const [value, ...others] = loadAll(text, options).filter((one) => one !== null);
  if (others.length) throw new Error("it holds several documents");
  return value;
}
