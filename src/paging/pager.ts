/** What an operation's document says about its paging, before any reply. */
import type { CommandInfo } from "../model/command.ts";
import type { Parameter } from "../model/inputs.ts";
import type { Paging } from "../model/paging.ts";
import type { Resolve, Schema } from "../model/schema.ts";
import { type Folded, flatten, typesOf } from "../schema/fold.ts";
import { type InputRole, isFieldRole, isInputRole, plainName } from "./conventions.ts";

/** A parameter or body field, and the part that it may play in paging. */
export interface PageInput {
  /** As it is sent. For a nested body field, its dotted path. */
  name: string;
  in: "query" | "header" | "body";
  /** Its own name, plain. */
  key: string;
  /** `other` is an input that has to do with paging in a way that no convention explains. */
  roles: (InputRole | "other")[];
  /** What the server assumes when it is absent, if the document says. */
  assumed?: number;
  /** The number of the first page or offset, if the document says. */
  first?: number;
  /** It is an offset whose description speaks of pages. */
  mayCountPages?: boolean;
  /** It is text that no convention names as a cursor, though its name or its description suggests one. */
  mayBeCursor?: boolean;
  schema?: Folded;
  description?: string;
}

export interface Pager {
  inputs: PageInput[];
  declared?: Paging;
  /** The request only reads, so it may be repeated for a page that nothing has promised. */
  mayProbe: boolean;
  /** Whether the documented reply has a field for a cursor, if that can be told. One of lists alone has none. */
  documentsCursor?(): boolean | undefined;
}

export const inputWithRole = (inputs: PageInput[], role: PageInput["roles"][number]): PageInput | undefined =>
  inputs.find(({ roles }) => roles.includes(role));

/** True for an input that has to do with where a page lies, and not only with its size. */
export const locatesPage = ({ roles }: PageInput): boolean => roles.some((role) => role !== "size");

/** True for an input whose value is a position that can be counted. */
export const isCounter = ({ roles }: PageInput): boolean => roles.includes("page") || roles.includes("offset");

interface Declared {
  name: string;
  /** The name that decides its role, where that is not `name`. */
  leaf?: string;
  in: PageInput["in"];
  schema: Schema;
  description?: string;
}

/** Objects whose fields may page. Of others, only those in the body of a read are looked up in the catalog. */
const PAGING_OBJECT = /^(pag|option|cursor|param|range|limit)/i;

type PagedCommand = Pick<CommandInfo, "parameters" | "body" | "returns" | "resolve">;

/** The inputs are worked out on first use, since most replies to writes show at once that they are no list. */
export function createPager(command: PagedCommand, declared: Paging | undefined, mayProbe: boolean): Pager {
  let inputs: PageInput[] | undefined;
  return {
    declared,
    mayProbe,
    documentsCursor: () => hasCursorField(command),
    get inputs() {
      inputs ??= findPageInputs(command, mayProbe);
      return inputs;
    },
  };
}

function hasCursorField({ returns, resolve }: PagedCommand): boolean | undefined {
  const fields = Object.entries(flatten(returns, resolve).properties ?? {});
  const takes = (field: Schema, type: string) => !!typesOf(flatten(field, resolve))?.includes(type);
  // Without "next" in its name, a number such as `offset` is the page's own position.
  const isCursor = (key: string, field: Schema) =>
    isFieldRole(key, "nextCursor") || (isFieldRole(key, "cursor") && takes(field, "string"));
  if (fields.some(([name, field]) => isCursor(plainName(name), field))) return true;
  return fields.length > 0 && fields.every(([, field]) => takes(field, "array")) ? false : undefined;
}

function findPageInputs({ parameters, body, resolve }: PagedCommand, isRead: boolean): PageInput[] {
  const found: Declared[] = [];
  for (const parameter of parameters) {
    if (parameter.in !== "query" && parameter.in !== "header") continue;
    const own = { ...parameter, in: parameter.in };
    found.push(...withFields(own, resolve, (field) => queryFieldName(parameter, field)));
  }
  const fields = body && flatten(body.content[0].schema, resolve).properties;
  for (const [name, schema] of Object.entries(fields ?? {})) {
    found.push(...withFields({ name, in: "body", schema }, resolve, (field) => `${name}.${field}`, isRead));
  }
  const keys = new Set(found.map(({ name, leaf }) => plainName(leaf ?? name)));
  return found.map((one) => toPageInput(one, keys, resolve));
}

/** An exploded object sends its fields under their own names. */
function queryFieldName({ name, style, explode }: Parameter, field: string): string {
  const isExploded = (style ?? "form") === "form" && explode !== false;
  return isExploded ? field : `${name}[${field}]`;
}

/** An input, or its fields if it is an object that may page. */
function withFields(
  input: Declared,
  resolve: Resolve,
  nameOf: (field: string) => string,
  readsAll = false,
): Declared[] {
  const isNamed = PAGING_OBJECT.test(input.name);
  const fields = (isNamed || readsAll) && flatten(input.schema, resolve).properties;
  if (!fields || !(isNamed || selectsPage(Object.keys(fields).map(plainName)))) return [input];
  return Object.entries(fields).map(([field, schema]) => ({
    name: nameOf(field),
    leaf: field === "number" ? "page" : field,
    in: input.in,
    schema,
  }));
}

/** True for the few fields of an object such as `{ offset, size }`. */
function selectsPage(keys: string[]): boolean {
  const isPosition = (key: string) => /^(offset|skip|page|cursor)$/.test(key);
  return keys.length <= 4 && keys.some(isPosition) && keys.some((key) => isInputRole(key, "size"));
}

/** Names that suggest paging, whether or not a convention has them. */
const PAGING_NAME =
  /^pag(e|ing|inat)|cursor|^(next|continu|scroll|resum(e|ption))|^(start|last)(key|id|token)$|.(offset|marker)$/;
const PAGING_PROSE = /\b(paginat\w+|paging|(next|previous) (page|batch|set of results)|page of results)\b/i;
const OFFSET_PROSE =
  /\b(pagination offset|offset (for|of|in|into) (the )?(pag|first|result|list))|\bnumber of (\w+ )?(items|results|records|rows|entries) to skip\b/i;
const SIZE_PROSE =
  /\b(max(imum|imal)?\.? number|number) of (?!top|days|hours|minutes|seconds|bytes|tokens)(\w+ ){1,2}(to (be )?(return|fetch|retriev|list)|returned|per page)/i;
const CURSOR_PROSE = /\b(cursor|(continuation|pagination|paging) (token|key))\b/i;
const TIME_PROSE = /\b(time|date|timestamp|datetime|epoch|seconds|milliseconds)\b/i;
/** These hold a word of `PAGING_NAME`, and are about something else. */
const NOT_PAGING =
  /^page(id|ids|url|title|name|type|width|height|views?|ranges?)$|^continueon|^next(run|due|billing)|(zone|tz|utc|time|day|date|hour|byte|pixel|^[xyz])offset$/;

const ROLES: InputRole[] = ["cursor", "page", "offset", "size", "afterId", "beforeId", "sortValues"];

function toPageInput(declared: Declared, siblings: Set<string>, resolve: Resolve): PageInput {
  const key = plainName(declared.leaf ?? declared.name);
  const input: PageInput = { name: declared.name, in: declared.in, key, roles: [] };
  const prose = declared.description ?? declared.schema.description ?? "";
  const named = possibleRoles(key, prose, siblings);
  const isSuggestive = (PAGING_NAME.test(key) && !NOT_PAGING.test(key)) || PAGING_PROSE.test(prose);
  if (!named.length && !isSuggestive) return input;

  const schema = flatten(declared.schema, resolve);
  const description = declared.description ?? schema.description ?? "";
  const roles = named.filter((role) => fitsRole(role, key, schema, description));
  input.mayBeCursor = suggestsCursor(key, schema, description) || undefined;
  if (roles.length) return { ...input, roles, schema, description, ...numbering(roles, schema, description) };
  // A `page` or an `offset` that is no number is a cursor.
  const isCursor = (key === "page" || key === "offset") && !!typesOf(schema)?.includes("string");
  if (isCursor) return { ...input, roles: ["cursor"] };
  return { ...input, roles: isSuggestive && typesOf(schema)?.join() !== "boolean" ? ["other"] : [] };
}

const suggestsCursor = (key: string, schema: Folded, description: string) =>
  !!typesOf(schema)?.includes("string") &&
  (/(cursor|marker|page)$/.test(key) || CURSOR_PROSE.test(description)) &&
  !/^(prev|per)/.test(key);

function possibleRoles(key: string, description: string, siblings: Set<string>): InputRole[] {
  // `first` is a page size beside `after`, as in Relay, and otherwise an offset, as in Keycloak.
  if (key === "first") return [siblings.has("after") ? "size" : "offset"];
  // `pageAfter` takes a cursor in JSON:API, and an id only where its description says so.
  const mayBeId = !key.startsWith("page") || /\bid\b/i.test(description);
  const named = ROLES.filter((role) => isInputRole(key, role) && (mayBeId || !role.endsWith("Id")));
  if (named.length) return named;
  if (OFFSET_PROSE.test(description)) return ["offset"];
  // A `topK` is all that was asked for. Beside a usual size, another one limits some part of each item.
  const isSize = /^(num)?max|limit$|size$/.test(key) && SIZE_PROSE.test(description);
  return isSize && ![...siblings].some((other) => isInputRole(other, "size")) ? ["size"] : [];
}

/** Tells an input that pages from one that only shares its name: `start`, `from` and `after` are as often times. */
function fitsRole(role: InputRole, key: string, schema: Folded, description: string): boolean {
  const types = typesOf(schema) ?? ["string"];
  const isTime =
    !!schema.format?.startsWith("date") ||
    (TIME_PROSE.test(description) && !/cursor|token|\bid\b|pagin|offset/i.test(description));
  if (role === "sortValues") return true;
  if (/^(since|p|current)$/.test(key)) return types.includes("integer") && !isTime;
  if (role === "cursor" || role === "afterId" || role === "beforeId") return !isTime || !/after|before/.test(key);
  if (/^(start|from|first|max|size|count|top|rows)$/.test(key) && schema.types) return isWhole(key, types) && !isTime;
  const isText = types.includes("string") && !/^(start|from)$/.test(key) && !/cursor|token/i.test(description);
  return isText || types.includes("integer") || types.includes("number");
}

/** Elasticsearch's document gives `from` and `size` only the type `number`. */
const isWhole = (key: string, types: string[]) =>
  types.includes("integer") || (/^(from|size)$/.test(key) && types.includes("number"));

const FROM_ONE = /\b(1|one)[- ](based|indexed)|start(s|ing)? (at|from|with) 1\b|first page is 1\b/i;
const FROM_ZERO = /\b(0|zero)[- ](based|indexed)|start(s|ing)? (at|from|with) 0\b|first page is 0\b/i;
const COUNTS_PAGES = /\bpage (offset|number|index)\b|\b(number|index) of (the )?pages?\b/i;
const STATED_DEFAULT = /\bdefaults?(?: value| page size)?(?: is| to|:| =)? [`*"]*(\d+)\b(?![,.]\d)/i;

function numbering(
  roles: InputRole[],
  schema: Folded,
  description: string,
): Pick<PageInput, "assumed" | "first" | "mayCountPages"> {
  const given = Number(schema.default ?? STATED_DEFAULT.exec(description)?.[1]);
  const assumed = Number.isNaN(given) ? undefined : given;
  // A size of 0 or -1 stands for the server's own choice.
  if (roles.includes("size")) return { assumed: given > 0 ? given : undefined };
  if (!roles.includes("page") && !roles.includes("offset")) return {};
  const first = assumed ?? statedFirst(schema, description);
  const mayCountPages = (!roles.includes("page") && COUNTS_PAGES.test(description)) || undefined;
  return { assumed: first, first, mayCountPages };
}

function statedFirst({ minimum }: Folded, description: string): number | undefined {
  if (FROM_ONE.test(description)) return 1;
  if (FROM_ZERO.test(description)) return 0;
  return minimum === 1 ? 1 : undefined;
}
