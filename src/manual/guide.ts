/** The short guide. An agent pays for it in every conversation, so it teaches only the shortest path, by example. */
import { kebab, stripControlChars } from "../base/text.ts";
import { beforeModule, joinWithin, type Manual, takesPaths } from "./manual.ts";
import { paragraphs, prose } from "./markdown.ts";

const MAX_BYTES = 1600;

/** It is the text of `agents`, and the core of the app's skill. */
export function guide(manual: Manual, introduction?: string): string {
  const title = `# ${manual.name}${manual.version ? ` ${prose(manual.version, 20)}` : ""}`;
  const text = (lines: string[]) =>
    stripControlChars(paragraphs(title, shape(manual), ["```sh", ...lines, "```"].join("\n"), facts(manual)));
  // An app with a long name has room for fewer examples.
  const lines = examples(manual);
  while (lines.length > 1 && Buffer.byteLength(text(lines)) >= MAX_BYTES) lines.pop();
  return introduction
    ? text(lines).replace(title, () => paragraphs(title, stripControlChars(introduction)))
    : text(lines);
}

function shape(manual: Manual): string {
  const { bin, generated, readOnly } = manual;
  if (!generated) return `\`${bin} COMMAND [ARGS] [--flags]\`. Inputs are \`--kebab-case\` flags.`;
  const byName = `\`${beforeModule(manual)} MODULE ${readOnly ? "get" : "get|create|update|delete"} RESOURCE [ARGS]\``;
  const forms = takesPaths(manual) ? `\`${bin} METHOD /PATH\` or ${byName}` : byName;
  return `${forms}. If you know this API, call at once: a wrong path or field sends nothing and returns the right usage. Made-up examples:`;
}

function examples(manual: Manual): string[] {
  const { bin, generated, readOnly, builtins } = manual;
  const question = readOnly ? "list orders; show a customer" : "list orders; cancel an order";
  const find = builtins.includes("search")
    ? `${bin} search '${question}' --output brief  # if unknown`
    : `${bin} --help`;
  if (!generated) return [find, `${bin} COMMAND --pick id,name  # or --output brief, or --jq EXPR`];
  const order = (method: string, verb: string, id = "") =>
    takesPaths(manual)
      ? `${bin} ${method} /orders${id && `/${id}`}`
      : `${beforeModule(manual)} orders ${verb} orders${id && ` ${id}`}`;
  const eachItem = readOnly
    ? `${order("GET", "get", "{.id}")} --for-each -`
    : `${order("PATCH", "update", "{.id}")} --tags {.tags} --for-each - --only-failures`;
  return [
    find,
    !readOnly && `${order("POST", "create")} --qty 2 --tags a --to.city Oslo --pick id  # or --json-body JSON`,
    `${order("GET", "get")} --all-pages --jq 'map(select(.qty>5)|.tags+=["big"])' |\n  ${eachItem}`,
    `${order("GET", "get", "7")} --wait-until .done --output brief`,
  ].filter((line) => line !== false);
}

function facts(manual: Manual): string {
  const { builtins, callsApi, readOnly, envelope, prefersText, context, credentials, login, confirms } = manual;
  const [variables] = credentials;
  const more = [
    builtins.includes("describe") ? "`describe COMMAND`" : "`COMMAND --help`",
    callsApi && !readOnly && "`--dry-run`",
    builtins.includes("agents") && "`agents --full`",
  ];
  const lines = [
    prefersText && "Add `--json` for JSON.",
    envelope && "The result is in `data`.",
    callsApi
      ? `Exit 0 means it worked, and a list is whole unless ${envelope ? "`meta.pagination`" : "stderr"} says not: no need to re-check.`
      : "Exit 0 means it worked.",
    "Follow an error's `hint`.",
    readOnly && "This app is read-only.",
    callsApi && !readOnly && confirms === "destructive" && "A delete needs `--yes`.",
    context.length > 0 &&
      `Give ${
        joinWithin(
          context.map((name) => `\`--${kebab(name)}\``),
          60,
          ", ",
        ).text
      } on each call.`,
    callsApi &&
      variables &&
      `Credentials: ${joinWithin(variables, 80, " + ").text}${login ? ", or `auth login --no-wait`" : ""}.`,
    callsApi && !variables && login && "To log in: `auth login --no-wait`.",
    `More: ${more.filter(Boolean).join(", ")}.`,
  ];
  return lines.filter(Boolean).join(" ");
}
