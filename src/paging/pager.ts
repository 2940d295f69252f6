/** What an operation's document says about its paging, before any reply. */
import type { CommandInfo } from "../model/command.ts";
import type { Parameter } from "../model/inputs.ts";
import type { Paging } from "../model/paging.ts";
import type { Resolve, Schema } from "../model/schema.ts";
import { flatten, typesOf } from "../schema/fold.ts";
import { isFieldRole, isInputRole, plainName } from "./conventions.ts";
import { type Declared, type PageInput, toPageInput } from "./page-input.ts";

export interface Pager {
  inputs: PageInput[];
  declared?: Paging;
  /** The request only reads, so it may be repeated for a page that nothing has promised. */
  mayProbe: boolean;
  /** Whether the documented reply has a field for a cursor, if that can be told. One of lists alone has none. */
  documentsCursor?(): boolean | undefined;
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
