import { execFile, spawn, spawnSync } from "node:child_process";
import { accessSync, constants } from "node:fs";
import { delimiter, isAbsolute, join, resolve } from "node:path";
import { fileFault, statOf } from "../fs/files.ts";
import type { Host } from "../host.ts";

/** What a program prints. It is run without a shell and without stdin. */
export function runForOutput(
  [program = "", ...args]: string[],
  options: { cwd: string; env: Host["env"]; timeout: number },
): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = execFile(program, args, { ...options, killSignal: "SIGKILL" }, (error, stdout) => {
      if (!error) return resolve(stdout);
      // Node.js' own message quotes the arguments and stderr, either of which may hold a secret.
      const ending = error.killed
        ? `it took over ${options.timeout / 1000} s`
        : `it ended with ${error.signal ?? `exit code ${error.code}`}`;
      reject(new Error(`${typeof error.code === "string" ? fileFault(error) : ending}.`));
    });
    child.stdin?.end();
  });
}

/** Runs a program to its end, and returns what it said if it failed. */
export function runForError(program: string, argv: string[], cwd: string): string | undefined {
  const { status, error, stderr } = spawnSync(program, argv, { cwd, encoding: "utf8" });
  return status === 0 ? undefined : (error?.message ?? stderr.trim());
}

const OPENERS: Record<string, string[]> = { darwin: ["open"], win32: ["rundll32", "url.dll,FileProtocolHandler"] };

/** Shows a page, if `BROWSER` names a program or the user is at this machine's desktop. */
export function openBrowser(url: string, { env, stderr }: Host): void {
  const desktop = OPENERS[process.platform] ?? (env.DISPLAY || env.WAYLAND_DISPLAY ? ["xdg-open"] : []);
  const [program, ...args] = env.BROWSER ? [env.BROWSER] : stderr.isTerminal && !env.SSH_CONNECTION ? desktop : [];
  if (!program) return;
  spawn(program, [...args, url], { env, stdio: "ignore", detached: true })
    .on("error", () => {}) // The link is printed as well.
    .unref();
}

export const isWindows = process.platform === "win32";

/** The folders on `PATH`, less any that depend on the working folder. */
export const searchPath = ({ env }: Host): string[] =>
  (env.PATH ?? "")
    .split(delimiter)
    .filter(isAbsolute)
    .map((folder) => resolve(folder));

/** Every program of a name in these folders, in the order in which a shell would try them. */
export function programsNamed(name: string, host: Host, folders = searchPath(host)): string[] {
  const endings = isWindows ? (host.env.PATHEXT ?? ".COM;.EXE;.BAT;.CMD").toLowerCase().split(";") : [""];
  return folders.flatMap((folder) => endings.map((ending) => join(folder, name + ending))).filter(isProgram);
}

function isProgram(path: string): boolean {
  try {
    const stats = statOf(path);
    return !!stats?.isFile() && (isWindows || !!(stats.mode & 0o111));
  } catch {
    return false; // A shell passes over a folder that it may not enter.
  }
}

export function isWritable(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
