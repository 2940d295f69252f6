import type { Host } from "../host/host.ts";
import { runAsProcess } from "../host/process-host.ts";
import { globalFlag, isGlobalFlag } from "../model/global-flags.ts";
import { isWord, tokenise } from "../run/input/tokens.ts";
import { runApp } from "../run/run-app.ts";
import { isAppName, type Launch, registeredApp, registrationStore } from "./registry.ts";

/** Runs `reins`. A registered app's name as the first word hands the rest to that app, without loading the tool. */
export const main = (argv: string[], launch?: Launch): Promise<void> =>
  runAsProcess((host) => runReins(argv, host, launch));

export async function runReins(argv: string[], host: Host, launch?: Launch): Promise<number> {
  const first = tokenise(argv, (name) => (isGlobalFlag(name) ? !!globalFlag(name)?.value : undefined)).find(isWord);
  const name = first && isAppName(first.word) ? first.word : undefined;
  const found =
    name === undefined
      ? undefined
      : await registrationStore(host, name)
          .read()
          .catch((error: Error) => error);
  if (first && found && !(found instanceof Error))
    return runApp(registeredApp(first.word, found, launch), argv.toSpliced(first.index, 1), host);
  return runApp(
    (await import("./reins.ts")).reinsFor(host, first?.word, found instanceof Error ? found : undefined),
    argv,
    host,
  );
}
