/** Chooses the fields that identify an item and tell its state, for `--output brief` and for tables. */
import { isObject, type JsonObject, own } from "../base/json.ts";
import { splitWords } from "../base/text.ts";
import type { CommandInfo } from "../model/command.ts";
import { type Folded, fieldSchema, flatten } from "../schema/fold.ts";

/** What is known of a result before its data. */
export interface BriefSubject extends Pick<CommandInfo, "returns" | "resolve" | "columns"> {
  /** The names of the path parameters that related commands take. */
  takenIds?: string[];
  /** The names by which an item would refer to the things that other commands manage, such as `flow_id`. */
  referenceIds?: string[];
}

/** Field names, from the item inwards. A list on the way is passed through. */
export type FieldPath = string[];

interface Field {
  path: FieldPath;
  /** Its own name as lower-case words joined by `_`. */
  name: string;
  /** It lies in an object that is part of the item itself, and not in a related record. */
  isOwn: boolean;
  /** Its values in the sampled items that have one. */
  values: unknown[];
  hasChoices: boolean;
}

const SAMPLED_ITEMS = 50;
export const MAX_TEXT = 120;

/** Objects that hold an item's own fields: Kubernetes' `metadata`, JSON:API's `attributes`, Jira's `fields`. */
export const isOwnObject = (key: string): boolean =>
  /^(metadata|attributes|fields|properties|node|_source|object|commit|status|state|spec)$/i.test(key);

interface Role {
  /** In order of preference. */
  names: RegExp[];
  most: number;
  /** It is kept only where it tells the items apart. */
  mustVary?: boolean;
}

const ID: Role = { names: [/^id$/, /^(uuid|guid|sid|sha|arn)$/], most: 1 };
const HANDLE: Role = { names: [/^(number|iid|key|namespace|sku)$/], most: 2 };
const NAME: Role = {
  names: [
    /^(title|subject|summary)$/,
    /^(full_name|login|username)$/,
    /^names?$/,
    /^(display_name|label|tag_name|filename|path|slug|email|code)$/,
  ],
  most: 1,
};
const STATE: Role = {
  names: [
    /^(state|status|phase)$/,
    /^(state|status)_(type|name)$/,
    /^(conclusion|result|severity|priority)$/,
    /_(state|status)$/,
  ],
  most: 2,
};
const FLAG: Role = {
  names: [
    /^(is_)?(enabled|active|archived|disabled|paused|deleted|draft|merged|private|closed|done|completed|paid|ready|suspended)$/,
  ],
  most: 2,
  mustVary: true,
};
const KIND: Role = { names: [/^(type|kind)$/], most: 1, mustVary: true };
const TIME: Role = {
  names: [/^(updated|modified|last_modified)(_at|_on)?$/, /^(created|creation)(_at|_on|_timestamp|_time)?$/],
  most: 1,
};
/** Where an item has no name, the start of one of these stands in. */
export const TEXT = /^(message|description|text|body|content)$/;

/** Related records and lists that say whose an item is and how it is marked. Only their names are kept. */
const RELATED = /^(user|author|owner|assignee|labels|tags)$/;

/** The fields to show of some items, the most telling first. It is empty where they are not objects. */
export function chooseFields(items: unknown[], subject: BriefSubject, schema = subject.returns): FieldPath[] {
  if (subject.columns) return subject.columns.map((column) => column.split("."));
  const sample = items.slice(0, SAMPLED_ITEMS).filter(isObject);
  const fields = collectFields(sample, flatten(schema, subject.resolve), subject);
  const ownFields = fields.filter(({ isOwn }) => isOwn);
  const varies = ({ values }: Field) =>
    sample.length === 1 || values.length < sample.length || new Set(values).size > 1;
  const take = ({ names, most, mustVary }: Role, among = ownFields) =>
    names
      .flatMap((pattern) => among.filter(({ name }) => pattern.test(name)))
      .filter((field) => isShort(field) && (!mustVary || varies(field)))
      .slice(0, most);

  const names = take(
    NAME,
    ownFields.filter(({ path }) => !/^(status|state)$/.test(path.at(-2) ?? "")),
  );
  const states = take(STATE).length ? take(STATE) : nestedStates(ownFields);
  const chosen = new Set([
    ...take(ID),
    ...take(HANDLE),
    ...ownFields.filter((field) => isTakenId(field, subject.takenIds ?? [], ownFields)),
    ...names,
    ...states,
    ...ownFields.filter(({ name, path }) => path.length === 1 && subject.referenceIds?.includes(name)),
    ...take(FLAG),
    ...take(KIND),
    ...ownFields.filter((field) => field.hasChoices && varies(field)).slice(0, states.length ? 0 : 2),
    ...(names.length ? [] : firstLines(ownFields)),
  ]);
  // Where the usual names find little, the first fields that tell the items apart stand in.
  const wanted = names.length ? 3 : 5;
  for (const field of ownFields) if (chosen.size < wanted && isTelling(field) && varies(field)) chosen.add(field);
  for (const field of [...relatedNames(fields, take), ...take(TIME)]) chosen.add(field);
  return (chosen.size ? [...chosen] : ownFields.slice(0, wanted)).map(({ path }) => path);
}

function collectFields(
  objects: JsonObject[],
  view: Folded,
  subject: BriefSubject,
  parent?: Pick<Field, "path" | "isOwn">,
): Field[] {
  const keys = new Set(objects.flatMap((object) => Object.keys(object)));
  const nested: Field[] = [];
  const direct = [...keys].flatMap((key): Field[] => {
    const values = objects.flatMap((object) => own(object, key) ?? []).filter((value) => value !== "");
    const name = splitWords(key).join("_");
    const path = [...(parent?.path ?? []), key];
    const schema = flatten(fieldSchema(view, key), subject.resolve);
    const isOwn = parent?.isOwn ?? true;
    if (!values.some(isObject)) return values.length ? [{ path, name, isOwn, values, hasChoices: !!schema.enum }] : [];
    const isOpened = isOwn && path.length < 3 && (isOwnObject(key) || RELATED.test(name));
    if (isOpened)
      nested.push(...collectFields(values.filter(isObject), schema, subject, { path, isOwn: isOwnObject(key) }));
    return [];
  });
  // An id inside `state` is the state's own.
  return [
    ...direct,
    ...nested.filter(({ name, path }) => name !== "id" || !/^(state|status)$/.test(path.at(-2) ?? "")),
  ];
}

const isUrl = (value: unknown) => typeof value === "string" && /^\w+:\/\//.test(value);
const isShort = ({ values }: Field) => values.every((value) => `${value}`.length <= 2 * MAX_TEXT);
const isTelling = (field: Field) =>
  !field.values.some((value) => isUrl(value) || `${value}`.length > 60) &&
  !/^(node_id|etag|self|href|uid|resource_version)$|^(created|updated)/.test(field.name);

/** `state: { type: "FAILED" }`, or Jira's `status: { name: "Open" }`. */
const nestedStates = (fields: Field[]) =>
  fields
    .filter(({ name, path }) => /^(state|status)$/.test(path.at(-2) ?? "") && /^(name|type|code)$/.test(name))
    .slice(0, 1);

const firstLines = (fields: Field[]) => fields.filter(({ name }) => TEXT.test(name)).slice(0, 1);

/** A parameter `issue_number` takes the field of that name, or else the item's own `number`. */
function isTakenId({ name }: Field, takenIds: string[], fields: Field[]): boolean {
  return takenIds.some((parameter) => {
    const wanted = splitWords(parameter).join("_");
    const hasExact = fields.some((field) => field.name === wanted);
    return hasExact ? name === wanted : wanted.endsWith(`_${name}`);
  });
}

function relatedNames(fields: Field[], take: (role: Role, among: Field[]) => Field[]): Field[] {
  const lists = fields.filter(({ name, isOwn }) => isOwn && RELATED.test(name));
  const records = fields.filter(({ isOwn }) => !isOwn);
  const holders = new Set(records.map(({ path }) => path.slice(0, -1).join(".")));
  const named = [...holders].flatMap((holder) =>
    take(
      NAME,
      records.filter(({ path }) => path.slice(0, -1).join(".") === holder),
    ),
  );
  return [...lists.filter(isShort), ...named].slice(0, 3);
}
