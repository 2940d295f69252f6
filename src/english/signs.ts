/** The questions that the rules for effects ask of a verb or a phrase. */
import { type Phrase, verbAt } from "./phrases.ts";
import type { Verb } from "./verbs.ts";
import type { Wording } from "./wording.ts";

export const changes = (verb?: Verb): boolean => verb?.effect === "write" || verb?.effect === "destructive";
export const destroys = (verb?: Verb): boolean => verb?.effect === "destructive";
export const answers = (verb?: Verb): boolean => verb?.effect === "read" || verb?.effect === "compute";

/** Whether the word is more often a verb than a noun. */
export const isSure = (verb?: Verb): boolean => verb?.isVerb === "always" || verb?.isVerb === "usually";

export const lastVerb = ({ words }: Phrase): Verb | undefined => verbAt(words, words.length - 1);

/** The verb of a phrase that has no other word. */
export const bareVerb = ({ words, verb }: Phrase): Verb | undefined => (words.length === 1 ? verb : undefined);

export const mentions = (phrases: (Phrase | undefined)[], words: ReadonlySet<string>): boolean =>
  phrases.some((phrase) => phrase?.words.some((word) => words.has(word)));

/** The summary, or the description's first sentence where the summary has no verb. */
export const statementOf = ({ summary, description: [first] }: Wording): Phrase =>
  summary.verb || !first?.verb ? summary : first;
