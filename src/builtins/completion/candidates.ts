import { isVisible, listCommands, listModules } from "../../app/commands.ts";
import { isRemote } from "../../app/document.ts";
import type { Command, Session } from "../../app/types.ts";
import { DOCUMENT_FLAGS, longFlag } from "../../argv/line.ts";
import { readCommandWords, resolveWords } from "../../argv/route.ts";
import { appFlagTakesValue, globalName, isWord, tokenise } from "../../argv/tokens.ts";
import { own, textOf } from "../../base/json.ts";
import { clip, kebab, stripControlChars } from "../../base/text.ts";
import { findTarget } from "../../input/targets.ts";
import { detailInputs, listChoices } from "../../manual/usage.ts";
import { FORMATS, GLOBAL_FLAGS } from "../../model/global-flags.ts";
import type { Schema } from "../../model/schema.ts";
import { flatten } from "../../schema/fold.ts";
import { type Input, inputsOf, isSwitch } from "../../schema/inputs.ts";

type Candidate = [word: string, description?: string];

const isTypable = (word: string) => /^[^\t\n]+$/.test(word) && word === stripControlChars(word);

/** What the last of `typed` could become, as `word<TAB>description` lines. */
export async function candidatesFor(online: Session, typed: string[]): Promise<string[]> {
  // A key press never waits for a download.
  const stored = async () => (await online.catalogCache())?.stored;
  const session = isRemote(online.app.document?.source) ? { ...online, catalog: stored } : online;
  const current = typed.at(-1) ?? "";
  const all = await candidatesAfter(session, typed.slice(0, -1), current);
  const fitting = new Map<string, string | undefined>();
  for (const [word, about] of all)
    if (word.startsWith(current) && isTypable(word)) fitting.set(word, fitting.get(word) ?? about);
  return [...fitting].map(([word, about]) => (about ? `${word}\t${clip(stripControlChars(about), 70)}` : word));
}

async function candidatesAfter(session: Session, before: string[], current: string): Promise<Candidate[]> {
  const { app } = session;
  const { words } = readCommandWords(app, before);
  const { command, length } = await resolveWords(session, words, { mayRefresh: false });
  if (command && !isVisible(session, command)) return [];

  const inputOf = (name: string) =>
    [command, command?.detail]
      .map((form) => form && findTarget(form, longFlag(app, command, name)))
      .find((found) => found && !found.undeclared);
  const takesValue = (name: string) => {
    const input = inputOf(name);
    return input && command ? !isSwitch(flatten(input.schema, command.resolve)) : appFlagTakesValue(app, name);
  };
  function valuesOf(name: string, start: string): string[] {
    if (globalName(app, name) === "output") return [...FORMATS];
    if (!command) return [];
    return globalName(app, name) === "pick" ? pickableFields(command, start) : choices(command, inputOf(name));
  }
  const tokens = tokenise(before, takesValue);
  const last = tokens.at(-1);

  if (!before.includes("--")) {
    const [, joined] = /^--([^=]+)=/.exec(current) ?? [];
    if (joined) return valuesOf(joined, current.slice(joined.length + 3)).map((value) => [`--${joined}=${value}`]);
    if (last && !isWord(last) && last.value === undefined && takesValue(last.name))
      return valuesOf(last.name, current).map((value) => [value]);
    if (current.startsWith("-")) return flagsOf(session, command, current);
  }
  if (!command) return nextWords(session, words, current);
  return argumentsOf(session, command, words.slice(length), tokens.filter(isWord).length - length, current);
}

/** What a value of `--pick` may become: the fields of the reply, at the depth that its last name has reached. */
function pickableFields({ returns, resolve }: Command, start: string): string[] {
  const settled = start.slice(0, Math.max(start.lastIndexOf(","), start.lastIndexOf(".")) + 1);
  const parents = settled
    .slice(settled.lastIndexOf(",") + 1)
    .split(".")
    .slice(0, -1);
  const fieldsOf = (schema?: Schema) => {
    const view = flatten(schema, resolve);
    return (view.items ? flatten(view.items, resolve) : view).properties ?? {};
  };
  const schema = parents.reduce((outer, key) => own(fieldsOf(outer), key), returns);
  return Object.keys(fieldsOf(schema)).map((name) => settled + name);
}

function choices({ resolve }: Command, input?: Pick<Input, "schema">): string[] {
  if (!input) return [];
  const values = isSwitch(flatten(input.schema, resolve)) ? [true, false] : listChoices(input.schema, resolve);
  return values?.map(textOf) ?? [];
}

/** The words that can follow the start of a command's name. */
async function nextWords(session: Session, words: string[], current: string): Promise<Candidate[]> {
  const { app, host } = session;
  if (!words.length) {
    const modules = listModules(session, await session.catalog());
    const others = [...Object.keys(app.builtins), ...(app.appNames?.(host) ?? [])];
    return [
      ...others.map((word): Candidate => [word]),
      ...modules.map(({ name, description }): Candidate => [name, description]),
    ];
  }
  const start = `${words.join(" ")} `;
  const commands = (await listCommands(session, words.join(" "))).filter(({ name }) =>
    name.startsWith(start + current),
  );
  return commands.map(({ name, summary }) => {
    const end = name.indexOf(" ", start.length);
    return end < 0 ? [name.slice(start.length), summary] : [name.slice(start.length, end)];
  });
}

function flagsOf({ app }: Session, command: Command | undefined, current: string): Candidate[] {
  const ofCommand = command ? ownFlags(command, current.startsWith("--no")) : [];
  const global = Object.entries(GLOBAL_FLAGS).map(([name, { help }]): Candidate => [`--${name}`, help]);
  const context = app.context.map((name): Candidate => [`--${kebab(name)}`]);
  return [...context, ...ofCommand, ...global];
}

function ownFlags(command: Command, negated = false): Candidate[] {
  const flags = [...inputsOf(command), ...detailInputs(command)].flatMap(({ flag, parameter, schema }): Candidate[] => {
    if (!flag) return [];
    const view = flatten(schema, command.resolve);
    const about = parameter?.description ?? view.description;
    return [[`--${flag}`, about], ...(negated && isSwitch(view) ? [[`--no-${flag}`] as Candidate] : [])];
  });
  return command.body?.document ? [...flags, ...DOCUMENT_FLAGS.map((flag): Candidate => [`--${flag}`])] : flags;
}

/** The values of the positional argument at `position`; after the last one, the command's own flags. */
async function argumentsOf(
  session: Session,
  command: Command,
  given: string[],
  position: number,
  current: string,
): Promise<Candidate[]> {
  const builtin = command.kind === "builtin" ? command.name : undefined;
  if (builtin === "describe") return nextWords(session, given, current);
  if (builtin === "call") {
    const ids = (await session.catalog())?.operationIds() ?? [];
    return ids.filter((id) => id.startsWith(current)).map((id) => [id]);
  }
  const positional = [...inputsOf(command), ...detailInputs(command)].filter(({ flag }) => !flag);
  const final = positional.at(-1);
  const isList = final?.parameter?.in === "args" && flatten(final.schema, command.resolve).items;
  const input = positional[position] ?? (isList ? final : undefined);
  return input ? choices(command, input).map((value) => [value]) : ownFlags(command);
}
