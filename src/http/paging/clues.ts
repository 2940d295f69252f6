/** What a reply offers about its list, and the names that APIs give such things. */
import type { HttpRequest, Reply } from "../../model/http.ts";
import { isNumber } from "../../model/json.ts";
import { type PageInput, type Pager, SIZE, sentValue, type Turn } from "./pager.ts";

/** `maybe` and `unlikely` are both silence from the server: the first on a page that may be full. */
export type More = "yes" | "no" | "maybe" | "unlikely";

export interface Outlook {
  more: More;
  next?: Turn;
  /** `next` counts from a first page whose number nobody has stated. */
  guessed?: boolean;
}

export interface Sighting {
  request: HttpRequest;
  reply: Pick<Reply, "status" | "headers" | "url" | "head">;
  value: unknown;
  /** Where earlier pages kept their items, and how many they held. */
  itemsPath?: string[];
  before?: number;
  /** The value's arrays hold only a stand-in, so their length and last item are unknown. */
  outlined?: boolean;
}

export interface Clues extends Sighting, Pager {
  items: unknown[];
  facts: Map<string, unknown>;
  /** What a flag such as `has_more` says. */
  flag?: boolean;
}

export const NEXT_URL = /^(odata)?next(page|records|results)?(url|uri|link|href|path)?$/;
export const NEXT_CURSOR =
  /^(next(page)?(key|offset|after|start(at|ingafter)?|id)?|next(?!sync|back|prev).*(cursor|token|marker|mark)|continu(e|ation(token)?)|mscontinuation|lastevaluated.*)$/;
export const ECHOED_CURSOR =
  /^((end|after|last|page)?cursor|after|marker|position|bookmark|scrollid|pag(e|ing|ination)token|offset)$/;
export const CURSOR_INPUT =
  /^((page|start|next|after)?cursor(mark)?|(next)?(page|pagination|paging|continuation|next|skip|starting)token|continu(e|ation)|marker|bookmark|scrollid|exclusivestart.*|(page)?after|next)$/;
export const LAST_ID_INPUT = /^(start(ing)?after(id)?|after(id)?|sinceid|idafter)$/;
export const FIRST_ID_INPUT = /^(endingbefore|beforeid)$/;
export const TOTAL =
  /^total(count|results|items|size|elements|records|entries|value)$|^(odatacount|paginationtotalcount|numfound)$/;

export const END: Outlook = { more: "no" };
export const isBlank = (value: unknown) => value === undefined || value === null || value === "" || value === false;
export const isUrl = (value: unknown): value is string =>
  typeof value === "string" && /^(https?:\/\/|\?|\/[^?]*[?/-])|\?[\w%$[\]]+=/.test(value);
export const factsLike = ({ facts }: Clues, name: RegExp) => [...facts].filter(([key]) => name.test(key));
export const inputLike = ({ inputs }: Clues, name: RegExp): PageInput | undefined =>
  inputs.find(({ key }) => name.test(key));
export const numberIn = (value: unknown) => (isNumber(value) || /^\d+$/.test(`${value}`) ? Number(value) : undefined);

/** The page size that was asked for, or else the server's own. */
export function sizeOf(clues: Clues): number | undefined {
  const input = inputLike(clues, SIZE);
  return input && (numberIn(sentValue(clues.request, input)) ?? input.assumed);
}

/** Servers cap the size that is asked for, so only a page shorter than their own default is known to be short. */
export function fullness(clues: Clues): More {
  const assumed = inputLike(clues, SIZE)?.assumed;
  const isShort =
    assumed !== undefined && !clues.outlined && clues.items.length < Math.min(assumed, sizeOf(clues) ?? assumed);
  return isShort ? "unlikely" : "maybe";
}
