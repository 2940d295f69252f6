import { type JsonObject, textOf } from "../base/json.ts";
import { clip, kebab } from "../base/text.ts";
import type { CommandInfo, CommandSummary } from "../model/command.ts";
import type { Resolve, Schema } from "../model/schema.ts";
import { flattenParent, typesOf } from "../schema/fold.ts";
import { fallbackValue, type Input, inputsOf, isSwitch, spell, spellShort, takesFields } from "../schema/inputs.ts";

/** Names a type briefly, such as `integer`, `string[]` or `string|null`. */
export function typeName(schema: Schema | undefined, resolve: Resolve, depth = 0): string {
  const view = flattenParent(schema, resolve);
  const named = (type: string) => {
    const item = type === "array" && view.items && depth < 3 ? typeName(view.items, resolve, depth + 1) : "any";
    if (item === "any") return type;
    return item.includes("|") ? `(${item})[]` : `${item}[]`;
  };
  return typesOf(view)?.map(named).join("|") ?? "any";
}

/** Only a part of a multipart body takes a file's path. Elsewhere a `binary` value is sent as it is typed. */
export function inputType({ schema, file }: Input, resolve: Resolve): string {
  if (!file) return typeName(schema, resolve);
  return flattenParent(schema, resolve).items ? "file[]" : "file";
}

/** The choices of an input, or of its items. */
export function listChoices(schema: Schema, resolve: Resolve): unknown[] | undefined {
  const view = flattenParent(schema, resolve);
  return view.items ? flattenParent(view.items, resolve).enum : view.enum;
}

/** The inputs that only the detail form of a merged command has. */
export function detailInputs(command: CommandInfo): Input[] {
  if (!command.detail) return [];
  const own = inputsOf(command);
  const positions = own.filter(({ flag }) => !flag).length;
  const inputs = inputsOf(command.detail);
  const flags = inputs.filter((input) => input.flag && !own.some(({ flag }) => flag === input.flag));
  return [...inputs.filter(({ flag }) => !flag).slice(positions), ...flags];
}

/** An input as help lists it: `-s, --state`, `--state` or `<name>`. */
export const spellAllForms = (command: CommandInfo, input: Input): string =>
  [spellShort(command, input), spell(input)].filter(Boolean).join(", ");

/** A command's examples as whole command lines, with those of its detail form. */
export function listExamples(bin: string, { name, examples = [], detail }: CommandInfo) {
  return [...examples, ...(detail?.examples ?? [])].map(({ summary, args }) => ({
    summary: clip(summary, 120),
    line: `${bin} ${name} ${args.trim()}`.trimEnd(),
  }));
}

function placeholder({ schema, file }: Input, resolve: Resolve): string {
  const view = flattenParent(schema, resolve);
  if (isSwitch(view)) return "=true|false";
  const choices = listChoices(schema, resolve)?.map(textOf).join("|");
  if (choices && choices.length <= 40 && /^[\w|.:/+-]+$/.test(choices)) return ` <${choices}>`;
  if (file) return " <file>";
  const type = typeName(schema, resolve).replace("|null", "");
  return ` <${type.includes("object") ? "json" : type.replace(/\[\]$/, "...")}>`;
}

const MAX_FLAGS = 12;
const MAX_OPTIONS = 8;
const MAX_NESTED_LENGTH = 80;

/** An optional input's flag. A small object of plain fields is given by the flags of those. */
function spellOption({ flag, schema }: Input, resolve: Resolve): string {
  const fields = Object.entries(flattenParent(schema, resolve).properties ?? {});
  const nested = fields.map(([name]) => `--${flag}.${kebab(name)}`).join(" ");
  const isPlain = ([name, field]: [string, Schema]) => /^\w+$/.test(name) && !flattenParent(field, resolve).properties;
  return nested && nested.length <= MAX_NESTED_LENGTH && fields.every(isPlain) ? nested : `--${flag}`;
}

/** Formats the shortest valid command line: the name and the required inputs. `withOptions` adds optional flags. */
export function formatUsage(bin: string, command: CommandInfo, withOptions = false): string {
  const { body, resolve } = command;
  const inputs = inputsOf(command).filter(({ parameter, flag }) => !flag || !parameter?.context);
  const positional = inputs
    .filter(({ flag }) => !flag)
    .map(({ name, required, parameter }) => {
      const word = `<${name}${parameter?.in === "args" && flattenParent(parameter.schema, resolve).items ? "..." : ""}>`;
      return required && !parameter?.context ? word : `[${word}]`;
    });
  const id = detailInputs(command)
    .filter(({ flag }) => !flag)
    .map(({ name }) => `[<${name}>]`);

  const fields = inputs.filter(({ parameter }) => !parameter);
  // An optional body is sent only if one of its fields is given, even a constant.
  const isImplied = (input: Input) =>
    (input.parameter || body?.required) && fallbackValue(input, resolve) !== undefined;
  const needed = inputs.filter((input) => input.flag && input.required && !isImplied(input));
  const upload = needed.some(({ file }) => file) ? [] : fields.filter(({ file }) => file).slice(0, 1);
  const flags = [...needed, ...upload].map((input) => `--${input.flag}${placeholder(input, resolve)}`);
  if (flags.length > MAX_FLAGS) flags.splice(MAX_FLAGS, Infinity, "…");

  if (body?.document) flags.push("--input <json>");
  else if (body && !takesFields(body.content[0], resolve)) flags.push("--body-file <file>");
  else if (body && !fields.length) flags.push(body.required ? "--json-body <json>" : "[--json-body <json>]");

  const others = inputs.filter((input) => input.flag && !needed.includes(input) && !upload.includes(input));
  // Optional headers are seldom what a task needs.
  const shown = withOptions ? others.filter(({ parameter }) => parameter?.in !== "header").slice(0, MAX_OPTIONS) : [];
  const options = shown.map((input) => spellOption(input, resolve));
  if (options.length) flags.push(`[${options.join(" ")}${shown.length < others.length ? " …" : ""}]`);
  return [bin, command.name, ...positional, ...id, ...flags, ...(command.confirm ? ["--yes"] : [])].join(" ");
}

export const toBriefEntry = ({ name, method, path, detailPath }: CommandSummary): JsonObject => ({
  command: name,
  method,
  path,
  detail_path: detailPath,
});
