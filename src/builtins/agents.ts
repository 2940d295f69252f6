import { buildManual } from "../app/manual.ts";
import { guide } from "../manual/guide.ts";
import { frontMatter } from "../manual/skill.ts";
import { builtin, toggle } from "./builtin.ts";

const agents = builtin({
  name: "agents",
  summary: "Print the guide for AI agents",
  inputs: { skill: toggle("Add front matter, so that it can be saved as a SKILL.md") },
  async run({ session }, { skill }) {
    const manual = await buildManual(session);
    return { text: skill ? `${frontMatter(manual)}\n\n${guide(manual)}` : guide(manual) };
  },
});

export const commands = [agents];
