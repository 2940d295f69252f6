import { mediaKind } from "../../model/http.ts";
import { isObject, type JsonObject, valueAt } from "../../model/json.ts";
import type { Paging } from "../../model/paging.ts";
import { before } from "../../model/path.ts";
import { type Clues, END, isBlank, NEXT_CURSOR, type Outlook, type Sighting } from "./clues.ts";
import { findItems, isListName, pagingFacts, parseLinks } from "./items.ts";
import type { Pager } from "./pager.ts";
import { outlookOf } from "./schemes.ts";

export interface Page extends Outlook {
  items: unknown[];
  itemsPath: string[];
}

const MORE_FLAG =
  /^(has(more|next)(pages?|results|items)?|more(results|items|available|itemsincollection)?|(is)?truncated)$/;
const LAST_FLAG = /^(islast(page)?|lastpage|last|endofstream)$/;
const PAGING_WORDS = /next|more|pag|cursor|link|meta|offset|after|token|marker|skip|start|trunc/i;

/** A reply as one page of a list, or `undefined` if it is no list. */
export function readPage(sighting: Sighting, pager: Pager): Page | undefined {
  const { value, reply, request } = sighting;
  const { declared, inputs, mayProbe } = pager;
  const known = sighting.itemsPath ?? declared?.items?.split(".");
  const isSure = !!(declared ?? known);
  if (!isSure && isObject(value) && (isFailure(value) || isPlainThing(value, sighting, pager))) return undefined;
  // What a write has made may hold arrays and links of its own. Following those would write again.
  if (!isSure && !mayProbe && (reply.status === 201 || !takesPaging(inputs))) return undefined;

  const subject = /([\w-]+)[^/]*\/?$/.exec(before(request.url, "?"))?.[1];
  const found =
    known && Array.isArray(valueAt(value, known)) ? known : sighting.itemsPath ? undefined : findItems(value, subject);
  const facts = pagingFacts(value, found ?? known ?? [], reply.headers);
  // Some servers leave an empty list out, and still send a cursor.
  const isEmptyPage = () =>
    [...facts].some(([name, fact]) => NEXT_CURSOR.test(name) && !isBlank(fact) && inputs.length > 0);
  const itemsPath =
    found ?? known ?? (isObject(value) && Object.keys(value).length <= 3 && isEmptyPage() ? [] : undefined);
  if (!itemsPath) return undefined;

  const listed = valueAt(value, itemsPath);
  const items = Array.isArray(listed) ? listed : [];
  const clues: Clues = { ...sighting, ...pager, items, facts, flag: flagOf(facts, value, declared) };
  const outlook = outlookOf(clues) ?? (isSure || isWrapper(value, itemsPath) ? END : undefined);
  if (!outlook || (!mayProbe && outlook.next && "url" in outlook.next)) return undefined;
  return { items, itemsPath, ...outlook };
}

/** Some APIs report a failure with status 200. */
export const isFailure = ({ ok, success, error }: JsonObject): boolean =>
  ok === false || success === false || (!!error && error !== "0");

/** The quick answer for most replies that are no list. */
const isPlainThing = (value: JsonObject, { reply }: Sighting, { inputs }: Pager) =>
  "id" in value &&
  !reply.headers.link &&
  !takesPaging(inputs) &&
  !Object.keys(value).some((key) => PAGING_WORDS.test(key));

const takesPaging = (inputs: Pager["inputs"]) => inputs.some(({ key }) => PAGING_WORDS.test(key));

/** With no sign of paging, an object is a list only if it is there to hold one. */
function isWrapper(value: unknown, path: string[]): boolean {
  if (!isObject(value)) return true;
  const others = Object.keys(value).length - 1;
  return !("id" in value) && others <= (isListName(path.at(-1) ?? "") ? 4 : 1);
}

function flagOf(facts: Map<string, unknown>, value: unknown, declared?: Paging): boolean | undefined {
  if (declared?.more) return !!valueAt(value, declared.more.split("."));
  for (const [name, fact] of facts) {
    const said = fact === true || fact === "true" ? true : fact === false || fact === "false" ? false : undefined;
    if (said !== undefined && MORE_FLAG.test(name)) return said;
    if (said !== undefined && LAST_FLAG.test(name)) return !said;
  }
  return undefined;
}

/** True where a reply that could not be read as a list still says that more follows: CSV, XML, an object by id. */
export function saysMore({ reply: { headers, head }, request }: Pick<Sighting, "reply" | "request">): boolean {
  // What a write has made may link onwards for its own reasons, unless it is itself an array.
  if (request.method !== "GET" && head[0] !== 91) return false;
  if (headers.link && parseLinks(headers.link).has("next")) return true;
  return (
    mediaKind(headers["content-type"]) === "xml" &&
    /<IsTruncated>true<|<[Nn]ext(Token|Marker)>[^<]/.test(head.toString("latin1"))
  );
}
