/**
 * Installs skills. Each gets a receipt that names the app and has a digest of every file, so that a later sync changes
 * only files that the app wrote and nobody has edited.
 */

import { basename, join } from "node:path";
import { isObject, own, setOwn } from "../../base/json.ts";
import { listFolder, realPath, statOf } from "../../host/fs/files.ts";
import { explainUnwritable } from "../../host/fs/paths.ts";
import { stored } from "../../host/fs/stored.ts";
import { applyChanges, type Changes, readTree, type Tree, type TreeFile } from "../../host/fs/tree.ts";
import { digestOf, mergeGenerated, splitAtMarkers } from "../../manual/markers.ts";
import { editableText } from "../generated.ts";
import type { SkillTarget } from "./targets.ts";

const RECEIPT = ".reins.json";

interface Receipt {
  app: string;
  /** The folder that it was written in. A copy under another name is the user's own. */
  skill: string;
  /** The digest of each file, by its path. */
  files: Record<string, string>;
  /** The digests of the files that a sync is about to write. It remains only if that sync was killed. */
  pending?: Record<string, string>;
}

export interface SyncOutcome {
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

/** A receipt that cannot be read proves nothing, so its folder counts as someone else's. */
const readReceipt = (dir: string) =>
  receiptIn(dir)
    .read()
    .catch(() => undefined);

const isReceiptOf = (app: string, skill: string, receipt?: Receipt) => receipt?.app === app && receipt.skill === skill;

/** Removes the skills that the app installed in these targets, or only those that `isUnwanted` picks. */
export async function removeSkills(
  app: string,
  targets: SkillTarget[],
  isUnwanted = (_dir: string, _skill: string) => true,
): Promise<SyncOutcome[]> {
  const outcomes: SyncOutcome[] = [];
  for (const { key, dir } of new Map(targets.map((target) => [target.dir, target])).values()) {
    for (const skill of listFolder(dir)) {
      const path = join(dir, skill);
      const receipt = await readReceipt(path);
      if (isReceiptOf(app, skill, receipt) && isUnwanted(dir, skill))
        outcomes.push({ skill, target: key, path, ...(await syncSkill(app, realPath(path), undefined, receipt)) });
    }
  }
  return outcomes;
}

/** Makes a target hold exactly these of the app's skills. */
export async function syncTarget(app: string, target: SkillTarget, skills: Map<string, Tree>): Promise<SyncOutcome[]> {
  const outcomes: SyncOutcome[] = [];
  for (const skill of new Set([...skills.keys(), ...listFolder(target.dir)])) {
    const path = join(target.dir, skill);
    const where = { skill, target: target.key, path };
    const wanted = skills.get(skill);
    const receipt = await readReceipt(path);
    const obstacle = explainUnwritable(path);
    const isOwn = isReceiptOf(app, skill, receipt);
    const reason = obstacle ? `${obstacle} is not a folder` : `${app} did not install what is there`;
    if (isOwn || (wanted && !obstacle && isEmptyFolder(path)))
      outcomes.push({ ...where, ...(await syncSkill(app, path, wanted, receipt)) });
    else if (wanted) outcomes.push({ ...where, status: "skipped", reason });
  }
  return outcomes;
}

/** A file is written as `NAME.NUMBER` and then renamed. This returns `NAME` for such a temporary file. */
const intendedName = (path: string) => /^(.+)\.\d+$/.exec(path)?.[1];

/** True for a folder with no files, apart from the temporary receipt of a sync that was killed. */
const isEmptyFolder = (dir: string): boolean =>
  listFolder(dir).every((name) => {
    const path = join(dir, name);
    return intendedName(name) === RECEIPT || (statOf(path)?.isDirectory() && isEmptyFolder(path));
  });

async function syncSkill(
  app: string,
  dir: string,
  wanted: Tree | undefined,
  receipt: Receipt | undefined,
): Promise<Pick<SyncOutcome, "status" | "kept">> {
  const { changes, kept, unedited } = planSync(dir, wanted, receipt);
  const keptIfAny = kept.length ? kept : undefined;
  if (!wanted) {
    // If an edited file is left behind, the receipt stays too, so that a later sync recognises the folder.
    if (!kept.some((path) => own(receipt?.files, path))) changes.set(RECEIPT, undefined);
    await applyChanges(dir, changes);
    return { status: "removed", kept: keptIfAny };
  }

  const owner = { app, skill: basename(dir) };
  const files = Object.fromEntries([...wanted].map(([path, { content }]) => [path, digestOf(content)]));
  // The receipt is written first, so that if this sync is killed, the next recognises both the old and new files.
  if (changes.size) await receiptIn(dir).write({ ...owner, files: { ...receipt?.files, ...unedited }, pending: files });
  await applyChanges(dir, changes);
  await receiptIn(dir).write({ ...owner, files });
  if (!receipt) return { status: "installed", kept: keptIfAny };
  return { status: changes.size ? "updated" : "unchanged", kept: keptIfAny };
}

interface SyncPlan {
  changes: Changes;
  kept: string[];
  /** The digests of the files that are still as a sync wrote them. */
  unedited: Record<string, string>;
}

function planSync(dir: string, wanted: Tree | undefined, receipt: Receipt | undefined): SyncPlan {
  const present = readTree(dir, (path) => path !== RECEIPT);
  const missing = [...(wanted ?? [])].filter(([path]) => !present.has(path));
  const plan: SyncPlan = { changes: new Map(missing), kept: [], unedited: {} };
  for (const [path, file] of present) {
    const fresh = wanted?.get(path);
    const digest = digestOf(file.content);
    const isUnedited = digest === own(receipt?.files, path) || digest === own(receipt?.pending, path);
    if (isUnedited) setOwn(plan.unedited, path, digest);
    if (fresh?.content.equals(file.content)) continue;
    if (isUnedited || (!fresh && isLeftover(path, receipt))) {
      plan.changes.set(path, fresh);
      continue;
    }
    plan.kept.push(path);
    const updated = fresh && withGeneratedPart(file, fresh, join(dir, path));
    if (updated && !updated.content.equals(file.content)) plan.changes.set(path, updated);
  }
  return plan;
}

/** True for a file that a killed sync had not yet renamed. */
function isLeftover(path: string, receipt: Receipt | undefined): boolean {
  const name = intendedName(path);
  return name !== undefined && (name === RECEIPT || own(receipt?.pending, name) !== undefined);
}

/** Updates the generated part of an edited file, if it has one. */
function withGeneratedPart(file: TreeFile, fresh: TreeFile, path: string): TreeFile | undefined {
  if (!path.endsWith(".md") || !splitAtMarkers(`${file.content}`, path)) return undefined;
  return { content: Buffer.from(mergeGenerated(editableText(file, path), `${fresh.content}`, path)) };
}
