import type { CommandInfo, Resolve, Schema } from "../../model/command.ts";
import { type HttpRequest, mediaKind } from "../../model/http.ts";
import { stringifyJson, textOf, tryParseJson, valueAt, withValueAt } from "../../model/json.ts";
import type { Paging } from "../../model/paging.ts";
import { encode, pairName, withQuery } from "../../model/path.ts";
import { flatten, typesOf } from "../../schema/fold.ts";
import { retarget } from "../redirect.ts";
import { plain } from "./items.ts";

/** A query parameter or body field that may have to do with paging. */
export interface PageInput {
  /** For a nested body field, its dotted path. */
  name: string;
  in: "query" | "body";
  /** Its own name, plain. */
  key: string;
  isNumber?: boolean;
  /** What the server assumes when it is absent, if the document says. */
  assumed?: number;
}

/** What is known of an operation's paging before any reply. */
export interface Pager {
  inputs: PageInput[];
  declared?: Paging;
  /** The request may be repeated for a page that nothing has promised. False for what may be a write. */
  mayProbe: boolean;
}

/** The way to another page. */
export type Turn = { url: string } | { input: PageInput; value: unknown };

export const PAGE = /^(page(number|num|no|nr|index)?|currentpage)$/;
export const OFFSET = /^((page|result|start)?offset|skip|start(at|index|row)?|from|firstresult)$/;
export const SIZE =
  /^(limit|top|count|size|take|rows|(items|results)?perpage|page(size|len|limit)|max(results|items))$/;

export function pagerOf(
  { parameters, body, resolve }: Pick<CommandInfo, "parameters" | "body" | "resolve">,
  declared: Paging | undefined,
  mayProbe: boolean,
): Pager {
  const inputs: PageInput[] = [];
  const add = (name: string, leaf: string, place: PageInput["in"], schema: Schema, description = "") => {
    inputs.push({ name, in: place, key: plain(leaf), ...numbering(plain(leaf), schema, description, resolve) });
    if (name !== leaf || !/^pag/i.test(name)) return;
    for (const [field, inner] of Object.entries(flatten(schema, resolve).properties ?? {})) {
      const key = /^(number|size)$/.test(field) ? `page${field}` : field;
      add(place === "body" ? `${name}.${field}` : `${name}[${field}]`, key, place, inner);
    }
  };
  for (const one of parameters) if (one.in === "query") add(one.name, one.name, "query", one.schema, one.description);
  const fields = body && flatten(body.content[0].schema, resolve).properties;
  for (const [name, schema] of Object.entries(fields ?? {})) add(name, name, "body", schema);
  return { inputs, declared, mayProbe };
}

function numbering(key: string, schema: Schema, description: string, resolve: Resolve): Partial<PageInput> {
  if (![PAGE, OFFSET, SIZE].some((role) => role.test(key))) return {};
  const view = flatten(schema, resolve);
  const types = typesOf(view) ?? ["string"];
  const about = `${description} ${view.description ?? ""}`;
  // `start` and `from` are as often times, and `page` is sometimes a cursor.
  const isNumber = /^(start|from)$/.test(key)
    ? types.includes("integer") && !/time|date|epoch|second/i.test(about)
    : types.some(
        (type) => type === "integer" || type === "number" || (type === "string" && !/cursor|token/i.test(about)),
      );
  const based = /\b(?:(1|one)|0|zero)[- ](?:based|indexed)|start(?:s|ing)? (?:at|from|with) (?:(1)|0)\b/i.exec(about);
  const stated = based ? Number(!!(based[1] ?? based[2])) : view.minimum === 1 ? 1 : undefined;
  const assumed = Number(view.default ?? (SIZE.test(key) ? undefined : stated));
  return { isNumber, assumed: Number.isNaN(assumed) ? undefined : assumed };
}

const isForm = ({ headers }: HttpRequest) => mediaKind(headers["content-type"]) === "form";

/** The value that a request gives an input. */
export function sentValue(request: HttpRequest, { name, in: place }: PageInput): unknown {
  if (place === "query") return new URLSearchParams(request.url.split("?")[1]).get(name) ?? undefined;
  if (typeof request.body !== "string") return undefined;
  if (isForm(request)) return new URLSearchParams(request.body).get(name) ?? undefined;
  return valueAt(tryParseJson(request.body), name.split(".")) ?? undefined;
}

/** The request for the page that `turn` leads to. */
export function turned(request: HttpRequest, turn: Turn): HttpRequest {
  if ("url" in turn) return retarget(request, turn.url);
  const { name, in: place } = turn.input;
  const replaced = (pairs = "") =>
    [
      ...pairs.split("&").filter((pair) => pair && pairName(pair) !== name),
      `${encode(name)}=${encode(textOf(turn.value))}`,
    ].join("&");
  if (place === "query") {
    const [, path = "", query] = /^([^?]*)\??(.*)$/s.exec(request.url) ?? [];
    return { ...request, url: withQuery(path, replaced(query)) };
  }
  const text = typeof request.body === "string" ? request.body : "";
  if (isForm(request)) return { ...request, body: replaced(text) };
  const body = stringifyJson(withValueAt(tryParseJson(text), name.split("."), turn.value));
  return { ...request, headers: { "content-type": "application/json", ...request.headers }, body };
}
