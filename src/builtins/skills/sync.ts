/** Installs or removes all of one app's skills, in the home folder or in a project. */
import { join } from "node:path";
import type { Session } from "../../app/types.ts";
import { realPath, statOf } from "../../host/fs/files.ts";
import { readInstalls, recordInstall } from "../../host/fs/installs.ts";
import { describeForAgents, updateAgentsFile } from "./agents-file.ts";
import { removeSkills, type SyncOutcome, syncTarget } from "./install.ts";
import { offeredSkills } from "./offered.ts";
import { findSkillTargets, possibleHomeTargets, possibleProjectTargets, type SkillTarget } from "./targets.ts";

export async function installAppSkills(session: Session, inProject = false): Promise<SyncOutcome[]> {
  const { app, host, folders } = session;
  const reading = offeredSkills(session).map(async ({ name, files }) => [name, await files()] as const);
  const skills = new Map(await Promise.all(reading));
  const targets = findSkillTargets(session, inProject);
  const claude = targets.find(({ key }) => key === "claude");
  if (inProject) await recordInstall(folders.state, "projects", host.cwd);
  else if (claude) await recordInstall(folders.state, "claudeSkills", claude.dir);

  const outcomes: SyncOutcome[] = [];
  // One at a time, since one agent's folder is often a link to another's.
  for (const target of targets) outcomes.push(...(await syncTarget(app.name, target, skills)));
  outcomes.push(...(await removeEarlierCopies(session, inProject, outcomes)));
  if (inProject) outcomes.push(...(await updateAgentsFile(host.cwd, app.name, describeForAgents(app))));
  return outcomes;
}

/** Removes the copies that no agent needs beside those that were just synced. */
async function removeEarlierCopies(session: Session, inProject: boolean, synced: SyncOutcome[]) {
  const { app, folders } = session;
  const inUse = new Set(synced.flatMap(({ path }) => (statOf(path) ? realPath(path) : [])));
  const isInstalled = (skill: string) => synced.some((one) => one.skill === skill && one.status !== "skipped");
  // A person may have several configurations of Claude Code, and sync each in turn.
  const { claudeSkills } = await readInstalls(folders.state);
  const unused = (await listPossibleTargets(session, inProject)).filter(({ dir }) => !claudeSkills.includes(dir));
  // A folder that is a link to one in use, or its target, is not a second copy.
  return removeSkills(app.name, unused, (dir, skill) => isInstalled(skill) && !inUse.has(realPath(join(dir, skill))));
}

export async function removeAppSkills(session: Session, inProject = false): Promise<SyncOutcome[]> {
  const { app, host } = session;
  const targets = [...findSkillTargets(session, inProject), ...(await listPossibleTargets(session, inProject))];
  const outcomes = await removeSkills(app.name, targets);
  return inProject ? [...outcomes, ...(await updateAgentsFile(host.cwd, app.name))] : outcomes;
}

async function listPossibleTargets({ host, folders }: Session, inProject: boolean): Promise<SkillTarget[]> {
  return inProject ? possibleProjectTargets(host.cwd) : possibleHomeTargets(host, await readInstalls(folders.state));
}
