import type { Paging } from "../model/paging.ts";
import { objectOf, stringOf } from "./parse.ts";

export const PAGING_STYLES: Paging["style"][] = ["link", "url", "cursor", "last-id", "page", "offset", "none"];

/** The value of `x-reins-paging`, or `undefined` if it names no style. */
export function readPaging(raw: unknown): Paging | undefined {
  const given = raw === false ? { style: "none" } : objectOf(raw);
  const style = PAGING_STYLES.find((known) => known === given.style);
  if (!style) return undefined;
  const [param, next, items, more] = [given.param, given.next, given.items, given.more].map(stringOf);
  const start = typeof given.start === "number" ? given.start : undefined;
  return { style, param, next, items, more, start, in: given.in === "body" ? "body" : undefined };
}
