/** Guesses what an operation does from its words. The rules are explained in docs/effects.md. */
import type { Effect, Guess } from "../model/effects.ts";
import { isDestructive } from "./destruction.ts";
import { guessGet } from "./get.ts";
import { guessPost, type Scorer } from "./post.ts";
import { destroysData } from "./verbs.ts";
import { type Described, mainSentence, Wording } from "./wording.ts";

/** The methods that settle an effect by their definitions: HTTP's own, WebDAV's, and the PURGE of caches. */
const METHOD_EFFECTS = new Map<string, Effect>([
  ["query", "read"],
  ["propfind", "read"],
  ["report", "read"],
  ["search", "read"],
  ["delete", "destructive"],
  ["purge", "destructive"],
  ["unlink", "destructive"],
  ["unbind", "destructive"],
]);

/** The effect of a request that no document describes. Its path alone is too little to take a POST for a read. */
export function guessUndocumented(method: string, target: string): Guess {
  const guess = guessEffect({ method: method.toLowerCase(), path: target });
  return guess.effect === "read" && method === "POST" ? { effect: "write", maybe: "read" } : guess;
}

export function guessEffect(operation: Described, scorer?: Scorer): Guess {
  const { method } = operation;
  const settled = METHOD_EFFECTS.get(method);
  if (settled) return { effect: settled };
  const wording = new Wording(operation);
  const isGet = method === "get" || method === "head";
  let guess: Guess = { effect: "write" };
  if (isGet) guess = guessGet(wording);
  else if (method === "post") guess = guessPost(wording, operation, scorer);
  if (guess.effect === "read") return guess;
  if (isDestructive(wording, operation)) return { effect: "destructive" };
  return !isGet && mainSentence(wording).others.some(destroysData) ? { effect: "write", maybe: "destructive" } : guess;
}
