/** Sorts what a document says about an operation into four phrases: its path, id, summary and description. */

import { splitWords } from "../base/text.ts";
import { decode } from "../base/url.ts";
import { type Phrase, readName, readSentence, splitSentences, verbAt, withoutOwnName } from "./phrases.ts";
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
  /** Whether it has a body. One that is a list, a file or plain text has no fields. */
  hasBody?: boolean;
  /** What it answers when it succeeds. */
  reply?: { description?: string; mediaType?: string; isList?: boolean; fields?: string[] };
  /** More about the schemas of its body and its reply, for the score. */
  outlines?: { body: Outline; reply: Outline };
  /** The GET that has the same path. */
  siblingGet?: Described;
  /** Whether the document has items below its path, as `/searches/{id}` is below `/searches`. */
  hasItems?: boolean;
}

/** A schema in brief. A list is described by its items. */
export interface Outline {
  /** The name of the component that it refers to. */
  name?: string;
  type?: string;
  /** The types of its fields, with `file` for a binary one. */
  fieldTypes: string[];
  /** The names of its fields' own fields. */
  innerFields: string[];
}

/** Query parameters whose value is the name of the call. */
const CALL_PARAMETERS = wordSet("_method action cmd command method op x-amz-target");

/** Words that generators put into every id and summary of a method, and that so say nothing. */
const METHOD_WORDS = wordSet("get head post put patch");

/** The end of a path that picks one item of a collection. */
export const LAST_PARAMETER = /\/\{[^}]*\}\/?$/;

const ID_PARTS = /[/.#]|_(?=[A-Z])/;

export class Wording {
  /** The last literal part of the path, or the procedure that its query names. */
  readonly path: Phrase;
  /** The part before that one, where some APIs put the verb: `/delete/7`, `/search/users`. */
  readonly parent: Phrase;
  /** How the path names a procedure, if it does: `/chat.postMessage`, `?Action=RunInstances`. */
  readonly procedure?: "dotted" | "action";
  readonly id: Phrase;
  readonly summary: Phrase;
  private readonly operation: Described;
  private sentences?: Phrase[];

  constructor(operation: Described) {
    const { summary = "", method } = operation;
    const { path, parent, procedure } = readPath(operation.path);
    this.operation = operation;
    this.path = path;
    this.parent = parent;
    this.procedure = procedure;
    this.id = readName(withoutMethod(idWords(operation), method));
    // A summary such as "GET /users" only repeats the address.
    this.summary = readSentence(/^[a-z]+ \//i.test(summary) ? "" : withoutOwnName(summary, operation.id));
  }

  /** The description's first sentences. They are read on first use, since most operations are settled without them. */
  get description(): Phrase[] {
    this.sentences ??= splitSentences(this.operation.description ?? "").map(readSentence);
    return this.sentences;
  }

  /** Its names and its summary, without the description. */
  get titles(): Phrase[] {
    return [this.path, this.parent, this.id, this.summary];
  }

  /** The first part of an id, which is its verb in `CREATE_Payment` and only a group in `Payments_Create`. */
  get group(): Phrase {
    return readName(splitWords(this.operation.id?.split(ID_PARTS, 1)[0] ?? ""));
  }

  get hasParameter(): boolean {
    return this.operation.path.includes("{");
  }

  /** Whether a parameter stands just before the path's last literal part. */
  get followsParameter(): boolean {
    return /\}[/:][^/{]+\/?$/.test(this.operation.path);
  }

  get endsInParameter(): boolean {
    return LAST_PARAMETER.test(this.operation.path);
  }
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
  if (isMethod(words[0])) return words.slice(1);
  return isMethod(words.at(-1)) ? words.slice(0, words.at(-2) === "using" ? -2 : -1) : words;
}
