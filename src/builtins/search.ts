import { briefOf, usageOf } from "../manual/usage.ts";
import { summaryOf } from "../run/commands.ts";
import { searchCommands } from "../run/search.ts";
import { builtin, integer, rest } from "./builtin.ts";

const search = builtin({
  name: "search",
  summary: "Find commands by what they do",
  inputs: {
    words: rest("What you want to do", true),
    limit: integer("The most hits to show", { default: 5, minimum: 1 }),
  },
  async run({ session }, { words, limit }) {
    const hits = await searchCommands(session, words.join(" "), limit);
    return {
      data: hits.map(({ command, score }) => {
        const { command: name, ...route } = briefOf(summaryOf(command));
        return { command: name, summary: command.summary, ...route, usage: usageOf(session.app.bin, command), score };
      }),
    };
  },
});

export const commands = [search];
