import { builtin, text, word } from "../builtins/builtin.ts";

export const link = builtin({
  name: "link",
  summary: "Put an app on PATH, as NAME and the read-only NAME-ro",
  description: "It writes two launchers, and refuses to overwrite or shadow another program.",
  effect: "write",
  changesFiles: true,
  inputs: {
    name: word("A registered app"),
    dir: text("Where to write the launchers. The default is ~/.local/bin, or the folder on PATH that holds reins"),
    as: text("What to call the launchers. The default is the app's name", { pattern: "^\\w[\\w.-]*$" }),
  },
  run: async ({ session }, values) => ({
    data: await (await import("./ship/launchers.ts")).linkApp(session.host, values),
  }),
});
