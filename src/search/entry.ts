import type { Effect } from "../model/effects.ts";

/** What search knows about one command. */
export interface SearchEntry {
  /** The command's words, such as `issues create issues` or a declared `list`. */
  name: string;
  summary: string;
  description?: string;
  effect?: Effect;
  /** The HTTP method, in lower case. */
  method?: string;
  path?: string;
  operationId?: string;
  tags?: string[];
  deprecated?: boolean;
  /** It leads among hits that are about equally good. */
  featured?: boolean;
  /** The GET of one item, where it is merged with its list. */
  detail?: { summary: string; description?: string };
  /** The names of parameters and top-level body fields. */
  inputs?: string[];
  /** The inputs that the caller must give. Context parameters and credentials are not among them. */
  requiredInputs?: { name: string; description?: string }[];
  inputDescriptions?: string[];
  /** The inputs' enum values. */
  choices?: string[];
  /** The names of top-level reply fields. */
  replyFields?: string[];
  /** The names of the fields below the top level of the body and the reply. */
  nestedFields?: string[];
}
