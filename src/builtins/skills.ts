import { isUtf8 } from "node:buffer";
import { join } from "node:path";
import { ValidationError } from "../base/errors.ts";
import { isObject } from "../base/json.ts";
import { didYouMean, joinNames } from "../base/nearest.ts";
import { findFrontMatter } from "../manual/markers.ts";
import { isSkillName, REFERENCES, SKILL_FILE, toSkillName } from "../manual/skill.ts";
import { builtin, optionalWord, text, toggle, word } from "./builtin.ts";
import { CHECK, writeGenerated } from "./generated.ts";
import { generateSkill, offeredSkills } from "./skills/offered.ts";
import { installAppSkills, removeAppSkills } from "./skills/sync.ts";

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

export const PROJECT = toggle("Use the working folder and its AGENTS.md, and not the home folder");

const sync = builtin({
  name: "skills sync",
  summary: "Install the app's skills where agents look for them",
  description:
    "Writes to ~/.agents/skills, and to Claude Code's folder if it is present. A skill that this app did not " +
    "install is skipped, and a file that you have edited is kept.",
  inputs: { project: PROJECT },
  changesFiles: true,
  run: async ({ session }, { project }) => ({ data: await installAppSkills(session, project) }),
});

const remove = builtin({
  name: "skills remove",
  summary: "Remove the skills that `skills sync` installed",
  description: "A file that you have edited or added is kept.",
  inputs: { project: PROJECT },
  changesFiles: true,
  run: async ({ session }, { project }) => ({ data: await removeAppSkills(session, project) }),
});

export const commands = [gen, list, read, sync, remove];
