/** The text of a new project. */

import { variableName } from "../../base/text.ts";
import { isAbsoluteUrl } from "../../base/url.ts";
import { VERSION } from "../../base/version.ts";
import type { Commands } from "../../declare/define-plugin.ts";
import { reinsRoot } from "../../host/process/modules.ts";
import { objectOf } from "../../openapi/parse.ts";
import { type File, jsonText, packageIn } from "./files.ts";

export const VENDORED = `vendor/reins-${VERSION}.tgz`;
export const FIRST_VERSION = "0.1.0";
export const PLACEHOLDER_URL = "https://api.example.com";

export interface Project {
  name: string;
  description: string;
  baseUrl: string;
  /** The document: a URL, or a path in the project. */
  source?: string;
}

const quoted = JSON.stringify;

/** A project with a document has real commands already, so its sample is one that suits any API. */
const SAMPLES = {
  get: {
    description: "Show one item",
    argument: { name: "id", description: "The item's id" },
    imports: "defineCommand, path",
    run: [`const { data } = await ctx.get(path\`/items/\${id}\`);`, "return { data };"],
    test: { value: "a/1", path: "/items/a%2F1", data: `{ name: "Lamp" }` },
  },
  ping: {
    description: "Time a GET request to the API",
    argument: { name: "route", description: "A path below the base URL" },
    imports: "defineCommand",
    run: [
      "const start = Date.now();",
      "const { status } = await ctx.get(route);",
      "return { data: { status, milliseconds: Date.now() - start } };",
    ],
    test: { value: "/", path: "/", data: "{ status: 200 }" },
  },
};

const sampleWord = (hasDocument: boolean) => (hasDocument ? "ping" : "get");

/** The sample as its source declares it, for the skill. Zod is not at hand until the project is installed. */
export function sampleCommand(hasDocument: boolean): Commands {
  const word = sampleWord(hasDocument);
  const { description, argument } = SAMPLES[word];
  const input = () => ({
    type: "object",
    properties: { [argument.name]: { type: "string", description: argument.description } },
    required: [argument.name],
  });
  const schema = { "~standard": { validate: (value: unknown) => ({ value }), jsonSchema: { input } } };
  return {
    [word]: {
      description,
      args: { schema, pos: [argument.name] },
      policy: { mode: "read" },
      run: () => ({ data: null }),
    },
  };
}

export function projectFiles(project: Project): File[] {
  const word = sampleWord(!!project.source);
  return [
    ["package.json", packageJson(project)],
    ["tsconfig.json", TSCONFIG],
    [".gitignore", "/node_modules\n/dist\n.env\n!/vendor/*.tgz\n"],
    ["README.md", readme(project, word)],
    ["src/index.ts", entry(project, word)],
    [`src/commands/${word}.ts`, command(word)],
    [`test/${word}.test.ts`, test(project, word)],
  ];
}

type Word = keyof typeof SAMPLES;

function packageJson({ name, description }: Project): string {
  const versions = objectOf(packageIn(reinsRoot()).devDependencies);
  const tools = ["@types/node", "rolldown", "typescript", "vitest", "zod"].map((tool) => [tool, versions[tool]]);
  return jsonText({
    ...{ name, version: FIRST_VERSION, description, private: true, type: "module" },
    bin: { [name]: `dist/bin/${name}.cjs`, [`${name}-ro`]: `dist/bin/${name}-ro.cjs` },
    scripts: {
      build: "tsc && reins build src/index.ts --out dist --yes",
      start: `node dist/bin/${name}.cjs`,
      test: "vitest run",
      skill: `npm run --silent build && node dist/bin/${name}.cjs skills gen --dir skills`,
    },
    devDependencies: { ...Object.fromEntries(tools), reins: `file:${VENDORED}` },
  });
}

const TSCONFIG = jsonText({
  compilerOptions: {
    ...{ target: "es2023", module: "preserve", types: ["node"], strict: true },
    ...{ allowImportingTsExtensions: true, skipLibCheck: true, noEmit: true },
  },
  include: ["src", "test"],
});

const entry = ({ name, description, baseUrl, source }: Project, word: Word) => `import { defineCli } from "reins";
import about from "../package.json" with { type: "json" };
import { ${word} } from "./commands/${word}.ts";

// The build runs this app. Tests import it.
export default defineCli({
  name: ${quoted(name)},
  description: ${quoted(description)},
  version: about.version,
  baseUrl: ${quoted(baseUrl)},${source ? `\n  openapi: { source: ${quoted(source)} },` : ""}
  skillsDir: "skills",
  commands: { ${word} },
});
`;

function command(word: Word): string {
  const { description, argument, imports, run } = SAMPLES[word];
  return `import { ${imports} } from "reins";
import { z } from "zod";

export const ${word} = defineCommand({
  description: ${quoted(description)},
  args: { schema: z.object({ ${argument.name}: z.string().describe(${quoted(argument.description)}) }), pos: ["${argument.name}"] },
  policy: { mode: "read" },
  async run(ctx, { ${argument.name} }) {
    ${run.join("\n    ")}
  },
});
`;
}

function test({ name, source = "" }: Project, word: Word): string {
  const { value, path, data } = SAMPLES[word].test;
  const prefix = variableName(name);
  const reply = isAbsoluteUrl(source)
    ? `// Nothing reaches the network, so the document is answered here too.
const document = { openapi: "3.0.3", info: { title: "Test", version: "1" }, paths: { "/": { get: {} } } };
const reply = ({ url }: SentRequest) => ({ json: url.startsWith("https://api.test") ? { name: "Lamp" } : document });`
    : `const reply = () => ({ json: { name: "Lamp" } });`;
  return `import { runCli${isAbsoluteUrl(source) ? ", type SentRequest" : ""} } from "reins/testing";
import { expect, test } from "vitest";
import app from "../src/index.ts";

const env = { ${prefix}_BASE_URL: "https://api.test" };
${reply}

test("${word} sends one request, and prints its result", async () => {
  const { stdout, exitCode, requests } = await runCli(app, ["${word}", "${value}"], { env, reply });
  expect(exitCode).toBe(0);
  expect(requests.at(-1)).toMatchObject({ method: "GET", url: "https://api.test${path}" });
  expect(JSON.parse(stdout).data).toMatchObject(${data});
});

test("${word} is refused without its argument", async () => {
  const { stderr, exitCode } = await runCli(app, ["${word}"], { env, reply });
  expect(exitCode).toBe(2);
  expect(JSON.parse(stderr).error.type).toBe("validation");
});
`;
}

const readme = ({ name, source }: Project, word: Word) => `# ${name}

A command-line tool for people and AI agents, made with Reins.

\`\`\`sh
npm install
npm test
npm run build           # type-checks, and writes a self-contained npm package to dist/
npm start -- --help     # runs that build
npm run skill           # brings skills/${name}/ up to date
\`\`\`

To add a command, copy \`src/commands/${word}.ts\`, and list it under \`commands\` in \`src/index.ts\`. That file also has the API's \`baseUrl\`. \`npm start -- agents\` names the variables that hold credentials.
${source ? `\nEach operation of the OpenAPI document is a command too. Commit \`${name}.names.json\`: it keeps their names from changing when the document does.\n` : ""}
## Shipping

\`\`\`sh
npm pack ./dist                                       # a tarball that needs only Node.js
npx reins build src/index.ts --binary --out ${name}    # one executable; making it needs Bun
\`\`\`

\`${VENDORED}\` is the project's copy of Reins, so commit it. To upgrade, put a newer tarball in \`vendor/\` and \`npm install --save-dev\` it.
`;
