/** Collects what a document says about each operation, and guesses the effects that it does not state. */

import { guessDocumented } from "../english/post-score.ts";
import { type Described, LAST_PARAMETER, type Outline } from "../english/wording.ts";
import type { Operation } from "../model/operation.ts";
import type { Resolve, Schema } from "../model/schema.ts";
import { flatten, flattenParent, isBinary, typesOf } from "../schema/fold.ts";

/** How many fields of an object an outline looks at. */
const OUTLINED_FIELDS = 20;

interface Documented {
  operation: Operation;
  nameable: { tags: string[] };
  /** The documented statuses of its replies. */
  statuses: string[];
  replyDescription?: string;
}

/** Sets `effect` and `maybe` on every operation whose effect is not stated. All schemas must have been read. */
export function guessEffects(documented: Documented[], resolve: Resolve, guess = guessDocumented): void {
  const gets = new Map<string, Documented>();
  const collections = new Set<string>();
  for (const one of documented) {
    const { method, path } = one.operation;
    if (method === "get") gets.set(path, one);
    if (method !== "post" && LAST_PARAMETER.test(path)) collections.add(path.replace(LAST_PARAMETER, ""));
  }
  for (const one of documented) {
    const { operation } = one;
    if (operation.stated) continue;
    const { method, path } = operation;
    const described =
      method === "post"
        ? describePost(one, { get: gets.get(path), hasItems: collections.has(path.replace(/\/$/, "")) }, resolve)
        : describe(one);
    Object.assign(operation, guess(described));
  }
}

function describe({ operation, nameable, statuses }: Documented): Described {
  const { method, path, id, summary, description } = operation;
  return { method, path, id, summary, description, tags: nameable.tags, statuses };
}

/** Only the rules for a POST look at its inputs, its reply and the GET of its path. */
function describePost(
  documented: Documented,
  { get, hasItems }: { get?: Documented; hasItems: boolean },
  resolve: Resolve,
): Described {
  const { operation: post, replyDescription } = documented;
  const { returns, accept } = post;
  const reply = flatten(returns, resolve);
  return {
    ...describe(documented),
    hasItems,
    inputs: listInputs(post, resolve),
    hasBody: !!post.body,
    reply: {
      description: replyDescription,
      mediaType: accept,
      isList: typesOf(reply)?.includes("array"),
      fields: Object.keys(reply.properties ?? {}),
    },
    // Most POSTs have a verb of change, and so get no score.
    get outlines() {
      return { body: outline(post.body?.content[0].schema, resolve), reply: outline(returns, resolve) };
    },
    siblingGet: get && { ...describe(get), inputs: listInputs(get.operation, resolve) },
  };
}

function listInputs({ parameters, body }: Operation, resolve: Resolve): string[] {
  const inQuery = parameters.filter((parameter) => parameter.in === "query").map(({ name }) => name);
  const { properties = {} } = flatten(body?.content[0].schema, resolve);
  return [...inQuery, ...Object.keys(properties)];
}

function outline(schema: Schema | undefined, resolve: Resolve): Outline {
  const typeOf = (one?: Schema) => (isBinary(one, resolve) ? "file" : typesOf(flattenParent(one, resolve))?.[0]);
  const itemOf = (one?: Schema) => flattenParent(one, resolve).items ?? one;
  const fieldsOf = (one?: Schema) => flattenParent(itemOf(one), resolve).properties ?? {};
  const fields = Object.values(fieldsOf(schema)).slice(0, OUTLINED_FIELDS);
  return {
    name: itemOf(schema)?.$ref?.split("/").at(-1),
    type: typeOf(schema),
    fieldTypes: fields.flatMap((field) => typeOf(field) ?? []),
    innerFields: fields.flatMap((field) => Object.keys(fieldsOf(field)).slice(0, OUTLINED_FIELDS)),
  };
}
