import { basename } from "node:path";
import { buildChapters, buildManual } from "../../app/manual.ts";
import type { Session } from "../../app/types.ts";
import { marked } from "../../manual/markers.ts";
import { isPageOf } from "../../manual/reference.ts";
import { frontMatter, REFERENCES, referencesOf, router, SKILL_FILE, skillNameOf } from "../../manual/skill.ts";

/**
 * Generates the app's skill: each file's text, by its path inside the skill's folder. If `only` names a file, the
 * modules that it does not need are skipped.
 */
export async function skillFiles(
  session: Session,
  name = skillNameOf(session.app.name),
  only?: string,
): Promise<Map<string, string>> {
  // This comes first because it fetches the catalog, and `buildManual` uses one only if it is already cached.
  const chapters = await buildChapters(session, (module) => !only || isPageOf(module, basename(only)));
  const manual = await buildManual(session);
  const references = chapters.flatMap((chapter) => referencesOf(manual, chapter));
  return new Map([
    [SKILL_FILE, marked(manual.name, router(manual, name), frontMatter(manual, name))],
    ...references.map(([file, text]) => [`${REFERENCES}/${file}`, marked(manual.name, text)] as const),
  ]);
}
