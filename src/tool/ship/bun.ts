/** Finds Bun on this machine, and gets its runtime for other platforms. */
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { parseTar } from "nanotar";
import { ConfigError, messageOf } from "../../base/errors.ts";
import { clip } from "../../base/text.ts";
import { listFolder, makeFolder, readBytes, remove, statOf, withTemporaryFolder } from "../../host/fs/files.ts";
import { ancestors } from "../../host/fs/paths.ts";
import { applyChanges } from "../../host/fs/tree.ts";
import type { Host } from "../../host/host.ts";
import { programsNamed, runToEnd } from "../../host/process/program.ts";
import { type BuildTarget, executableName, findBuildTarget, runtimePackage } from "./targets.ts";

export interface Bun {
  path: string;
  version: string;
  /** The platform that it was itself built for. */
  target: BuildTarget;
}

/** Before this version, Bun cannot trim an executable, and its bytecode may crash on another platform. */
export const OLDEST_BUN = "1.5.0";

const INSTALL_HINT = `npm install --save-dev bun@^${OLDEST_BUN}`;

const DESCRIBE_BUN = `const isMusl = process.platform === "linux" && !process.report.getReport().header.glibcVersionRuntime;
console.log(Bun.version, process.platform + "-" + process.arch + (isMusl ? "-musl" : ""))`;

export async function findBun(host: Host): Promise<Bun> {
  const path = locateBun(host);
  // Bun reads settings from its working folder, so it is started in an empty one.
  const { stdout, failure } = await withTemporaryFolder((cwd) =>
    runToEnd([path, "-e", DESCRIBE_BUN], { cwd, env: host.env }),
  );
  const [version = "", platform = ""] = stdout.trim().split(" ");
  const target = findBuildTarget(platform);
  if (target && version.localeCompare(OLDEST_BUN, "en", { numeric: true }) >= 0) return { path, version, target };
  throw new ConfigError({
    subtype: "missing_bun",
    message: `An executable needs Bun ${OLDEST_BUN} or later for Linux, macOS or Windows. ${path} ${failure ? `failed: ${failure}` : `is ${clip(stdout.trim(), 60)}`}.`,
    hint: INSTALL_HINT,
  });
}

function locateBun(host: Host): string {
  const local = ancestors(host.cwd).map((folder) => join(folder, "node_modules", "bun", "bin", "bun.exe"));
  const found = programsNamed("bun", host)[0] ?? local.find(statOf);
  if (found) return found;
  throw new ConfigError({
    subtype: "missing_bun",
    message: "An executable needs Bun, which is neither on PATH nor in this project.",
    hint: `Install Bun (${INSTALL_HINT}), or leave out --binary and --release to build an npm package.`,
  });
}

/**
 * Puts a target's runtime in `folder`, and returns its path. It comes through the user's npm, so their registry, proxy,
 * credentials and cache apply, and npm checks its integrity. Left to itself, Bun would ignore all of those.
 */
export async function fetchRuntime(host: Host, { version }: Bun, target: BuildTarget, folder: string): Promise<string> {
  const spec = `${runtimePackage(target)}@${version}`;
  const unavailable = (why: string, cause?: unknown) =>
    new ConfigError({
      subtype: "runtime_unavailable",
      message: `Bun's runtime for ${target.name} cannot be fetched: ${why}. Nothing was written.`,
      hint: `Run \`npm pack ${spec}\` to see why, or leave out this target.`,
      cause,
    });
  const downloads = join(folder, "download");
  makeFolder(downloads);
  const argv = ["npm", "pack", spec, "--ignore-scripts", "--loglevel=error", `--pack-destination=${downloads}`];
  const { failure, stderr } = await runToEnd(argv, { cwd: host.cwd, env: host.env });
  // The rest of what npm prints may quote its settings, which hold credentials.
  const code = /^npm (?:error|ERR!) code (\w+)/m.exec(stderr)?.[1];
  if (failure) throw unavailable(`npm could not get ${spec} (${code ?? failure})`);

  const name = executableName("bun", target);
  let content: Buffer;
  try {
    content = extractFile(join(downloads, listFolder(downloads)[0] ?? ""), `package/bin/${name}`);
  } catch (error) {
    throw unavailable(`${spec} cannot be unpacked (${messageOf(error)})`, error);
  }
  remove(downloads);
  await applyChanges(folder, new Map([[name, { content, executable: true }]]));
  return join(folder, name);
}

function extractFile(tarball: string, name: string): Buffer {
  const data = parseTar(new Uint8Array(gunzipSync(readBytes(tarball)))).find((file) => file.name === name)?.data;
  if (!data) throw new Error(`it has no ${name}`);
  return Buffer.from(data.buffer, data.byteOffset, data.length);
}

/** Bun's packages hold no licence text, so this says what an executable includes, and where the terms and sources are. */
export const bunNotice = ({ version }: Bun): string => `Bun ${version} (MIT)

The executable includes the Bun runtime. Bun links other libraries statically, among them JavaScriptCore and parts of
WebKit under the GNU Lesser General Public License, version 2. This page lists them all with their licences, and explains
how to link Bun again with a changed JavaScriptCore:

  https://github.com/oven-sh/bun/blob/bun-v${version}/LICENSE.md

The sources are at https://github.com/oven-sh/bun and https://github.com/oven-sh/webkit.
`;
