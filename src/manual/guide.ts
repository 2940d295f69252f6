/** The short guide. An agent pays for it in every conversation, so it teaches only the shortest path, by example. */
import { kebab, stripControlChars } from "../base/text.ts";
import { beforeModule, joinWithin, type Manual } from "./manual.ts";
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
  const verbs = readOnly ? "get" : "get|create|update|delete";
  return `\`${beforeModule(manual)} MODULE ${verbs} RESOURCE [PATH ARGS] [--flags]\`. A wrong guess sends nothing and returns the right usage. With made-up commands:`;
}

function examples(manual: Manual): string[] {
  const { bin, generated, readOnly, callsApi, builtins } = manual;
  const api = beforeModule(manual);
  const question = readOnly ? "list orders; show a customer" : "list orders; cancel an order";
  const find = builtins.includes("search")
    ? `${bin} search '${question}' --output brief  # usage and reply fields for every step`
    : `${bin} --help`;
  if (!generated) return [find, `${bin} COMMAND --pick id,name  # or --output brief, or --jq EXPR`];
  const eachItem = readOnly
    ? "orders get items {.id} --for-each -"
    : "orders update orders {.id} --tags {.tags} --for-each - --only-failures";
  return [
    find,
    `${api} orders get orders --all-pages --output brief  # or --pick id,user.name, or --jq EXPR`,
    !readOnly &&
      `${api} orders create orders --qty 2 --tags a --tags b --to.city Oslo --pick id  # or --json-body JSON`,
    `${api} orders get orders --all-pages --jq 'map(select(.qty>5)|.tags+=["big"])' |\n  ${api} ${eachItem}`,
    callsApi && `${api} orders get orders 7 --wait-until '.state=="done"' --pick state`,
  ].filter((line) => line !== false);
}

/** The guide has room for one. A token or a key, which can be limited and revoked, goes before a person's password. */
function preferredCredential(sets: string[][]): string[] | undefined {
  const [first] = sets;
  if (!first?.some((name) => name.endsWith("_PASSWORD"))) return first;
  return sets.find((names) => names.every((name) => /_(TOKEN|API_KEY)$/.test(name))) ?? first;
}

function facts(manual: Manual): string {
  const { builtins, callsApi, readOnly, envelope, prefersText, context, credentials, login, confirms } = manual;
  const yes = confirms === "destructive" ? " A delete needs `--yes`." : "";
  const variables = preferredCredential(credentials);
  const lines = [
    builtins.includes("describe")
      ? "`describe COMMAND` has every input and reply field."
      : "`COMMAND --help` has every input.",
    `${prefersText ? "With `--json`, stdout" : "stdout"} is JSON${envelope ? ", with the result in `data`" : ""}. Exit 0 means that it worked. A failure is JSON on stderr: follow its \`hint\`.${callsApi ? ` ${envelope ? "`meta.pagination`" : "A `notice` on stderr"} says if a list is not whole.` : ""}`,
    readOnly && "This app is read-only.",
    callsApi &&
      !readOnly &&
      `\`--dry-run\` previews.${yes} \`"outcome":"unknown"\` means that a write may have happened.`,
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
    builtins.includes("agents") && "`agents --full` has the rest: files, batches, logins, exit codes.",
  ];
  return lines.flatMap((line) => (line ? [`- ${line}`] : [])).join("\n");
}
