/** The error for words that name no command. */
import { distance } from "fastest-levenshtein";
import { type Suggestion, ValidationError } from "../base/errors.ts";
import { findNearest, joinNames } from "../base/nearest.ts";
import { clip, shellLine } from "../base/text.ts";
import { formatUsage } from "../manual/usage.ts";
import { type CommandGuess, isSafeForGuess, orderForGuess, readGuess } from "../search/guess.ts";
import { builtinsUnder, findCommand, isVisible, listCommands, listModules, summarise } from "./commands.ts";
import { openSearchSource, qualifyName, type SearchHit, type SearchSource, searchCommands } from "./search.ts";
import type { Command, Session } from "./types.ts";

const MAX_SUGGESTIONS = 3;
/** How many hits of a search are weighed against the guess. */
const CANDIDATES = 25;

export async function unknownCommand(session: Session, words: string[]): Promise<ValidationError> {
  const { bin } = session.app;
  const typed = words.join(" ");
  const guess = readGuess(words);
  const under = await listCommands(session, typed);
  const help = `${bin} ${typed} --help`;
  // Words that end in a verb, such as `issues create`, were meant as a whole command.
  const isGuess = words.length > 1 && guess.verb === words.at(-1);
  if (under.length && !isGuess) {
    const rest = under.map(({ name }) => name.slice(typed.length + 1));
    const message = `"${typed}" needs more words: ${joinNames(rest, 12)}.`;
    return new ValidationError({ subtype: "incomplete_command", message, hint: help });
  }

  return new ValidationError({
    subtype: "unknown_command",
    message: `There is no command "${clip(guess.words.join(" "), 80)}".`,
    hint: under.length ? help : `${bin} search ${shellLine(guess.words)}`,
    suggestions: await suggestCommands(session, words, guess),
  });
}

/** The hits of a search that a guess may have meant, the likeliest first. */
export async function findGuessed(sources: SearchSource[], guess: CommandGuess): Promise<SearchHit[]> {
  const candidates = (await searchCommands(sources, { text: guess.query }, CANDIDATES))
    .map((hit) => ({ command: summarise(hit.command), score: hit.score, hit }))
    .filter(({ command }) => isSafeForGuess(command, guess));
  return orderForGuess(candidates, guess).map(({ hit }) => hit);
}

/** As in a search, only the first suggestion names its optional flags. */
export const toSuggestions = (hits: Pick<SearchHit, "source" | "command">[]): Suggestion[] =>
  hits.slice(0, MAX_SUGGESTIONS).map(({ source, command }, at) => ({
    command: qualifyName(source, command.name),
    usage: formatUsage(source.app.bin, command, at === 0),
  }));

async function suggestCommands(session: Session, words: string[], guess: CommandGuess): Promise<Suggestion[]> {
  const source = await openSearchSource(session);
  // A built-in's word is never a module's, so `profile rm` can only be one of the `profile` commands.
  const family = await builtinsUnder(session.app, words[0] ?? "");
  const commands = [
    ...(await findMisspelled(session, words, guess)),
    ...family.filter(({ name }) => name.endsWith(` ${guess.verb}`)),
    ...family,
    ...(await findGuessed([source], guess)).map(({ command }) => command),
  ].filter((command) => isVisible(session, command) && isSafeForGuess(summarise(command), guess));
  return toSuggestions([...new Map(commands.map((command) => [command.name, { source, command }])).values()]);
}

/** The command, if any, whose name is a typo or two from the first words. Search does not know the built-ins. */
async function findMisspelled(session: Session, words: string[], guess: CommandGuess): Promise<Command[]> {
  const modules = listModules(session, await session.catalog()).map(({ name }) => name);
  const firstWords = findNearest(words[0] ?? "", [...modules, ...Object.keys(session.app.builtins)], 3);
  const families = await Promise.all(firstWords.map((word) => listCommands(session, word)));
  // `profiles list` is about the API's profiles, if it has any, and not about the built-in `profile list`.
  const [nearest] = (modules.includes(firstWords[0] ?? "") ? families.slice(0, 1) : families)
    .flat()
    .map(({ name }) => ({ name, typos: countTypos(words, name.split(" "), guess) }))
    .filter(({ typos }) => typos <= 2)
    .sort((a, b) => a.typos - b.typos);
  const found = nearest && (await findCommand(session, nearest.name.split(" ")));
  return found ? [found.command] : [];
}

/** The edits that turn the first typed words into a name. A verb that was spelled correctly is not taken for a typo. */
function countTypos(typed: string[], name: string[], { verb }: CommandGuess): number {
  const edits = name.map((word, at) => {
    const given = typed[at]?.slice(0, 200) ?? "";
    const count = distance(given, word);
    return count > 0 && (given === verb || count > word.length / 2) ? Infinity : count;
  });
  return edits.reduce((sum, count) => sum + count, 0);
}
