import { builtinsUnder, isVisible } from "../app/commands.ts";
import { buildChapters, buildManual } from "../app/manual.ts";
import { buildDocs, COMMAND_PAGES } from "../manual/docs.ts";
import { addMarkers } from "../manual/markers.ts";
import { builtin, text } from "./builtin.ts";
import { CHECK, writeGenerated } from "./generated.ts";

const docs = builtin({
  name: "docs",
  summary: "Write the Markdown reference",
  description: "Text outside the generated markers is kept.",
  inputs: { dir: text("Where to write (default: docs/reference)", { minLength: 1 }), check: CHECK },
  changesFiles: true,
  async run(call, { dir = "docs/reference", check }) {
    const { session } = call;
    const modules = await buildChapters(session);
    const manual = await buildManual(session);
    // Where a declared namespace shares a built-in's word, its page already lists both.
    const words = manual.builtins.filter((word) => !modules.some(({ name }) => name === word));
    const families = await Promise.all(
      words.map(async (name) => {
        const commands = await builtinsUnder(session.app, name);
        return { name, commands: commands.filter((command) => isVisible(session, command)) };
      }),
    );
    const builtins = families.filter(({ commands }) => commands.length);
    const app = manual.name;
    const files = new Map(
      [...buildDocs(manual, modules, builtins)].map(([path, page]) => [path, addMarkers(app, page)]),
    );
    return writeGenerated(call, { app, dir: call.files.resolve(dir, "--dir"), files, pages: COMMAND_PAGES }, check);
  },
});

export const commands = [docs];
