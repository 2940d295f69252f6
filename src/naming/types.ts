import type { Effect } from "../model/effects.ts";

/** What the naming rule needs to know of an operation. */
export interface Nameable {
  /** `GET /path`: unique, with the path as the document spells it. */
  key: string;
  /** The HTTP method, in lower case. */
  method: string;
  path: string;
  /** The operationId, which real documents repeat. */
  id?: string;
  tags: string[];
  summary?: string;
  deprecated?: boolean;
  /** Guessed from the other fields if it is absent. */
  effect?: Effect;
  /** The name that `x-reins-name` asks for. */
  fixedName?: string;
  /** Whether the reply is an array or wraps one; undefined if the document does not say. */
  returnsList?: boolean;
}

export interface Named {
  /** Words joined by one space. */
  name: string;
  key: string;
  /** The merged detail GET, whose path is the list's plus exactly one parameter. */
  detailKey?: string;
}

export interface NamingOptions {
  /** The names of the context parameters. */
  context: string[];
  /** The first words that are taken. A module with such a word gets the suffix `-api`. */
  reserved: string[];
  /** The names of the app's declared commands. A module whose commands one would hide gets the suffix too. */
  declared?: string[];
  /** The word that generated names stand under. The name map holds them without it. */
  mount?: string;
  /** The stored name map, from key to name. */
  previous: Record<string, string>;
}

export interface Naming {
  commands: Named[];
  /** The new name map. It keeps operations that have gone, so that no other operation gets their names. */
  names: Record<string, string>;
  /** Each `x-reins-name` that was refused. */
  clashes: { key: string; message: string }[];
  /** The operations that have just got the suffix `-api` because an `x-reins-name` took their words. */
  displaced: string[];
}
