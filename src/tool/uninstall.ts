/** Removes what an app has put outside its own folders. */
import { join } from "node:path";
import { updateAgentsFile } from "../builtins/skills/agents-file.ts";
import { removeSkills } from "../builtins/skills/install.ts";
import { possibleHomeTargets, possibleProjectTargets } from "../builtins/skills/targets.ts";
import { remove } from "../host/fs/files.ts";
import { readInstalls } from "../host/fs/installs.ts";
import type { Host } from "../host/host.ts";
import { foldersOf } from "./registry.ts";
import { findLaunchers } from "./ship/launchers.ts";

/** Each field is a list of paths. A list that would be empty is left out. */
export interface Uninstalled {
  launchers?: string[];
  skills?: string[];
  /** Files of a skill that stay, because someone has edited or added them. */
  kept?: string[];
}

export async function uninstall(host: Host, name: string): Promise<Uninstalled> {
  const installs = await readInstalls(foldersOf(host, name).state);
  const launchers = findLaunchers(host, name, installs.launchers);
  for (const path of launchers) remove(path);

  const projects = [...installs.projects, host.cwd];
  const targets = [...possibleHomeTargets(host, installs), ...projects.flatMap(possibleProjectTargets)];
  const outcomes = await removeSkills(name, targets);
  for (const project of projects) {
    const edited = await updateAgentsFile(project, name);
    outcomes.push(...edited.filter(({ status }) => status === "removed"));
  }
  const kept = outcomes.flatMap(({ path, kept = [] }) => kept.map((file) => join(path, file)));
  return { launchers: ifAny(launchers), skills: ifAny(outcomes.map(({ path }) => path)), kept: ifAny(kept) };
}

const ifAny = (paths: string[]) => (paths.length ? [...new Set(paths)] : undefined);
