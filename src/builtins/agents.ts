import { buildManual } from "../app/manual.ts";
import { fullGuide } from "../manual/full-guide.ts";
import { guide } from "../manual/guide.ts";
import { frontMatter } from "../manual/skill.ts";
import { builtin, toggle } from "./builtin.ts";

const agents = builtin({
  name: "agents",
  summary: "Print the guide for AI agents",
  inputs: {
    full: toggle("Print the whole guide, and not the short one"),
    skill: toggle("Add front matter, so that it can be saved as a SKILL.md"),
  },
  async run({ session }, { skill, full }) {
    const manual = await buildManual(session);
    const text = full ? fullGuide(manual) : guide(manual);
    return { text: skill ? `${frontMatter(manual)}\n\n${text}` : text };
  },
});

export const commands = [agents];
