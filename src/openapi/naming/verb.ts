import type { Effect } from "../../model/command.ts";
import { splitWords } from "../../model/words.ts";
import { leadOf, namedAsWrite } from "../../model/write-words.ts";
import { type Route, routeReader } from "./route.ts";
import type { Nameable } from "./types.ts";

export type Verb = "get" | "create" | "update" | "delete";

const meaning = (verb: Verb, words: string) => words.split(" ").map((word) => [word, verb] as const);

/** Words that say no more than their verb does, so a resource can do without them. */
export const PLAIN_VERBS: ReadonlyMap<string, Verb> = new Map([
  ...meaning("get", "get list describe retrieve fetch show"),
  ...meaning("create", "create add insert"),
  ...meaning("update", "update set put patch edit modify"),
  ...meaning("delete", "delete remove destroy"),
]);

const VERBS = new Map([
  ...PLAIN_VERBS,
  ...meaning("get", "search find query lookup count"),
  ...meaning("update", "rename replace upsert"),
  ...meaning("delete", "purge erase wipe"),
]);

const METHOD_VERBS: Record<string, Verb> = { post: "create", put: "update", patch: "update", delete: "delete" };

export const methodVerb = (method: string): Verb => METHOD_VERBS[method] ?? "get";

/** The words of an id after its group: `issues/add-labels`, `Disks_ListKeys`, `repoCreateTag`. */
function idWords({ id = "", tags }: Nameable): string[] {
  const words = splitWords(id.split(/[/.]|_(?=[A-Z])/).at(-1) ?? "");
  const [first = ""] = words;
  return !VERBS.has(first) && tags[0]?.toLowerCase().startsWith(first) ? words.slice(1) : words;
}

/** The first word of a summary, as an order: "Deletes a…" is `delete`. */
function summaryLead(summary = ""): string {
  const words =
    summary
      .slice(0, 24)
      .toLowerCase()
      .match(/[a-z]+/g) ?? [];
  return leadOf(words).replace(/(?<=ch|sh)es$|s$/, "");
}

function writesByGet(operation: Nameable): boolean {
  const { path, summary = "" } = operation;
  if (/^(?!get \/)\S+ /i.test(summary)) return namedAsWrite(path, summaryLead(summary));
  // Generated ids and summaries begin with "get" for every GET (`getSmsSend`), so that is no sign of a read.
  const words = idWords(operation);
  return namedAsWrite(path, words[0] === "get" && words.length > 1 ? "" : leadOf(words));
}

export function verbOf(operation: Nameable, { steps, procedure }: Route): Verb {
  const { method, summary } = operation;
  if (method === "get" ? !writesByGet(operation) : method !== "post") return methodVerb(method);
  const last = steps.at(-1);
  const words = last && (!last.picked || method === "get") ? last.word.split("-") : [];
  // A longer step may be a noun (`search-indexes`), so there the id and the summary are asked first.
  const verb =
    (procedure || words.length === 1 ? VERBS.get(leadOf(words)) : undefined) ??
    VERBS.get(leadOf(idWords(operation))) ??
    VERBS.get(summaryLead(summary)) ??
    VERBS.get(leadOf(words));
  if (method === "get") return verb === undefined || verb === "get" ? "create" : verb;
  return verb ?? (last?.picked ? "update" : "create");
}

/** What an operation does to the API's data. A POST is never taken for a read, whatever its name. */
export function effectOf(operation: Nameable): Effect {
  const { method, fixedName } = operation;
  if (fixedName?.trim().toLowerCase().split(/\s+/)[1] === "delete") return "destructive";
  if ((method === "get" || method === "head") && !writesByGet(operation)) return "read";
  const verb = method === "get" || method === "post" ? verbOf(operation, routeReader()(operation)) : methodVerb(method);
  return verb === "delete" ? "destructive" : "write";
}
