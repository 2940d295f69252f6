import { builtin, optionalWord, text, texts, toggle, word } from "../builtins/builtin.ts";

export const add = builtin({
  name: "add",
  summary: "Register an OpenAPI document as an app",
  description:
    "It takes OpenAPI 3 and Swagger 2.0, in JSON or YAML. Run the app as `reins NAME`. Adding a name again keeps the options that are not given, and an empty value clears one. A --header goes with the download and with every call.",
  effect: "write",
  inputs: {
    name: word("What to call the app"),
    source: optionalWord("The document: a file or a URL. A name that is registered keeps its own"),
    "base-url": text("Where the API is, with its path. The default is the document's server"),
    context: texts("Parameters to set once and not on every call, separated by commas"),
    overlay: text("An OpenAPI Overlay that corrects the document"),
    effect: texts("What operations do, where their words mislead: 'POST /*/filter=read', or =write, or =destructive"),
    "env-prefix": text("What the app's variables start with. The default is its name in capitals", {
      pattern: "^([A-Za-z_]\\w*)?$",
    }),
    "token-url": text("Where to fetch tokens with client credentials"),
    gateway: text("A credential gateway to send every call through"),
    save: toggle("Also record the app in the project's reins.json, for `reins install`"),
  },
  run: async (call, values) => ({ data: await (await import("./register.ts")).addApp(call, values) }),
});

export const install = builtin({
  name: "install",
  summary: "Register the apps that the project's reins.json lists",
  description:
    "It first shows which variables would go to which origin, and needs --yes. Nothing is downloaded or sent before that.",
  effect: "write",
  run: async (call) => ({ data: await (await import("./project/install.ts")).installProject(call) }),
});
