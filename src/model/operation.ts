import type { Effect } from "./effects.ts";
import type { Body, Example, Parameter } from "./inputs.ts";
import type { Paging } from "./paging.ts";
import type { Schema } from "./schema.ts";
import type { Success } from "./success.ts";

/** One way to satisfy an operation's security: the names of the schemes that it needs at once. */
export type Requirement = string[];

/** One operation of a document, as the catalog stores it. */
export interface Operation {
  /** In lower case. */
  method: string;
  /** As the document spells it. */
  path: string;
  id?: string;
  summary: string;
  description?: string;
  deprecated?: boolean;
  effect: Effect;
  /** Another effect that it may have, where `effect` is a doubtful guess. */
  maybe?: Effect;
  /** Its effect was stated, and not guessed. */
  stated?: boolean;
  /** Its command leads a search among hits that are about equally good. */
  featured?: boolean;
  /** Its inputs were inferred from samples, so their types and their list refuse nothing. */
  inferred?: boolean;
  parameters: Parameter[];
  body?: Body;
  returns?: Schema;
  /** The value for `Accept`. */
  accept?: string;
  /** The document also offers a reply that is not JSON, which `accept` leaves out. */
  offersOther?: true;
  /** The operation's own server, where it differs from the document's. */
  server?: string;
  /** Absent where the operation takes the document's. */
  security?: Requirement[];
  paging?: Paging;
  success?: Success;
  columns?: string[];
  examples?: Example[];
  /** Why the operation cannot be run. */
  problem?: string;
}

/** A security scheme as OpenAPI 3 spells it. Swagger's are converted. */
export interface SecurityScheme {
  type: string;
  in?: string;
  name?: string;
  scheme?: string;
  description?: string;
  openIdConnectUrl?: string;
  oauth2MetadataUrl?: string;
  flows?: Record<string, OAuthFlow>;
  /** The text around a key in its header, as the description shows it: `SSWS `, or `Token token="` and `"`. */
  prefix?: string;
  suffix?: string;
  /** Present where requests are signed as AWS asks. `service` is the name in the signature, if the document gives it. */
  aws?: { version: 2 | 4; service?: string };
}

export interface OAuthFlow {
  tokenUrl?: string;
  refreshUrl?: string;
  authorizationUrl?: string;
  deviceAuthorizationUrl?: string;
}

/** What a document says about its API as a whole. */
export interface Api {
  title: string;
  description?: string;
  version?: string;
  /** The document's server with its variables filled in. It may be relative or absent. */
  server?: string;
  schemes: Record<string, SecurityScheme>;
  /** How the API marks success, for calls that match no operation. */
  success?: Success;
  security?: Requirement[];
  /** The OAuth scopes that `security` requires or, where it names none, that the operations require. */
  scopes?: string[];
  /** The app's context parameters that are headers, and so go with every call. */
  contextHeaders?: string[];
  /** The word that generated commands stand under, if there is one. */
  mount?: string;
}

/** Something wrong with a document, as `doctor` shows it. */
export interface Problem {
  /** An `error` stops an operation from running; a `warning` does not. */
  level: "error" | "warning";
  where: string;
  message: string;
  fix: string;
  /** `reins add` prints it, and does not only count it. */
  prominent?: boolean;
  /** The author asked for something that was not done, so `reins build` fails. */
  failsBuild?: boolean;
}

export const operationKey = ({ method, path }: { method: string; path: string }): string =>
  `${method.toUpperCase()} ${path}`;
