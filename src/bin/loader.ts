/**
 * Loads the bundled program with V8's code cache, which spares every start the parsing and compiling of it. A chunk's
 * name holds the hash of its content, so a cache can never belong to other code.
 */
import {
  accessSync,
  constants,
  mkdirSync,
  readFileSync,
  renameSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { Script } from "node:vm";

type Require = (id: string) => unknown;
type Wrapper = (
  exports: object,
  require: Require,
  module: { exports: object },
  filename: string,
  dirname: string,
) => void;

export function createLoader(folder: string, nodeRequire: Require): Require {
  const modules = new Map<string, { exports: object }>();

  /** The second is for an install that its user cannot write to, and is worked out only if it is reached. */
  function* cacheFolders(): Generator<string> {
    yield join(folder, "cache");
    const { REINS_HOME } = process.env;
    const { homedir } = nodeRequire("node:os") as typeof import("node:os");
    yield REINS_HOME ? join(REINS_HOME, "cache", "code") : join(homedir(), ".cache", "reins", "code");
  }

  /** A cache holds its script's name, so that is not the whole path: the folder may be moved, or handed on. */
  function compile(filename: string): Script {
    const source = `(function(exports,require,module,__filename,__dirname){${readFileSync(join(folder, filename), "utf8")}\n})`;
    const caches: string[] = [];
    for (const cacheFolder of cacheFolders()) {
      const path = join(cacheFolder, `${filename}.${process.version}-${process.arch}`);
      const cachedData = readCache(path);
      const script = cachedData && new Script(source, { filename, cachedData });
      if (script && !script.cachedDataRejected) return script;
      caches.push(path);
    }
    const path = caches.find(canCreate);
    if (!path) return new Script(source, { filename });

    // V8 compiles a function only when it first runs, and caches only what it has compiled.
    const { setFlagsFromString } = nodeRequire("node:v8") as typeof import("node:v8");
    setFlagsFromString("--no-lazy");
    // V8 remembers a script by its name and text, and would hand back the lazy one whose cache it has just rejected.
    const script = new Script(source, { filename, columnOffset: 1 });
    setFlagsFromString("--lazy");
    writeCache(path, script.createCachedData());
    return script;
  }

  return function load(id) {
    if (!id.startsWith("./")) return nodeRequire(id);
    let module = modules.get(id);
    if (!module) {
      module = { exports: {} };
      modules.set(id, module);
      const filename = join(folder, id);
      (compile(id.slice(2)).runInThisContext() as Wrapper)(module.exports, load, module, filename, folder);
    }
    return module.exports;
  };
}

/** V8 crashes on a cache with a damaged body. A checksum is too slow, so a whole cache is marked with this time. */
const SEALED = Date.UTC(2000, 0, 1);

function readCache(path: string): Buffer | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false })?.mtimeMs === SEALED ? readFileSync(path) : undefined;
  } catch {
    return undefined;
  }
}

function writeCache(path: string, data: Buffer): void {
  const partial = `${path}.${process.pid}`;
  try {
    writeFileSync(partial, data, { flush: true });
    utimesSync(partial, new Date(), new Date(SEALED));
    renameSync(partial, path);
  } catch {} // Without a cache the next start is only slower.
}

function canCreate(path: string): boolean {
  try {
    mkdirSync(dirname(path), { recursive: true });
    accessSync(dirname(path), constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
