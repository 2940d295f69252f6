import { dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { ValidationError } from "../../base/errors.ts";
import { isPresent, isReadable, isWritable, listFolder, openFile, statOf } from "../../host/fs/files.ts";
import { recordInstall } from "../../host/fs/installs.ts";
import { reinsRoot } from "../../host/fs/paths.ts";
import { applyChanges } from "../../host/fs/tree.ts";
import type { Host } from "../../host/host.ts";
import { isWindows, programsNamed, searchPath } from "../../host/process/program.ts";
import { foldersOf, type Launch } from "../registry.ts";
import { treeOf } from "./files.ts";

/** A shell runs these itself, so a launcher of such a name would never be reached. */
const SHELL_WORDS =
  /^(alias|bg|case|cd|do|done|eval|exec|exit|export|fg|for|history|if|jobs|read|set|source|time|type|wait)$/;

/** Every launcher holds this, so that a later `link` can tell it from another program. */
const signature = (app: string) => `Reins launcher v1 for the app "${app}".`;

export async function linkApp(
  host: Host,
  { name, dir, as }: { name: string; dir?: string; as?: string },
): Promise<object> {
  const folder = dir === undefined ? defaultFolder(host) : resolve(host.cwd, dir);
  const bins = [as ?? name, `${as ?? name}-ro`];
  const reins = join(reinsRoot(), "dist/bin/reins.cjs");
  const files = treeOf(bins.flatMap((bin, index) => launcher(reins, name, { bin, readOnly: index > 0 })));
  const paths = [...files.keys()].map((file) => join(folder, file));

  const taken = (message: string) =>
    new ValidationError({ subtype: "name_taken", message, hint: `reins link ${name} --as ${bins[0]}-api` });
  if (/-ro$/i.test(as ?? name))
    throw taken(`"${bins[0]}" could write, and a name that ends in -ro is for a launcher that cannot.`);
  const isForeign = (path: string) => isPresent(path) && !isLauncher(path, name);
  const overwritten = paths.find(isForeign);
  if (overwritten) throw taken(`${overwritten} exists, and is not a launcher of ${name}.`);
  for (const bin of bins) {
    const shadowed = programsNamed(bin, host, [folder, ...searchPath(host)]).find(isForeign);
    if (shadowed) throw taken(`"${bin}" would shadow ${shadowed}, or be hidden by it.`);
    if (SHELL_WORDS.test(bin)) throw taken(`"${bin}" is a command of the shell itself.`);
  }

  await recordInstall(foldersOf(host, name).state, "launchers", folder);
  await applyChanges(folder, files);
  const isOnPath = searchPath(host).includes(folder);
  return { name, launchers: paths, on_path: isOnPath, next: isOnPath ? `${bins[0]} --help` : `Add ${folder} to PATH.` };
}

function isLauncher(path: string, app: string): boolean {
  const file = statOf(path)?.isFile() ? openFile(path) : undefined;
  try {
    return !!file?.read(0, 200).includes(signature(app));
  } finally {
    file?.close();
  }
}

/** Finds an app's launchers, under any name: in the given folders, in the default one, and on PATH. */
export function findLaunchers(host: Host, app: string, linkedIn: string[]): string[] {
  const folders = new Set([...linkedIn, userFolder(host), ...searchPath(host).filter(isWritable)]);
  const paths = [...folders].flatMap((folder) => {
    const names = listFolder(folder);
    // Launchers come in pairs, so a large folder of programs need not be read.
    const bins = [app, ...names.filter((name) => name.endsWith("-ro")).map((name) => name.slice(0, -3))];
    const candidates = linkedIn.includes(folder)
      ? names
      : names.filter((name) => bins.includes(name.replace(/(-ro)?(\.cmd|\.ps1)?$/, "")));
    return candidates.map((name) => join(folder, name));
  });
  return paths.filter((path) => isReadable(path) && isLauncher(path, app));
}

const userFolder = (host: Host) => join(host.home, ".local", "bin");

function defaultFolder(host: Host): string {
  const own = userFolder(host);
  if (searchPath(host).includes(own)) return own;
  // A project's node_modules/.bin is on PATH only while npm runs a script.
  const reins = programsNamed("reins", host).find((path) => !path.includes("node_modules"));
  return reins && isWritable(dirname(reins)) ? dirname(reins) : own;
}

/** One launcher's files. The app's name goes first, so no argument can choose another app. */
export function launcher(
  reins: string,
  app: string,
  launch: Required<Launch>,
  windows = isWindows,
): [string, string][] {
  const script = `#!/usr/bin/env node
// ${signature(app)}
const start = ({ run }) => run([${JSON.stringify(app)}, ...process.argv.slice(2)], ${JSON.stringify(launch)});
// Below a package.json that says so, this file is an ES module.
if (typeof require === "function") start(require(${JSON.stringify(reins)}));
else import(${JSON.stringify(pathToFileURL(reins).href)}).then((module) => start(module.default));
`;
  const { bin } = launch;
  if (!windows) return [[bin, script]];
  // Git Bash runs the script itself. PowerShell has a file of its own, since cmd.exe would read the arguments again.
  const cmd = [`@rem ${signature(app)}`, `@node "%~dp0${bin}" %*`];
  const powershell = [
    `# ${signature(app)}`,
    `if ($MyInvocation.ExpectingInput) { $input | & node "$PSScriptRoot/${bin}" $args }`,
    `else { & node "$PSScriptRoot/${bin}" $args }`,
    "exit $LASTEXITCODE",
  ];
  return [
    [bin, script],
    [`${bin}.cmd`, `${cmd.join("\r\n")}\r\n`],
    [`${bin}.ps1`, `${powershell.join("\r\n")}\r\n`],
  ];
}
