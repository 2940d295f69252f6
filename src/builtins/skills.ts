import { isUtf8 } from "node:buffer";
import { join } from "node:path";
import type { Session } from "../app/types.ts";
import { ValidationError } from "../base/errors.ts";
import { isObject } from "../base/json.ts";
import { didYouMean, joinNames } from "../base/nearest.ts";
import { recordInstall } from "../host/fs/installs.ts";
import type { Tree } from "../host/fs/tree.ts";
import { findFrontMatter } from "../manual/markers.ts";
import { isSkillName, REFERENCES, SKILL_FILE, toSkillName } from "../manual/skill.ts";
import type { Result } from "../model/result.ts";
import { builtin, optionalWord, text, toggle, word } from "./builtin.ts";
import { CHECK, writeGenerated } from "./generated.ts";
import { type SyncOutcome, syncTarget } from "./skills/install.ts";
import { generateSkill, offeredSkills } from "./skills/offered.ts";
import { findSkillTargets } from "./skills/targets.ts";

const gen = builtin({
  name: "skills gen",
  summary: "Write the app's skill: DIR/NAME/SKILL.md and its references",
  description: "Text outside the generated markers is kept, and so is a description that you have edited.",
  inputs: {
    name: optionalWord("The skill's name (default: the app's)"),
    dir: text("The folder of skills (default: the app's own, else ./skills)", { minLength: 1 }),
    check: CHECK,
  },
  changesFiles: true,
  async run(call, { name = toSkillName(call.session.app.name), dir, check }) {
    const { session } = call;
    if (!isSkillName(name)) {
      const message = `"${name}" cannot name a skill. Use up to 64 lower-case letters, digits and single hyphens.`;
      throw new ValidationError({ message, hint: `${session.app.bin} skills gen ${toSkillName(name)}` });
    }
    const folder = join(call.files.resolve(dir ?? session.app.skillsDir ?? "skills", "--dir"), name);
    const files = await generateSkill(session, name);
    return writeGenerated(call, { app: session.app.name, dir: folder, files, pages: REFERENCES }, check);
  },
});

const list = builtin({
  name: "skills list",
  summary: "List the skills that the app offers",
  async run({ session }) {
    const entries = offeredSkills(session).map(async ({ name, file }) => ({
      name,
      description: await readDescription(`${await file(SKILL_FILE)}`),
    }));
    return { data: await Promise.all(entries) };
  },
});

/** A skill whose front matter is not YAML is still listed. */
async function readDescription(skill: string): Promise<unknown> {
  const { loadAll } = await import("js-yaml");
  try {
    return loadAll(findFrontMatter(skill)).find(isObject)?.description;
  } catch {
    return undefined;
  }
}

const read = builtin({
  name: "skills read",
  summary: "Print a skill, or one of its files",
  inputs: { name: word("NAME, or NAME/FILE such as NAME/references/MODULE.md") },
  async run({ session }, { name: typed }) {
    const [name = "", ...rest] = typed.split("/");
    const skills = new Map(offeredSkills(session).map((skill) => [skill.name, skill]));
    const skill = skills.get(name);
    if (!skill) throw notFound("skill", name, [...skills.keys()]);
    const path = rest.join("/") || SKILL_FILE;
    const content = await skill.file(path);
    if (!content) throw notFound("file", path, [...(await skill.files()).keys()]);
    if (!isUtf8(content))
      throw new ValidationError({ message: `${typed} is not text.`, hint: `${session.app.bin} skills sync` });
    return { text: `${content}` };
  },
});

const notFound = (kind: string, name: string, known: string[]) =>
  new ValidationError({
    subtype: `unknown_${kind}`,
    message: `There is no ${kind} "${name}".${didYouMean(name, known)}`,
    hint: `There is: ${joinNames(known, 20)}`,
  });

const PROJECT = toggle("Use the working folder, and not the home folder");

const sync = builtin({
  name: "skills sync",
  summary: "Install the app's skills where agents look for them",
  description:
    "Writes to ~/.agents/skills and to the folder of each agent that is present. A skill that this app did not " +
    "install is skipped, and a file that you have edited is kept.",
  inputs: { project: PROJECT },
  changesFiles: true,
  async run({ session }, { project }) {
    const skills = offeredSkills(session).map(async ({ name, files }) => [name, await files()] as const);
    const trees = new Map(await Promise.all(skills));
    if (project) await recordInstall(session.folders.state, "projects", session.host.cwd);
    return syncAll(session, trees, project);
  },
});

const remove = builtin({
  name: "skills remove",
  summary: "Remove the skills that `skills sync` installed",
  description: "A file that you have edited or added is kept.",
  inputs: { project: PROJECT },
  changesFiles: true,
  run: ({ session }, { project }) => syncAll(session, new Map(), project),
});

async function syncAll(session: Session, skills: Map<string, Tree>, inProject?: boolean): Promise<Result> {
  const data: SyncOutcome[] = [];
  // One at a time, since one agent's folder is often a link to another's.
  for (const target of findSkillTargets(session, inProject))
    data.push(...(await syncTarget(session.app.name, target, skills)));
  return { data };
}

export const commands = [gen, list, read, sync, remove];
