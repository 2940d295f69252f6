/** Finds the parts of a POST's wording that say that it only reads. */
import { asksQuestion, bareVerb, endsInPlural, lastVerb, type Phrase, takesObject, verbAt } from "./phrases.ts";
import { answersWithList, answersWithVerdict, namesConversion, takesContent, takesQuery } from "./post-shape.ts";
import { findHarmlessUse } from "./post-trials.ts";
import { isLikelyVerb, onlyReads, type Verb, verbs } from "./verbs.ts";
import type { Described, Wording } from "./wording.ts";
import { singular, wordSet } from "./words.ts";

/** One part of the document that says that a POST reads. A weak vote is a word that may well be a noun. */
export interface Vote {
  verb: Verb;
  isStrong: boolean;
  /** `shape` is for the inputs or the reply, where they fit the verb of another vote. */
  source: "name" | "sentence" | "shape";
}

/** Verbs that read only when their object is content. To convert a lead or to identify a user is to change it. */
const NEEDS_CONTENT = wordSet(
  "convert transform render identify categorize transcribe encode concatenate tokenize redact rephrase paraphrase",
);

/** Verbs that read only when they take a query. To aggregate an account is to refresh it, and a browser scrolls. */
const NEEDS_QUERY = wordSet("aggregate scroll");

/** Open verbs that only check or compute when they have one of these objects, with the verb that they then stand for. */
const HARMLESS_OBJECTS = [
  // Google's `testIamPermissions`. A test of a connection may record its result, as in AWS DMS.
  { verb: "test", objects: wordSet("permission"), means: "validate" },
  // Brex's VAT and IBAN checks. To verify an account or an email address is to mark it as verified.
  { verb: "verify", objects: wordSet("vat iban bic"), means: "validate" },
  // Feature flags. To evaluate a policy or a model often starts a job.
  { verb: "evaluate", objects: wordSet("flag feature toggle"), means: "calculate" },
  // Zuora's "Generate a billing preview".
  { verb: "generate", objects: wordSet("preview embedding hash suggestion"), means: "calculate" },
];

/** Verbs that leave the meaning to their object: "Perform a search", "Make a prediction". */
const LIGHT_VERBS = wordSet("perform make");

/** Open verbs that only check where a question follows: "Verify whether an account exists". */
const ASKING = wordSet("evaluate verify test");

/** Nouns that name an answer, under the verb that they stand for. */
const ANSWER_NOUNS = {
  get: wordSet("status metadata info information details stats statistics history summary balance availability"),
  search: wordSet("search lookup inquiry similar suggestions recommendations facet facets aggregation aggregations"),
  check: wordSet("exists available"),
  calculate: wordSet(`analysis calculation calculator comparison conversion converter detection recognition
    classification prediction translation extraction sentiment similarity validator validation geocoding`),
};

/** Openings that leave no doubt, though their verbs often do. */
const CLEAR_OPENING =
  /^returns? (a |an |the )?(paginated )?(list|array)\b|^(checks?|evaluates?) (if|whether)\b|^checks? (that\b|.*\b(availability|validity|eligibility|existence|permissions?)\b)/;

export function collectVotes(wording: Wording, operation: Described): Vote[] {
  const hasContent = takesContent(wording, operation);
  const hasQuery = takesQuery(operation);
  // Beside a GET, a POST usually adds something, and an id such as `listMemberEvents` may only name the thing.
  const idVote = nameVote(wording.id, isLikelyVerb(wording.id.verb) && !operation.siblingGet);
  const votes = [pathVote(wording), idVote, proseVote(wording)]
    .filter((vote) => vote !== undefined)
    .filter(({ verb }) => hasItsObject(verb, wording, operation));
  const harmless = findHarmlessUse(wording, operation);
  if (harmless) votes.push({ verb: harmless, isStrong: true, source: "shape" });
  const hasList = answersWithList(operation);
  const fitsShape = ({ verb, source }: Vote) => {
    if (hasQuery || (verb.word === "check" && answersWithVerdict(operation))) return true;
    if (verb.effect === "compute") return hasContent;
    // A write to a stored thing often returns a list too.
    return hasList && source === "sentence" && !(wording.hasParameter && verb.word === "return");
  };
  const supported = votes.find(fitsShape);
  return supported ? [...votes, { verb: supported.verb, isStrong: false, source: "shape" }] : votes;
}

/** Whether a verb has what it needs in order to read. */
function hasItsObject({ word }: Verb, wording: Wording, operation: Described): boolean {
  if (NEEDS_CONTENT.has(word)) return takesContent(wording, operation);
  return !NEEDS_QUERY.has(word) || takesQuery(operation);
}

/** Whether its titles or its first sentence have any word of reading, even in the place of a noun. */
export function hasReadingWord(wording: Wording, operation: Described): boolean {
  const { titles, description } = wording;
  const reads = (word: string) => {
    const verb = verbAt([singular(word)], 0);
    if (!verb) return !!verbForNoun(word);
    return (onlyReads(verb) || verb.action === "read") && hasItsObject(verb, wording, operation);
  };
  return [...titles, description[0]].some((phrase) => phrase?.words.slice(0, 12).some(reads));
}

export const summaryReads = ({ summary }: Wording): boolean => !!sentenceVote(summary)?.isStrong;

/** Whether the summary and one of the names both say, beyond doubt, that it reads. */
export function titlesAgree(wording: Wording): boolean {
  const { path, id } = wording;
  const isClear = (verb?: Verb) => onlyReads(verb) && isLikelyVerb(verb);
  return summaryReads(wording) && [path.verb, lastVerb(path), id.verb].some(isClear);
}

function pathVote(wording: Wording): Vote | undefined {
  const { path, parent, endsInParameter, followsParameter } = wording;
  // `/search-indexes` and `/list/{id}` may be things, where `/search` and `/getIndexes` are calls.
  const isCall = path.verb?.isVerb === "always" || (isLikelyVerb(bareVerb(path)) && !endsInParameter);
  const vote = nameVote(path, isCall) ?? (isLikelyVerb(bareVerb(parent)) ? nameVote(parent, false) : undefined);
  if (vote || endsInParameter) return vote;
  const isConversion = namesConversion(wording);
  const verb = verbForNoun(isConversion ? "conversion" : path.words.at(-1));
  // A POST to `/orders/{id}/status` is as likely to set the status.
  if (followsParameter && verb?.word !== "search" && verb?.word !== "check") return undefined;
  return verb && { verb, isStrong: isConversion, source: "name" };
}

export function verbForNoun(noun = ""): Verb | undefined {
  const [verb = ""] = Object.entries(ANSWER_NOUNS).find(([, nouns]) => nouns.has(noun)) ?? [];
  return verbs().get(verb);
}

function nameVote(name: Phrase, isStrong: boolean): Vote | undefined {
  const first = impliedVerb(name) ?? name.verb;
  if (first && onlyReads(first)) return { verb: first, isStrong, source: "name" };
  const verb = lastVerb(name);
  return verb && onlyReads(verb) ? { verb, isStrong: verb.isVerb === "always", source: "name" } : undefined;
}

function proseVote(wording: Wording): Vote | undefined {
  const { path, summary } = wording;
  if (summary.verb) {
    // "Returns the details" is true of a write too, above all of one that adds to a collection.
    const returnsAnswer = summary.words[0] === "returns" && path.words.length > 0 && !endsInPlural(path);
    const vote = sentenceVote(summary);
    return vote && { ...vote, isStrong: vote.isStrong || returnsAnswer };
  }
  const vote = sentenceVote(wording.description[0]);
  if (!vote) return titleVote(wording);
  // A description often opens with what the call returns, so only a verb of computing is strong there.
  const isStrong = vote.isStrong && (vote.verb.effect === "compute" || !!impliedVerb(wording.description[0]));
  return { ...vote, isStrong };
}

/** The verb that an open verb and its object stand for: "Performs a sentiment analysis", "Verify a VAT number". */
export function impliedVerb(phrase?: Phrase): Verb | undefined {
  if (phrase?.verb?.effect !== "open") return undefined;
  const { word } = phrase.verb;
  if (ASKING.has(word) && asksQuestion(phrase)) return verbs().get("check");
  const nouns = phrase.words.slice(takesObject(phrase) ? 2 : 1, 6).map(singular);
  if (LIGHT_VERBS.has(word)) return nouns.map((noun) => verbForNoun(noun)).find((verb) => verb && verb.word !== "get");
  // The object must follow closely, unlike in "Generate a report from the preview".
  const near = nouns.slice(0, 2);
  const row = HARMLESS_OBJECTS.find(({ verb, objects }) => verb === word && near.some((noun) => objects.has(noun)));
  return verbs().get(row?.means ?? "");
}

function sentenceVote(sentence: Phrase | undefined): Vote | undefined {
  if (!sentence) return undefined;
  const opening = sentence.words.slice(0, 5).join(" ");
  const verb = impliedVerb(sentence) ?? sentence.verb;
  if (!verb || !onlyReads(verb)) return undefined;
  // To list an item is to offer it for sale.
  const isStrong = CLEAR_OPENING.test(opening) || (isLikelyVerb(verb) && !/^lists? an?\b/.test(opening));
  return { verb, isStrong, source: "sentence" };
}

/** A title without a verb may name what is worked out: "Nearby Search", "Language Detection Service". */
function titleVote({ path, summary }: Wording): Vote | undefined {
  const last = lastVerb(summary);
  const agreesWithPath = last === path.verb && onlyReads(last);
  const noun = summary.words.findLast((word) => word !== "service" && word !== "api");
  const verb = agreesWithPath ? last : verbForNoun(noun);
  return verb && (agreesWithPath || verb.word !== "get") ? { verb, isStrong: false, source: "sentence" } : undefined;
}
