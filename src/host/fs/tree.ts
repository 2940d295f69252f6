import { renameSync, rmdirSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { ConfigError, isReinsError } from "../../base/errors.ts";
import {
  fileFault,
  isPresent,
  listFolder,
  makeFolder,
  readBytes,
  remove,
  statOf,
  withTemporaryFolder,
  writeAtomically,
} from "./files.ts";
import { ancestors } from "./paths.ts";

export interface TreeFile {
  content: Buffer;
  executable?: boolean;
}

/** The files of a folder, by their path in it, with `/` between names. */
export type Tree = Map<string, TreeFile>;

/** The files to write, by their path. A path with no file is to be removed. */
export type Changes = Map<string, TreeFile | undefined>;

const unusable = (subtype: string, path: string, error: unknown) =>
  new ConfigError({ subtype, message: `${path} cannot be used: ${fileFault(error)}.`, cause: error });

/** Reads the files under a folder, which need not exist. `wanted` is asked about each file and each folder on the way. */
export function readTree(root: string, wanted: (path: string) => boolean = () => true): Tree {
  const tree: Tree = new Map();
  function visit(path: string): void {
    const full = join(root, path);
    const stats = statOf(full);
    if (stats?.isFile() && path) tree.set(path, { content: readBytes(full), executable: !!(stats.mode & 0o100) });
    const inside = listFolder(full).map((name) => (path ? `${path}/${name}` : name));
    for (const inner of inside.filter(wanted)) visit(inner);
  }
  try {
    visit("");
  } catch (error) {
    throw unusable("unreadable_file", root, error);
  }
  return tree;
}

export async function applyChanges(root: string, changes: Changes): Promise<void> {
  for (const [path, file] of changes) {
    const full = join(root, path);
    try {
      if (file) await writeAtomically(full, file.content, { fsync: false, mode: file.executable ? 0o755 : undefined });
      else removeAndPrune(root, full);
    } catch (error) {
      throw unusable("unwritable_file", full, error);
    }
  }
}

/** Like `applyChanges`, but every file is written aside first, so that a full disk or an interrupt changes nothing. */
export async function applyChangesTogether(root: string, changes: Changes): Promise<void> {
  const written: Changes = new Map([...changes].filter(([, file]) => file));
  const removed: Changes = new Map([...changes].filter(([, file]) => !file));
  // A file can be renamed only within its file system.
  const nearest = ancestors(root).find(isPresent) ?? root;
  const moveIn = async (stage: string) => {
    await applyChanges(stage, written);
    for (const path of written.keys()) {
      makeFolder(dirname(join(root, path)));
      renameSync(join(stage, path), join(root, path));
    }
  };
  await withTemporaryFolder(moveIn, nearest).catch((error) => {
    throw unusable("unwritable_file", root, isReinsError(error) ? error.cause : error);
  });
  await applyChanges(root, removed);
}

/** Removes a file, and the folders that it leaves empty, up to and including `root`. */
function removeAndPrune(root: string, file: string): void {
  remove(file);
  for (const folder of ancestors(dirname(file))) {
    if (relative(root, folder).startsWith("..") || listFolder(folder).length) return;
    rmdirSync(folder);
  }
}
