// Builds dist/: the program (CommonJS, which starts faster), the ES modules that export the SDK from it, and their types.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { build } from "rolldown";
import { embed } from "./embed.mjs";
import { patchJq } from "./patch-jq.mjs";

const root = path.resolve(import.meta.dirname, "..");
process.chdir(root);
const { version } = JSON.parse(fs.readFileSync("package.json", "utf8"));

/** A build for measuring coverage has source maps, and loads its chunks with a plain `require`, so that V8 names them. */
const isForCoverage = process.argv.includes("--coverage");
const plainLoader = {
  name: "plain-loader",
  load: (id) =>
    isForCoverage && id === path.resolve("src/bin/loader.ts") ? "export const createLoader = (_, load) => load;" : null,
};

// It is built aside and moved in, so that a program that is starting never meets half a build.
const out = fs.mkdtempSync(path.join(root, ".build-"));
process.on("exit", () => fs.rmSync(out, { recursive: true, force: true }));

/** Changes with the source, so that a catalog that other code wrote is rebuilt. */
function catalogFormat() {
  const hash = createHash("sha1");
  const files = fs.readdirSync("src", { recursive: true }).filter((file) => /(?<!\.test)\.(ts|json)$/.test(file));
  for (const file of files.sort()) hash.update(fs.readFileSync(path.join("src", file)));
  return hash.digest("hex").slice(0, 12);
}

/** A module of the source, for the steps that `reins build` takes too. */
async function fromSource(input) {
  const { output } = await build({ input, platform: "node", write: false });
  return import(`data:text/javascript,${encodeURIComponent(output[0].code)}`);
}
const { absentLibraries } = await fromSource("src/tool/ship/absent-libraries.ts");
const { notices } = await fromSource("src/tool/ship/notices.ts");

/** An import of node:process looks at each of its properties, and under Bun that opens all three standard streams. */
const globalProcess = {
  name: "global-process",
  resolveId: (id, _, { kind }) => (id === "node:process" && kind === "import-statement" ? "\0process" : null),
  load: (id) => (id === "\0process" ? "export default process;" : null),
};

/** The generator of types is told not to format them, so its formatter, which is several megabytes, is left out. */
const noPrettier = {
  name: "no-prettier",
  resolveId: (id) => (id === "prettier" ? "\0prettier" : null),
  load: (id) => (id === "\0prettier" ? "export {};" : null),
};

/**
 * The bundler gives each export of a shared chunk a getter, in case it is reassigned. Every start would load and define
 * hundreds of them for the core, so its functions, classes and constants are exported as one object. No chunk that the
 * core needs imports it back, so none holds the object that this replaces.
 */
const plainExports = {
  name: "plain-exports",
  renderChunk(code, { name }) {
    if (isForCoverage || name !== "core") return null;
    const declaration = /^(?:const |(?:async )?function\*? |var (?=\S+ = class ))([\w$]+)/gm;
    const fixed = new Set([...code.matchAll(declaration)].map(([, binding]) => binding));
    const getter = /^Object\.defineProperty\(exports, (["'][\w$]+["']), \{[^}]*?return ([\w$]+);\s*\}\s*\}\);/gm;
    const getters = [...code.matchAll(getter)];
    const fields = getters
      .filter(([, , binding]) => fixed.has(binding))
      .map(([, key, binding]) => `${key}: ${binding}`);
    const others = getters.filter(([, , binding]) => !fixed.has(binding)).map(([whole]) => whole);
    return [code.replace(getter, ""), `module.exports = exports = { ${fields.join(", ")} };`, ...others].join("\n");
  },
};

const define = { REINS_VERSION: JSON.stringify(version), REINS_BUILD: JSON.stringify(catalogFormat()) };
const bundled = new Set();

async function bundle(input, output, more = {}) {
  const result = await build({
    input,
    platform: "node",
    plugins: [
      embed([absentLibraries, patchJq]),
      absentLibraries,
      patchJq,
      plainLoader,
      globalProcess,
      noPrettier,
      plainExports,
    ],
    transform: { define: { ...define, ...more }, target: "node20" },
    preserveEntrySignatures: "strict",
    checks: { ineffectiveDynamicImport: false },
    // One character beyond ASCII would make V8 hold a whole file at two bytes a character.
    output: {
      generatedCode: { symbols: false },
      minify: !isForCoverage && { codegen: { asciiOnly: true } },
      sourcemap: isForCoverage,
      ...output,
    },
  });
  for (const chunk of result.output) for (const id of chunk.moduleIds ?? []) bundled.add(id);
  return result.output;
}

const commonjs = { format: "cjs", dir: path.join(out, "bin"), dynamicImportInCjs: false };
const names = "[name]-[hash].cjs";
const group = (name, files) => ({ name, test: (id) => files.some((file) => id === path.resolve("src", file)) });
const chunks = await bundle(
  {
    main: "src/tool/main.ts",
    shipped: "src/tool/ship/shipped.ts",
    index: "src/index.ts",
    testing: "src/testing/index.ts",
  },
  {
    ...commonjs,
    entryFileNames: names,
    chunkFileNames: names,
    // Each file costs start-up time, so what every call needs is in one, and what a declared command adds in another.
    codeSplitting: {
      groups: [
        group("core", ["cli/main.ts", "host/process/process-host.ts", "tool/ship/shipped.ts"]),
        group("sdk", ["index.ts", "exec/ctx.ts", "tool/ship/program.ts"]),
      ],
    },
  },
);
const entry = (name) => chunks.find((chunk) => chunk.isEntry && chunk.name === name);

/** The two files that start a program: `reins` itself, and the head of a built app's launchers. */
for (const [name, chunk] of [
  ["reins", "main"],
  ["launch", "shipped"],
]) {
  const first = { FIRST_CHUNK: JSON.stringify(`./${entry(chunk).fileName}`) };
  await bundle({ [name]: `src/bin/${name}.ts` }, { ...commonjs, entryFileNames: "[name].cjs" }, first);
}

// The SDK's modules share one loader, and so one copy of each chunk. As an ES module it is read while Zod is, and it
// does nothing until it is called, so that it is harmless in a bundle.
const loader = await build({
  input: "src/bin/loader.ts",
  platform: "node",
  write: false,
  output: { format: "cjs", minify: true },
});
fs.writeFileSync(
  path.join(out, "bin/load.mjs"),
  `import { createRequire } from "node:module";
function start(exports, require) {
${loader.output[0].code}
return exports.createLoader(require("node:path").dirname(require("node:url").fileURLToPath(import.meta.url)), require);
}
let loader;
export const load = (id) => (loader ??= start({}, createRequire(import.meta.url)))(id);
`,
);
fs.chmodSync(path.join(out, "bin/reins.cjs"), 0o755);

// `reins build` copies the chunks that a built app can reach. The loop also visits those that it adds.
const reached = new Set([entry("shipped").fileName]);
for (const name of reached) {
  const { imports = [], dynamicImports = [] } = chunks.find((chunk) => chunk.fileName === name) ?? {};
  for (const next of [...imports, ...dynamicImports]) if (next.endsWith(".cjs")) reached.add(next);
}
fs.writeFileSync(path.join(out, "bin/shipped.json"), JSON.stringify([...reached]));

// The SDK shares the executable's chunks, so that each library is installed once.
fs.mkdirSync(path.join(out, "sdk"));
for (const { name, fileName, exports } of [entry("index"), entry("testing")]) {
  const code = `import { load } from "../bin/load.mjs";

// A bundler supplies \`require\` and follows it. Node.js has none here, and starts faster through the code cache.
export const { ${exports.join(", ")} } =
  typeof require === "function" && !globalThis.require
    ? require("../bin/${fileName}")
    : load("./${fileName}");
`;
  fs.writeFileSync(path.join(out, "sdk", `${name}.js`), code);
}

if (!process.argv.includes("--no-types")) {
  const tsc = path.join(root, "node_modules/typescript/bin/tsc");
  const flags = "--noEmit false --noCheck --declaration --emitDeclarationOnly --preserveSymlinks".split(" ");
  execFileSync(process.execPath, [tsc, ...flags, "--outDir", path.join(out, "types")], { stdio: "inherit" });
}

fs.writeFileSync(path.join(out, "THIRD-PARTY-NOTICES"), notices(bundled));

fs.chmodSync(out, 0o755);
const old = `${out}-old`;
if (fs.existsSync("dist")) fs.renameSync("dist", old);
fs.renameSync(out, "dist");
fs.rmSync(old, { recursive: true, force: true });
