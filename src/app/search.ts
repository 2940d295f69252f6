/** Searches the commands of one app, or of several at once. */
import { memoize } from "../base/memoize.ts";
import { kebab } from "../base/text.ts";
import type { Catalog } from "../catalog/catalog.ts";
import { type Lookup, writes } from "../model/command.ts";
import { flatten } from "../schema/fold.ts";
import { searchFields } from "../schema/search-fields.ts";
import { type RankedEntry, rank, type SearchIndex } from "../search/rank.ts";
import type { QuestionStep } from "../search/split.ts";
import { namedCommand } from "./commands.ts";
import type { App, Command, Session } from "./types.ts";

/** An app, as far as search needs it. It takes no session, so searching many apps need not open one for each. */
export interface SearchSource {
  app: App;
  catalog: Catalog | undefined;
  /** Leaves out the app's writes. */
  readOnly: boolean;
  /** The word that its commands start with, where it is one of several apps. */
  prefix?: string;
  /** The index of its declared commands, if one was stored. Otherwise each run builds it. */
  declaredIndex?: Lookup;
}

export interface SearchHit {
  /** The app that has the command. */
  source: SearchSource;
  command: Command;
  /** The names of the commands of the same app that supply its ids. */
  needs: string[];
  /** It compares the hits for one question, whichever apps they are from. */
  score: number;
}

export const qualifyName = ({ prefix }: SearchSource, name: string): string => (prefix ? `${prefix} ${name}` : name);

export async function openSearchSource(session: Session): Promise<SearchSource> {
  return { app: session.app, catalog: await session.catalog(), readOnly: session.readOnly };
}

/** The commands that best answer one question, declared and generated alike, the best first. */
export async function searchCommands(sources: SearchSource[], step: QuestionStep, limit: number): Promise<SearchHit[]> {
  const hits = await rankCommands(sources, step, limit);
  const named = sources.flatMap((source) => findByName(source, step.text, hits));
  const others = hits.filter((hit) => !named.some((other) => isSameCommand(hit, other)));
  return [...named, ...others].slice(0, limit);
}

const isSameCommand = (a: Pick<SearchHit, "source" | "command">, b: SearchHit) =>
  a.source === b.source && a.command.name === b.command.name;

/** A question that is a command's whole name, as `needs` gives it, asks for that command. */
function findByName(source: SearchSource, name: string, ranked: SearchHit[]): SearchHit | [] {
  const command = name.includes(" ") ? namedCommand(source.app, source.catalog, name) : undefined;
  if (!command || (source.readOnly && writes(command))) return [];
  const needs = ranked.find((hit) => isSameCommand({ source, command }, hit))?.needs ?? [];
  return { source, command, needs, score: 2 * (ranked[0]?.score ?? 1) };
}

/** The read that takes the id in a write's reply, such as `GET /jobs/{jobId}` for a reply with `jobId`. */
export async function findFollowUp({ source, command }: SearchHit): Promise<Command | undefined> {
  for (const field of Object.keys(flatten(command.returns, command.resolve).properties ?? {})) {
    const noun = /^(.+)-id$/.exec(kebab(field))?.[1];
    const hits = noun ? await rankCommands([source], { text: `get ${noun}` }, 3) : [];
    const takesOnlyField = ({ effect, operation, detail }: Command) =>
      effect === "read" && /^[^{]*\{([^{]+)\}[^{]*$/.exec((detail?.operation ?? operation)?.path ?? "")?.[1] === field;
    const found = hits.map((hit) => hit.command).find(takesOnlyField);
    if (found) return found;
  }
  return undefined;
}

async function rankCommands(
  sources: SearchSource[],
  { text, context }: QuestionStep,
  limit: number,
): Promise<SearchHit[]> {
  const indexes = (await Promise.all(sources.map(openIndexes))).flat();
  // An index may have commands that its catalog withholds, as a gateway's does. More are ranked until enough are left.
  for (let count = limit; ; count *= 8) {
    const ranked = rank(indexes, text, { limit: count, context });
    const hits = ranked.flatMap(toHit);
    if (hits.length >= limit || ranked.length < count) return hits.slice(0, limit);
  }
}

interface AppIndex extends SearchIndex {
  source: SearchSource;
  isDeclared: boolean;
}

function toHit({ index: { source, isDeclared }, name, needs, score }: RankedEntry<AppIndex>): SearchHit | [] {
  const { app, catalog } = source;
  // A declared command hides a generated one of the same name.
  const command = !isDeclared && app.commands.has(name) ? undefined : namedCommand(app, catalog, name);
  if (!command) return [];
  return { source, command, needs: needs.filter((supplier) => catalog?.command(supplier)), score };
}

async function openIndexes(source: SearchSource): Promise<AppIndex[]> {
  const { app, catalog, readOnly } = source;
  const indexes = catalog ? [{ source, readOnly, lookup: catalog.index, isDeclared: false }] : [];
  if (app.commands.size)
    indexes.push({ source, readOnly, lookup: source.declaredIndex ?? (await indexDeclared(app)), isDeclared: true });
  return indexes;
}

export async function buildDeclaredIndex(app: App): Promise<Map<string, Uint8Array>> {
  const { buildIndex } = await import("../search/build.ts");
  return buildIndex(
    [...app.commands.values()].map((command) => {
      const { name, summary, description, effect, featured, resolve } = command;
      return { name, summary, description, effect, featured, ...searchFields(command, resolve) };
    }),
  );
}

const indexDeclared = memoize(async (app: App): Promise<Lookup> => {
  const index = await buildDeclaredIndex(app);
  return (key) => index.get(key);
});
