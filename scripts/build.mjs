// Builds dist/: the executable (CommonJS, which starts faster), the SDK (ES modules) and its types.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { build } from "rolldown";

const root = path.resolve(import.meta.dirname, "..");
process.chdir(root);
const { version } = JSON.parse(fs.readFileSync("package.json", "utf8"));

// It is built aside and moved in, so that a program that is starting never meets half a build.
const out = fs.mkdtempSync(path.join(root, ".build-"));
process.on("exit", () => fs.rmSync(out, { recursive: true, force: true }));

/** Changes with the code that writes or reads a catalog, so that one made by other code is made again. */
function catalogFormat() {
  const hash = createHash("sha1");
  const files = fs
    .readdirSync("src", { recursive: true })
    .filter((file) => /^(model|schema|search|openapi|catalog).*(?<!\.test)\.(ts|json)$/.test(file));
  for (const file of files.sort()) hash.update(fs.readFileSync(path.join("src", file)));
  return hash.digest("hex").slice(0, 12);
}

const define = { REINS_VERSION: JSON.stringify(version), REINS_BUILD: JSON.stringify(catalogFormat()) };
const bundled = new Set();

async function bundle(input, output, more = {}) {
  const result = await build({
    input,
    platform: "node",
    transform: { define: { ...define, ...more }, target: "node20" },
    preserveEntrySignatures: "allow-extension",
    checks: { ineffectiveDynamicImport: false },
    output: { minify: true, ...output },
  });
  for (const chunk of result.output) for (const id of chunk.moduleIds ?? []) bundled.add(id);
  return result.output;
}

const commonjs = { format: "cjs", dir: path.join(out, "bin"), dynamicImportInCjs: false };
const names = "[name]-[hash].cjs";
const chunks = await bundle(
  { main: "src/tool/main.ts" },
  { ...commonjs, entryFileNames: names, chunkFileNames: names },
);
const mainChunk = JSON.stringify(`./${chunks.find((chunk) => chunk.isEntry).fileName}`);
await bundle({ reins: "src/bin/reins.ts" }, { ...commonjs, entryFileNames: "[name].cjs" }, { MAIN_CHUNK: mainChunk });
fs.chmodSync(path.join(out, "bin/reins.cjs"), 0o755);

await bundle(
  { index: "src/index.ts", testing: "src/testing/index.ts" },
  { format: "esm", dir: path.join(out, "sdk"), keepNames: false },
);

if (!process.argv.includes("--no-types")) {
  const tsc = path.join(root, "node_modules/typescript/bin/tsc");
  const flags = [
    "--noEmit",
    "false",
    "--noCheck",
    "--declaration",
    "--emitDeclarationOnly",
    "--outDir",
    path.join(out, "types"),
  ];
  execFileSync(process.execPath, [tsc, ...flags], { stdio: "inherit" });
}

/** The licences of the libraries that are bundled. */
function notices() {
  const packages = new Set(
    [...bundled].flatMap((id) => /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(id)?.[0] ?? []),
  );
  return [...packages].sort().map((folder) => {
    const { name, version, license } = JSON.parse(fs.readFileSync(path.join(folder, "package.json"), "utf8"));
    const file = fs.readdirSync(folder).find((one) => /^licen[cs]e/i.test(one));
    return `${name} ${version} (${license})\n\n${file ? fs.readFileSync(path.join(folder, file), "utf8").trim() : ""}\n`;
  });
}
fs.writeFileSync(path.join(out, "THIRD-PARTY-NOTICES"), notices().join(`\n${"-".repeat(80)}\n\n`));

fs.chmodSync(out, 0o755);
const old = `${out}-old`;
if (fs.existsSync("dist")) fs.renameSync("dist", old);
fs.renameSync(out, "dist");
fs.rmSync(old, { recursive: true, force: true });
