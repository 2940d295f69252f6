import { basename } from "node:path";
import { buildChapters, buildManual } from "../../app/manual.ts";
import type { Session } from "../../app/types.ts";
import { marked } from "../../manual/markers.ts";
import { isPageOf } from "../../manual/reference.ts";
import { frontMatter, REFERENCES, referencesOf, router, SKILL_FILE, skillNameOf } from "../../manual/skill.ts";

/**
 * The app's generated skill: each file's text, by its path inside the skill's own folder. With `only`, a path, it
 * skips the modules that that file does not need.
 */
export async function skillFiles(
  session: Session,
  name = skillNameOf(session.app.name),
  only?: string,
): Promise<Map<string, string>> {
  // First, because the manual makes do without a catalog that has not been fetched yet.
  const chapters = await buildChapters(session, (module) => !only || isPageOf(module, basename(only)));
  const manual = await buildManual(session);
  const references = chapters.flatMap((chapter) => referencesOf(manual, chapter));
  return new Map([
    [SKILL_FILE, marked(manual.name, router(manual, name), frontMatter(manual, name))],
    ...references.map(([file, text]) => [`${REFERENCES}/${file}`, marked(manual.name, text)] as const),
  ]);
}
