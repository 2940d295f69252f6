import { isWord, tokenise } from "../argv/tokens.ts";
import { runApp } from "../cli/main.ts";
import type { Host } from "../host/host.ts";
import { runAsProcess } from "../host/process/process-host.ts";
import { globalFlag, isGlobalFlag } from "../model/global-flags.ts";
import { findRegistration, isAppName, type Launch, launchedApp } from "./registry.ts";

/** Runs `reins`. A registered app's name as the first word hands the rest to that app, without loading the tool. */
export const main = (argv: string[], launch?: Launch): Promise<void> =>
  runAsProcess((host) => runReins(argv, host, launch));

export async function runReins(argv: string[], host: Host, launch?: Launch): Promise<number> {
  const words = tokenise(argv, (name) => (isGlobalFlag(name) ? !!globalFlag(name)?.value : undefined)).filter(isWord);
  // In `completion __complete -- NAME WORDS…`, the words are that app's to complete.
  const index = argv[0] === "completion" && argv[2] === "--" && argv.length > 4 ? 3 : (words[0]?.index ?? -1);
  const name = isAppName(argv[index] ?? "") ? argv[index] : undefined;
  const found = name === undefined ? undefined : await findRegistration(host, name).catch((error: Error) => error);
  if (name && found && !(found instanceof Error))
    return runApp(await launchedApp(host, name, found, launch), argv.toSpliced(index, 1), host);
  return runApp(
    (await import("./reins.ts")).reinsFor(
      host,
      words.map(({ word }) => word),
      found instanceof Error ? found : undefined,
    ),
    argv,
    host,
  );
}
