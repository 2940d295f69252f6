/** Sorts what a document says about an operation into four phrases: its path, id, summary and description. */

import { splitWords } from "../base/text.ts";
import { decode } from "../base/url.ts";
import { type Phrase, readName, readSentence, splitSentences, verbAt } from "./phrases.ts";
import { wordSet } from "./words.ts";

/** An operation, or a request that no document describes. */
export interface Described {
  /** In lower case. */
  method: string;
  /** It may have a query. */
  path: string;
  id?: string;
  tags?: string[];
  summary?: string;
  description?: string;
  /** The documented statuses of its replies. */
  statuses?: string[];
  /** The names of its query parameters and of its body's fields. */
  inputs?: string[];
  /** What it answers when it succeeds. */
  reply?: { mediaType?: string; isList?: boolean; fields?: string[] };
  /** The GET that has the same path. */
  siblingGet?: Described;
}

export interface Wording {
  /** The last literal part of the path, or the procedure that its query names. */
  path: Phrase;
  /** The part before that one, where some APIs put the verb: `/delete/7`, `/search/users`. */
  parent: Phrase;
  /** How the path names a procedure, if it does: `/chat.postMessage`, `?Action=RunInstances`. */
  procedure?: "dotted" | "action";
  hasParameter: boolean;
  /** Whether a parameter stands just before the last literal part, or just after it. */
  followsParameter: boolean;
  endsInParameter: boolean;
  id: Phrase;
  /** The first part of an id, which is its verb in `CREATE_Payment` and only a group in `Payments_Create`. */
  group: Phrase;
  summary: Phrase;
  /** Its first few sentences. */
  readonly description: Phrase[];
}

/** Query parameters whose value is the name of the call. */
const CALL_PARAMETERS = wordSet("_method action cmd command method op x-amz-target");

/** Words that generators put into every id and summary of a method, and that so say nothing. */
const METHOD_WORDS = wordSet("get head post put patch");

const ID_PARTS = /[/.#]|_(?=[A-Z])/;

export function readWording(operation: Described): Wording {
  const { summary = "", description = "", method } = operation;
  const path = readPath(operation.path);
  // A summary such as "GET /users" only repeats the address.
  const sentence = /^[a-z]+ \//i.test(summary) ? "" : summary;
  let sentences: Phrase[] | undefined;
  return {
    ...path,
    hasParameter: operation.path.includes("{"),
    followsParameter: /\}[/:][^/{]+\/?$/.test(operation.path),
    endsInParameter: /\/\{[^}]*\}\/?$/.test(operation.path),
    group: readName(splitWords(operation.id?.split(ID_PARTS, 1)[0] ?? "")),
    id: readName(withoutMethod(idWords(operation), method)),
    summary: readSentence(sentence),
    // Most operations are settled without their description, which is by far the longest part.
    get description() {
      sentences ??= splitSentences(description).map(readSentence);
      return sentences;
    },
  };
}

/** The summary, or the description's first sentence where the summary has no verb. */
export function mainSentence(wording: Wording): Phrase {
  if (wording.summary.verb) return wording.summary;
  const [first] = wording.description;
  return first?.verb ? first : wording.summary;
}

function readPath(target: string): Pick<Wording, "path" | "parent" | "procedure"> {
  const address = target.replace(/[?#].*/s, "");
  const literal = decode(address).replace(/\{[^}]*\}|\([^)]*\)|\.(json|xml|php|aspx?|do)$/g, "");
  const parts = literal.match(/[^/.:;]+/g) ?? [];
  const last = readName(splitWords(parts.at(-1) ?? ""));

  const calls = [...new URLSearchParams(target.slice(address.length + 1))]
    .filter(([key]) => CALL_PARAMETERS.has(key.toLowerCase()))
    .map(([key, value]) => ({ key, phrase: readName(splitWords(value.split(".").at(-1) ?? "")) }));
  // A request may name several, and a server may follow any of them.
  const call = calls.find(({ phrase }) => phrase.verb?.effect !== "read") ?? calls[0];
  if (call) return { path: call.phrase, parent: last, procedure: call.key === "Action" ? "action" : undefined };

  const isDotted = /(^|\/)[a-z]+(\.[a-z]+)*\.[a-z][a-zA-Z]+$/.test(literal);
  return { path: last, parent: readName(splitWords(parts.at(-2) ?? "")), procedure: isDotted ? "dotted" : undefined };
}

/** The words of an id after its group: `issues/add-labels`, `Disks_ListKeys`, `repoCreateTag`. */
export function idWords({ id = "", tags = [] }: Pick<Described, "id" | "tags">): string[] {
  const words = splitWords(id.split(ID_PARTS).at(-1) ?? "");
  const [first = ""] = words;
  const isGroup = tags[0]?.toLowerCase().startsWith(first) && !verbAt(words, 0)?.naming;
  return isGroup ? words.slice(1) : words;
}

/** `postSearch` and `searchUsingPOST` are both `search`, and `getSmsSend` is no sign of a read. */
function withoutMethod(words: string[], method: string): string[] {
  const isMethod = (word?: string) => word === method && METHOD_WORDS.has(word);
  if (words.length > 1 && isMethod(words[0])) return words.slice(1);
  return isMethod(words.at(-1)) && words.length > 1 ? words.slice(0, words.at(-2) === "using" ? -2 : -1) : words;
}
