// Imports that put a file into the program as a string, so that it is there in a package and in an executable alike.
// `FILE?base64` gives its bytes. `FILE?source` gives the module bundled with its imports, as text for a worker thread.
import fs from "node:fs";
import { build } from "rolldown";

const QUERY = /\?(base64|source)$/;
/** The id is beside the real file, so that the licence of its package is found. */
const ID = /^(.*)\.embedded-(base64|source)$/;

/** `plugins` are applied to the modules that are bundled as text. */
export function embed(plugins = []) {
  async function bundleAsText(input) {
    const { output } = await build({
      input,
      platform: "node",
      plugins,
      transform: { target: "node20" },
      write: false,
      output: { format: "cjs", codeSplitting: false, dynamicImportInCjs: false, minify: true },
    });
    return output[0].code;
  }
  return {
    name: "embed",
    enforce: "pre",
    resolveId: {
      filter: { id: QUERY },
      async handler(id, importer) {
        const [query, form] = QUERY.exec(id);
        const file = await this.resolve(id.slice(0, -query.length), importer);
        return `${file.id}.embedded-${form}`;
      },
    },
    load: {
      filter: { id: ID },
      async handler(id) {
        const [, file, form] = ID.exec(id);
        const text = form === "base64" ? fs.readFileSync(file, "base64") : await bundleAsText(file);
        return { code: `export default ${JSON.stringify(text)};`, moduleType: "js" };
      },
    },
  };
}
