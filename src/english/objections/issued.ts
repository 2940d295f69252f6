/** Signs that what a POST gets is made in order to be handed out. */
import { splitWords } from "../../base/text.ts";
import { mentions, type Phrase } from "../phrases.ts";
import { hasField, namesStoredThing, takesQuery } from "../post-shape.ts";
import { singular, wordSet } from "../words.ts";
import { type Candidate, endsIn } from "./candidate.ts";

/** Things that a server makes in order to hand them out, so that to get one is to create it. */
const ISSUED = wordSet(`new token credential credentials session ticket otp nonce captcha challenge sas jwt magic signed
  presigned temporary upload login password secret lock lease next`);

/** The words among those that describe the next one. */
const FRESH = wordSet("new magic signed presigned temporary upload");

/** What may follow the noun that is a verb's object. */
const ENDS_OBJECT = /^(|for|of|to|from|with|by|that|which|and|or|in|on|via|using|id|key|keys|pair|value|v)$/;

/** Things that are issued even where the verb is `list`, as in Azure's `listAccountSas`. */
const GRANTS = wordSet("token sas url access code pin");

/** Facts about a thing. To get an upload's status issues no upload. */
const FACTS = wordSet(
  "status statuses history statistics count counts metadata info information balances usage totals",
);

/** To get an address is often to have one issued, for a login, an upload or a payment. */
const ADDRESSES = wordSet("url urls uri link links");

/** To get work from a queue is to take it, or at least to be seen polling. */
const POLLING = wordSet("queue worker runner poll");

const CREDENTIAL_FIELDS = wordSet("accesstoken refreshtoken expiresin");

/** To choose how long a thing lasts is to have it issued. */
const LIFETIMES = wordSet("ttl expiresin lifetime");

export function getsGrant({ wording: { path, id }, fetches }: Candidate): boolean {
  // In `searchByUrl`, the thing is the input.
  const asksForGrant = (name: Phrase) => endsIn(name, GRANTS) && !name.words.some((word) => /^(by|from)$/.test(word));
  return fetches && ([path, id].some(asksForGrant) || path.words.includes("sas"));
}

/** `isIn` tells whether the phrases have one of the things: anywhere, or as the very thing that is asked for. */
export function involvesIssuedThing(
  { wording, operation, says, fetches, isClear }: Candidate,
  isIn: typeof mentions,
): boolean {
  const { inputs = [], reply } = operation;
  const { path, parent, id, summary, description } = wording;
  if (isClear && says("introspect", "decode", "parse", "preview")) return false;
  if (hasField(reply?.fields, CREDENTIAL_FIELDS) || (fetches && hasField(inputs, LIFETIMES))) return true;
  const opening = (phrase: Phrase | undefined, length: number) =>
    phrase?.verb && { ...phrase, words: phrase.words.slice(0, length) };
  if (mentions([opening(summary, 4)], FACTS)) return false;
  if (fetches && mentions([summary, ...description.slice(0, 2)], POLLING)) return true;
  // A query picks among things that exist.
  if (takesQuery(operation)) return false;
  const objects = [path, id, opening(summary, 8), opening(description[0], 4)];
  // A thing that is asked for by its id exists already.
  const existing = inputs.filter(namesStoredThing).map((input) => splitWords(input).at(-2));
  // To validate a new thing or an upload is to try it out.
  const isIssued = (word: string) => !existing.includes(singular(word)) && (fetches || !/^(new|upload)$/.test(word));
  const issued = new Set([...ISSUED].filter(isIssued));
  return isIn([parent, ...objects], issued) || (fetches && isIn(objects, ADDRESSES));
}

/** "Get a token for a user" asks for a token, and "Get the token balance" for a balance. */
export function asksFor(phrases: (Phrase | undefined)[], things: ReadonlySet<string>): boolean {
  const isHead = (word: string, at: number, words: string[]) =>
    things.has(word) && (FRESH.has(word) || ENDS_OBJECT.test(words[at + 1] ?? ""));
  return phrases.some((phrase) => phrase?.words.some(isHead));
}
