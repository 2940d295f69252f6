import { builtin, toggle, word } from "../../builtins/builtin.ts";

export const types = builtin({
  name: "types",
  summary: "Write the TypeScript types of ctx.call for an app's document",
  description: "It needs --out FILE, such as src/operations.d.ts. With that file in a project, a wrong call fails tsc.",
  effect: "write",
  changesFiles: true,
  ownsOut: true,
  inputs: {
    entry: word("The source file that declares the app"),
    check: toggle("Write nothing, and exit 2 if the file is out of date"),
  },
  run: async (call, values) => ({ data: await (await import("./write.ts")).writeTypes(call, values) }),
});
