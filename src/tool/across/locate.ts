/** Finds the app that a command's first word names. */

import type { Call } from "../../app/types.ts";
import { findGuessed, toSuggestions } from "../../app/unknown-command.ts";
import { type Suggestion, ValidationError } from "../../base/errors.ts";
import { didYouMean, joinNames } from "../../base/nearest.ts";
import { clip } from "../../base/text.ts";
import { badFlag } from "../../input/problems.ts";
import type { Locate } from "../../script/call.ts";
import { readGuess } from "../../search/guess.ts";
import { type AppSet, openSources } from "./app-set.ts";

/** A `usage` starts with the program's name, and an agent may copy that too. */
export const withoutProgram = ({ names }: AppSet, words: string[]): string[] =>
  words[0] === "reins" && !names.includes("reins") ? words.slice(1) : words;

/** `fallback` is the app for words that name none. */
export const locateAcross =
  (apps: AppSet, fallback?: string): Locate =>
  async (typed) => {
    const words = withoutProgram(apps, typed);
    const [name = "", ...rest] = words;
    if (apps.names.includes(name)) return { session: await apps.open(name), words: rest };
    if (fallback) return { session: await apps.open(fallback), words };
    const advice = apps.names.length
      ? `A command starts with one of: ${joinNames(apps.names)}.`
      : "None is registered.";
    throw new ValidationError({
      subtype: "unknown_app",
      message: `There is no app "${clip(name, 80)}" here.${didYouMean(name, apps.names)} ${advice}`,
      suggestions: await suggestAcross(apps, words),
    });
  };

/** The commands of any app that some words may have meant, if their app's name was left out. */
export async function suggestAcross(apps: AppSet, argv: string[]): Promise<Suggestion[] | undefined> {
  const firstFlag = argv.findIndex((word) => word.startsWith("-"));
  const words = firstFlag < 0 ? argv : argv.slice(0, firstFlag);
  const { sources } = await openSources(apps);
  const hits = await findGuessed(sources, readGuess(words));
  return hits.length ? toSuggestions(hits) : undefined;
}

/** Throws if the command has `--header`. It may hold one app's token, and would go to all of them. */
export function refuseSharedHeader({ options, command }: Call): void {
  if (options.header === undefined) return;
  const hint = `Store it with \`reins add NAME --header\`, or run \`reins NAME ${command.name}\`.`;
  throw badFlag("header", "would be sent to every app.", hint);
}
