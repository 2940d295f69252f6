import { basename, join } from "node:path";
import { buildChapters, buildManual } from "../../app/manual.ts";
import type { Session } from "../../app/types.ts";
import { listFolder, readIfPresent } from "../../host/fs/files.ts";
import { readTree, type Tree } from "../../host/fs/tree.ts";
import { addMarkers, splitAtMarkers } from "../../manual/markers.ts";
import { isPageOf } from "../../manual/reference.ts";
import {
  buildReferences,
  buildSkillBody,
  frontMatter,
  REFERENCES,
  SKILL_FILE,
  toSkillName,
} from "../../manual/skill.ts";
import { planChanges } from "../generated.ts";

export interface Skill {
  name: string;
  /** Returns its current files: what its author wrote, merged with what the app would generate now. */
  files(): Promise<Tree>;
  /** Returns one file, without generating the others. */
  file(path: string): Promise<Buffer | undefined>;
}

/** Dotfiles are not part of a skill. */
const isHidden = (path: string) => basename(path).startsWith(".");

/** Lists the skills in the app's folder. The generated skill is included even if it has not been written there. */
export function offeredSkills(session: Session): Skill[] {
  const { name: app, skillsDir, shippedSkills = skillsDir } = session.app;
  const generated = new Set<string>();
  const folders = new Map<string, string>();
  for (const name of shippedSkills ? listFolder(shippedSkills) : []) {
    const dir = join(shippedSkills ?? "", name);
    const skillFile = readIfPresent(join(dir, SKILL_FILE));
    if (skillFile) folders.set(name, dir);
    if (skillFile && splitAtMarkers(`${skillFile}`, join(dir, SKILL_FILE))?.app === app) generated.add(name);
  }
  if (!generated.size) generated.add(toSkillName(app));

  async function readFiles(name: string, only?: string): Promise<Tree> {
    const dir = folders.get(name);
    const isWanted = (path: string) => !isHidden(path) && (!only || `${only}/`.startsWith(`${path}/`));
    const tree: Tree = dir ? readTree(dir, isWanted) : new Map();
    if (!generated.has(name)) return tree;
    const files = await generateSkill(session, name, only);
    for (const [path, file] of planChanges({ app, dir: dir ?? name, files, pages: REFERENCES }, tree)) {
      if (file) tree.set(path, file);
      else tree.delete(path);
    }
    return tree;
  }

  return [...new Set([...generated, ...folders.keys()])].map((name) => ({
    name,
    files: () => readFiles(name),
    file: async (path) => (await readFiles(name, path)).get(path)?.content,
  }));
}

/**
 * Generates the app's skill: each file's text, by its path inside the skill's folder. If `only` names a file, the
 * modules that it does not need are skipped.
 */
export async function generateSkill(
  session: Session,
  name = toSkillName(session.app.name),
  only?: string,
): Promise<Map<string, string>> {
  // This comes first because it fetches the catalog, and `buildManual` uses one only if it is already cached.
  const chapters = await buildChapters(session, (module) => !only || isPageOf(module, basename(only)));
  const manual = await buildManual(session);
  const references = chapters.flatMap((chapter) => buildReferences(manual, chapter));
  return new Map([
    [SKILL_FILE, addMarkers(manual.name, buildSkillBody(manual, name), frontMatter(manual, name))],
    ...references.map(([file, text]) => [`${REFERENCES}/${file}`, addMarkers(manual.name, text)] as const),
  ]);
}
