import { guessEffect } from "../english/effect.ts";
import { readSentence, withoutModifiers } from "../english/phrases.ts";
import { type Action, verbs } from "../english/verbs.ts";
import { idWords } from "../english/wording.ts";
import type { Effect } from "../model/effects.ts";
import type { ParsedPath } from "./route.ts";
import type { Nameable } from "./types.ts";

export type CommandVerb = "get" | "create" | "update" | "delete";

const ACTION_VERBS: Partial<Record<Action, CommandVerb>> = {
  read: "get",
  create: "create",
  update: "update",
  delete: "delete",
};
const METHOD_VERBS: Record<string, CommandVerb> = { post: "create", put: "update", patch: "update", delete: "delete" };

export const methodVerb = (method: string): CommandVerb => METHOD_VERBS[method] ?? "get";

/** The command verb that a word stands for, if it is one of the naming verbs. */
function verbFor(word = ""): CommandVerb | undefined {
  const verb = verbs().get(word);
  return verb?.naming && ACTION_VERBS[verb.action];
}

/** Whether a word says no more than the command's verb does, so that a resource can do without it. */
export const repeatsVerb = (word: string, verb: CommandVerb): boolean =>
  verbs().get(word)?.naming === "drops" && verbFor(word) === verb;

/** HEAD, OPTIONS and TRACE are always named `get`. Methods such as COPY and PURGE go by their effect. */
function otherMethodVerb(method: string, effect?: Effect): CommandVerb {
  if (effect === "read" || ["head", "options", "trace"].includes(method)) return "get";
  return effect === "destructive" ? "delete" : "create";
}

/** The verb that the path's end, the id or the summary leads with, if it is a naming verb. */
function findStatedVerb(operation: Nameable, { segments, procedure }: ParsedPath): CommandVerb | undefined {
  const last = segments.at(-1);
  const words = last && (!last.picked || operation.method === "get") ? last.word.split("-") : [];
  const inPath = verbFor(withoutModifiers(words)[0]);
  if (inPath && (procedure || words.length === 1)) return inPath;
  // A segment of several words may be a noun (`search-indexes`), so the id and the summary come before it.
  return (
    verbFor(withoutModifiers(idWords(operation))[0]) ??
    verbFor(readSentence(operation.summary ?? "").verb?.word) ??
    inPath
  );
}

export function chooseVerb(operation: Nameable, path: ParsedPath): CommandVerb {
  const { method } = operation;
  const { effect } = operation.effect ? operation : guessEffect(operation);
  if (method !== "get" && method !== "post") return METHOD_VERBS[method] ?? otherMethodVerb(method, effect);
  if (effect === "read") return "get";
  const verb = findStatedVerb(operation, path);
  if (method === "get") return verb === undefined || verb === "get" ? "create" : verb;
  return verb ?? (path.segments.at(-1)?.picked ? "update" : "create");
}
