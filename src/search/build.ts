import { writes } from "../model/command.ts";
import type { SearchEntry } from "./entry.ts";
import { termsOf } from "./terms.ts";

export function buildIndex(entries: SearchEntry[]): Map<string, Uint8Array> {
  const values = new Map<string, unknown[]>([["#", [entries.length]]]);
  entries.forEach((entry, id) => {
    values.set(`e${id}`, [entry.name, writes(entry)]);
    const terms = new Set(termsOf(`${entry.name} ${entry.summary}`));
    for (const term of terms) {
      const postings = values.get(`t${term}`) ?? [];
      postings.push([id, terms.size]);
      values.set(`t${term}`, postings);
    }
  });
  return new Map([...values].map(([key, value]) => [key, Buffer.from(JSON.stringify(value))]));
}
