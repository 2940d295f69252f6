import { textOf } from "../base/json.ts";
import { joinNames } from "../base/nearest.ts";
import { clip, stripControlChars, toPlainText, variableName } from "../base/text.ts";
import type { Body, CommandInfo, CommandSummary } from "../model/command.ts";
import { GLOBAL_FLAGS, type GlobalFlagName, globalFlag } from "../model/global-flags.ts";
import { hasFields } from "../model/http.ts";
import { operationKey } from "../model/operation.ts";
import { flatten } from "../schema/fold.ts";
import { type Input, inputsOf, spell, takesFields } from "../schema/inputs.ts";
import { joinWithin, type Manual, sizeOf } from "./manual.ts";
import { inputOutline } from "./outline.ts";
import { detailInputs, formatUsage, inputType, listChoices } from "./usage.ts";

const ROOT_BYTES = 2450;

function columns(rows: string[][]): string[] {
  const width = Math.min(
    rows.reduce((widest, [left = ""]) => Math.max(widest, left.length), 0),
    36,
  );
  return rows.map(([left = "", right = ""]) => `  ${left.padEnd(width)}  ${right}`.trimEnd());
}

const section = (title: string, lines: string[]) => (lines.length ? `${title}:\n${lines.join("\n")}` : "");
const page = (...parts: (string | undefined)[]) => stripControlChars(parts.filter(Boolean).join("\n\n"));
const flagWithValue = (name: string) => `--${name} ${globalFlag(name)?.value ?? ""}`.trimEnd();

export function rootHelp(manual: Manual): string {
  const { bin, declared, builtins } = manual;
  const head = [
    `${manual.name}${manual.readOnly ? " (read-only)" : ""}: ${clip(manual.description, 100)}`.replace(/: $/, ""),
    ...columns([
      [`${bin} search WORDS`, "find a command by what it does"],
      [`${bin} describe COMMAND`, "its inputs and its reply"],
      [`${bin} agents`, "the guide for AI agents"],
    ]),
    "Results are JSON on stdout. Errors are JSON on stderr, with a non-zero exit code.",
  ].join("\n");
  const usage = `Usage: ${bin} ${manual.generated ? "MODULE get|create|update|delete RESOURCE" : "COMMAND"} [ARGS] [--flags]`;
  const flags = `Global flags (${bin} help flags): ${["pick", "jq", "output", "all-pages", "dry-run", "yes"].map(flagWithValue).join(", ")}`;
  const tail = [`Built-ins: ${builtins.join(", ")}`, flags, "Every level has --help."].join("\n");

  // Declared commands are listed with their summaries if all of them fit. Otherwise only their modules are named.
  let room = ROOT_BYTES - sizeOf(page(head, usage, tail)) - 100 - sizeOf(bin);
  const commands = joinWithin(
    columns(declared.map(({ name, summary }) => [name, clip(summary, 72)])),
    room - (manual.generated ? 400 : 0),
    "\n",
  );
  const listed = commands.left ? [] : declared;
  room -= commands.left ? 0 : sizeOf(commands.text);
  const modules = manual.modules.filter(
    ({ name, commands }) => listed.filter((one) => `${one.name} `.startsWith(`${name} `)).length < commands,
  );
  const names = joinWithin(
    modules.map(({ name }) => name),
    room,
    ", ",
  );
  const more = names.left ? `, and ${names.left} more (${bin} describe)` : "";
  return page(
    head,
    usage,
    listed.length ? `Commands:\n${commands.text}` : "",
    names.text && `Modules: ${names.text}${more}`,
    tail,
  );
}

export const flagsHelp = (): string =>
  section(
    "Global flags, valid anywhere before --",
    columns(Object.entries(GLOBAL_FLAGS).map(([name, { help }]) => [flagWithValue(name), help])),
  );

export function groupHelp(bin: string, prefix: string, commands: CommandSummary[]): string {
  const rows = commands.map(({ name, summary }) => [name.slice(prefix.length + 1), clip(summary, 80)]);
  const { text, left } = joinWithin(columns(rows), 24_000, "\n");
  const more = left ? `\n  and ${left} more: ${bin} search WORDS, or ${bin} describe ${prefix}` : "";
  return page(`Usage: ${bin} ${prefix} COMMAND [ARGS] [--flags]`, `Commands:\n${text}${more}`);
}

function otherTypes({ content: [, ...others] }: Body): string {
  const types = others.map(({ mediaType }) => mediaType).join(", ");
  return types && `Also takes, with --header 'Content-Type: TYPE': ${types}`;
}

export function commandHelp({ bin, envPrefix }: Pick<Manual, "bin" | "envPrefix">, command: CommandInfo): string {
  const { body, resolve, operation, detail } = command;
  // With this many inputs, the fields within each are left to `describe --at`.
  const isBrief = inputsOf(command).length > 50;
  function row(input: Input, isOptional = false): string[] {
    const view = flatten(input.schema, resolve);
    const choices = listChoices(input.schema, resolve);
    const facts = [
      input.required && !isOptional && "(required)",
      toPlainText(input.parameter?.description ?? view.description, 240),
      choices && `[${joinNames(choices.map(textOf), 60)}]`,
      isBrief || !(view.properties ?? flatten(view.items, resolve).properties)
        ? undefined
        : inputOutline(input.schema, resolve, 400),
      view.default !== undefined && `(default: ${clip(textOf(view.default), 60)})`,
      input.parameter?.context && `(context: also ${envPrefix}_${variableName(input.name)})`,
    ];
    return [`${spell(input)} ${inputType(input, resolve)}`, facts.filter(Boolean).join(" ")];
  }
  const rows = (inputs: Input[], isOptional = false) => inputs.map((input) => row(input, isOptional));
  const inputs = inputsOf(command);
  const extra = detailInputs(command);
  const isArgument = ({ flag }: Input) => !flag;
  const sends = [command, detail].flatMap((one) =>
    one?.operation ? [`${operationKey(one.operation)}${one === detail ? `: ${one.summary}` : ""}`] : [],
  );

  const whole = flatten(body?.content[0].schema, resolve);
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

  return page(
    [`${command.summary}${operation?.deprecated ? " (deprecated)" : ""}`, toPlainText(command.description, 800)]
      .filter(Boolean)
      .join("\n"),
    [`Usage: ${formatUsage(bin, command)}`, ...sends, operation?.problem].filter(Boolean).join("\n"),
    section("Arguments", columns([...rows(inputs.filter(isArgument)), ...rows(extra.filter(isArgument), true)])),
    section("Flags", columns(rows(inputs.filter((input) => input.parameter && input.flag)))),
    section("Flags with the last argument", columns(rows(extra.filter((input) => input.flag)))),
    body &&
      [`Body (${mediaType}; whole from ${source}):`, ...columns(fieldRows), shape && `  ${shape}`, otherTypes(body)]
        .filter(Boolean)
        .join("\n"),
    `Global flags: ${bin} help flags`,
  );
}
