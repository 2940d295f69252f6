import { textOf } from "../base/json.ts";
import { joinNames } from "../base/nearest.ts";
import { type CommandInfo, lastWord, type Module } from "../model/command.ts";
import { operationKey } from "../model/operation.ts";
import { flatten } from "../schema/fold.ts";
import { type Input, inputsOf, spell } from "../schema/inputs.ts";
import { joinWithin, sizeOf } from "./manual.ts";
import { code, paragraphs, prose, table } from "./markdown.ts";
import { outline } from "./outline.ts";
import { detailInputs, formatUsage, listChoices, listExamples, spellAllForms, typeName } from "./usage.ts";

/** A module with its visible commands. */
export interface Chapter extends Pick<Module, "name" | "description"> {
  commands: CommandInfo[];
}

/** A command, and what a page says about it. */
export interface Entry {
  command: CommandInfo;
  text: string;
}

const allInputs = (command: CommandInfo): Input[] => [
  ...inputsOf(command),
  ...detailInputs(command).map((input) => ({ ...input, required: false })),
];

const summaryLine = ({ summary, operation }: CommandInfo, limit?: number) =>
  prose(summary, limit) + (operation?.deprecated ? " (deprecated)" : "");

/** One line of a list: the usage, the summary, and the names of the other flags. */
export function briefEntry(bin: string, command: CommandInfo): Entry {
  const usage = formatUsage(bin, command);
  const shown = new Set(usage.split(/[\s[|=]/));
  const others = allInputs(command)
    .filter(({ flag }) => flag && !shown.has(`--${flag}`))
    .map(spell);
  const { text: flags, left } = joinWithin(others, 160, " ");
  const more = flags && `. Also ${code(left ? `${flags} …` : flags)}`;
  const line = `- ${code(usage)}: ${summaryLine(command, 120).replace(/\.$/, "")}${more}`;
  return { command, text: [line, ...exampleItems(bin, command).map((item) => `  ${item}`)].join("\n") };
}

const exampleItems = (bin: string, command: CommandInfo) =>
  listExamples(bin, command).map(({ summary, line }) => `- ${prose(summary).replace(/\.$/, "")}: ${code(line)}`);

/** A section with every input. */
export function fullEntry(bin: string, command: CommandInfo): Entry {
  const { name, description, body, returns, resolve } = command;
  const row = (input: Input, label = spellAllForms(command, input)) => {
    const view = flatten(input.schema, resolve);
    const choices = listChoices(input.schema, resolve)?.map((choice) => code(textOf(choice)));
    const hasFields = view.properties ?? flatten(view.items, resolve).properties;
    const facts = [
      prose(input.parameter?.description ?? view.description ?? "", 400),
      choices && `One of ${joinNames(choices)}`,
      hasFields && `Fields: ${code(outline(input.schema, resolve, 300))}`,
      view.default !== undefined && textOf(view.default) && `Default: ${code(textOf(view.default))}`,
    ].filter((fact) => typeof fact === "string" && fact);
    const about = facts.map((fact) => `${fact}`.replace(/\.$/, "")).join(". ");
    return [code(label), code(typeName(input.schema, resolve)), input.required ? "yes" : "", about];
  };
  const whole = flatten(body?.document ? body.content[0].schema : undefined, resolve);
  const fields = Object.entries(whole.properties ?? {}).map(([field, schema]) =>
    row({ name: field, schema, required: !!whole.required?.includes(field) }, field),
  );
  const sends = [command, command.detail].flatMap((form) => (form?.operation ? [operationKey(form.operation)] : []));
  const examples = exampleItems(bin, command);
  const text = paragraphs(
    `## ${prose(name)}`,
    summaryLine(command),
    prose(description ?? "", 1000),
    code(formatUsage(bin, command)),
    sends.length > 0 && `Sends ${sends.map(code).join(", or with the last argument ")}.`,
    table(
      ["Input", "Type", "Required", "Description"],
      allInputs(command).map((input) => row(input)),
    ),
    table(["Field of `--input`", "Type", "Required", "Description"], fields),
    returns && `Returns ${code(outline(returns, resolve, 500))}`,
    examples.length > 0 && ["Examples:", "", ...examples].join("\n"),
  );
  return { command, text };
}

/** Returns a file name that is safe in any file system and link. Dots are escaped, since one marks a part's number. */
export const pageName = (module: string, part?: number): string =>
  `${module.replaceAll(" ", "--").replace(/[^\p{L}\p{M}\p{N}_-]/gu, (sign) => `_${sign.codePointAt(0)?.toString(16)}_`)}${part ? `.${part}` : ""}.md`;

/** True if a file would be the module's page, or one of its parts. */
export const isPageOf = (module: string, file: string): boolean =>
  file.replace(/\.\d+\.md$/, ".md") === pageName(module);

interface Layout {
  /** What follows a page's title. */
  intro?: string;
  /** What stands between two entries. */
  separator: string;
  /** The size above which a module is split. */
  bytes: number;
}

/** Lays out a module's pages, by file name. A long module is split into parts, and its main page indexes them. */
export function buildPages(
  { name, description }: Chapter,
  entries: Entry[],
  { intro, separator, bytes }: Layout,
): [file: string, text: string][] {
  const head = paragraphs(`# ${prose(name)}`, prose(description ?? "", 300), intro);
  const page = (some: Entry[]) => paragraphs(head, some.map(({ text }) => text).join(separator));
  const room = bytes - sizeOf(head);
  if (sizeOf(page(entries)) <= bytes) return [[pageName(name), page(entries)]];

  const parts = split(entries.toSorted(byResource), room, separator);
  const link = (index: number) => `[${pageName(name, index + 1)}](${pageName(name, index + 1)})`;
  const resources = parts.map((part) => [...new Set(part.map(resourceOf))]);
  const named = resources.map((names, index) => `- ${link(index)}: ${prose(names.join(", "))}`);
  const ranges = resources.map((names, index) => `- ${link(index)}: ${prose(`${names[0]} to ${names.at(-1)}`)}`);
  const { text, left } = joinWithin(sizeOf(named.join("\n")) < room - 200 ? named : ranges, room - 200, "\n");
  const contents = paragraphs(
    head,
    `Its ${entries.length} commands are in ${parts.length} parts, in the order of their last word:`,
    text,
    left > 0 && `The rest follow, up to ${link(parts.length - 1)}.`,
  );
  return [
    [pageName(name), contents],
    ...parts.map((part, index): [string, string] => [pageName(name, index + 1), page(part)]),
  ];
}

const resourceOf = ({ command: { name } }: Entry) => lastWord(name);

function byResource(a: Entry, b: Entry): number {
  const first = resourceOf(a);
  const second = resourceOf(b);
  return Number(first > second) - Number(first < second);
}

function split(entries: Entry[], bytes: number, separator: string): Entry[][] {
  const parts: Entry[][] = [];
  let used = Infinity;
  for (const entry of entries) {
    const size = sizeOf(entry.text + separator);
    if (used + size > bytes) {
      parts.push([]);
      used = 0;
    }
    parts.at(-1)?.push(entry);
    used += size;
  }
  return parts;
}
