/** The folders where agents look for skills. */
import { join, resolve } from "node:path";
import type { Session } from "../../app/types.ts";
import { statOf } from "../../host/fs/files.ts";
import type { Installs } from "../../host/fs/installs.ts";
import { expandHome } from "../../host/fs/paths.ts";
import type { Host } from "../../host/host.ts";

export interface SkillTarget {
  key: string;
  dir: string;
}

/** The folders of the agents that also read the shared one. A copy of a skill in one of them would be loaded twice. */
const REDUNDANT: Record<string, { home: string; project: string }> = {
  codex: { home: ".codex", project: ".codex" },
  cursor: { home: ".cursor", project: ".cursor" },
  gemini: { home: ".gemini", project: ".gemini" },
  opencode: { home: ".config/opencode", project: ".opencode" },
  windsurf: { home: ".codeium/windsurf", project: ".windsurf" },
};

const skillsIn = (key: string, ...folder: string[]): SkillTarget => ({ key, dir: join(...folder, "skills") });

export const sharedTarget = (root: string): SkillTarget => skillsIn("agents", root, ".agents");

/** Claude Code does not read the shared folder. Its own moves with `CLAUDE_CONFIG_DIR`, except in a project. */
function findClaudeTarget({ env, home, cwd }: Host, inProject: boolean): SkillTarget[] {
  const configured = env.CLAUDE_CONFIG_DIR && resolve(cwd, expandHome(env.CLAUDE_CONFIG_DIR, home));
  const own = configured || join(home, ".claude");
  const folder = inProject ? join(cwd, ".claude") : own;
  const isPresent = configured || [own, folder].some((path) => statOf(path)?.isDirectory());
  return isPresent ? [skillsIn("claude", folder)] : [];
}

/** Returns the folder that agents share, and either the app's own targets or Claude Code's folder. */
export function findSkillTargets({ app, host }: Session, inProject = false): SkillTarget[] {
  const shared = sharedTarget(inProject ? host.cwd : host.home);
  const own = app.skillsTargets?.map(({ key, dir }) => ({ key, dir: expandHome(dir, host.home) }));
  const others = (!inProject && own) || findClaudeTarget(host, inProject);
  return others.some(({ dir }) => dir === shared.dir) ? others : [shared, ...others];
}

function usualTargets(root: string, kind: "home" | "project"): SkillTarget[] {
  const redundant = Object.entries(REDUNDANT).map(([key, folders]) => skillsIn(key, root, folders[kind]));
  return [sharedTarget(root), skillsIn("claude", root, ".claude"), ...redundant];
}

/** Every folder of a project where a sync may have put skills. */
export const possibleProjectTargets = (project: string): SkillTarget[] => usualTargets(project, "project");

/** Every folder outside a project where a sync may have put skills, whether or not its agent is still present. */
export const possibleHomeTargets = (host: Host, { claudeSkills }: Installs): SkillTarget[] => [
  ...usualTargets(host.home, "home"),
  ...findClaudeTarget(host, false),
  ...claudeSkills.map((dir) => ({ key: "claude", dir })),
];
