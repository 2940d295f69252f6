/** The text of a new project. */

import { variableName } from "../../base/text.ts";
import { isAbsoluteUrl } from "../../base/url.ts";
import { VERSION } from "../../base/version.ts";
import { namesFile } from "../../catalog/source.ts";
import type { Commands } from "../../declare/define-plugin.ts";
import { reinsRoot } from "../../host/fs/paths.ts";
import { objectOf } from "../../openapi/parse.ts";
import { snapshotText } from "../diff/snapshot.ts";
import { OLDEST_BUN } from "./bun.ts";
import { type File, jsonText, packageIn } from "./files.ts";
import { usersReadme } from "./package.ts";

export const VENDORED = `vendor/reins-${VERSION}.tgz`;
export const TYPES_FILE = "src/operations.d.ts";
export const FIRST_VERSION = "0.1.0";
export const PLACEHOLDER_URL = "https://api.example.com";

/** The list of the last release's commands, which `npm version` saves and `npm test` compares with. */
const RELEASED = "released.json";

/** Each is a path or a URL. */
export interface DocumentPaths {
  source: string;
  overlay?: string;
}

export interface Project {
  name: string;
  description: string;
  baseUrl: string;
  /** Its paths are in the project. */
  openapi?: DocumentPaths;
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

/** The sample as its source declares it, for the skill. Zod is not available until the project is installed. */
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
  const word = sampleWord(!!project.openapi);
  return [
    ["package.json", packageJson(project)],
    ["tsconfig.json", TSCONFIG],
    [".gitignore", "/node_modules\n/dist\n/release\n.env\n!/vendor/*.tgz\n"],
    ["README.md", readme(project, word)],
    [RELEASED, snapshotText({ name: project.name, context: [], commands: [], schemas: {} })],
    [".github/workflows/release.yml", WORKFLOW],
    ["src/index.ts", entry(project, word)],
    [`src/commands/${word}.ts`, command(word)],
    [`test/${word}.test.ts`, test(project, word)],
  ];
}

type Word = keyof typeof SAMPLES;

function packageJson({ name, description, openapi }: Project): string {
  const versions = objectOf(packageIn(reinsRoot()).devDependencies);
  const tools = ["@types/node", "rolldown", "typescript", "vitest", "zod"].map((tool) => [tool, versions[tool]]);
  return jsonText({
    name,
    version: FIRST_VERSION,
    description,
    private: true,
    type: "module",
    bin: { [name]: `dist/bin/${name}.cjs`, [`${name}-ro`]: `dist/bin/${name}-ro.cjs` },
    scripts: {
      types: openapi && `reins types src/index.ts --out ${TYPES_FILE}`,
      build: `${openapi ? "npm run --silent types && " : ""}tsc && reins build src/index.ts --out dist --yes`,
      start: `node dist/bin/${name}.cjs`,
      test: "vitest run",
      posttest: "npm run --silent diff -- --check --pick breaking",
      diff: `reins diff ${RELEASED} src/index.ts`,
      // npm runs this in `npm version`, after it has changed the version and before it commits and tags.
      version: [
        "vitest run",
        "npm run --silent build",
        `npm run --silent diff -- --markdown --out RELEASE_NOTES.md --save ${RELEASED} --yes`,
        ["git add RELEASE_NOTES.md", RELEASED, ...(openapi ? [namesFile(name), TYPES_FILE] : [])].join(" "),
      ].join(" && "),
      release: `npx --yes --package=bun@~${OLDEST_BUN} -- reins build src/index.ts --release --out release --yes`,
      skill: `npm run --silent build && node dist/bin/${name}.cjs skills gen --dir skills`,
    },
    devDependencies: { ...Object.fromEntries(tools), reins: `file:${VENDORED}` },
  });
}

const TSCONFIG = jsonText({
  compilerOptions: {
    target: "es2023",
    module: "preserve",
    types: ["node"],
    strict: true,
    allowImportingTsExtensions: true,
    skipLibCheck: true,
    noEmit: true,
  },
  include: ["src", "test"],
});

const openapiOption = ({ source, overlay }: DocumentPaths) =>
  `\n  openapi: { source: ${quoted(source)}${overlay ? `, overlay: ${quoted(overlay)}` : ""} },`;

const entry = ({ name, description, baseUrl, openapi }: Project, word: Word) => `import { defineCli } from "reins";
import about from "../package.json" with { type: "json" };
import { ${word} } from "./commands/${word}.ts";

// The build runs this app. Tests import it.
export default defineCli({
  name: ${quoted(name)},
  description: ${quoted(description)},
  version: about.version,
  baseUrl: ${quoted(baseUrl)},${openapi ? openapiOption(openapi) : ""}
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

const ITEM = `{ json: { name: "Lamp" } }`;

/** A test answers every request itself, including those for a remote document or overlay. */
function testReply({ source = "", overlay }: Partial<DocumentPaths> = {}): string {
  if (![source, overlay ?? ""].some(isAbsoluteUrl)) return `const reply = () => (${ITEM});`;
  if (overlay)
    return `// The overlay must match the real document, so that is downloaded. No other request reaches the network.
const reply = async ({ url }: SentRequest) =>
  url.startsWith("https://api.test") ? ${ITEM} : { body: await (await fetch(url)).text() };`;
  return `// Nothing reaches the network, so the document is answered here too.
const document = { openapi: "3.0.3", info: { title: "Test", version: "1" }, paths: { "/": { get: {} } } };
const reply = ({ url }: SentRequest) => (url.startsWith("https://api.test") ? ${ITEM} : { json: document });`;
}

function test({ name, openapi }: Project, word: Word): string {
  const { value, path, data } = SAMPLES[word].test;
  const prefix = variableName(name);
  const reply = testReply(openapi);
  return `import { runCli${reply.includes("SentRequest") ? ", type SentRequest" : ""} } from "reins/testing";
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

const readme = ({ name, openapi }: Project, word: Word) => `${usersReadme(name)}
## Developing

\`\`\`sh
npm install
npm test                # also fails if a change would break users of the last release
npm run build           # type-checks, and writes a self-contained npm package to dist/
npm start -- --help     # runs that build
npm run diff            # lists what has changed since the last release
npm run skill           # brings skills/${name}/ up to date
\`\`\`

To add a command, copy \`src/commands/${word}.ts\`, and list it under \`commands\` in \`src/index.ts\`. That file also has the API's \`baseUrl\`.
${openapi ? `\nEach operation of the OpenAPI document is a command too. Commit \`${namesFile(name)}\`: it keeps their names from changing when the document does. \`npm run types\`, which the build runs too, updates the types of \`ctx.call\` in \`${TYPES_FILE}\`.\n` : ""}
\`${VENDORED}\` is the project's copy of Reins, so commit it. To upgrade, put a newer tarball in \`vendor/\` and \`npm install --save-dev\` it.

## Releasing

\`\`\`sh
npm version minor       # or major, to accept a breaking change. Writes RELEASE_NOTES.md and ${RELEASED}, and tags
git push --follow-tags  # on GitHub, the workflow builds and publishes the release
npm run release         # or build it here: executables for every platform, in release/
npm pack ./dist         # a tarball that needs only Node.js
\`\`\`

This README and a \`LICENSE\` file beside it are shipped with every build.
`;

const WORKFLOW = `name: Test and release

on:
  push:
    branches: ["**"]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: npm ci
      # This includes \`reins diff --check\` against the last release.
      - run: npm test
      - run: npm run build

  release:
    if: github.ref_type == 'tag'
    needs: test
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - name: Check that npm version made the tag
        run: |
          if [ "v$(jq --raw-output .release ${RELEASED})" != "$GITHUB_REF_NAME" ]; then
            echo "::error::${RELEASED} is not that of $GITHUB_REF_NAME. Make the tag with npm version."
            exit 1
          fi
      - run: npm ci
      - name: Build for every platform
        run: npm run release -- --download-url "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME"
      - name: Publish
        env:
          GH_TOKEN: \${{ github.token }}
        run: |
          flags=(--verify-tag --notes-file RELEASE_NOTES.md)
          if [[ "$GITHUB_REF_NAME" == *-* ]]; then flags+=(--prerelease); fi
          gh release create "$GITHUB_REF_NAME" release/* "\${flags[@]}"
`;
