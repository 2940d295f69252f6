/** Where a reply keeps its list. */
import { isObject, type JsonObject, own, valueAt } from "../base/json.ts";
import { splitUrl } from "../base/url.ts";
import { isFieldRole, plainName } from "./conventions.ts";

/** One list of a page. */
export interface Part {
  /** Its field, or `""` if the reply itself is the list. */
  name: string;
  /** The object beside the main list that holds it, such as `includes`. */
  within?: string;
  items: unknown[];
  /** The items' keys, where they are held in an object by id. */
  keys?: string[];
  /** It holds records that are sent along with the list itself, and that limits and totals do not count. */
  isRelated?: boolean;
}

export interface List {
  /** The path of the main part. */
  path: string[];
  /** The main part's items. */
  items: unknown[];
  /** The main part and the lists beside it, in the reply's order. */
  parts: Part[];
}

const LIST_NAMES =
  /^(items|data|results?|values?|records|entries|elements|content|edges|nodes|hits|rows|list|resources|features|(hydra)?member)$/;
/** Arrays that describe the reply, and are none of its data. */
const ABOUT_THE_REPLY = /^(errors?|warnings?|links|schemas|sort|unreachable|context|messages?)$/;
const RELATED_NAMES = /^(included|facets)$/;
const WRAPPERS = /^(data|results?|response|embedded|hits|d|payload|body)$/;
const METADATA =
  /^(meta(data)?|links?|cursors?|info|next|nextpage|total|position|additionaldata|(hydra)?view|(response|result|search)(metadata|info)|pag(e|es|er|ing|ination)(info|details|metadata)?)$/;
const MAX_DEPTH = 4;

export const isListName = (name: string): boolean => LIST_NAMES.test(plainName(name));

/** True for an object that holds facts about a list. */
export const isMetadataName = (name: string): boolean => METADATA.test(plainName(name));

/** The last two words of a URL's path, last first. One of them often names the list. */
export function subjectsOf(url: string): string[] {
  const words = splitUrl(url).path.split("/").slice(3).filter(Boolean).slice(-2);
  return words.map((word) => plainName(word.replace(/[.:].*/, ""))).reverse();
}

type Field<Value> = [name: string, value: Value];

function arrayFields(value: JsonObject, subjects: string[]): Field<unknown[]>[] {
  return Object.entries(value).filter((field): field is Field<unknown[]> => {
    const key = plainName(field[0]);
    if (!Array.isArray(field[1])) return false;
    if (subjects.includes(key) || (key === "messages" && !("success" in value))) return true;
    return !ABOUT_THE_REPLY.test(key) && !isFieldRole(key, "nextCursor") && key !== "searchafter";
  });
}

/** The field that is the list by its name: the URL's subject, a usual name, or one that has a `total_NAME`. */
function namedField<Value>(fields: Field<Value>[], parent: JsonObject, subjects: string[]): Field<Value> | undefined {
  const totals = new Set(Object.keys(parent).map(plainName));
  return (
    fields.find(([name]) => plainName(name) === subjects[0]) ??
    fields.find(([name]) => isListName(name)) ??
    fields.find(([name]) => subjects.includes(plainName(name)) || totals.has(`total${plainName(name)}`))
  );
}

const hasItems = (value: JsonObject) =>
  Object.entries(value).some(([name, field]) => isListName(name) && Array.isArray(field)) ||
  Object.values(value).some((field) => isObject(field) && "pageInfo" in field);

/** The path of a reply's main array: `[]` if the reply is one, and `undefined` if it has none. */
export function findArray(value: unknown, subjects: string[] = [], depth = 0): string[] | undefined {
  if (Array.isArray(value)) return [];
  // The arrays of a record inside the reply are that record's own.
  if (!isObject(value) || depth > MAX_DEPTH || (depth > 0 && "id" in value && !hasItems(value))) return undefined;
  const arrays = arrayFields(value, subjects).filter(([name]) => !RELATED_NAMES.test(plainName(name)));
  const named = namedField(arrays, value, subjects);
  if (named) return [named[0]];

  const nested = Object.entries(value).flatMap(([name, inner]) => {
    const path = isObject(inner) && !ABOUT_THE_REPLY.test(plainName(name)) && findArray(inner, subjects, depth + 1);
    return path ? [{ key: plainName(name), path: [name, ...path], last: plainName(path.at(-1) ?? "") }] : [];
  });
  const isEntity = "id" in value && !depth;
  const wrapped = nested.find(
    ({ key, last }) => WRAPPERS.test(key) || (!isEntity && (subjects.includes(last) || key.endsWith("list"))),
  );
  if (wrapped) return wrapped.path;
  // Related records are sent after the list itself, however many they are.
  const first = arrays.find(([, items]) => isObject(items[0])) ?? arrays.find(([, items]) => items.length) ?? arrays[0];
  if (first) return [first[0]];
  // Formance keeps its `data` inside `cursor`.
  const [only, other] = nested.filter(({ key, last }) => !METADATA.test(key) || last === "data");
  return isEntity || other ? undefined : only?.path;
}

/** True for an object whose fields are items, each under its id. */
function isKeyedById(value: unknown, name: string): value is JsonObject {
  const fields = isObject(value) && !isMetadataName(name) ? Object.entries(value) : [];
  const hasIdKey = ([key, item]: Field<unknown>) =>
    isObject(item) && (/\d/.test(key) || Object.values(item).includes(key));
  const holdsRecords = fields.length > 1 && isListName(name) && fields.every(([, item]) => isObject(item));
  return holdsRecords || (fields.length > 0 && fields.every(hasIdKey));
}

/** The path of an object that holds items by id. */
export function findKeyed(value: unknown, name = "", depth = 0): string[] | undefined {
  if (!isObject(value) || depth > 2) return undefined;
  for (const [field, inner] of Object.entries(value)) {
    if (isKeyedById(inner, field) && !/\d/.test(field)) return [field];
  }
  if (isKeyedById(value, name)) return [];
  for (const [field, inner] of Object.entries(value)) {
    const path = isMetadataName(field) ? undefined : findKeyed(inner, field, depth + 1);
    if (path) return [field, ...path];
  }
  return undefined;
}

function toPart(name: string, value: unknown): Part {
  if (isObject(value)) return { name, items: Object.values(value), keys: Object.keys(value) };
  return { name, items: Array.isArray(value) ? value : [] };
}

/** The list at `path`, alone. */
export function singleList(value: unknown, path: string[]): List {
  const part = toPart(path.at(-1) ?? "", valueAt(value, path));
  return { path, items: part.items, parts: [part] };
}

/** The list at `path`, and those that stand beside it. */
export function listWithSiblings(value: unknown, path: string[], subjects: string[]): List {
  const single = singleList(value, path);
  const parent = valueAt(value, path.slice(0, -1));
  const main = path.at(-1);
  if (main === undefined || !isObject(parent)) return single;

  const arrays = arrayFields(parent, subjects);
  const isList = (name: string) => arrays.some(([other]) => other === name) || isKeyedById(own(parent, name), name);
  const fields = Object.entries(parent).filter(([name]) => name === main || isList(name));
  // Beside a list that is the main one by its name the others are related records. Otherwise all are equals.
  const hasMain = namedField(fields, parent, subjects) !== undefined;
  const parts = fields
    .map(([name, field]) => {
      const isRelated = name !== main && (hasMain || !Array.isArray(field) || RELATED_NAMES.test(plainName(name)));
      return { ...toPart(name, field), isRelated };
    })
    .filter(({ isRelated, items }) => !isRelated || items.length > 0);
  return { ...single, parts: [...parts, ...nestedRelated(parent, parts)] };
}

/** The lists of records in the objects that stand beside a list. */
function nestedRelated(parent: JsonObject, parts: Part[]): Part[] {
  return Object.entries(parent).flatMap(([within, inner]) => {
    const isAboutReply = isMetadataName(within) || ABOUT_THE_REPLY.test(plainName(within));
    if (!isObject(inner) || "id" in inner || isAboutReply || parts.some(({ name }) => name === within)) return [];
    const lists = arrayFields(inner, []).filter(([, items]) => isObject(items[0]));
    return lists.map(([name, items]) => ({ name, within, items, isRelated: true }));
  });
}

/** Tells a part from the others on every page. */
export const partKey = ({ within, name }: Part): string => (within === undefined ? name : `${within}.${name}`);

/** The items that limits and totals count. */
export const countedItems = ({ parts }: Pick<List, "parts">): unknown[] =>
  // `flatMap` would copy the items one by one, which takes a tenth of a long walk.
  ([] as unknown[]).concat(...parts.map((part) => (part.isRelated ? [] : part.items)));

/** With no sign of paging, an object is a list only if it is there to hold one, and has no other data. */
export function isWrapper(value: unknown, [name, ...deeper]: string[]): boolean {
  if (!isObject(value) || name === undefined) return true;
  const others = Object.entries(value).filter(([other]) => other !== name);
  const holdsData = ([other, field]: Field<unknown>) =>
    field instanceof Object &&
    Object.keys(field).length > 0 &&
    !isMetadataName(other) &&
    !ABOUT_THE_REPLY.test(plainName(other));
  const fits = others.length <= (isListName(name) || deeper.length ? 4 : 1) && !others.some(holdsData);
  return fits && !("id" in value) && isWrapper(value[name], deeper);
}
