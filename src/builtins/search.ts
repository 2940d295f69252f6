import { summarise } from "../app/commands.ts";
import { searchCommands } from "../app/search.ts";
import { formatUsage, toBriefEntry } from "../manual/usage.ts";
import { builtin, integer, rest } from "./builtin.ts";

const search = builtin({
  name: "search",
  summary: "Find commands by what they do",
  overMcp: true,
  inputs: {
    words: rest("What you want to do", true),
    limit: integer("The most hits to show", { default: 5, minimum: 1 }),
  },
  async run({ session }, { words, limit }) {
    const hits = await searchCommands(session, words.join(" "), limit);
    return {
      data: hits.map(({ command, score }, place) => {
        const { command: name, ...route } = toBriefEntry(summarise(command));
        // The best hit's optional flags often save a `describe`. The others' are not worth their bytes.
        const usage = formatUsage(session.app.bin, command, place === 0);
        return { command: name, summary: command.summary, ...route, usage, score };
      }),
    };
  },
});

export const commands = [search];
