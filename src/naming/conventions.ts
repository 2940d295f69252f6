import { kebab } from "../base/text.ts";
import type { Nameable } from "./types.ts";

const ID = /^([a-z\d_-]+?)_(list|retrieve|create|partial_update|update|destroy)(_\d+)?$/;

/** Whether the ids are Django REST's. Other APIs end ids in `_list` and `_create` too, but have no `_retrieve`. */
export function isDjango(operations: Nameable[]): boolean {
  const ids = operations.map(({ id = "" }) => id).filter((id) => ID.test(id));
  return ids.length > operations.length / 2 && ids.some((id) => /^v\d+_|_retrieve(_\d+)?$/.test(id));
}

/** The resource in an id such as `v1_companies_current_user_retrieve`, if it has that form. */
export function djangoResource(id: string, module: string): string | undefined {
  const [, subject, action] = ID.exec(id) ?? [];
  if (subject === undefined) return undefined;
  const words = `${kebab(subject)}-`.replace(/^(api-)?v\d+-/, "");
  const resource = (words.startsWith(`${module}-`) ? words.slice(module.length + 1) : words).slice(0, -1) || "index";
  return action === "partial_update" ? `${resource}-partial` : resource;
}
