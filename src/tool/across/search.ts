import { openSearchSource, type SearchSource } from "../../app/search.ts";
import type { Call } from "../../app/types.ts";
import { createSearchCommand } from "../../builtins/search.ts";
import { addNotice } from "../../exec/call.ts";
import { type AppSet, createAppSet, openSources } from "./app-set.ts";

/** A `search` over some apps, and over whatever else `alsoSearch` gives. */
export const searchAcross = (findApps: (call: Call) => AppSet, alsoSearch: (call: Call) => Promise<SearchSource[]>) =>
  createSearchCommand("Find commands by what they do, in every registered app", async (call) => {
    const { sources, notices } = await openSources(findApps(call));
    for (const notice of notices) addNotice(call, notice);
    return [...sources, ...(await alsoSearch(call))];
  });

export const commands = [
  searchAcross(
    ({ session }) => createAppSet(session),
    async ({ session }) => [await openSearchSource(session)],
  ),
];
