import { basename, dirname } from "node:path";
import type { Call } from "../../app/types.ts";
import { ValidationError } from "../../base/errors.ts";
import { isPresent, readBytes, statOf } from "../../host/fs/files.ts";
import { applyChanges } from "../../host/fs/tree.ts";
import type { Output } from "../../model/result.ts";
import { treeOf } from "../ship/files.ts";
import { compareSnapshots, type Diff } from "./compare.ts";
import { releaseNotes } from "./notes.ts";
import { isSnapshot, snapshotText } from "./snapshot.ts";
import { loadSnapshot } from "./sources.ts";

interface DiffOptions {
  old: string;
  new: string;
  check?: boolean;
  markdown?: boolean;
  overlay?: string;
  save?: string;
}

/** How many breaking changes the error of `--check` lists. */
const MAX_LISTED = 25;

export async function runDiff(call: Call, options: DiffOptions): Promise<Output> {
  const { host } = call.session;
  const { overlay } = options;
  const savePath = options.save === undefined ? undefined : checkSavePath(call.files.resolve(options.save, "--save"));
  const old = await loadSnapshot(host, options.old, { overlay });
  const current = await loadSnapshot(host, options.new, { overlay, earlier: old });
  const diff = compareSnapshots(old, current);
  if (options.check && diff.breaking.length)
    throw breakingChange(diff, call.options.hints?.repeat({ remove: "check" }));
  if (savePath) await writeText(call, savePath, snapshotText(current));
  if (!options.markdown) return { data: diff };
  // The command line saves data to --out by itself, but only ever prints text.
  const { out } = call.options;
  if (out === undefined) return { text: releaseNotes(diff) };
  await writeText(call, call.files.resolve(out, "--out"), releaseNotes(diff));
  return { exitCode: 0 };
}

async function writeText({ options }: Call, path: string, text: string): Promise<void> {
  if (!options.dryRun) await applyChanges(dirname(path), treeOf([[basename(path), text]]));
}

function checkSavePath(path: string): string {
  if (!isPresent(path) || (statOf(path)?.isFile() && isSnapshot(readBytes(path)))) return path;
  throw new ValidationError({
    subtype: "not_empty",
    message: `--save replaces only a saved list of commands, and ${path} is something else. Nothing was written.`,
    hint: "Name a new file.",
  });
}

function breakingChange({ breaking }: Diff, hint?: string): ValidationError {
  const count = breaking.length === 1 ? "One change breaks" : `${breaking.length} changes break`;
  const cut = breaking.length > MAX_LISTED ? ` The first ${MAX_LISTED} are listed.` : "";
  return new ValidationError({
    subtype: "breaking_change",
    message: `${count} existing uses of the CLI.${cut}`,
    body: { breaking: breaking.slice(0, MAX_LISTED) },
    hint,
  });
}
