/** Writes a build to a folder. A build lists its files, so that the next one replaces those and nothing else. */
import { join } from "node:path";
import { hasDotSegment } from "../../base/url.ts";
import { VERSION } from "../../base/version.ts";
import { statOf } from "../../host/fs/files.ts";
import { stored } from "../../host/fs/stored.ts";
import { applyChangesTogether, type Changes, type Tree } from "../../host/fs/tree.ts";
import { jsonText } from "./files.ts";

/** Where each kind of folder has its list. A release's starts with a dot, so that `release/*` does not upload it. */
export const FILE_LISTS = { package: "lib/build.json", executables: ".reins-build.json" };

export async function writeBuild(out: string, tree: Tree, listPath: string): Promise<void> {
  const list = stored<{ files?: string[] }>(join(out, listPath), 1, ({ files = [] }) => Array.isArray(files));
  const earlier = (await list.read())?.files ?? [];
  const changes: Changes = new Map(tree);
  for (const path of earlier)
    if (!tree.has(path) && !hasDotSegment(path) && statOf(join(out, path))?.isFile()) changes.set(path, undefined);
  changes.set(listPath, { content: Buffer.from(jsonText({ version: 1, reins: VERSION, files: [...tree.keys()] })) });
  await applyChangesTogether(out, changes);
}
