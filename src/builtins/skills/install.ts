/** An installed skill has a receipt, which says what app wrote it and what each file held. Only that is ever changed. */

import { basename, join } from "node:path";
import { listFolder } from "../../host/files.ts";
import { obstacleTo } from "../../host/obstacle.ts";
import { stored } from "../../host/stored.ts";
import { applyChanges, type Changes, readTree, type Tree, type TreeFile } from "../../host/tree.ts";
import { digestOf, merged, partsOf } from "../../manual/markers.ts";
import { isObject, own } from "../../model/json.ts";
import { editableText } from "../generated.ts";
import type { Target } from "./targets.ts";

const RECEIPT = ".reins.json";

interface Receipt {
  app: string;
  /** The folder that it was written in. A copy under another name is the user's own. */
  skill: string;
  /** A digest by path. */
  files: Record<string, string>;
}

export interface Outcome {
  skill: string;
  target: string;
  path: string;
  status: "installed" | "updated" | "unchanged" | "removed" | "skipped";
  reason?: string;
  /** Files that stay, because someone has edited or added them. */
  kept?: string[];
}

const receiptIn = (dir: string) =>
  stored<Receipt>(join(dir, RECEIPT), 1, ({ app, files }) => typeof app === "string" && isObject(files));

/** Makes a target hold exactly these of the app's skills. With none, it removes all that the app installed. */
export async function syncTarget(app: string, target: Target, skills: Map<string, Tree>): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  for (const skill of new Set([...skills.keys(), ...listFolder(target.dir)])) {
    const path = join(target.dir, skill);
    const where = { skill, target: target.key, path };
    const wanted = skills.get(skill);
    // A receipt that cannot be read proves nothing, so its folder counts as someone else's.
    const receipt = await receiptIn(path)
      .read()
      .catch(() => undefined);
    const obstacle = obstacleTo(path);
    const isOwn = receipt?.app === app && receipt.skill === skill;
    const reason = obstacle ? `${obstacle} is not a folder` : `${app} did not install what is there`;
    if (isOwn || (wanted && !obstacle && !listFolder(path).length))
      outcomes.push({ ...where, ...(await syncSkill(app, path, wanted, receipt)) });
    else if (wanted) outcomes.push({ ...where, status: "skipped", reason });
  }
  return outcomes;
}

async function syncSkill(
  app: string,
  dir: string,
  wanted: Tree | undefined,
  receipt: Receipt | undefined,
): Promise<Pick<Outcome, "status" | "kept">> {
  const present = readTree(dir, (path) => path !== RECEIPT);
  const changes: Changes = new Map();
  const kept: string[] = [];
  for (const path of new Set([...present.keys(), ...(wanted?.keys() ?? [])])) {
    const [file, fresh] = [present.get(path), wanted?.get(path)];
    if (fresh && file?.content.equals(fresh.content)) continue;
    if (!file || digestOf(file.content) === own(receipt?.files, path)) changes.set(path, fresh);
    else {
      kept.push(path);
      const updated = fresh && withGeneratedPart(file, fresh, join(dir, path));
      if (updated && !updated.content.equals(file.content)) changes.set(path, updated);
    }
  }

  const status = !wanted ? "removed" : !receipt ? "installed" : changes.size ? "updated" : "unchanged";
  // With an edited SKILL.md left behind, a later sync must still know the folder for its own.
  if (!wanted && !kept.some((path) => own(receipt?.files, path))) changes.set(RECEIPT, undefined);
  await applyChanges(dir, changes);
  if (wanted) {
    const files = Object.fromEntries([...wanted].map(([path, { content }]) => [path, digestOf(content)]));
    await receiptIn(dir).write({ app, skill: basename(dir), files });
  }
  return { status, kept: kept.length ? kept : undefined };
}

/** An edited file still gets its generated part brought up to date, if it has one. */
function withGeneratedPart(file: TreeFile, fresh: TreeFile, path: string): TreeFile | undefined {
  if (!path.endsWith(".md") || !partsOf(`${file.content}`, path)) return undefined;
  return { content: Buffer.from(merged(editableText(file, path), `${fresh.content}`, path)) };
}
