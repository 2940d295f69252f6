import { textOf } from "../base/json.ts";
import { joinNames } from "../base/nearest.ts";
import { clip, stripControlChars, toPlainText, variableName } from "../base/text.ts";
import { type CommandInfo, type CommandSummary, lastWord, type Module } from "../model/command.ts";
import { GLOBAL_FLAGS, type GlobalFlagName, globalFlag } from "../model/global-flags.ts";
import { hasFields } from "../model/http.ts";
import type { Body } from "../model/inputs.ts";
import { operationKey } from "../model/operation.ts";
import { flattenParent } from "../schema/fold.ts";
import { type Input, inputsOf, takesFields } from "../schema/inputs.ts";
import { joinWithin, type Manual, sizeOf } from "./manual.ts";
import { inputOutline } from "./outline.ts";
import { detailInputs, formatUsage, inputType, listChoices, listExamples, spellAllForms } from "./usage.ts";

const ROOT_BYTES = 2450;
const MAX_GROUP_BYTES = 24_000;

const GENERATED_FORM = "MODULE get|create|update|delete RESOURCE";

const MAX_LEFT_COLUMN = 36;

/** Close enough for wrapping: East Asian characters take two columns. Loading an exact library doubles help's time. */
const columnsTaken = (text: string) => text.length + (text.match(/[\u2e80-\ud7a3\uff00-\uff60]/g)?.length ?? 0);

/**
 * Wraps `text` at spaces, after `start`. Later lines are indented by `indent`. A word that is too long for a line, such
 * as a URL, is not broken.
 */
function wrap(text: string, width: number, indent = 2, start = ""): string {
  const lines: string[] = [];
  let line = start;
  let used = columnsTaken(start);
  for (const word of text.split(" ").filter(Boolean)) {
    const size = columnsTaken(word);
    if (used > indent && used + size > width) {
      lines.push(line.trimEnd());
      line = " ".repeat(indent);
      used = indent;
    }
    line += `${word} `;
    used += size + 1;
  }
  return [...lines, line.trimEnd()].join("\n");
}

/** Wraps each part on lines of its own, and skips the empty ones. */
const wrapAll = (parts: (string | undefined)[], width: number, indent?: number) =>
  parts.flatMap((part) => (part ? wrap(part, width, indent) : [])).join("\n");

/** Lays out rows in two columns. The second wraps within its own column. */
function columns(rows: string[][], width: number): string[] {
  const widest = rows.reduce((most, [left = ""]) => Math.max(most, columnsTaken(left)), 0);
  const leftWidth = Math.min(widest, MAX_LEFT_COLUMN, Math.floor(width * 0.4));
  return rows.map(([left = "", right = ""]) => {
    const padding = " ".repeat(Math.max(leftWidth - columnsTaken(left), 0));
    return wrap(right, width, leftWidth + 4, `  ${left}${padding}  `);
  });
}

const section = (title: string, lines: string[]) => (lines.length ? `${title}:\n${lines.join("\n")}` : "");
const page = (...parts: (string | undefined)[]) => stripControlChars(parts.filter(Boolean).join("\n\n"));
const flagWithValue = (name: string) => `--${name} ${globalFlag(name)?.value ?? ""}`.trimEnd();

export function rootHelp(manual: Manual, width: number): string {
  const { bin, builtins } = manual;
  const declared = [...manual.featured, ...manual.aliases];
  const title = `${manual.name}${manual.readOnly ? " (read-only)" : ""}: ${clip(manual.description, 100)}`;
  const firstSteps = [
    [`${bin} search WORDS`, "find a command by what it does"],
    [`${bin} describe COMMAND`, "its inputs and its reply"],
    [`${bin} agents`, "the guide for AI agents"],
  ];
  const head = [
    wrap(title.replace(/: $/, ""), width),
    ...columns(firstSteps, width),
    wrap("Results are JSON on stdout. Errors are JSON on stderr, and exit non-zero.", width, 0),
  ].join("\n");
  const form = manual.generated && !manual.mount ? GENERATED_FORM : "COMMAND";
  const usage = wrap(`Usage: ${bin} ${form} [ARGS] [--flags]`, width);
  const flags = `Global flags (${bin} help flags): ${["pick", "jq", "output", "all-pages", "dry-run", "yes"].map(flagWithValue).join(", ")}`;
  const tail = wrapAll([`Built-ins: ${builtins.join(", ")}`, flags, "Every level has --help."], width);

  // Featured commands are listed with their summaries if all of them fit. Otherwise only their modules are named.
  const room = ROOT_BYTES - sizeOf(page(head, usage, tail)) - 100 - sizeOf(bin);
  const rows = declared.map(({ name, summary }) => [name, clip(summary, 72)]);
  const listing = section("Commands", columns(rows, width));
  const fits = sizeOf(listing) <= room - roomForModules(manual);
  const listed = fits ? declared : [];
  const commands = fits ? listing : "";
  const modules = manual.firstWords.filter(
    ({ name, commands }) => listed.filter((one) => `${one.name} `.startsWith(`${name} `)).length < commands,
  );
  return page(head, usage, commands, listModules(bin, modules, room - sizeOf(commands), width), tail);
}

function roomForModules({ generated, mount }: Manual): number {
  if (!generated) return 0;
  return mount ? 100 : 400;
}

/** Lists modules with their descriptions if those fit in `bytes`, and otherwise as many names as fit. */
function listModules(bin: string, modules: Module[], bytes: number, width: number): string {
  for (const limit of modules.some(({ description }) => description) ? [100, 56, 32] : []) {
    const rows = modules.map(({ name, description }) => [name, toPlainText(description, limit)]);
    const listing = section("Modules", columns(rows, width));
    if (sizeOf(listing) <= bytes) return listing;
  }
  // Wrapping adds two bytes of indentation to each line.
  const { text, left } = joinWithin(
    modules.map(({ name }) => name),
    bytes * 0.95,
    ", ",
  );
  const more = left ? `, and ${left} more (${bin} describe)` : "";
  return text && wrap(`Modules: ${text}${more}`, width);
}

/** The help for the word that generated commands stand under. */
export function mountHelp(bin: string, mount: string, modules: Module[], width: number): string {
  const usage = wrap(`Usage: ${bin} ${mount} ${GENERATED_FORM} [ARGS] [--flags]`, width);
  const inner = modules.map((module) => ({ ...module, name: lastWord(module.name) }));
  return page(usage, listModules(bin, inner, MAX_GROUP_BYTES, width));
}

export function flagsHelp(width: number): string {
  const rows = Object.entries(GLOBAL_FLAGS).map(([name, { help }]) => [flagWithValue(name), help]);
  return section("Global flags, valid anywhere before --", columns(rows, width));
}

export function groupHelp(bin: string, prefix: string, commands: CommandSummary[], width: number): string {
  const rows = commands.map(({ name, summary }) => [name.slice(prefix.length + 1), clip(summary, 80)]);
  const { text, left } = joinWithin(columns(rows, width), MAX_GROUP_BYTES, "\n");
  const more = `and ${left} more: ${bin} search WORDS, or ${bin} describe ${prefix}`;
  const usage = wrap(`Usage: ${bin} ${prefix} COMMAND [ARGS] [--flags]`, width);
  return page(usage, section("Commands", left ? [text, wrap(more, width, 2, "  ")] : [text]));
}

function otherTypes({ content: [, ...others] }: Body): string {
  const types = others.map(({ mediaType }) => mediaType).join(", ");
  return types && `Also takes, with --header 'Content-Type: TYPE': ${types}`;
}

export function commandHelp(
  { bin, envPrefix }: Pick<Manual, "bin" | "envPrefix">,
  command: CommandInfo,
  width: number,
): string {
  const { body, resolve, operation, detail } = command;
  // With this many inputs, the fields within each are left to `describe --at`.
  const isBrief = inputsOf(command).length > 50;
  function row(input: Input, isOptional = false): string[] {
    const view = flattenParent(input.schema, resolve);
    const choices = listChoices(input.schema, resolve);
    const facts = [
      input.required && !isOptional && "(required)",
      toPlainText(input.parameter?.description ?? view.description, 240),
      choices && `[${joinNames(choices.map(textOf), 60)}]`,
      isBrief || !(view.properties ?? flattenParent(view.items, resolve).properties)
        ? undefined
        : inputOutline(input.schema, resolve, 400),
      view.default !== undefined && `(default: ${clip(textOf(view.default), 60)})`,
      input.parameter?.context && `(context: also ${envPrefix}_${variableName(input.name)})`,
    ];
    return [`${spellAllForms(command, input)} ${inputType(input, resolve)}`, facts.filter(Boolean).join(" ")];
  }
  const rows = (inputs: Input[], isOptional = false) => inputs.map((input) => row(input, isOptional));
  const inputs = inputsOf(command);
  const extra = detailInputs(command);
  const isArgument = ({ flag }: Input) => !flag;
  const sends = [command, detail].flatMap((one) =>
    one?.operation ? [`${operationKey(one.operation)}${one === detail ? `: ${one.summary}` : ""}`] : [],
  );

  const whole = flattenParent(body?.content[0].schema, resolve);
  const fieldRows = body?.document
    ? Object.entries(whole.properties ?? {}).map(([name, schema]) =>
        row({ name, schema, required: !!whole.required?.includes(name) }),
      )
    : rows(inputs.filter(({ parameter }) => !parameter));
  const mediaType = body?.content[0].mediaType ?? "";
  const bodyFlags: GlobalFlagName[] =
    body && takesFields(body.content[0], resolve) ? ["json-body", "body-file"] : ["body-file"];
  const source = body?.document
    ? "--input JSON, --input-file FILE or stdin"
    : bodyFlags.map(flagWithValue).join(" or ");
  const shape =
    body && !fieldRows.length && hasFields(mediaType) ? inputOutline(body.content[0].schema, resolve, 800) : "";

  const summary = `${command.summary}${operation?.deprecated ? " (deprecated)" : ""}`;
  const table = (title: string, cells: string[][]) => section(title, columns(cells, width));
  return page(
    wrapAll([summary, toPlainText(command.description, 800)], width, 0),
    wrapAll([`Usage: ${formatUsage(bin, command)}`, ...sends, operation?.problem], width),
    table("Arguments", [...rows(inputs.filter(isArgument)), ...rows(extra.filter(isArgument), true)]),
    table("Flags", rows(inputs.filter((input) => input.parameter && input.flag))),
    table("Flags with the last argument", rows(extra.filter((input) => input.flag))),
    body &&
      [
        wrap(`Body (${mediaType}; whole from ${source}):`, width),
        ...columns(fieldRows, width),
        shape && `  ${shape}`,
        wrap(otherTypes(body), width),
      ]
        .filter(Boolean)
        .join("\n"),
    // An example is not wrapped, so that it can be pasted.
    section(
      "Examples",
      listExamples(bin, command).map(({ summary, line }) => `  # ${summary}\n  ${line}`),
    ),
    `Global flags: ${bin} help flags`,
  );
}
