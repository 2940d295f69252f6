/** Judges the part that one input plays in paging, by its name, its type and its description. */
import type { Resolve, Schema } from "../model/schema.ts";
import { type Folded, flatten, typesOf } from "../schema/fold.ts";
import { type InputRole, isInputRole, plainName } from "./conventions.ts";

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

export const inputWithRole = (inputs: PageInput[], role: PageInput["roles"][number]): PageInput | undefined =>
  inputs.find(({ roles }) => roles.includes(role));

/** True for an input that has to do with where a page lies, and not only with its size. */
export const locatesPage = ({ roles }: PageInput): boolean => roles.some((role) => role !== "size");

/** True for an input whose value is a position that can be counted. */
export const isCounter = ({ roles }: PageInput): boolean => roles.includes("page") || roles.includes("offset");

/** An input as the document declares it. */
export interface Declared {
  name: string;
  /** The name that decides its role, where that is not `name`. */
  leaf?: string;
  in: PageInput["in"];
  schema: Schema;
  description?: string;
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

export function toPageInput(declared: Declared, siblings: Set<string>, resolve: Resolve): PageInput {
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
