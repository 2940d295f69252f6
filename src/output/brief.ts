/** `--output brief`: a result with only the fields that identify each item and tell its state. */
import { isObject, type JsonObject, own, setOwn } from "../base/json.ts";
import type { Schema } from "../model/schema.ts";
import { findArray, isMetadataName, listWithSiblings } from "../paging/list.ts";
import { fieldSchema, flatten } from "../schema/fold.ts";
import { type BriefSubject, chooseFields, type FieldPath, isOwnObject, MAX_TEXT, TEXT } from "./brief-fields.ts";

/** An item with only those fields. Empty ones are left out, and a long text that stands in for a name is cut. */
export function keepFields(value: unknown, paths: FieldPath[]): unknown {
  if (Array.isArray(value)) return value.map((item) => keepFields(item, paths));
  if (!isObject(value) || !paths.length) return value;
  const kept: JsonObject = {};
  for (const key of new Set(paths.map(([first = ""]) => first))) {
    const inner = paths.filter((path) => path[0] === key && path.length > 1).map((path) => path.slice(1));
    const field = keepFields(own(value, key), inner);
    if (!isEmpty(field)) setOwn(kept, key, shorten(key, field));
  }
  return kept;
}

const isEmpty = (value: unknown) =>
  value === undefined ||
  value === null ||
  value === "" ||
  ((Array.isArray(value) || isObject(value)) && !Object.keys(value).length);

function shorten(key: string, value: unknown): unknown {
  const isLongText = typeof value === "string" && value.length > MAX_TEXT && TEXT.test(key);
  return isLongText ? `${value.slice(0, MAX_TEXT).toWellFormed()}…` : value;
}

/** The schema of the items of the list at `path`. */
function itemSchemaAt({ returns, resolve }: BriefSubject, path: string[]): Schema | undefined {
  const list = path.reduce((schema, key) => fieldSchema(flatten(schema, resolve), key), returns);
  return flatten(list, resolve).items;
}

/** A result in brief: each item of a list, each list in a wrapper, or the one object that it is. */
export function toBrief(value: unknown, subject: BriefSubject): unknown {
  const briefItems = (items: unknown[], schema?: Schema) =>
    keepFields(items, chooseFields(items, subject, schema ?? {}));
  if (Array.isArray(value)) return keepFields(value, chooseListFields(value, subject));
  const path = findList(value);
  if (!path) return briefOne(value, subject);

  function within(node: unknown, depth: number): unknown {
    if (!isObject(node) || !path) return node;
    const lists = depth === path.length - 1 ? listWithSiblings(value, path, []).parts.map(({ name }) => name) : [];
    const fields = Object.entries(node).flatMap(([key, field]) => {
      if (lists.includes(key) && Array.isArray(field))
        return [[key, briefItems(field, itemSchemaAt(subject, [...path.slice(0, depth), key]))]];
      if (key === path[depth]) return [[key, within(field, depth + 1)]];
      // Totals and cursors stay, since the next call may need them.
      const isData = (isObject(field) || Array.isArray(field)) && !isMetadataName(key);
      return isData || isEmpty(field) ? [] : [[key, field]];
    });
    return Object.fromEntries(fields);
  }
  return within(value, 0);
}

/** The path of the list that an object wraps. An object with an id or a name is an item itself, whatever it holds. */
export function findList(value: unknown): string[] | undefined {
  if (!isObject(value) || ["id", "name", "title", "sha", "spec"].some((key) => Object.hasOwn(value, key)))
    return undefined;
  const path = findArray(value);
  return path && listWithSiblings(value, path, []).items.every(isObject) ? path : undefined;
}

/** One object, which may stand alone in a wrapper such as `{ "data": … }`. */
function briefOne(value: unknown, subject: BriefSubject, schema = subject.returns): unknown {
  if (!isObject(value)) return value;
  const [only, other] = Object.entries(value).filter(([key, field]) => isObject(field) && !isMetadataName(key));
  const isWrapper = only && !other && Object.keys(value).length <= 3 && !("id" in value) && !isOwnObject(only[0]);
  if (!isWrapper) return keepFields(value, chooseFields([value], subject, schema));
  return { ...value, [only[0]]: briefOne(only[1], subject, fieldSchema(flatten(schema, subject.resolve), only[0])) };
}

function wrappedItemSchema({ returns, resolve }: BriefSubject): Schema | undefined {
  const fields = Object.values(flatten(returns, resolve).properties ?? {});
  return fields.map((field) => flatten(field, resolve).items).find((items) => flatten(items, resolve).properties);
}

/** The fields of a result's items. After `--all-pages` they have lost the wrapper that their schema describes. */
export const chooseListFields = (items: unknown[], subject: BriefSubject): FieldPath[] =>
  chooseFields(items, subject, itemSchemaAt(subject, []) ?? wrappedItemSchema(subject) ?? {});
