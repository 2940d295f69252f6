import { endOfString, type JsonObject, MAX_DEPTH, tryParseJson } from "../base/json.ts";

/** A key that its object already has. Lines count from 1. */
export interface RepeatedKey {
  key: string;
  line: number;
}

/**
 * Counts the keys in JSON text, and checks its nesting. This comes before parsing, because deeply nested text takes
 * fifty times its size in memory to parse. The text need not be valid.
 */
export function scanJson(text: string): { tooDeep: boolean; keyCount: number } {
  let depth = 0;
  let keyCount = 0;
  for (let at = 0; at < text.length && depth <= MAX_DEPTH; at++) {
    switch (text[at]) {
      case '"':
        at = endOfString(text, at);
        break;
      case ":":
        keyCount++;
        break;
      case "{":
      case "[":
        depth++;
        break;
      case "}":
      case "]":
        depth = Math.max(depth - 1, 0);
    }
  }
  return { tooDeep: depth > MAX_DEPTH, keyCount };
}

/** Counts the keys of every object in a parsed value. The text had more if it repeated any. */
export function countKeys(value: unknown): number {
  if (typeof value !== "object" || value === null) return 0;
  let count = 0;
  if (Array.isArray(value)) for (const item of value) count += countKeys(item);
  else for (const key in value) count += 1 + countKeys((value as JsonObject)[key]);
  return count;
}

/** Finds the repeated keys in valid JSON text, which `JSON.parse` does not report. */
export function findRepeatedKeys(text: string): RepeatedKey[] {
  const repeatedKeys: RepeatedKey[] = [];
  const keysOfOpenNodes: Set<string>[] = [];
  let line = 1;
  let stringStart = 0;
  let stringEnd = 0;
  for (let at = 0; at < text.length; at++) {
    switch (text[at]) {
      case '"':
        stringStart = at;
        stringEnd = endOfString(text, at);
        at = stringEnd;
        break;
      case ":": {
        const key = unescapeKey(text.slice(stringStart + 1, stringEnd));
        const keys = keysOfOpenNodes.at(-1);
        if (keys?.has(key)) repeatedKeys.push({ key, line });
        keys?.add(key);
        break;
      }
      case "{":
      case "[":
        keysOfOpenNodes.push(new Set());
        break;
      case "}":
      case "]":
        keysOfOpenNodes.pop();
        break;
      case "\n":
        line++;
    }
  }
  return repeatedKeys;
}

const unescapeKey = (key: string) => (key.includes("\\") ? String(tryParseJson(`"${key}"`)) : key);
