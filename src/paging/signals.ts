/** What a reply says about its list, in its fields and its headers. */

import { isObject, type JsonObject } from "../base/json.ts";
import type { Reply } from "../model/http.ts";
import { type FieldRole, isFieldRole, plainName } from "./conventions.ts";
import { isMetadataName, type List } from "./list.ts";
import { toCount } from "./step.ts";

export interface Signal {
  /** A dotted path into the reply, or a header's name. */
  name: string;
  /** Its plain name, as the conventions spell it. */
  key: string;
  value: unknown;
  isHeader?: boolean;
  /** It lies in an object that is not known to be about the list, so it can raise a doubt but not lead anywhere. */
  isRemote?: boolean;
}

export const isBlank = (value: unknown): boolean =>
  value === undefined || value === null || value === "" || value === false;

export const isUrl = (value: unknown): value is string =>
  typeof value === "string" && /^(https?:\/\/|\?|\/[^?]*[?/-])|\?[\w%$[\]]+=/.test(value);

const MAX_DEPTH = 6;
const PAGING_HEADER = /(^|-)(next|total|count|cursor|continuation|more|hasmore|marker|pag)/;

export function readSignals(value: unknown, list: List | undefined, headers: Reply["headers"]): Signal[] {
  const signals: Signal[] = [];
  const partNames = new Set(list?.parts.map(({ name }) => name));

  function visit(node: JsonObject, trail: string[], place: { prefix: string; isOnPath: boolean; isRemote: boolean }) {
    const { prefix, isOnPath, isRemote } = place;
    for (const [name, field] of Object.entries(node)) {
      const key = plainName(name);
      const path = [...trail, name];
      if (isOnPath && path.length === list?.path.length && partNames.has(name)) continue;
      signals.push({ name: path.join("."), key: prefix + key, value: field, isRemote });
      if (!isObject(field) || path.length > MAX_DEPTH) continue;
      const leadsToList = isOnPath && list?.path[trail.length] === name;
      visit(field, path, {
        prefix: prefixFor(key),
        isOnPath: leadsToList,
        isRemote: isRemote || !(leadsToList || isMetadataName(name)),
      });
    }
  }

  const isItemsById = list?.path.length === 0 && !!list.parts[0]?.keys;
  if (isObject(value) && !isItemsById) visit(value, [], { prefix: "", isOnPath: true, isRemote: false });
  for (const [name, text] of Object.entries(headers)) {
    if (PAGING_HEADER.test(name)) signals.push({ name, key: plainName(name), value: text, isHeader: true });
  }
  return signals;
}

function prefixFor(key: string): string {
  if (key === "next" || key === "nextpage") return "next";
  return key === "total" ? key : "";
}

/** A token for later changes or for the way back is not about the next page. Nor is Camunda's `hasMoreTotalItems`. */
const NOT_THE_NEXT_PAGE = /sync|delta|back|prev|moretotal/;

export const leadsOnwards = ({ key }: Signal): boolean => !NOT_THE_NEXT_PAGE.test(key);

export const signalsWithRole = (signals: Signal[], role: FieldRole): Signal[] =>
  signals.filter((signal) => !signal.isRemote && isFieldRole(signal.key, role) && leadsOnwards(signal));

export function numberWithRole(signals: Signal[], role: FieldRole): number | undefined {
  return signalsWithRole(signals, role)
    .map(({ value }) => toCount(value))
    .find((count) => count !== undefined);
}

function truthWithRole(signals: Signal[], role: FieldRole): boolean | undefined {
  const found = signalsWithRole(signals, role).find(
    ({ value }) =>
      /^(true|false)$/i.test(scalarText(value)) || (role === "hasMore" && /^[01]$/.test(scalarText(value))),
  );
  return found && /^(true|1)$/i.test(scalarText(found.value));
}

const scalarText = (value: unknown) => (typeof value === "object" ? "" : `${value}`);

/** What a flag such as `has_more` or `is_last` says. */
export function readMoreFlag(signals: Signal[]): boolean | undefined {
  const isLast = truthWithRole(signals, "isLast");
  const hasMore = truthWithRole(signals, "hasMore") ?? (isLast === undefined ? undefined : !isLast);
  return hasMore ?? (numberWithRole(signals, "remaining") ? true : undefined);
}

/** The field in which the server admits that it left something out. */
export const findPartial = (signals: Signal[]): Signal | undefined =>
  signalsWithRole(signals, "partial").find(({ value }) => value === true || (Array.isArray(value) && value.length > 0));

export interface Total {
  value: number;
  /** Its name leaves open whether it counts the whole list. */
  isDoubtful: boolean;
}

/** The number of items in the whole list, where the reply states it. */
export function readTotal(signals: Signal[], list: List, headers: Reply["headers"]): Total | undefined {
  const main = plainName(list.path.at(-1) ?? "");
  const ownTotal = signals.find(({ key, isRemote }) => !isRemote && main !== "" && key === `total${main}`);
  const inRange = /\/(\d+)$/.exec(headers["content-range"] ?? "")?.[1];
  const stated = numberWithRole(signals, "total") ?? toCount(ownTotal?.value) ?? toCount(inRange);
  if (stated !== undefined) return { value: stated, isDoubtful: false };
  const counts = signalsWithRole(signals, "count").flatMap(({ value }) => toCount(value) ?? []);
  return counts.length ? { value: Math.max(...counts), isDoubtful: true } : undefined;
}
