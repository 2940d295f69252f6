/** What describes a built app, and the files that make it an npm package. */
import { join } from "node:path";
import type { App } from "../../app/types.ts";
import { isObject, type JsonObject } from "../../base/json.ts";
import { VERSION } from "../../base/version.ts";
import { listFolder, readBytes, statOf } from "../../host/fs/files.ts";
import { reinsRoot } from "../../host/fs/paths.ts";
import type { Api } from "../../model/operation.ts";
import { stringOf } from "../../openapi/parse.ts";
import { type File, jsonText } from "./files.ts";
import { NOTICE_RULE, notices } from "./notices.ts";
import type { Manifest } from "./shipped.ts";

/** What a package and a release say about the app. */
export interface About {
  /** The executable's name. */
  bin: string;
  version: string;
  description: string;
  license?: string;
  homepage?: string;
  repositoryUrl?: string;
}

/** What a built package takes from its project's package.json. */
const INHERITED = [
  "name",
  "keywords",
  "license",
  "author",
  "contributors",
  "homepage",
  "bugs",
  "repository",
  "funding",
  "publishConfig",
];

/** What follows a `+` is left out. npm ignores it, and it does not belong in a file's name or a URL. */
const SEMANTIC_VERSION = /^(0|[1-9]\d*)(\.(0|[1-9]\d*)){2}(-[\da-z.-]+)?(?=\+|$)/i;

/** `project` is the project's package.json. It is empty for a registered app. */
export function describeApp(app: App, project: JsonObject, api?: Api): About {
  const versions = [stringOf(project.version), app.version, api?.version];
  const repositoryUrl = githubUrl(isObject(project.repository) ? project.repository.url : project.repository);
  return {
    // An app's `bin` may be several words, where another program runs it.
    bin: /^\w[\w.-]*$/.test(app.bin) ? app.bin : app.name,
    version: versions.map((version) => SEMANTIC_VERSION.exec(version ?? "")?.[0]).find(Boolean) ?? "0.1.0",
    description:
      stringOf(project.description) ?? app.description ?? `A command-line tool for ${api?.title || app.name}`,
    license: stringOf(project.license),
    homepage: stringOf(project.homepage) ?? repositoryUrl,
    repositoryUrl,
  };
}

/** npm lets a GitHub repository be written as `owner/name`, as `github:owner/name`, or as any URL that Git takes. */
function githubUrl(repository: unknown): string | undefined {
  const pattern = /^(?:github:|(?:[\w+]+:\/\/)?(?:[^/@]+@)?github\.com[:/])?([\w-]+\/[\w.-]+?)(?:\.git)?\/?(?:#.*)?$/;
  const path = pattern.exec(stringOf(repository) ?? "")?.[1];
  return path && `https://github.com/${path}`;
}

const fromReins = (path: string) => readBytes(join(reinsRoot(), path));

/** The chunks of Reins that a built app can reach. The first starts it. */
export const runtimeChunks = (): string[] => JSON.parse(`${fromReins("dist/bin/shipped.json")}`);

export const runtimeFiles = (): File[] => runtimeChunks().map((name) => [`lib/${name}`, fromReins(`dist/bin/${name}`)]);

const README = /^readme(\.(md|markdown|txt|rst))?$/i;
const LICENCE = /^(licen[cs]e|copying|notice)([-_][\w-]+)?(\.(md|txt|rst|lesser))?$/i;

/** The project's README and licences. A project with no README gets a short one. */
export function projectPapers({ bin }: About, root?: string): File[] {
  const inRoot = (name: string) => join(root ?? "", name);
  const names = (root ? listFolder(root) : []).filter(
    (name) => (README.test(name) || LICENCE.test(name)) && statOf(inRoot(name))?.isFile(),
  );
  const files = names.map((name): File => [name, readBytes(inRoot(name))]);
  return names.some((name) => README.test(name)) ? files : [...files, ["README.md", usersReadme(bin)]];
}

/** The licences of Reins and of all that is bundled. `sources` are the files that went into the app's own bundle. */
export function noticesFile(sources: string[], runtimeNotice = ""): File {
  const licences = [
    `Reins ${VERSION}\n\n${fromReins("LICENSE")}`,
    runtimeNotice,
    `${fromReins("dist/THIRD-PARTY-NOTICES")}`,
    notices(sources),
  ];
  return ["THIRD-PARTY-NOTICES", licences.filter(Boolean).join(NOTICE_RULE)];
}

export function packageFiles(about: About, project: JsonObject, manifest: Manifest, papers: File[]): File[] {
  const { bin, version, description } = about;
  const launcher = (readOnly: boolean) =>
    `${fromReins("dist/bin/launch.cjs")}\nexports.launch(${JSON.stringify(manifest)}, ${readOnly});\n`;
  const packageJson = {
    name: manifest.name.toLowerCase(),
    version,
    description,
    ...Object.fromEntries(Object.entries(project).filter(([key]) => INHERITED.includes(key))),
    type: "commonjs",
    engines: { node: ">=20.19" },
    bin: { [bin]: `bin/${bin}.cjs`, [`${bin}-ro`]: `bin/${bin}-ro.cjs` },
    files: ["bin", "lib", "!lib/cache", "skills", ...papers.map(([name]) => name)],
  };
  return [
    ["package.json", jsonText(packageJson)],
    ...papers,
    [`bin/${bin}.cjs`, launcher(false)],
    [`bin/${bin}-ro.cjs`, launcher(true)],
  ];
}

export const usersReadme = (bin: string): string => `# ${bin}

A command-line tool for people and AI agents. Results are JSON on stdout, and errors are JSON on stderr.

\`\`\`sh
${bin} agents            # the guide, with the variables that hold credentials
${bin} search WORDS      # find a command by what it does
${bin} skills sync       # install its skill for the AI agents on this machine
${bin}-ro --help         # the same tool, with every write hidden and refused
\`\`\`

Its npm package needs Node.js 20 or later. Its executables need no Node.js.
`;
