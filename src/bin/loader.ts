/**
 * Loads the bundled program with V8's code cache, which spares every start the parsing and compiling of it. A chunk's
 * name holds the hash of its content, so a cache can never belong to other code.
 *
 * A cache takes time to read too, so it holds only the functions that have run. Each new kind of run adds its own.
 */
import type { Script } from "node:vm";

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
  /** The kinds of run that it has learnt from. */
  kinds: string;
  code: Buffer;
}

/** V8 crashes on a cache with a damaged body. A checksum is too slow, so a whole cache is marked with this time. */
const SEALED = Date.UTC(2000, 0, 1);

const OPENING = Buffer.from("(function(exports,require,module,__filename,__dirname){");
const CLOSING = Buffer.from("\n})");

export function createLoader(folder: string, nodeRequire: Require): Require {
  const modules = new Map<string, { exports: object }>();
  const scripts: { file: string; script: Script; kinds: string; found?: string }[] = [];
  const loaded = new Set<string>();

  /** The second is for an install that its user cannot write to, and is worked out only if it is reached. */
  function* cacheFolders(): Generator<string> {
    yield `${folder}/cache`;
    const { REINS_HOME, HOME, USERPROFILE } = process.env;
    const home = HOME ?? USERPROFILE;
    if (REINS_HOME) yield `${REINS_HOME}/cache/code`;
    else if (home) yield `${home}/.cache/reins/code`;
  }

  /** A cache holds its script's name, so that is not the whole path: the folder may be moved, or handed on. */
  function compile(filename: string): Script {
    const file = `${filename}.${process.version}-${process.arch}.v2`;
    const cache = readCache(cacheFolders(), file);
    // Joined as bytes, so that the heap holds the text once. A second copy is enough to bring on a collection.
    const source = Buffer.concat([OPENING, readFileSync(`${folder}/${filename}`), CLOSING]).toString();
    const script = new vm.Script(source, { filename, cachedData: cache?.code });
    const kinds = cache && !script.cachedDataRejected ? cache.kinds : "";
    // V8 rejects a cache that was made under other flags. An odd run with flags leaves it for the usual ones.
    if (!script.cachedDataRejected || !process.execArgv.length)
      scripts.push({ file, script, found: cache?.folder, kinds });
    return script;
  }

  process.on("exit", (exitCode) => {
    const kind = `(${loaded.size} ${[...loaded].pop()} ${process.argv.length} ${exitCode})`;
    for (const { file, script, kinds, found } of scripts) {
      // A cache is brought up to date where it was found, or the next run would not see that.
      const cache = () => ({ kinds: kinds + kind, code: script.createCachedData() });
      if (!kinds.includes(kind)) writeCache(found ? [found] : cacheFolders(), file, cache);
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
      (compile(name).runInThisContext() as Wrapper)(module.exports, load, module, `${folder}/${name}`, folder);
    }
    return module.exports;
  };
}

/** A file holds the code, a line feed, and the kinds. */
function readCache(folders: Iterable<string>, file: string): (Cache & { folder: string }) | undefined {
  for (const folder of folders) {
    try {
      if (statSync(`${folder}/${file}`, { throwIfNoEntry: false })?.mtimeMs !== SEALED) continue;
      const bytes = readFileSync(`${folder}/${file}`);
      const end = bytes.lastIndexOf(10);
      return { folder, code: bytes.subarray(0, end), kinds: bytes.toString("utf8", end + 1) };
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
      const { code, kinds } = make();
      writeFileSync(partial, Buffer.concat([code, Buffer.from(`\n${kinds}`)]), { flush: true });
      utimesSync(partial, new Date(), new Date(SEALED));
      renameSync(partial, `${folder}/${file}`);
      return;
    } catch {} // The next folder may do.
  }
}
