import { isBuiltin } from "node:module";
import { dirname, join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { Plugin } from "rolldown";
import { ConfigError, type ErrorOptions, messageOf } from "../../base/errors.ts";
import { reinsRoot } from "../../host/fs/paths.ts";
import { installedFor } from "../../host/process/modules.ts";
import { absentLibraries } from "./absent-libraries.ts";

export interface Bundle {
  /** CommonJS that exports a `Program`. */
  code: string;
  /** The files that went into it. */
  sources: string[];
}

const START = "\0start";
const REQUIRED = "\0required:";

/**
 * Bundles an entry and all that it imports, except Reins. CommonJS starts faster than an ES module and has no top-level
 * `await`, so this makes a module that neither imports nor exports, and takes it as the body of an async function.
 */
export async function bundleEntry(entry: string): Promise<Bundle> {
  const { build } = bundlerFor(entry);
  const { output } = await build({
    input: START,
    cwd: dirname(entry),
    platform: "node",
    plugins: [withoutImports(entry), absentLibraries],
    transform: {
      target: "node20",
      define: { "import.meta": "$meta", __filename: "$meta.filename", __dirname: "$meta.dirname" },
    },
    onLog(_, { code, message }) {
      if (code === "UNRESOLVED_IMPORT") throw new Error(message);
    },
    write: false,
    output: { format: "esm", minify: { codegen: { asciiOnly: true } }, codeSplitting: false, polyfillRequire: false },
  }).catch((error) => {
    throw unusableEntry(entry, `cannot be bundled: ${stripVTControlCharacters(messageOf(error))}`, { cause: error });
  });
  const [{ code, moduleIds }] = output;
  const body = code.replace(/export\{\};\s*$/, "");
  return {
    code: `module.exports=async($reins,$meta)=>{"use strict";let $exports;{${body}\n}return $exports};\n`,
    sources: moduleIds,
  };
}

export const unusableEntry = (entry: string, problem: string, more?: Partial<ErrorOptions>): ConfigError =>
  new ConfigError({ subtype: "invalid_entry", message: `${entry} ${problem}`, ...more });

function bundlerFor(entry: string): typeof import("rolldown") {
  const find = (file: string) => installedFor<typeof import("rolldown")>(file, "rolldown");
  const bundler = find(entry) ?? find(join(reinsRoot(), "package.json"));
  if (bundler) return bundler;
  throw new ConfigError({
    subtype: "missing_bundler",
    message: `Reading ${entry} needs the bundler Rolldown, in its project or beside Reins.`,
    hint: "npm install --save-dev rolldown",
  });
}

/** Turns each import that cannot be bundled into a module that takes it from the surrounding function. */
const withoutImports = (entry: string): Plugin => ({
  name: "without-imports",
  resolveId(id, importer, { kind }) {
    if (id === START) return id;
    // The bundler's own helpers import node:module, and drop it unused.
    if (importer?.startsWith("\0rolldown")) return null;
    if (isBuiltin(id) && kind === "require-call") return { id, external: true };
    return id === "reins" || isBuiltin(id) ? REQUIRED + id : null;
  },
  load(id) {
    if (id === START) return `import * as entry from ${JSON.stringify(entry)}; $exports = entry;`;
    if (!id.startsWith(REQUIRED)) return null;
    const name = id.slice(REQUIRED.length);
    return `module.exports = ${name === "reins" ? "$reins" : `require(${JSON.stringify(name)})`};`;
  },
});
