/** The files that make a built app an npm package. */

import { join } from "node:path";
import type { App } from "../../app/types.ts";
import type { JsonObject } from "../../base/json.ts";
import { hasDotSegment } from "../../base/url.ts";
import { VERSION } from "../../base/version.ts";
import { readBytes, remove, statOf } from "../../host/fs/files.ts";
import { stored } from "../../host/fs/stored.ts";
import { applyChanges, type Changes, type Tree } from "../../host/fs/tree.ts";
import { reinsRoot } from "../../host/process/modules.ts";
import type { Api } from "../../model/operation.ts";
import { type File, jsonText } from "./files.ts";
import { NOTICE_RULE, notices } from "./notices.ts";
import type { Manifest } from "./shipped.ts";

const MARK = "lib/build.json";

/** What a built package takes from its project's package.json. */
const INHERITED = [
  "name",
  "version",
  "description",
  "keywords",
  "license",
  "author",
  "homepage",
  "bugs",
  "publishConfig",
];

const fromReins = (path: string) => readBytes(join(reinsRoot(), path));

/** The chunks of Reins that a built app can reach. The first starts it. */
export const runtimeChunks = (): string[] => JSON.parse(`${fromReins("dist/bin/shipped.json")}`);

export const runtimeFiles = (): File[] => runtimeChunks().map((name) => [`lib/${name}`, fromReins(`dist/bin/${name}`)]);

export const isBuiltPackage = (folder: string): boolean => !!statOf(join(folder, MARK));

/** A build lists its files, so that the next one removes those, and nothing that someone has put among them. */
export async function writePackage(out: string, tree: Tree): Promise<void> {
  const mark = stored<{ files?: string[] }>(join(out, MARK), 1, ({ files = [] }) => Array.isArray(files));
  const earlier = (await mark.read())?.files ?? [];
  const changes: Changes = new Map(tree);
  for (const path of earlier)
    if (!tree.has(path) && !hasDotSegment(path) && statOf(join(out, path))?.isFile()) changes.set(path, undefined);
  changes.set(MARK, { content: Buffer.from(jsonText({ version: 1, reins: VERSION, files: [...tree.keys()] })) });
  remove(join(out, "lib/cache"));
  await applyChanges(out, changes);
}

export function packageFiles(
  { app, project, sources }: { app: App; project: JsonObject; sources: string[] },
  manifest: Manifest,
  api?: Api,
): File[] {
  // An app's `bin` may be several words, where another program runs it.
  const bin = /^\w[\w.-]*$/.test(app.bin) ? app.bin : app.name;
  const bins = [bin, `${bin}-ro`];
  const version = [app.version, api?.version].find((one) => /^(0|[1-9]\d*)(\.(0|[1-9]\d*)){2}$/.test(one ?? ""));
  const description = app.description ?? `A command-line tool for ${api?.title || app.name}`;
  const launcher = (readOnly: boolean) =>
    `${fromReins("dist/bin/launch.cjs")}\nexports.launch(${JSON.stringify(manifest)}, ${readOnly});\n`;
  const about = {
    ...{ name: app.name.toLowerCase(), version: version ?? "0.1.0", description },
    ...Object.fromEntries(Object.entries(project).filter(([key]) => INHERITED.includes(key))),
    type: "commonjs",
    engines: { node: ">=20" },
    bin: Object.fromEntries(bins.map((name) => [name, `bin/${name}.cjs`])),
    files: ["bin", "lib", "!lib/cache", "skills", "THIRD-PARTY-NOTICES"],
  };
  const licences = [
    `Reins ${VERSION}\n\n${fromReins("LICENSE")}`,
    `${fromReins("dist/THIRD-PARTY-NOTICES")}`,
    notices(sources),
  ];
  return [
    ["package.json", jsonText(about)],
    ["README.md", readme(bin)],
    ["THIRD-PARTY-NOTICES", licences.filter(Boolean).join(NOTICE_RULE)],
    ...bins.map((name, index): File => [`bin/${name}.cjs`, launcher(index > 0)]),
  ];
}

const readme = (bin: string) => `# ${bin}

It needs Node.js 20 or later. Results are JSON on stdout, and errors are JSON on stderr.

\`\`\`sh
${bin} agents            # the guide, with the variables that hold credentials
${bin} search WORDS      # find a command by what it does
${bin} skills sync       # install its skill for the AI agents on this machine
${bin}-ro --help         # the same tool, with every write hidden and refused
\`\`\`
`;
