import { builtin, text, texts, toggle, word } from "../../builtins/builtin.ts";
import { requireRegistration } from "../apps.ts";

export const build = builtin({
  name: "build",
  summary: "Build an app into an npm package, executables or a whole release",
  description:
    "It needs --out PATH: a new or empty folder, or a file for one executable. --yes replaces an earlier build.",
  effect: "write",
  changesFiles: true,
  ownsOut: true,
  inputs: {
    app: word("A registered app's name, or the source file that declares an app"),
    binary: toggle("Make an executable that needs no Node.js. This needs Bun"),
    release: toggle(
      "Make archives of executables, with checksums, an install script, and files for Homebrew and Scoop",
    ),
    target: texts(
      "A platform: all, or linux, darwin or windows with -x64 or -arm64. Linux also takes a final -musl. The default is this one, or all for --release",
    ),
    "download-url": text(
      "Where a release's files will be. The default is the release in the project's GitHub repository",
    ),
    "all-problems": toggle("List every problem of the document, and not only the first ten"),
  },
  run: async (call, values) => ({ data: await (await import("./build-app.ts")).buildApp(call, values) }),
});

export const init = builtin({
  name: "init",
  summary: "Start a TypeScript project for a CLI of your own",
  description:
    "The project has a command, a test, a skill, a README and a release workflow, and carries its own copy of Reins.",
  effect: "write",
  changesFiles: true,
  inputs: {
    dir: word("A new or empty folder"),
    openapi: text("A document whose operations become commands too: a file or a URL"),
    overlay: text("An OpenAPI Overlay that curates the document: a file or a URL"),
    name: text("What to call the app. The default is the folder's name"),
    "base-url": text("Where the API is, with its path. The default is the document's server"),
  },
  run: async ({ session }, values) => ({
    data: await (await import("./project.ts")).initProject(session.host, values),
  }),
});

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
  run: async ({ session: { host } }, values) => {
    await requireRegistration(host, values.name);
    return { data: await (await import("./launchers.ts")).linkApp(host, values) };
  },
});
