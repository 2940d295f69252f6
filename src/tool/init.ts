import { builtin, text, word } from "../builtins/builtin.ts";

export const init = builtin({
  name: "init",
  summary: "Start a TypeScript project for a CLI of your own",
  description: "The project has a command, a test, a skill and a README, and carries its own copy of Reins.",
  effect: "write",
  changesFiles: true,
  inputs: {
    dir: word("A new or empty folder"),
    openapi: text("A document whose operations become commands too: a file or a URL"),
    name: text("What to call the app. The default is the folder's name"),
    "base-url": text("Where the API is, with its path. The default is the document's server"),
  },
  run: async ({ session }, values) => ({
    data: await (await import("./ship/project.ts")).initProject(session.host, values),
  }),
});
