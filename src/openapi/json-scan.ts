import { endOfString, MAX_DEPTH, tryParseJson } from "../base/json.ts";

/** A key that its object already has. Lines count from 1. */
export interface RepeatedKey {
  key: string;
  line: number;
}

export interface JsonScan {
  tooDeep: boolean;
  repeatedKeys: RepeatedKey[];
}

/**
 * Finds what `JSON.parse` does not report: repeated keys, and nesting past the limit, which takes fifty times its size
 * in memory to parse. The text need not be valid.
 */
export function scanJson(text: string): JsonScan {
  const repeatedKeys: RepeatedKey[] = [];
  const keysOfOpenNodes: Set<string>[] = [];
  let line = 1;
  let stringStart = 0;
  let stringEnd = 0;
  for (let at = 0; at < text.length && keysOfOpenNodes.length <= MAX_DEPTH; at++) {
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
        stringStart = stringEnd;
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
  return { tooDeep: keysOfOpenNodes.length > MAX_DEPTH, repeatedKeys };
}

const unescapeKey = (key: string) => (key.includes("\\") ? String(tryParseJson(`"${key}"`)) : key);
