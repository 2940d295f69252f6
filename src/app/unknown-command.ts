import { ValidationError } from "../base/errors.ts";
import { findNearest, joinNames } from "../base/nearest.ts";
import { clip, shellLine } from "../base/text.ts";
import { listCommands, listModules } from "./commands.ts";
import { searchCommands } from "./search.ts";
import type { Session } from "./types.ts";

/** The error for words that name no command, with the commands that they may have meant. */
export async function unknownCommand(session: Session, words: string[]): Promise<ValidationError> {
  const { app } = session;
  const typed = words.join(" ");
  const under = await listCommands(session, typed);
  if (under.length) {
    const rest = under.map(({ name }) => name.slice(typed.length + 1));
    const message = `"${typed}" needs more words: ${joinNames(rest, 12)}.`;
    return new ValidationError({ subtype: "incomplete_command", message, hint: `${app.bin} ${typed} --help` });
  }

  const firstWords = [
    ...listModules(session, await session.catalog()).map(({ name }) => name),
    ...Object.keys(app.builtins),
  ];
  const families = await Promise.all(
    findNearest(words[0] ?? "", firstWords, 3).map((word) => listCommands(session, word)),
  );
  const names = families.flat().map(({ name }) => name);
  // Some of the words may be arguments, so each name is held against as many words as it has.
  const bySpelling = [3, 2, 1].flatMap((length) =>
    findNearest(
      words.slice(0, length).join(" "),
      names.filter((name) => name.split(" ").length === length),
      2,
    ),
  );
  const query = words.slice(0, 3);
  const byMeaning = (await searchCommands(session, query.join(" "), 3)).map(({ command }) => command.name);
  const guesses = [...new Set([...bySpelling, ...byMeaning])].slice(0, 4);
  return new ValidationError({
    subtype: "unknown_command",
    message: `There is no command "${clip(query.join(" "), 80)}".${guesses.length ? ` The findNearest: ${guesses.join(", ")}.` : ""}`,
    hint: `${app.bin} search ${shellLine(query)}`,
  });
}
