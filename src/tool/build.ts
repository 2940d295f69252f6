import { builtin, toggle, word } from "../builtins/builtin.ts";

export const build = builtin({
  name: "build",
  summary: "Build an app into an npm package or one executable, to ship it",
  description: "It needs --out PATH: a new or empty folder, or with --binary a file. --yes replaces an earlier build.",
  effect: "write",
  changesFiles: true,
  ownsOut: true,
  inputs: {
    app: word("A registered app's name, or the source file that declares an app"),
    binary: toggle("Make one executable that needs no Node.js. This needs Bun"),
  },
  run: async (call, values) => ({ data: await (await import("./ship/build-app.ts")).buildApp(call, values) }),
});
