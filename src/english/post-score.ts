/** Scores how much a POST looks like a read, with weights that `bench/effects/train.mjs` learns from labelled ones. */
import type { Guess } from "../model/effects.ts";
import { guessEffect } from "./effect.ts";
import type { Scorer } from "./post.ts";
import { listSigns } from "./post-signs.ts";
import learned from "./post-weights.json" with { type: "json" };
import type { Described } from "./wording.ts";

/** For each group of signs, each weight with the signs that have it. A positive weight speaks for a read. */
export interface Weights {
  bias: number;
  groups: Record<string, Record<string, string>>;
}

const bySign = (lists: Record<string, string>) =>
  new Map(Object.entries(lists).flatMap(([weight, signs]) => signs.split(" ").map((sign) => [sign, Number(weight)])));

export function createScorer({ bias, groups }: Weights): Scorer {
  const tables = new Map(Object.entries(groups).map(([group, lists]) => [group, bySign(lists)]));
  return (operation, wording, evidence) => {
    let score = bias;
    for (const { group, signs, share } of listSigns(operation, wording, evidence)) {
      for (const sign of signs) score += share * (tables.get(group)?.get(sign) ?? 0);
    }
    return score;
  };
}

let scorer: Scorer | undefined;

/** The table is built for the first POST that has no verb of change. */
const score: Scorer = (operation, wording, evidence) => {
  scorer ??= createScorer(learned);
  return scorer(operation, wording, evidence);
};

/** Guesses the effect of a document's operation. The weights are large, so only the compiler imports this. */
export const guessDocumented = (operation: Described): Guess => guessEffect(operation, score);
