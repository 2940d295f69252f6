/** Collects what a document says about each operation, and guesses the effects that it does not state. */

import { guessDocumented } from "../english/post-score.ts";
import { type Described, LAST_PARAMETER } from "../english/wording.ts";
import type { Operation } from "../model/operation.ts";
import type { Resolve } from "../model/schema.ts";
import { flatten, typesOf } from "../schema/fold.ts";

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
    const described = describe(one);
    if (operation.method === "post") {
      const hasItems = collections.has(operation.path.replace(/\/$/, ""));
      Object.assign(described, { hasItems }, describePost(one, gets.get(operation.path), resolve));
    }
    Object.assign(operation, guess(described));
  }
}

function describe({ operation, nameable, statuses }: Documented): Described {
  const { method, path, id, summary, description } = operation;
  return { method, path, id, summary, description, tags: nameable.tags, statuses };
}

/** Only the rules for a POST look at its inputs, its reply and the GET of its path. */
function describePost(
  { operation: post, replyDescription }: Documented,
  get: Documented | undefined,
  resolve: Resolve,
): Partial<Described> {
  const { returns, accept } = post;
  const reply = flatten(returns, resolve);
  return {
    inputs: listInputs(post, resolve),
    hasBody: !!post.body,
    reply: {
      description: replyDescription,
      mediaType: accept,
      isList: typesOf(reply)?.includes("array"),
      fields: Object.keys(reply.properties ?? {}),
    },
    siblingGet: get && { ...describe(get), inputs: listInputs(get.operation, resolve) },
  };
}

function listInputs({ parameters, body }: Operation, resolve: Resolve): string[] {
  const inQuery = parameters.filter((parameter) => parameter.in === "query").map(({ name }) => name);
  const { properties = {} } = flatten(body?.content[0].schema, resolve);
  return [...inQuery, ...Object.keys(properties)];
}
