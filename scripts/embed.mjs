// Imports that put a file into the program itself, so that it is there in a package and in an executable alike.
//   FILE?base64  its bytes, which the program holds in base64
//   FILE?source  the module bundled with its imports, as text for a worker thread or a sandbox
//   FILE?built   the bytes that the module exports by default when it is run now, held in the same way
import fs from "node:fs";
import { build } from "rolldown";

const QUERY = /\?(base64|source|built)$/;
/** The id is beside the real file, so that its licence is found. The loader knows a chunk of base64 by this name. */
const ID = /^(.*)\.(base64|source|built)\.embedded$/;

/** `plugins` are applied to the modules that it bundles. */
export function embed(plugins = []) {
  async function bundle(input, format) {
    const { output } = await build({
      input,
      platform: "node",
      plugins: [embed(plugins), ...plugins],
      transform: { target: "node20" },
      write: false,
      output: { format, codeSplitting: false, dynamicImportInCjs: false, minify: true },
    });
    return output[0].code;
  }
  const readers = {
    base64: (file) => fs.readFileSync(file, "base64"),
    source: (file) => bundle(file, "cjs"),
    async built(file) {
      const module = await import(`data:text/javascript,${encodeURIComponent(await bundle(file, "esm"))}`);
      return module.default.toString("base64");
    },
  };
  return {
    name: "embed",
    enforce: "pre",
    resolveId: {
      filter: { id: QUERY },
      async handler(id, importer) {
        const [query, form] = QUERY.exec(id);
        const file = await this.resolve(id.slice(0, -query.length), importer);
        return `${file.id}.${form}.embedded`;
      },
    },
    load: {
      filter: { id: ID },
      async handler(id) {
        const [, file, form] = ID.exec(id);
        const text = JSON.stringify(await readers[form](file));
        const value = form === "source" ? text : `Buffer.from(${text}, "base64")`;
        return { code: `export default ${value};`, moduleType: "js" };
      },
    },
  };
}
