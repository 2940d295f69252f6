/** Makes a built app into one executable, with Bun. */
import { basename, dirname, join } from "node:path";
import { ConfigError, ValidationError } from "../../base/errors.ts";
import { readBytes, remove, statOf, temporaryFolder } from "../../host/fs/files.ts";
import { ancestors } from "../../host/fs/paths.ts";
import { applyChanges, type Tree } from "../../host/fs/tree.ts";
import type { Host } from "../../host/host.ts";
import { isWindows, programsNamed, runToEnd } from "../../host/process/program.ts";
import { treeOf } from "./files.ts";
import { runtimeChunks } from "./package.ts";
import type { Manifest } from "./shipped.ts";

const FLAGS = [
  ...["--compile", "--bytecode", "--format=esm", "--minify", "--asset-naming=[dir]/[name].[ext]"],
  // Bun would write in the paths that the files have on this machine.
  ...["--define=__filename=import.meta.path", "--define=__dirname=import.meta.dir"],
  // Without these, the executable would take settings from the working folder, and run code that they name.
  ...["--no-compile-autoload-dotenv", "--no-compile-autoload-bunfig"],
];

export function findBun(host: Host): string {
  const local = ancestors(host.cwd).map((folder) => join(folder, "node_modules", "bun", "bin"));
  // Windows runs a script only through its shell.
  const bun = programsNamed("bun", host).find((path) => !/\.(cmd|bat)$/.test(path));
  const found = bun ?? local.map((folder) => join(folder, "bun.exe")).find(statOf);
  if (found) return found;
  throw new ConfigError({
    subtype: "missing_bun",
    message: "--binary needs Bun, which is neither on PATH nor in this project.",
    hint: "Install Bun (npm install --save-dev bun), or leave out --binary to build an npm package.",
  });
}

export function executablePath(out: string): string {
  const path = isWindows && !/\.exe$/i.test(out) ? `${out}.exe` : out;
  if (statOf(path)?.isFile() !== false) return path;
  throw new ValidationError({
    message: `With --binary, --out names a file, and ${path} is none.`,
    hint: `--out ${join(out, "NAME")}`,
  });
}

export async function compileExecutable(bun: string, manifest: Manifest, tree: Tree, out: string): Promise<void> {
  const stage = temporaryFolder();
  try {
    await applyChanges(stage, new Map([...tree, ...treeOf([["main.mjs", mainModule(manifest, tree)]])]));
    const { failure } = await runToEnd([bun, "build", ...FLAGS, "main.mjs", "--outfile", "app.exe"], {
      cwd: stage,
      env: process.env,
    });
    if (failure !== undefined)
      throw new ConfigError({
        subtype: "bun_failed",
        message: `Bun could not compile the app: ${failure}`,
        hint: "bun upgrade",
      });
    const file = { content: readBytes(join(stage, "app.exe")), executable: true };
    await applyChanges(dirname(out), new Map([[basename(out), file]]));
  } finally {
    remove(stage);
  }
}

/** Under a name that ends in `-ro`, be it a link or a copy, the executable is read-only. */
function mainModule(manifest: Manifest, tree: Tree): string {
  const data = [...tree.keys()].filter((path) => !/^lib\/.*\.cjs$/.test(path));
  return `${data.map((path, index) => `import file${index} from ${JSON.stringify(`./${path}`)} with { type: "file" };`).join("\n")}
globalThis.embedded = [${data.map((_, index) => `file${index}`)}];
require("./lib/${runtimeChunks()[0]}").runShipped(${JSON.stringify(manifest)}, {
  root: import.meta.dirname,
  executable: process.execPath,
  readOnly: [process.argv0, process.execPath].some((path) => /-ro(\\.exe)?$/i.test(path)),
  program: ${manifest.program && `require("./lib/${manifest.program}")`},
});
`;
}
