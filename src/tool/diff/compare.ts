/** Compares two snapshots from the side of someone who types the commands. */
import { own } from "../../base/json.ts";
import type { Schema } from "../../model/schema.ts";
import { flatten, typesOf } from "../../schema/fold.ts";
import type { Category, Finding } from "./keywords.ts";
import { createSchemaComparer, type SchemaComparer } from "./schemas.ts";
import { namesByOperation, type Snapshot, type SnapshotCommand, type SnapshotInput, type Usage } from "./snapshot.ts";

export interface Difference {
  command: string;
  /** The flag, argument or part of the result that it is about. Absent where it is about the whole command. */
  where?: string;
  message: string;
}

export type Diff = Record<Category, Difference[]>;

/** What the comparison of one command needs. */
interface Comparison {
  report(category: Category, message: string, where?: string): void;
  compareInput(before: SnapshotInput, after: SnapshotInput): Finding[];
  compareBody: SchemaComparer;
  compareResult: SchemaComparer;
}

export function compareSnapshots(old: Snapshot, current: Snapshot): Diff {
  const diff: Diff = { breaking: [], added: [], changed: [] };
  const compareBody = createSchemaComparer(old, current, "input");
  const compareResult = createSchemaComparer(old, current, "result");

  function compareInput(before: SnapshotInput, after: SnapshotInput): Finding[] {
    const findings = compareBody(before.schema, after.schema);
    if (!findings.length || after.inBody) return findings;
    // On a command line and in a URL, a number is text already, and one value is a list of one.
    const accepts = hasOnlyTypes(old, before.schema, ["integer", "number"]) && isFreeText(current, after.schema);
    const items = flattenIn(current, after.schema).items;
    const isRepeatable = items && !compareBody(before.schema, items).some(({ category }) => category === "breaking");
    return accepts || isRepeatable ? findings.map((one) => ({ ...one, category: "changed" })) : findings;
  }

  const commands = new Map(current.commands.map((command) => [command.name, command]));
  const names = namesByOperation(current);
  for (const before of old.commands) {
    // A list and its detail often change in the same way.
    const reported = new Set<string>();
    function report(category: Category, message: string, where?: string): void {
      if (!reported.has(message)) diff[category].push({ command: before.name, where, message });
      reported.add(message);
    }
    followCommand(before, commands, names, { report, compareInput, compareBody, compareResult });
  }
  const known = new Set(old.commands.map(({ name }) => name));
  for (const { name, summary } of current.commands.filter((command) => !known.has(command.name)))
    diff.added.push({ command: name, message: summary ? `New command: ${summary}` : "New command." });
  return diff;
}

type Commands = Map<string, SnapshotCommand>;

/** Compares an old command with whatever its name leads to now. */
function followCommand(
  before: SnapshotCommand,
  commands: Commands,
  names: Record<string, string>,
  comparison: Comparison,
): void {
  const { report } = comparison;
  const after = commands.get(before.name);
  if (after && before.standsFor !== undefined) {
    if (after.standsFor !== before.standsFor) report("breaking", `It is no longer an alias of ${before.standsFor}.`);
    return;
  }
  const target = followAlias(commands, before.name);
  if (!target) {
    const renamed = own(names, before.usages[0]?.operation ?? "");
    report("breaking", renamed ? `The command was renamed to ${renamed}.` : "The command was removed.");
    return;
  }
  if (target !== after) report("changed", `It is now an alias of ${target.name}.`);
  compareCommand(before, target, comparison);
  compareShortFlags(before.shortFlags ?? {}, target.shortFlags ?? {}, comparison);
}

function compareShortFlags(was: Record<string, string>, now: Record<string, string>, { report }: Comparison): void {
  for (const [letter, flag] of Object.entries(was))
    if (now[letter] !== flag) report("breaking", `-${letter} is no longer short for --${flag}.`, `-${letter}`);
  for (const [letter, flag] of Object.entries(now))
    if (!was[letter]) report("added", `-${letter} is now short for --${flag}.`, `-${letter}`);
}

const flattenIn = ({ schemas }: Snapshot, schema: Schema) => flatten(schema, (ref) => own(schemas, ref));

const hasOnlyTypes = (snapshot: Snapshot, schema: Schema, types: string[]) =>
  !!typesOf(flattenIn(snapshot, schema))?.every((type) => types.includes(type));

function isFreeText(snapshot: Snapshot, schema: Schema): boolean {
  const view = flattenIn(snapshot, schema);
  return hasOnlyTypes(snapshot, schema, ["string"]) && !(view.enum || view.pattern || view.minLength || view.maxLength);
}

/** Finds the command that runs when a name is typed. An alias may stand for the name or for its first words. */
function followAlias(commands: Commands, name: string): SnapshotCommand | undefined {
  const words = name.split(" ");
  for (let length = words.length; length > 0; length--) {
    const found = commands.get(words.slice(0, length).join(" "));
    if (found?.standsFor !== undefined) return commands.get([found.standsFor, ...words.slice(length)].join(" "));
    if (found && length === words.length) return found;
  }
  return undefined;
}

const listArguments = ({ inputs }: Usage) => inputs.filter(({ flag }) => flag === undefined);

function describeArguments(usage: Usage): string {
  const names = listArguments(usage).map(({ name }) => `<${name}>`);
  return names.length ? `with the arguments ${names.join(" ")}` : "without arguments";
}

/** The number of arguments decides which usage runs, so that is how an old one is matched with a new one. */
function compareCommand(
  { usages: was }: SnapshotCommand,
  { usages: now }: SnapshotCommand,
  comparison: Comparison,
): void {
  const unmatched = new Set(now);
  for (const before of was) {
    const sameCount = now.find((usage) => listArguments(usage).length === listArguments(before).length);
    const after = sameCount ?? (was.length === 1 ? now[0] : undefined);
    if (!after) {
      comparison.report("breaking", `It can no longer be called ${describeArguments(before)}.`);
      continue;
    }
    unmatched.delete(after);
    compareBehaviour(before, after, comparison);
    compareInputs(before, after, comparison);
    compareBodies(before, after, comparison);
    compareResults(before, after, comparison);
  }
  for (const usage of unmatched) comparison.report("added", `It can now be called ${describeArguments(usage)}.`);
}

function compareBehaviour(before: Usage, after: Usage, { report }: Comparison): void {
  // A stricter effect stops calls that worked. A milder one lets through calls that read-only mode or --yes held back.
  if (before.effect !== after.effect)
    report("breaking", `Its effect is now ${after.effect ?? "not stated"}, and was ${before.effect ?? "not stated"}.`);
  else if (!before.confirm !== !after.confirm)
    report("breaking", after.confirm ? "It now needs --yes." : "It no longer needs --yes.");
  if (after.broken && !before.broken) report("breaking", "It cannot be run, because its document has an error.");
  if (before.broken && !after.broken) report("changed", "It can now be run.");
  if (after.deprecated && !before.deprecated) report("changed", "It is deprecated.");
  if (before.operation !== after.operation)
    report("changed", after.operation ? `It now sends ${after.operation}.` : "It is now a declared command.");
}

const spellInput = ({ flag, name }: SnapshotInput) => (flag === undefined ? `<${name}>` : `--${flag}`);

/** A flag is known by its name, and an argument by its position. */
function indexInputs(usage: Usage): Map<string | number, SnapshotInput> {
  const positional = listArguments(usage);
  return new Map(usage.inputs.map((input) => [input.flag ?? positional.indexOf(input), input]));
}

function compareInputs(before: Usage, after: Usage, comparison: Comparison): void {
  const { report } = comparison;
  const was = indexInputs(before);
  const now = indexInputs(after);
  for (const [key, input] of was) {
    const where = spellInput(input);
    const match = now.get(key);
    const namesake = typeof key === "number" && listArguments(after).find(({ name }) => name === input.name);
    if (!match) report("breaking", `${where} was removed.`, where);
    else if (namesake && namesake !== match) report("breaking", `${where} has moved to another position.`, where);
    else compareOneInput(input, match, comparison);
  }
  for (const [key, input] of now) {
    const where = spellInput(input);
    if (was.has(key)) continue;
    if (input.required) report("breaking", `${where} is new, and is required.`, where);
    else report("added", `${where} is new.`, where);
  }
}

function compareOneInput(before: SnapshotInput, after: SnapshotInput, comparison: Comparison): void {
  const { report } = comparison;
  const where = spellInput(after);
  if (after.required && !before.required) report("breaking", `${where} is now required.`, where);
  if (before.required && !after.required) report("changed", `${where} is now optional.`, where);
  if (spellInput(before) !== where) report("changed", `${spellInput(before)} is now called ${where}.`, where);
  if (!before.inBody !== !after.inBody)
    report("changed", `${where} is ${after.inBody ? "now" : "no longer"} sent in the body.`, where);
  reportFindings(where, comparison.compareInput(before, after), comparison);
}

function compareBodies({ body: before }: Usage, { body: after, inputs }: Usage, comparison: Comparison): void {
  const { report } = comparison;
  // A body that is made of fields has been compared flag by flag.
  if (after?.schema && after.required && !before?.required) report("breaking", "A body is now required.", "body");
  else if (after?.schema && !before) report("added", "It now takes a body.", "body");
  if (before?.schema && !after) report("breaking", "It no longer takes a body.", "body");
  if (!before || !after) return;
  for (const type of before.mediaTypes.filter((one) => !after.mediaTypes.includes(one)))
    report("changed", `The body is no longer sent as ${type}.`, "body");
  const properties = Object.fromEntries(
    inputs.filter(({ inBody }) => inBody).map(({ name, schema }) => [name, schema]),
  );
  const schema = after.schema ?? { type: "object", properties };
  if (before.schema) reportFindings("body", comparison.compareBody(before.schema, schema), comparison);
}

function compareResults({ returns: before }: Usage, { returns: after }: Usage, comparison: Comparison): void {
  if (before && after) reportFindings("result", comparison.compareResult(before, after), comparison);
  else if (before) comparison.report("changed", "Its result is no longer described.", "result");
}

function reportFindings(subject: string, findings: Finding[], { report }: Comparison): void {
  for (const { category, path, predicate } of findings)
    report(category, `${subject}${path} ${predicate}.`, subject + path);
}
