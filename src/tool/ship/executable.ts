/** Compiles a built app into executables, with Bun. */
import { join } from "node:path";
import { ConfigError } from "../../base/errors.ts";
import { readBytes, withTemporaryFolder } from "../../host/fs/files.ts";
import { applyChanges, type Tree, type TreeFile } from "../../host/fs/tree.ts";
import type { Host } from "../../host/host.ts";
import { runToEnd } from "../../host/process/program.ts";
import { type Bun, fetchRuntime } from "./bun.ts";
import { treeOf } from "./files.ts";
import type { Build } from "./gather.ts";
import { runtimeChunks } from "./package.ts";
import type { Manifest } from "./shipped.ts";
import type { BuildTarget } from "./targets.ts";

const FLAGS = [
  "--compile",
  "--bytecode",
  "--format=esm",
  "--minify",
  "--asset-naming=[dir]/[name].[ext]",
  // This leaves out Bun's own tools, such as its package manager, bundler and test runner. Every API stays.
  "--trim",
  // Without these, Bun would embed the paths that the files have on this machine.
  "--define=__filename=import.meta.path",
  "--define=__dirname=import.meta.dir",
  // Without these, the executable would take settings from the working folder, and run code that they name.
  "--no-compile-autoload-dotenv",
  "--no-compile-autoload-bunfig",
];

/** Compiles one target at a time, so that the caller need not hold every executable in memory. */
export async function* compileExecutables(
  host: Host,
  bun: Bun,
  { manifest, tree }: Build,
  targets: BuildTarget[],
): AsyncGenerator<[BuildTarget, TreeFile]> {
  const sources = new Map([...tree, ...treeOf([["main.mjs", mainModule(manifest, tree)]])]);
  for (const target of targets) {
    const content = await withTemporaryFolder((stage) => compileOne(host, bun, sources, target, stage));
    yield [target, { content, executable: true }];
  }
}

async function compileOne(host: Host, bun: Bun, sources: Tree, target: BuildTarget, stage: string): Promise<Buffer> {
  const argv = [bun.path, "build", ...FLAGS, "main.mjs", "--outfile=app.exe"];
  if (target !== bun.target) {
    const runtime = await fetchRuntime(host, bun, target, join(stage, "runtime"));
    argv.push(`--target=bun-${target.name}`, `--compile-executable-path=${runtime}`);
  }
  await applyChanges(stage, sources);
  const { failure, stderr } = await runToEnd(argv, { cwd: stage, env: host.env });
  if (!failure) return readBytes(join(stage, "app.exe"));
  throw new ConfigError({
    subtype: "bun_failed",
    message: `Bun ${bun.version} could not compile the app for ${target.name}: ${stderr.trim() || failure}`,
    hint: "Try a newer Bun.",
  });
}

/** Under a name that ends in `-ro`, as a link or as a copy, the executable is read-only. */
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
