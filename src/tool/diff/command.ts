import { builtin, text, toggle, word } from "../../builtins/builtin.ts";

export const diff = builtin({
  name: "diff",
  summary: "Show what changes for a CLI's users between two documents, apps or builds",
  description:
    "Each side is a document (a file or a URL), a registered app, an app's source file, a saved list of commands, or a build: a package, a release, an archive or an executable.",
  inputs: {
    old: word("What the users have now"),
    new: word("What they would get"),
    check: toggle("Exit with 2 if a change is breaking"),
    markdown: toggle("Print release notes"),
    overlay: text("An overlay for each side that is a document"),
    save: text("Save the list of the new side's commands in this file, to compare with later"),
  },
  run: async (call, values) => (await import("./run.ts")).runDiff(call, values),
});
