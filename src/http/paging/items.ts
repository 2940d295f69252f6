import { isObject, type JsonObject } from "../../model/json.ts";

/** A name without case or punctuation, so that one spelling stands for `nextPage`, `next_page` and `X-Next-Page`. */
export const plain = (name: string): string => name.toLowerCase().replace(/^x-|[^a-z\d]/g, "");

const LIST_NAMES =
  /^(items|data|results?|values?|records|entries|elements|content|edges|nodes|hits|rows|list|resources)$/;
const SIDE_NAMES = /^(errors?|warnings?|links|included|schemas|facets|sort|unreachable)$/;
const WRAPPERS = /^(data|results?|response|embedded|hits|d|payload|body)$/;

export const isListName = (name: string): boolean => LIST_NAMES.test(plain(name));

/** Where a reply keeps its list: `[]` if it is one, `undefined` if it has none. `subject` is the URL's last word. */
export function findItems(value: unknown, subject = "", depth = 0): string[] | undefined {
  if (Array.isArray(value)) return [];
  if (!isObject(value) || depth > 4) return undefined;
  const fields = Object.entries(value).filter(([name]) => !SIDE_NAMES.test(plain(name)));
  const arrays = fields.filter((field): field is [string, unknown[]] => Array.isArray(field[1]));
  const named = arrays.find(([name]) => plain(name) === plain(subject)) ?? arrays.find(([name]) => isListName(name));
  if (named) return [named[0]];

  const objects = fields.filter((field): field is [string, JsonObject] => isObject(field[1]));
  const within = (candidates: typeof objects) =>
    candidates.flatMap(([name, inner]) => {
      const path = findItems(inner, subject, depth + 1);
      return path ? [[name, ...path]] : [];
    });
  const [wrapped] = within(objects.filter(([name]) => WRAPPERS.test(plain(name))));
  if (wrapped) return wrapped;
  // Related records are sent after the list itself, however many they are.
  const first = arrays.find(([, items]) => isObject(items[0])) ?? arrays.find(([, items]) => items.length) ?? arrays[0];
  if (first) return [first[0]];
  const nested = "id" in value && !depth ? [] : within(objects.filter(([name]) => !META_NAMES.test(plain(name))));
  return nested.length === 1 ? nested[0] : undefined;
}

const META_NAMES =
  /^(meta(data)?|links?|cursors?|info|next|total|position|additionaldata|(response|result)(metadata|info)|pag(e|es|er|ing|ination)(info|details|metadata)?)$/;

/** A reply's facts about its list, by plain name. `next.href` is filed as `nexthref`. */
export function pagingFacts(
  value: unknown,
  itemsPath: string[],
  headers: Record<string, string>,
): Map<string, unknown> {
  const facts = new Map<string, unknown>();
  const add = (name: string, fact: unknown) => facts.has(name) || facts.set(name, fact);
  const visit = (node: JsonObject, path: string[] | undefined, prefix: string, depth: number) => {
    for (const [key, field] of Object.entries(node)) {
      const name = plain(key);
      const onPath = path?.[0] === key;
      const isNext = /^next(page)?$/.test(name);
      if (Array.isArray(field)) {
        const link = name === "links" && field.find((one) => isObject(one) && (one.rel ?? one.relation) === "next");
        if (link) add("nexturl", link.href ?? link.url);
      } else if (isObject(field) && depth < 6 && (onPath || isNext || META_NAMES.test(name))) {
        visit(field, onPath ? path?.slice(1) : undefined, isNext ? "next" : name === "total" ? name : "", depth + 1);
      } else add(prefix + name, field);
    }
  };
  if (isObject(value)) visit(value, itemsPath, "", 0);
  for (const name in headers) if (/next|total|cursor|continuation|more/.test(name)) add(plain(name), headers[name]);
  return facts;
}

/** The targets of a `Link` header, by relation. */
export function parseLinks(header = ""): Map<string, string> {
  const links = new Map<string, string>();
  for (const [, target = "", parameters = ""] of header.matchAll(/<([^<>]*)>((?:"(?:[^"\\]|\\.)*"|[^"<])*)/g)) {
    const found = [...parameters.matchAll(/;\s*([\w*-]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s;,]*))/g)];
    const [, , quoted, bare] = found.find(([, name]) => name?.toLowerCase() === "rel") ?? [];
    for (const relation of (quoted ?? bare ?? "").toLowerCase().split(/\s+/))
      if (!links.has(relation)) links.set(relation, target);
  }
  return links;
}
