import type { Lookup } from "../model/command.ts";
import { searchFields } from "../schema/search-fields.ts";
import { rank } from "../search/rank.ts";
import type { App, Command } from "./app.ts";
import { namedCommand } from "./commands.ts";
import type { Session } from "./session.ts";

const declaredIndexes = new WeakMap<App, Lookup>();

/** The commands that best fit some words, declared and generated alike. */
export async function searchCommands(
  session: Session,
  query: string,
  limit: number,
): Promise<{ command: Command; score: number }[]> {
  const { app, readOnly } = session;
  const catalog = await session.catalog();
  const indexes = [catalog?.index, app.commands.size ? await declaredIndex(app) : undefined].filter((index) => !!index);
  const hits = new Map(rank(indexes, query, { limit, readOnly }).map(({ name, score }) => [name, score]));
  return [...hits].flatMap(([name, score]) => {
    const command = namedCommand(app, catalog, name);
    return command ? [{ command, score }] : [];
  });
}

async function declaredIndex(app: App): Promise<Lookup> {
  const known = declaredIndexes.get(app);
  if (known) return known;
  const { buildIndex } = await import("../search/build.ts");
  const index = buildIndex(
    [...app.commands.values()].map((command) => {
      const { name, summary, description, effect, resolve } = command;
      return { name, summary, description, effect, ...searchFields(command, resolve) };
    }),
  );
  const lookup: Lookup = (key) => index.get(key);
  declaredIndexes.set(app, lookup);
  return lookup;
}
