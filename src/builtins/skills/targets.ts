import { dirname, join } from "node:path";
import type { Session } from "../../app/types.ts";
import { statOf } from "../../host/fs/files.ts";
import { expandHome } from "../../host/fs/paths.ts";

/** A folder where an agent looks for skills. */
export interface SkillTarget {
  key: string;
  dir: string;
}

/** Each agent's own folder, in the home folder and in a project. */
const AGENTS: Record<string, { home: string; project: string }> = {
  claude: { home: ".claude", project: ".claude" },
  codex: { home: ".codex", project: ".codex" },
  cursor: { home: ".cursor", project: ".cursor" },
  gemini: { home: ".gemini", project: ".gemini" },
  opencode: { home: ".config/opencode", project: ".opencode" },
  windsurf: { home: ".codeium/windsurf", project: ".windsurf" },
};

/** Returns the folder that all agents share, and either the app's own targets or those of the installed agents. */
export function findSkillTargets({ app, host }: Session, inProject = false): SkillTarget[] {
  const shared = { key: "agents", dir: join(inProject ? host.cwd : host.home, ".agents", "skills") };
  const present = Object.entries(AGENTS).flatMap(([key, { home, project }]) => {
    const dir = join(inProject ? join(host.cwd, project) : join(host.home, home), "skills");
    return [dirname(dir), join(host.home, home)].some((folder) => statOf(folder)?.isDirectory()) ? [{ key, dir }] : [];
  });
  const own = app.skillsTargets?.map(({ key, dir }) => ({ key, dir: expandHome(dir, host.home) }));
  const others = (!inProject && own) || present;
  return others.some(({ dir }) => dir === shared.dir) ? others : [shared, ...others];
}

/** Every folder where a sync may have put skills, whether or not its agent is still present. */
export function possibleTargets(home: string, projects: string[]): SkillTarget[] {
  return Object.entries({ agents: { home: ".agents", project: ".agents" }, ...AGENTS }).flatMap(([key, folders]) => {
    const parents = [join(home, folders.home), ...projects.map((project) => join(project, folders.project))];
    return parents.map((parent) => ({ key, dir: join(parent, "skills") }));
  });
}
