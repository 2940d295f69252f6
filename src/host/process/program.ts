/** Finds and starts other programs. */
import { once } from "node:events";
import { delimiter, isAbsolute, join, resolve } from "node:path";
import type { Readable } from "node:stream";
// On Windows, Node.js neither looks for a `.cmd` file nor starts one. This library does both, and quotes for cmd.exe.
import spawn from "cross-spawn";
import { fileFault, statOf } from "../fs/files.ts";
import type { Host } from "../host.ts";

interface RunOptions {
  cwd: string;
  env: Host["env"];
  /** In milliseconds. */
  timeout?: number;
}

export interface ProgramResult {
  stdout: string;
  stderr: string;
  /** Why it failed, if it did. This quotes neither its arguments nor its output, which may hold secrets. */
  failure?: string;
}

/** A program that prints more than this is not giving the answer that it was started for. */
const MAX_OUTPUT_BYTES = 1 << 20;

/** Runs a program to its end, without stdin. No argument is read as shell syntax. */
export async function runToEnd([program = "", ...args]: string[], options: RunOptions): Promise<ProgramResult> {
  const { cwd, env, timeout } = options;
  const child = spawn(program, args, { cwd, env, stdio: ["ignore", "pipe", "pipe"] });
  let failure: string | undefined;
  function stop(reason: string): void {
    failure ??= reason;
    child.kill("SIGKILL");
    // A program that it started may keep the pipes open.
    child.stdout?.destroy();
    child.stderr?.destroy();
  }
  function collect(stream: Readable | null): Buffer[] {
    const chunks: Buffer[] = [];
    let size = 0;
    stream?.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size > MAX_OUTPUT_BYTES) stop("it printed over 1 MiB");
      else chunks.push(chunk);
    });
    return chunks;
  }
  const stdout = collect(child.stdout);
  const stderr = collect(child.stderr);
  const timer = timeout && setTimeout(() => stop(`it took over ${timeout / 1000} s`), timeout);
  try {
    const [code, signal] = await once(child, "close");
    if (code !== 0) failure ??= `it ended with ${signal ?? `exit code ${code}`}`;
  } catch (error) {
    failure ??= fileFault(error);
  } finally {
    clearTimeout(timer);
  }
  return { stdout: `${Buffer.concat(stdout)}`, stderr: `${Buffer.concat(stderr)}`, failure };
}

/** Runs a program, and returns its stdout. Throws if it fails. */
export async function runForOutput(argv: string[], options: RunOptions): Promise<string> {
  const { stdout, failure } = await runToEnd(argv, options);
  if (failure) throw new Error(`${failure}.`);
  return stdout;
}

const OPENERS: Record<string, string[]> = { darwin: ["open"], win32: ["rundll32", "url.dll,FileProtocolHandler"] };

/** Opens a page, if `BROWSER` names a program or the user is at this machine's desktop. */
export function openBrowser(url: string, { env, stderr }: Host): void {
  const desktop = OPENERS[process.platform] ?? (env.DISPLAY || env.WAYLAND_DISPLAY ? ["xdg-open"] : []);
  const isAtDesktop = stderr.isTerminal && !env.SSH_CONNECTION;
  const [program, ...args] = env.BROWSER ? [env.BROWSER] : desktop;
  if (!program || !(env.BROWSER || isAtDesktop)) return;
  spawn(program, [...args, url], { env, stdio: "ignore", detached: true })
    .on("error", () => {}) // The link is printed as well.
    .unref();
}

export const isWindows = process.platform === "win32";

/** The folders on `PATH`, except those that are relative to the working folder. */
export const searchPath = ({ env }: Host): string[] =>
  (env.PATH ?? env.Path ?? "")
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
    return false; // A shell skips a folder that it may not enter.
  }
}
