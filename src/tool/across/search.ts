import { join } from "node:path";
import { buildDeclaredIndex, openSearchSource, type SearchSource } from "../../app/search.ts";
import type { Call, Session } from "../../app/types.ts";
import { hashText } from "../../base/hash.ts";
import { BUILD, VERSION } from "../../base/version.ts";
import { createSearchCommand } from "../../builtins/search.ts";
import { memoryFile, readPack, writePack } from "../../catalog/pack.ts";
import { addNotice } from "../../exec/call.ts";
import { openFile, writeAtomically } from "../../host/fs/files.ts";
import type { Lookup } from "../../model/command.ts";
import { type AppSet, createAppSet, openSources } from "./app-set.ts";

const EDITION_KEY = "edition";

/** A `search` over some apps, and over whatever else `alsoSearch` gives. */
export const searchAcross = (findApps: (call: Call) => AppSet, alsoSearch: (call: Call) => Promise<SearchSource[]>) =>
  createSearchCommand("Find commands by what they do, in every registered app", async (call) => {
    const { sources, notices } = await openSources(findApps(call));
    for (const notice of notices) addNotice(call, notice);
    return [...sources, ...(await alsoSearch(call))];
  });

/** Indexing Reins' own commands takes as long as opening twenty apps, so the index is cached. */
async function openOwnIndex({ app, host }: Session): Promise<Lookup | undefined> {
  const words = [...app.commands.values()].map(({ name, summary, description }) => [name, summary, description]);
  const edition = `${BUILD} ${VERSION} ${hashText(JSON.stringify(words))}`;
  const path = join(host.dirs.cache, "commands.bin");
  const file = openFile(path);
  const stored = file && readPack(file);
  if (`${stored?.(EDITION_KEY)}` === edition) return stored;
  const packed = writePack(
    new Map<string, string | Uint8Array>(await buildDeclaredIndex(app)).set(EDITION_KEY, edition),
  );
  await writeAtomically(path, packed, { fsync: false }).catch(() => {}); // The next search builds it again.
  return readPack(memoryFile(packed));
}

export const commands = [
  searchAcross(
    ({ session }) => createAppSet(session),
    async ({ session }) => [{ ...(await openSearchSource(session)), declaredIndex: await openOwnIndex(session) }],
  ),
];
