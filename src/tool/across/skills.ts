/** `reins skills`, whose `sync` and `remove` also act on the registered apps. */
import { join } from "node:path";
import type { Call, Session } from "../../app/types.ts";
import { toError } from "../../base/errors.ts";
import { builtin, rest } from "../../builtins/builtin.ts";
import type { SyncOutcome } from "../../builtins/skills/install.ts";
import { installAppSkills, removeAppSkills } from "../../builtins/skills/sync.ts";
import { sharedTarget } from "../../builtins/skills/targets.ts";
import { commands as ownCommands, PROJECT } from "../../builtins/skills.ts";
import { addNotice } from "../../exec/call.ts";
import { readIfPresent } from "../../host/fs/files.ts";
import { splitAtMarkers } from "../../manual/markers.ts";
import { SKILL_FILE, toSkillName } from "../../manual/skill.ts";
import type { Result } from "../../model/result.ts";
import { type AppFailure, createAppSet, noticeFailures, runInApp } from "./app-set.ts";

const inputs = {
  names: rest("The apps, where `reins` stands for Reins' own skills. The default is all of them"),
  project: PROJECT,
};

const sync = builtin({
  name: "skills sync",
  summary: "Install the skills of Reins and of every registered app where agents look for them",
  description:
    "Writes to ~/.agents/skills, and to Claude Code's folder if it is present. A skill that Reins did not install " +
    "is skipped, and a file that you have edited is kept.",
  inputs,
  changesFiles: true,
  run: (call, { names, project }) =>
    forEachApp(call, names, async (session) => {
      const skipped = names.length ? undefined : findLaunchersSkill(session, project);
      return skipped ? [skipped] : installAppSkills(session, project);
    }),
});

const remove = builtin({
  name: "skills remove",
  summary: "Remove the skills that `skills sync` installed",
  description: "A file that you have edited or added is kept.",
  inputs,
  changesFiles: true,
  run: (call, { names, project }) => forEachApp(call, names, (session) => removeAppSkills(session, project)),
});

type Change = (session: Session) => Promise<SyncOutcome[]>;

/** A broken app is left out with a notice, unless it was asked for by name. */
async function forEachApp(call: Call, names: string[], change: Change): Promise<Result> {
  const own = call.session.app.name;
  const apps = createAppSet(call.session, names);
  const open = async (name: string) => (name === own ? call.session : apps.open(name));
  const wanted = names.length ? apps.names : [...new Set([own, ...apps.names])];
  // A name that is wrong is refused before anything changes.
  await Promise.all(names.map(open));
  const data: SyncOutcome[] = [];
  const failures: AppFailure[] = [];
  // One at a time, since they share folders and AGENTS.md.
  for (const name of wanted) {
    try {
      data.push(...(await runInApp(await open(name), change)));
    } catch (error) {
      if (names.length || name === own) throw error;
      failures.push({ name, error: toError(error) });
    }
  }
  for (const notice of noticeFailures(failures)) addNotice(call, notice);
  return { data };
}

/** A skill that was installed as `NAME-ro` teaches the read-only command, and must not silently become the other. */
function findLaunchersSkill({ app, host }: Session, inProject?: boolean): SyncOutcome | undefined {
  const { key, dir } = sharedTarget(inProject ? host.cwd : host.home);
  const skill = toSkillName(app.name);
  const file = join(dir, skill, SKILL_FILE);
  const generated = splitAtMarkers(`${readIfPresent(file) ?? ""}`, file);
  if (generated?.app !== app.name || generated.block.includes(`${app.bin} search`)) return undefined;
  const reason = `a launcher installed it: sync with that one, or run \`reins skills sync ${app.name}\``;
  return { skill, target: key, path: join(dir, skill), status: "skipped", reason };
}

export const commands = [...ownCommands.filter(({ name }) => name !== sync.name && name !== remove.name), sync, remove];
