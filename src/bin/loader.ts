/**
 * Loads the bundled program with V8's code cache, which saves parsing and compiling it on every start. A chunk's name
 * holds the hash of its content, so a cache can never belong to other code.
 */
import type { Script } from "node:vm";
import { runKind } from "./run-kind.ts";

/** `require` also prepares a built-in module for `import`, which adds up to a millisecond. Node.js 20.16 can skip that. */
const builtin = process.getBuiltinModule ?? require;
const { accessSync, constants, mkdirSync, readFileSync, renameSync, statSync, utimesSync, writeFileSync } =
  builtin("node:fs");
const vm = builtin("node:vm");

type Require = (id: string) => unknown;
type Wrapper = (
  exports: object,
  require: Require,
  module: { exports: object },
  filename: string,
  dirname: string,
) => void;

interface Cache {
  /** The signatures of the runs whose functions it holds, one after another. See `runSignature`. */
  runs: string;
  code: Buffer;
}

/**
 * V8 does not check a cache's body, and crashes if it is damaged. A checksum would cost most of the time that the cache
 * saves. So a file's modification time is set to this date once it is completely written. Whatever changes the file
 * afterwards also changes that time, and a file with any other time is ignored and written again.
 */
const COMPLETE_MTIME = Date.UTC(2000, 0, 1);

/**
 * V8 compiles a function when it is first called, so a cache that was saved after a search lacks the functions that send
 * a request. Compiling all of them would make the cache slow to read, and saving it after every run would be slow too.
 * So a cache lists the runs that it has seen, by this rough signature, and is saved again, with more functions, after
 * each new one. If two runs share a signature, the second is only a little slower.
 */
const runSignature = (loaded: Set<string>, exitCode: number) =>
  `(${loaded.size} ${[...loaded].pop()} ${process.argv.length} ${exitCode})`;

/**
 * One cache of the core for every command would grow until it added a tenth to a call. So each kind of command has its
 * own, and a run that failed or had to compile its document, and so used rare functions, does not add to it.
 */
const isCore = (filename: string) => filename.startsWith("core-");

const wasUnusual = (loaded: Set<string>, exitCode: number, kind: string) =>
  kind !== "setup" && (exitCode !== 0 || [...loaded].some((id) => id.startsWith("./rebuild-")));

/** A chunk that exports only some bytes (see scripts/embed.mjs). Its cache holds them decoded. */
const BASE64_CHUNK = /\.(base64|built)-/;

const OPENING = Buffer.from("(function(exports,require,module,__filename,__dirname){");
const CLOSING = Buffer.from("\n})");

export function createLoader(folder: string, nodeRequire: Require): Require {
  const modules = new Map<string, { exports: object }>();
  const scripts: { file: string; script: Script; runs: string; found?: string }[] = [];
  const loaded = new Set<string>();
  const kind = runKind(process.argv);

  /** The second folder is for an install that its user cannot write to. */
  function* cacheFolders(): Generator<string> {
    yield `${folder}/cache`;
    const { REINS_HOME, HOME, USERPROFILE } = process.env;
    const home = HOME ?? USERPROFILE;
    if (REINS_HOME) yield `${REINS_HOME}/cache/code`;
    else if (home) yield `${home}/.cache/reins/code`;
  }

  /** A cache holds its script's name. That is only the file's name, because the folder may be moved or shipped. */
  function compile(filename: string): Script {
    const file = `${filename}.${process.version}-${process.arch}.${isCore(filename) ? kind : "v2"}`;
    const cache = readCache(cacheFolders(), file);
    // The parts are joined as bytes, because a second copy of the text on the heap triggers a garbage collection.
    const source = Buffer.concat([OPENING, readFileSync(`${folder}/${filename}`), CLOSING]).toString();
    const script = new vm.Script(source, { filename, cachedData: cache?.code });
    const runs = cache && !script.cachedDataRejected ? cache.runs : "";
    // V8 rejects a cache that was made under other flags. A run with flags does not overwrite the usual cache.
    if (!script.cachedDataRejected || !process.execArgv.length)
      scripts.push({ file, script, found: cache?.folder, runs });
    return script;
  }

  function readBytes(filename: string): Buffer {
    const file = `${filename}.bytes`;
    const cached = readCache(cacheFolders(), file)?.code;
    if (cached) return cached;
    const code = Buffer.from(readFileSync(`${folder}/${filename}`, "latin1").split("`")[1] ?? "", "base64");
    writeCache(cacheFolders(), file, () => ({ runs: "", code }));
    return code;
  }

  process.on("exit", (exitCode) => {
    const run = runSignature(loaded, exitCode);
    for (const { file, script, runs, found } of scripts) {
      if (runs.includes(run) || (isCore(file) && wasUnusual(loaded, exitCode, kind))) continue;
      // A cache is brought up to date where it was found, or the next run would not see that.
      writeCache(found ? [found] : cacheFolders(), file, () => ({ runs: runs + run, code: script.createCachedData() }));
    }
  });

  return function load(id) {
    loaded.add(id);
    if (!id.startsWith("./")) return builtin(id) ?? nodeRequire(id);
    let module = modules.get(id);
    if (!module) {
      module = { exports: {} };
      modules.set(id, module);
      const name = id.slice(2);
      if (BASE64_CHUNK.test(name)) module.exports = { default: readBytes(name) };
      else (compile(name).runInThisContext() as Wrapper)(module.exports, load, module, `${folder}/${name}`, folder);
    }
    return module.exports;
  };
}

/** A cache file holds the code, a line feed, and the signatures of the runs. */
function readCache(folders: Iterable<string>, file: string): (Cache & { folder: string }) | undefined {
  for (const folder of folders) {
    try {
      if (statSync(`${folder}/${file}`, { throwIfNoEntry: false })?.mtimeMs !== COMPLETE_MTIME) continue;
      const bytes = readFileSync(`${folder}/${file}`);
      const end = bytes.lastIndexOf(10);
      return { folder, code: bytes.subarray(0, end), runs: bytes.toString("utf8", end + 1) };
    } catch {} // Without a cache a start is only slower.
  }
  return undefined;
}

function writeCache(folders: Iterable<string>, file: string, make: () => Cache): void {
  for (const folder of folders) {
    const partial = `${folder}/${file}.${process.pid}`;
    try {
      mkdirSync(folder, { recursive: true });
      accessSync(folder, constants.W_OK);
      const { code, runs } = make();
      writeFileSync(partial, Buffer.concat([code, Buffer.from(`\n${runs}`)]), { flush: true });
      utimesSync(partial, new Date(), new Date(COMPLETE_MTIME));
      renameSync(partial, `${folder}/${file}`);
      return;
    } catch {} // The next folder may be writable.
  }
}
