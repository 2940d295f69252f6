/** `reins build`: checks where the build is to go, makes it in the form that was asked for, and writes it. */
import { basename, dirname, join } from "node:path";
import type { Call } from "../../app/types.ts";
import { ValidationError } from "../../base/errors.ts";
import { shellLine } from "../../base/text.ts";
import { confirm } from "../../exec/confirm.ts";
import { remove, statOf } from "../../host/fs/files.ts";
import { applyChanges, type Tree } from "../../host/fs/tree.ts";
import { operationKey } from "../../model/operation.ts";
import { type Bun, bunNotice, findBun } from "./bun.ts";
import { reportProblems } from "./checks.ts";
import { namesText } from "./contents.ts";
import { compileExecutables } from "./executable.ts";
import { checkEmpty, checkReachable, treeOf } from "./files.ts";
import { type Build, gatherBuild } from "./gather.ts";
import { listLostGuards } from "./hidden.ts";
import { FILE_LISTS, writeBuild } from "./output.ts";
import { noticesFile, packageFiles, projectPapers } from "./package.ts";
import { checkDownloadUrl, chooseDownloadUrl, PLACEHOLDER_DOWNLOAD_URL, releaseFiles } from "./release.ts";
import { type BuildTarget, executableName, parseTargets, TARGETS } from "./targets.ts";

interface BuildOptions {
  app: string;
  binary?: boolean;
  release?: boolean;
  target: string[];
  "download-url"?: string;
  "all-problems"?: boolean;
}

/** One form of a build. */
interface Product {
  path: string;
  /** Where a folder of this form lists its files. Absent for a single file. */
  fileList?: string;
  /** Writes it, and returns its part of the command's result. */
  write(build: Build): Promise<object>;
}

export async function buildApp(call: Call, options: BuildOptions): Promise<object> {
  const product = await chooseProduct(call, options);
  await checkDestination(call, product);
  const build = await gatherBuild(call.session.host, options.app, product.path);
  const written = await product.write(build);

  const { app, document, bundle } = build;
  const names = bundle && app.document?.names;
  if (names && document)
    await applyChanges(dirname(names), treeOf([[basename(names), namesText(document.compiled.names)]]));
  return {
    name: app.name,
    path: product.path,
    commands: (document?.catalog.meta.commands ?? 0) + app.commands.size,
    names,
    ...reportDocument(build, options["all-problems"]),
    ...written,
  };
}

function reportDocument({ app, document }: Build, allProblems?: boolean): object | undefined {
  if (!document) return undefined;
  const { compiled, operations, settings } = document;
  const dropped = new Set(operations.dropped);
  const called = compiled.hidden.filter((operation) => !dropped.has(operation)).map(operationKey);
  return {
    document: settings.source ? "kept fresh" : "fixed",
    hidden_but_called: called.length ? called : undefined,
    ...reportProblems(app, compiled, listLostGuards(operations), allProblems),
  };
}

async function chooseProduct(call: Call, options: BuildOptions): Promise<Product> {
  const { binary, release, "download-url": givenUrl } = options;
  const out = requireOut(call);
  const asked = parseTargets(options.target);
  if (asked.length && !binary && !release) throw needsFlag(call, "--target", "binary");
  if (givenUrl !== undefined && !release) throw needsFlag(call, "--download-url", "release");
  if (!binary && !release) return npmPackage(out);

  const downloadUrl = givenUrl === undefined ? undefined : checkDownloadUrl(givenUrl);
  const bun = await findBun(call.session.host);
  if (release) return releaseFolder(call, out, bun, asked.length ? asked : TARGETS, downloadUrl);
  if (asked.length > 1) return executablesFolder(call, out, bun, asked);
  return oneExecutable(call, out, bun, asked[0] ?? bun.target);
}

function requireOut({ options, files }: Call): string {
  if (options.out && options.out !== "-") return files.resolve(options.out, "--out");
  const hint = `${options.hints?.repeat({ remove: "out" })} --out PATH`;
  throw new ValidationError({ subtype: "missing_flag", message: "--out must say where to put the build.", hint });
}

const needsFlag = ({ options }: Call, given: string, needed: string) =>
  new ValidationError({
    subtype: "missing_flag",
    message: `${given} needs --${needed}.`,
    hint: options.hints?.repeat({ add: needed }),
  });

async function checkDestination(call: Call, { path, fileList }: Product): Promise<void> {
  checkReachable(path);
  if (statOf(join(path, fileList ?? ""))?.isFile()) return confirm(call, `replace ${path}`);
  if (fileList) return checkEmpty(path);
  if (!statOf(path)) return;
  throw new ValidationError({
    message: `For one executable, --out names a file, and ${path} is not one.`,
    hint: `--out ${shellLine([join(path, "NAME")])}`,
  });
}

function npmPackage(path: string): Product {
  const fileList = FILE_LISTS.package;
  async function write({ about, project, manifest, tree, root, bundle }: Build) {
    const papers = [...projectPapers(about, root), noticesFile(bundle?.sources ?? [])];
    await writeBuild(path, new Map([...tree, ...treeOf(packageFiles(about, project, manifest, papers))]), fileList);
    remove(join(path, "lib/cache"));
    return { next: `npm install --global --install-links ${shellLine([path])}` };
  }
  return { path, fileList, write };
}

function oneExecutable({ session }: Call, out: string, bun: Bun, target: BuildTarget): Product {
  const path = statOf(out)?.isDirectory() ? out : executableName(out, target);
  async function write(build: Build) {
    for await (const [, file] of compileExecutables(session.host, bun, build, [target]))
      await applyChanges(dirname(path), new Map([[basename(path), file]]));
    return { target: target.name, next: target === bun.target ? `${shellLine([path])} --help` : undefined };
  }
  return { path, write };
}

function executablesFolder({ session }: Call, path: string, bun: Bun, targets: BuildTarget[]): Product {
  const fileList = FILE_LISTS.executables;
  async function write(build: Build) {
    const files: Tree = treeOf([noticesFile(build.bundle?.sources ?? [], bunNotice(bun))]);
    for await (const [target, file] of compileExecutables(session.host, bun, build, targets))
      files.set(executableName(`${build.about.bin}-${target.name}`, target), file);
    await writeBuild(path, files, fileList);
    return { files: [...files.keys()] };
  }
  return { path, fileList, write };
}

function releaseFolder({ session }: Call, path: string, bun: Bun, targets: BuildTarget[], givenUrl?: string): Product {
  const fileList = FILE_LISTS.executables;
  async function write(build: Build) {
    const { about, root, bundle, snapshot } = build;
    const downloadUrl = chooseDownloadUrl(givenUrl, about);
    const papers = treeOf([...projectPapers(about, root), noticesFile(bundle?.sources ?? [], bunNotice(bun))]);
    const executables = compileExecutables(session.host, bun, build, targets);
    const files = await releaseFiles({ about, downloadUrl, papers, snapshot, executables });
    await writeBuild(path, files, fileList);
    const next =
      downloadUrl === PLACEHOLDER_DOWNLOAD_URL
        ? "The installers hold a placeholder URL. Before you publish them, build again with --download-url URL."
        : `Upload the files to ${downloadUrl}/`;
    return { version: about.version, files: [...files.keys()], download_url: downloadUrl, next };
  }
  return { path, fileList, write };
}
