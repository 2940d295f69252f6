/**
 * The one YAML reader. It uses js-yaml 4, which, like PyYAML and Go's parser, accepts a flow collection or a quoted
 * string whose later lines are not indented. js-yaml 5 and `yaml` refuse those, and real documents have them.
 */
import { CORE_SCHEMA, type EventType, loadAll, type State, Type, YAMLException } from "js-yaml";
import { ExactNumber, isNumber, MAX_DEPTH, parseNumber } from "../base/json.ts";
import type { RepeatedKey } from "./json-scan.ts";

const MAX_EXPANDED_BYTES = 256 * 2 ** 20;
const STANDARD_TAG = "tag:yaml.org,2002:";
const CORE_NUMBER = /^([-+]?(\.\d+|\d+(\.\d*)?)([eE][-+]?\d+)?|0x[\da-fA-F]+|0o[0-7]+)$/;

/** The text is valid, but nests too deep or expands too far. */
export class YamlLimitError extends Error {}

const tooDeep = () => new YamlLimitError(`it is nested more than ${MAX_DEPTH} deep, which is the limit`);

/** js-yaml turns a key into text with `toString` only if the key does not look like a plain object. */
class YamlNumber extends ExactNumber {
  get [Symbol.toStringTag](): string {
    return "YamlNumber";
  }
}

/** Returns the number that an unquoted scalar stands for, or `undefined` to leave it as text. */
type ReadNumber = (text: string) => number | ExactNumber | undefined;

/** In an API document `1.0` and `007` may be versions and codes, so they stay text until a schema says otherwise. */
const readDocumentNumber: ReadNumber = (text) =>
  CORE_NUMBER.test(text) && String(Number(text)) === text ? Number(text) : undefined;

/** In data, every number is a number and keeps its digits. `0644` stays text, since YAML 1.1 and 1.2 disagree on it. */
const readDataNumber: ReadNumber = (text) => {
  if (!CORE_NUMBER.test(text) || /^[-+]?0\d/.test(text)) return undefined;
  const asJson = text
    .replace(/^\+/, "")
    .replace(/^(-?)\./, (_, sign) => `${sign}0.`)
    .replace(/\.(?!\d)/, ".0");
  const number = parseNumber(/^0[xo]/.test(text) ? `${BigInt(text)}` : asJson);
  return number instanceof ExactNumber ? new YamlNumber(number.text) : number;
};

/** The core schema, which leaves `NO`, `on` and dates as text, with merge keys. */
function createSchema(readNumber: ReadNumber) {
  const numbers = ["int", "float"].map(
    (name) =>
      new Type(STANDARD_TAG + name, {
        kind: "scalar",
        resolve: (text: string, explicitTag?: string) =>
          explicitTag ? CORE_NUMBER.test(text) : readNumber(text) !== undefined,
        construct: (text: string) => readNumber(text) ?? Number(text),
      }),
  );
  const merge = new Type(`${STANDARD_TAG}merge`, { kind: "scalar", resolve: (text) => text === "<<" });
  // JSON has no `!!timestamp`, `!!binary` or `!!set`, so such values stay as they were written.
  const otherTags = (["scalar", "sequence", "mapping"] as const).map(
    (kind) => new Type(STANDARD_TAG, { kind, multi: true }),
  );
  return CORE_SCHEMA.extend({ implicit: [...numbers, merge], explicit: otherTags });
}

const SCHEMAS = { document: createSchema(readDocumentNumber), data: createSchema(readDataNumber) };

export interface ParsedYaml {
  /** The documents that are not empty. A closing `---` starts an empty one. */
  documents: unknown[];
  /** As in JSON, the last value of a repeated key is kept. */
  repeatedKeys: RepeatedKey[];
}

/** Parses an API document, or data that will be sent. An error's message is one line, and quotes no value. */
export function parseYaml(text: string, use: keyof typeof SCHEMAS): ParsedYaml {
  const repeatedKeys: RepeatedKey[] = [];
  const options = {
    schema: SCHEMAS[use],
    json: true,
    maxDepth: MAX_DEPTH + 2,
    maxTotalMergeKeys: 5_000_000,
    listener: watchKeys(repeatedKeys),
  };
  try {
    const documents = loadAll(text, null, options).filter((document) => document !== null);
    const sizes = new Map<object, Size>();
    const bytes = documents.reduce<number>((sum, document) => sum + measure(document, sizes, 0).bytes, 0);
    if (bytes > MAX_EXPANDED_BYTES) throw new YamlLimitError("its aliases expand to over 256 MB, which is the limit");
    return { documents, repeatedKeys: repeatedKeys.sort((a, b) => a.line - b.line) };
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    if (error.reason.includes("maxDepth")) throw tooDeep();
    // The original error quotes the text, which may hold a secret, so it is not kept as the cause.
    throw new Error(`${error.reason} at line ${error.mark.line + 1}, column ${error.mark.column + 1}`);
  }
}

/** js-yaml either stops at a repeated key or ignores it, so keys are collected from its events. */
function watchKeys(repeated: RepeatedKey[]): (event: EventType, state: State) => void {
  const keysOfOpenNodes: RepeatedKey[][] = [];
  const colon = /[ \t]*:/y;
  return (event, { kind, result, input, position, line }) => {
    if (event === "open") {
      keysOfOpenNodes.push([]);
      return;
    }
    const keys = keysOfOpenNodes.pop() ?? [];
    colon.lastIndex = position;
    if (kind === "scalar" && result !== "<<" && colon.test(input)) {
      keysOfOpenNodes.at(-1)?.push({ key: String(result), line: line + 1 });
    } else if (kind === "mapping") collectRepeats(keys, repeated);
  };
}

function collectRepeats(keys: RepeatedKey[], repeated: RepeatedKey[]): void {
  const seen = new Set<string>();
  for (const one of keys) {
    if (seen.has(one.key)) repeated.push(one);
    seen.add(one.key);
  }
}

interface Size {
  bytes: number;
  depth: number;
}

/** Measures a value as if its aliases were written out, without writing them out. */
function measure(node: unknown, sizes: Map<object, Size>, level: number): Size {
  if (typeof node !== "object" || node === null || isNumber(node)) return { bytes: String(node).length + 1, depth: 0 };
  const known = sizes.get(node);
  // This also stops an alias that contains itself.
  if (level + (known?.depth ?? 1) > MAX_DEPTH) throw tooDeep();
  if (known) return known;
  const size = { bytes: 2, depth: 1 };
  for (const [key, child] of Object.entries(node)) {
    const inner = measure(child, sizes, level + 1);
    size.bytes += inner.bytes + (Array.isArray(node) ? 0 : key.length);
    size.depth = Math.max(size.depth, inner.depth + 1);
  }
  sizes.set(node, size);
  return size;
}
