import { ValidationError } from "../base/errors.ts";
import { type JsonObject, own, stringifyJson } from "../base/json.ts";
import { didYouMean, joinNames } from "../base/nearest.ts";
import { kebab, toPlainText } from "../base/text.ts";
import type { CommandInfo } from "../model/command.ts";
import type { Schema } from "../model/schema.ts";
import { flatten } from "../schema/fold.ts";
import { type Input, inputsOf, shortFlags } from "../schema/inputs.ts";
import { type Detail, expand, TooLargeError } from "./expand.ts";
import { sizeOf } from "./manual.ts";
import { inputOutline, outline } from "./outline.ts";
import { detailInputs, formatUsage, listChoices, listExamples, typeName } from "./usage.ts";

/** 8 KB, less room for an envelope. */
const BUDGET = 7800;
const FULL_BUDGET = 2 ** 20;
const FULL_OUTLINE = 2 ** 16;

/** The levels of detail, from most to least. The first whose result fits the budget is used. */
const DEEPEST: Detail = { depth: 5, text: 300, entries: 200 };
const NESTED: Detail[] = [
  { depth: 3, text: 160, entries: 100 },
  { depth: 2, text: 120, entries: 100 },
  { depth: 1, text: 120, entries: 100, outlineBytes: 240 },
  { depth: 1, text: 50, entries: 100, outlineBytes: 100 },
];
const FLAT: Detail = { depth: 1, text: 50, entries: 100 };
const BARE: Detail[] = [
  { depth: 1, text: 0, entries: 150 },
  { depth: 1, text: 0, entries: 40 },
  ...[150, 40, 12, 3].map((entries) => ({ depth: 1, text: 0, entries, omitsRest: true })),
];
const FULL_STEPS = [64, 8, 5, 3, 2, 1].map((depth) => ({ depth, text: Infinity, entries: Infinity }));

export interface DescribeOptions {
  bin: string;
  /** One part, such as `body.address` or `returns.user`. */
  at?: string;
  full?: boolean;
}

/** Describes everything that is needed to call a command, within a budget of bytes. */
export function describeCommand(command: CommandInfo, { bin, at, full }: DescribeOptions): JsonObject {
  const budget = full ? FULL_BUDGET : BUDGET;
  let last: JsonObject = { command: command.name, cut: "--full" };

  function firstFitting(steps: Detail[]): JsonObject | undefined {
    for (const detail of steps) {
      try {
        last = at ? describePart(command, at, detail, budget) : describeWhole(command, bin, detail, budget);
        if (sizeOf(stringifyJson(last)) <= budget) return last;
      } catch (error) {
        if (!(error instanceof TooLargeError)) throw error;
      }
    }
    return undefined;
  }

  const best = firstFitting(full ? [...FULL_STEPS, DEEPEST] : [DEEPEST]);
  if (best) return best;
  // If even the top-level fields do not fit, the nested levels are not worth trying.
  const flat = firstFitting([FLAT]);
  return flat ? (firstFitting(NESTED) ?? flat) : (firstFitting(BARE) ?? last);
}

function describeWhole(command: CommandInfo, bin: string, detail: Detail, budget: number): JsonObject {
  const { name, summary, description, operation, body, returns, resolve } = command;
  // The body comes first, since it is the part that is most often too large.
  const expanded = body && expand(body.content[0].schema, resolve, "body", detail, budget);
  const other = command.detail;
  const inputs = inputsOf(command);
  const optional = detailInputs(command).map((input) => ({ ...input, required: false }));
  const parameters = [...inputs, ...optional]
    .filter(({ parameter }) => parameter)
    .sort((a, b) => Number(!!a.flag) - Number(!!b.flag));
  // If there are too many parameters, the required ones are kept.
  const shown =
    parameters.length > detail.entries
      ? parameters.toSorted((a, b) => Number(!!a.flag && !a.required) - Number(!!b.flag && !b.required))
      : parameters;
  const renamed = inputs
    .filter((input) => !input.parameter && input.flag !== kebab(input.name))
    .slice(0, detail.entries);
  const shape = (schema?: Schema) =>
    schema && outline(schema, resolve, budget > BUDGET ? FULL_OUTLINE : 600 + detail.text * 5);
  const examples = listExamples(bin, command).map(({ summary, line }) => ({ summary, command: line }));
  const shorts = [...shortFlags(command)].map(([letter, flag]) => [`-${letter}`, `--${flag}`]);
  const list = shape(returns);
  const item = shape(other?.returns);
  const about = toPlainText(description, 200 + detail.text * 3);
  const isCut = about.endsWith("…") || parameters.length > detail.entries || !detail.text;
  return {
    command: name,
    summary,
    description: about === summary ? "" : about,
    method: operation?.method,
    path: operation?.path,
    operation_id: operation?.id,
    detail_path: other?.operation?.path,
    detail_operation_id: other?.operation?.id,
    effect: command.effect ?? "write",
    deprecated: operation?.deprecated,
    problem: operation?.problem,
    usage: formatUsage(bin, command),
    examples: examples.length ? examples.slice(0, detail.entries) : undefined,
    short_flags: shorts.length ? Object.fromEntries(shorts) : undefined,
    parameters: shown.slice(0, detail.entries).map((input) => describeParameter(input, command, detail)),
    content_type: body && body.content[0].mediaType !== "application/json" ? body.content[0].mediaType : undefined,
    content_types: body && body.content.length > 1 ? body.content.map(({ mediaType }) => mediaType) : undefined,
    body: expanded,
    body_flags: renamed.length
      ? Object.fromEntries(renamed.map((input) => [input.name, `--${input.flag}`]))
      : undefined,
    returns: list,
    detail_returns: item && list?.includes(item) ? "one item" : item,
    cut: isCut ? "--full shows what was left out" : undefined,
  };
}

function describeParameter(
  { name, parameter, flag, required, schema }: Input,
  { resolve }: CommandInfo,
  detail: Detail,
): JsonObject {
  const view = flatten(schema, resolve);
  const choices = listChoices(schema, resolve);
  const hasFields = view.properties ?? flatten(view.items, resolve).properties;
  return {
    name,
    in: parameter?.in,
    ...(flag ? { flag: `--${flag}` } : { argument: `<${name}>` }),
    type: typeName(schema, resolve),
    required,
    context: parameter?.context,
    choices: choices?.slice(0, detail.entries),
    cut: choices && choices.length > detail.entries ? `--at parameters.${name} --full` : undefined,
    default: detail.text ? view.default : undefined,
    fields:
      hasFields && detail.text ? inputOutline(schema, resolve, Math.min(detail.text * 2, FULL_OUTLINE)) : undefined,
    description: (detail.text && toPlainText(parameter?.description ?? view.description, detail.text)) || undefined,
  };
}

function describePart(command: CommandInfo, at: string, detail: Detail, budget: number): JsonObject {
  const { body, returns, resolve } = command;
  const all = [...command.parameters, ...(command.detail?.parameters ?? [])];
  const parameters = {
    properties: Object.fromEntries(
      all.map(({ name, schema, description }) => [name, { description, allOf: [schema] }]),
    ),
  };
  const roots = { parameters, body: body?.content[0].schema, returns, detail_returns: command.detail?.returns };
  let schema: Schema = {
    properties: Object.fromEntries(Object.entries(roots).filter((root): root is [string, Schema] => !!root[1])),
  };

  for (let rest = at.replaceAll("[]", "").split("."); rest.length; ) {
    const fields = fieldsWithin(schema, command);
    // A field's own name may hold dots.
    const length = rest.findIndex((_, index) => own(fields, rest.slice(0, index + 1).join("."))) + 1;
    const field = own(fields, rest.slice(0, length).join("."));
    if (!field) {
      const names = Object.keys(fields);
      const message = `--at ${at}: there is no "${rest[0]}" there.${didYouMean(rest[0] ?? "", names)}`;
      throw new ValidationError({
        subtype: "unknown_field",
        message,
        hint: `There is: ${joinNames(names) || "nothing"}`,
      });
    }
    schema = field;
    rest = rest.slice(length);
  }
  const isReply = /^(detail_)?returns/.test(at);
  const part = isReply
    ? { returns: outline(schema, resolve, budget - 800) }
    : { schema: expand(schema, resolve, at, detail, budget) };
  return { command: command.name, at, ...part };
}

/** The fields of an object, or of what a list or a map holds. */
function fieldsWithin(schema: Schema, { resolve }: CommandInfo): Record<string, Schema> {
  let view = flatten(schema, resolve);
  for (let hops = 0; !view.properties && hops < 8; hops++) {
    view = flatten(
      view.items ?? (typeof view.additionalProperties === "object" ? view.additionalProperties : undefined),
      resolve,
    );
  }
  return view.properties ?? {};
}
