// The parts of the source that the trainer runs, bundled on each start.
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "rolldown";
import { ROOT } from "../documents.mjs";

/** Imports a TypeScript module, by its path below src/. */
export async function importSource(module) {
  const folder = join(ROOT, ".cache/source");
  mkdirSync(folder, { recursive: true });
  const file = join(folder, `${module.replaceAll("/", "-")}.mjs`);
  const external = (id) => /^[^./]/.test(id);
  await build({ input: join(ROOT, "src", module), platform: "node", external, output: { file, codeSplitting: false } });
  return import(pathToFileURL(file));
}

const { compile } = await importSource("openapi/compile.ts");

/** What the compiler knows of each operation of a document when it guesses the effect, by `METHOD /path`. */
export async function describeOperations(file) {
  const described = new Map();
  const guess = (operation) => {
    // A copy has the values of its getters, and so does not keep the document's schemas in memory.
    described.set(`${operation.method.toUpperCase()} ${operation.path}`, { ...operation });
    return { effect: "write" };
  };
  const fetch = () => Promise.reject(new Error("Other files are not read."));
  const options = { location: pathToFileURL(file), fetch, guess, context: [], reserved: [], previous: {} };
  await compile({ bytes: readFileSync(file), name: file }, options);
  return described;
}
