/** The files of a release: an archive for each target, their checksums, and the installers. */
import { createHash } from "node:crypto";
import { gzipSync } from "node:zlib";
import { zipSync } from "fflate";
import { createTar } from "nanotar";
import { ValidationError } from "../../base/errors.ts";
import { checkTypedUrl } from "../../config/endpoint.ts";
import type { Tree, TreeFile } from "../../host/fs/tree.ts";
import { treeOf } from "./files.ts";
import { type Archive, installerFiles } from "./installers.ts";
import type { About } from "./package.ts";
import { SNAPSHOT_FILE } from "./shipped.ts";
import { type BuildTarget, executableName } from "./targets.ts";

export const PLACEHOLDER_DOWNLOAD_URL = "https://downloads.example.com";

/** Returns where the archives will be: the URL that was given, else the release's page in a GitHub repository. */
export function chooseDownloadUrl(given: string | undefined, { repositoryUrl, version }: About): string {
  if (given !== undefined) return given;
  return repositoryUrl?.startsWith("https://github.com/")
    ? `${repositoryUrl}/releases/download/v${version}`
    : PLACEHOLDER_DOWNLOAD_URL;
}

export function checkDownloadUrl(text: string): string {
  const url = new URL(checkTypedUrl(text, "--download-url"));
  if (!url.search && !url.hash) return url.href.replace(/\/+$/, "");
  throw new ValidationError({ message: "--download-url names a folder, so it cannot have a query or a fragment." });
}

export function tarball(tree: Tree): Buffer {
  const entries = [...tree].map(([name, { content, executable }]) => ({
    name,
    data: content,
    attrs: { mode: executable ? "755" : "644", uid: 0, gid: 0 },
  }));
  return gzipSync(createTar(entries));
}

const zip = (tree: Tree) =>
  Buffer.from(zipSync(Object.fromEntries([...tree].map(([name, { content }]) => [name, content]))));

const sha256 = (content: Buffer) => createHash("sha256").update(content).digest("hex");

interface ReleaseParts {
  about: About;
  downloadUrl: string;
  /** The README and the licences, which every archive holds. */
  papers: Tree;
  snapshot: string;
  executables: AsyncIterable<[BuildTarget, TreeFile]>;
}

export async function releaseFiles({ about, downloadUrl, papers, snapshot, executables }: ReleaseParts): Promise<Tree> {
  const files: Tree = new Map();
  const archives: Archive[] = [];
  for await (const [target, executable] of executables) {
    const contents = new Map([[executableName(about.bin, target), executable], ...papers]);
    const isZip = target.system === "windows";
    const name = `${about.bin}-${about.version}-${target.name}${isZip ? ".zip" : ".tar.gz"}`;
    const content = isZip ? zip(contents) : tarball(contents);
    files.set(name, { content });
    archives.push({ target, name, sha256: sha256(content) });
  }
  const installers = installerFiles({ ...about, downloadUrl, archives });
  for (const [name, file] of treeOf([...installers, [SNAPSHOT_FILE, snapshot]])) files.set(name, file);
  const checksums = [...files].map(([name, { content }]) => `${sha256(content)}  ${name}\n`);
  return files.set("SHA256SUMS", { content: Buffer.from(checksums.join("")) });
}
