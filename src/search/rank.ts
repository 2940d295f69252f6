import type { Lookup } from "../model/command.ts";
import { termsOf } from "./terms.ts";

export function rank(
  indexes: Lookup[],
  query: string,
  options: { limit: number; readOnly: boolean },
): { name: string; score: number }[] {
  const hits = indexes.flatMap((index) => {
    const read = <T>(key: string): T => JSON.parse(Buffer.from(index(key) ?? "[]").toString());
    const scores = new Map<number, number>();
    for (const term of termsOf(query)) {
      const postings = read<[number, number][]>(`t${term}`);
      const weight = 1 + 1 / postings.length;
      for (const [id, length] of postings) scores.set(id, (scores.get(id) ?? 0) + weight + 1 / length);
    }
    return [...scores].flatMap(([id, score]) => {
      const [name, writes] = read<[string, boolean]>(`e${id}`);
      return writes && options.readOnly ? [] : [{ name, score: Math.round(score * 100) / 100 }];
    });
  });
  return hits.sort((a, b) => b.score - a.score).slice(0, options.limit);
}
