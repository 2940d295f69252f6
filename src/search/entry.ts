import type { Effect } from "../model/command.ts";

/** What search knows about one command. */
export interface SearchEntry {
  /** The command's words, such as `issues create issues` or a declared `list`. */
  name: string;
  summary: string;
  description?: string;
  effect?: Effect;
  /** In lower case. */
  method?: string;
  path?: string;
  operationId?: string;
  tags?: string[];
  deprecated?: boolean;
  /** The GET of one item, where it is merged with its list. */
  detail?: { summary: string; description?: string; path: string; operationId?: string };
  /** The names of parameters and top-level body fields. */
  inputs: string[];
  /** The inputs' enum values. */
  choices: string[];
  /** The names of top-level reply fields. */
  replyFields: string[];
}
