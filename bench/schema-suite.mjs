// Runs the validator over the required tests of the JSON Schema Test Suite. See docs/commands.md.
//   git clone --depth 1 https://github.com/json-schema-org/JSON-Schema-Test-Suite .cache/schema-suite
//   node bench/schema-suite.mjs [FOLDER]
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "rolldown";

/** Each draft is read as the OpenAPI version that uses it. */
const DRAFTS = { "draft2020-12": { openapi: "3.1.0" }, draft4: { openapi: "3.0.3" } };

/** The suite's schemas name its `remotes` folder by this address. It is read from disk, and nothing is sent. */
const REMOTES = "http://localhost:1234/";

const here = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const suite = process.argv[2] ?? here("../.cache/schema-suite");
if (!fs.existsSync(path.join(suite, "tests"))) {
  console.error(`${suite} does not hold the suite. The top of this script says how to get it.`);
  process.exit(2);
}

async function loadSource() {
  const dir = here("../.cache/schema-suite-build");
  const input = {
    json: here("../src/base/json.ts"),
    references: here("../src/openapi/references.ts"),
    schemas: here("../src/openapi/schemas.ts"),
    validate: here("../src/schema/validate.ts"),
  };
  await build({
    input,
    platform: "node",
    output: { dir, entryFileNames: "[name].mjs", chunkFileNames: "[name]-[hash].mjs" },
    logLevel: "silent",
  });
  const modules = Object.keys(input).map((name) => import(pathToFileURL(path.join(dir, `${name}.mjs`))));
  return Object.assign({}, ...(await Promise.all(modules)));
}

const { parseJson, createReferences, createSchemas, validate } = await loadSource();

/** A function that gives the faults of an instance. The schema is a file of its own, as a document may refer to one. */
async function compile(raw, document, onBrokenReference) {
  async function fetch({ href }) {
    if (href.endsWith("/schema-under-test.json")) return Buffer.from(JSON.stringify(raw));
    if (href.startsWith(REMOTES)) return fs.readFileSync(path.join(suite, "remotes", href.slice(REMOTES.length)));
    throw new Error("it is not part of the suite");
  }
  const references = createReferences(document, new URL("api.json", REMOTES), fetch, []);
  const reader = createSchemas(references, document);
  const schema = reader.read({ $ref: "schema-under-test.json" }, "the suite");
  const shared = await reader.finish(onBrokenReference);
  return (instance) => validate(instance, schema, (ref) => shared.get(ref));
}

let refusedInAll = 0;
for (const [draft, document] of Object.entries(DRAFTS)) {
  const counts = { valid: 0, refused: 0, refusedForUnknownFields: 0, invalid: 0, caught: 0, brokenReferences: 0 };
  const folder = path.join(suite, "tests", draft);
  for (const file of fs.readdirSync(folder).filter((name) => name.endsWith(".json"))) {
    const text = fs.readFileSync(path.join(folder, file), "utf8");
    // Instances keep their digits, as typed input does. Schemas are parsed as a document is.
    const exact = parseJson(text);
    for (const [index, group] of JSON.parse(text).entries()) {
      const check = await compile(group.schema, document, () => counts.brokenReferences++);
      for (const { description, data, valid } of exact[index].tests) {
        const faults = check(data);
        const fault = faults.find(({ kind }) => kind !== "unknown");
        counts[valid ? "valid" : "invalid"]++;
        if (!faults.length) continue;
        if (!valid) counts.caught++;
        else if (!fault) counts.refusedForUnknownFields++;
        else {
          counts.refused++;
          console.log(`${draft}/${file}: ${group.description}: ${description}: ${fault.message}`);
        }
      }
    }
  }
  console.log(draft, counts);
  refusedInAll += counts.refused;
}
process.exitCode = refusedInAll ? 1 : 0;
