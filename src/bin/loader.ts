/**
 * Loads the bundled program with V8's code cache, which spares every start the parsing and compiling of it. A chunk's
 * name holds the hash of its content, so a cache can never belong to other code.
 */
import { accessSync, constants, existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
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

/** `cacheFolders` are tried in order, and each is worked out only if it is reached. */
export function createLoader(folder: string, nodeRequire: Require, cacheFolders: (() => string)[]): Require {
  const modules = new Map<string, { exports: object }>();

  function compile(name: string, filename: string): Script {
    const source = `(function(exports,require,module,__filename,__dirname){${readFileSync(filename, "utf8")}\n})`;
    const caches: string[] = [];
    for (const cacheFolder of cacheFolders) {
      const path = join(cacheFolder(), `${name}.${process.version}-${process.arch}`);
      const script = existsSync(path) && new Script(source, { filename, cachedData: readFileSync(path) });
      // A cache that V8 rejects was made under other flags. It is left for the runs that have those.
      if (script) return script;
      caches.push(path);
    }
    const path = caches.find(canCreate);
    if (!path) return new Script(source, { filename });

    // V8 compiles a function only when it first runs, and caches only what it has compiled.
    const { setFlagsFromString } = nodeRequire("node:v8") as typeof import("node:v8");
    setFlagsFromString("--no-lazy");
    const script = new Script(source, { filename });
    setFlagsFromString("--lazy");
    try {
      writeFileSync(`${path}.${process.pid}`, script.createCachedData(), { flush: true });
      renameSync(`${path}.${process.pid}`, path);
    } catch {} // Without a cache the next start is only slower.
    return script;
  }

  return function load(id) {
    if (!id.startsWith("./")) return nodeRequire(id);
    let module = modules.get(id);
    if (!module) {
      module = { exports: {} };
      modules.set(id, module);
      const filename = join(folder, id);
      (compile(id.slice(2), filename).runInThisContext() as Wrapper)(module.exports, load, module, filename, folder);
    }
    return module.exports;
  };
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
