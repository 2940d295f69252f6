import { memoize } from "../base/memoize.ts";
import type { Lookup } from "../model/command.ts";
import { searchFields } from "../schema/search-fields.ts";
import { rank } from "../search/rank.ts";
import { namedCommand } from "./commands.ts";
import type { App, Command, Session } from "./types.ts";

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

const declaredIndex = memoize(async (app: App): Promise<Lookup> => {
  const { buildIndex } = await import("../search/build.ts");
  const index = buildIndex(
    [...app.commands.values()].map((command) => {
      const { name, summary, description, effect, resolve } = command;
      return { name, summary, description, effect, ...searchFields(command, resolve) };
    }),
  );
  return (key) => index.get(key);
});
