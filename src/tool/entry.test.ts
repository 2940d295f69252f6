import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { folder } from "../../test/support/folder.ts";
import { loadEntry } from "./entry.ts";

const DECLARE = `import { defineCli, defineCliApp } from "reins";
const options = { name: "shop", description: "Parcels", openapi: { source: "api.json" } };`;

function load(files, entry = Object.keys(files)[0]) {
  const { dir, write } = folder();
  for (const [name, text] of Object.entries(files)) write(name, text);
  return Object.assign(loadEntry(entry, { cwd: dir }), { dir });
}

test.each([
  ["exports it", "app.mjs", "export default defineCli(options);"],
  ["exports a promise of it", "app.js", "export default defineCliApp({ ...options, dir: 'state' });"],
  [
    "runs it and exports it",
    "app.ts",
    "const app: any = defineCli(options); await app.run(['x']); export default app;",
  ],
  ["only runs it, and then exits", "app.mts", "await defineCli(options).run(['x']); process.exit(1);"],
])("the app of an entry that %s is loaded, and not run", async (_, name, rest) => {
  expect((await load({ [name]: DECLARE + rest })).name).toBe("shop");
  expect(process.exitCode).toBeUndefined();
});

test("an entry keeps its imports, its own place and its package", async () => {
  const loading = load({
    "src/index.ts": `#!/usr/bin/env node
      ${DECLARE}
      import fs, { readFileSync } from "node:fs";
      import { word } from "./word.js";
      import legacy from "./legacy.cjs";
      const { version } = JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8"));
      const { sep } = await import("path");
      export default defineCli({ ...options, version, description: [word, legacy, sep, typeof fs.statSync].join() });`,
    "src/word.ts": "export const word: string = await Promise.resolve('late');",
    "src/legacy.cjs": "module.exports = require('node:path').extname('a.b');",
    "package.json": { version: "2.0.0" },
  });
  expect(await loading).toMatchObject({
    version: "2.0.0",
    description: `late,.b,${path.sep},function`,
    document: { source: path.join(loading.dir, "api.json") },
  });
  expect(fs.readdirSync(loading.dir)).toEqual(["package.json", "src"]);
});

test.each([
  ["export default 1", /neither exports nor runs an app/],
  ["export default {", /cannot be bundled/],
  ["import 'not-installed'", /cannot be bundled.*not-installed/s],
  ["throw new Error('no luck')", /failed as it was loaded: no luck/],
])("the entry `%s` is refused with the reason", async (source, message) => {
  await expect(load({ "app.ts": source })).rejects.toMatchObject({
    type: "config",
    message: expect.stringMatching(message),
  });
});

test("an entry that is not there is refused", async () => {
  await expect(load({}, "app.ts")).rejects.toMatchObject({ type: "validation" });
});
