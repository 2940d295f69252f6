import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { openapi, param } from "../support/documents.ts";
import { dataOf, printed } from "../support/outcome.ts";
import { machine, ROOT } from "../support/process.ts";

export const DOCUMENT = openapi({
  "GET /bins listBins": { summary: "List the bins", parameters: [param("page")] },
  "POST /bins createBin": { summary: "Make a bin" },
});

/** Runs npm in a test's machine. */
export const tryNpm = (box, argv, cwd = box.dir) => box.exec(["npm", ...argv], { cwd, env: npmEnv(box) });

/** Like `tryNpm`, for a command that must succeed. */
export async function npm(box, argv, cwd?) {
  const result = await tryNpm(box, argv, cwd);
  return printed({ ...result, stderr: result.stdout + result.stderr });
}

/** The variables with which npm finds the registry and the cache of whoever runs the tests. */
export function npmEnv(box) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(npm_(config_(local_)?prefix|package|lifecycle)|VITEST)/.test(name),
  );
  const env = { ...Object.fromEntries(inherited), HOME: os.homedir(), REINS_HOME: box.env.REINS_HOME };
  const quiet = { npm_config_prefer_offline: "true", npm_config_audit: "false", npm_config_fund: "false" };
  return { ...env, ...quiet };
}

/** An overlay from `{ target: update }`. */
export const overlay = (updates) => ({
  overlay: "1.0.0",
  info: { title: "Fix", version: "1" },
  actions: Object.entries(updates).map(([target, update]) => ({ target, update })),
});

/** A project whose entry declares `app` with the options in `more`, and ends with `ending`. */
export function project(ending, more = "") {
  const box = machine();
  fs.symlinkSync(path.join(ROOT, "node_modules"), path.join(box.dir, "node_modules"));
  box.write("package.json", { name: "@acme/shop", version: "1.2.3", private: true });
  box.write(
    "src/index.ts",
    `import { defineCli, defineCommand } from "reins";
    import { z } from "zod";
    const greeting: string = await Promise.resolve("hello");
    const args = { schema: z.object({ name: z.string() }), pos: ["name"] };
    const greet = defineCommand({ description: "Greet", args, run: (_, { name }) => ({ data: [greeting, name] }) });
    const app = defineCli({ name: "shop", description: "Shop", envelope: false, commands: { greet }, ${more} });
    ${ending}`,
  );
  const tryBuild = () => box.reins("build src/index.ts --out dist --yes");
  const build = async () => dataOf(await tryBuild());
  return { ...box, build, tryBuild, bin: path.join(box.dir, "dist/bin/shop.cjs") };
}

/** The files at or under a path that hold any of these texts. */
export function filesHolding(root, texts) {
  const names = fs.statSync(root).isFile() ? [""] : fs.readdirSync(root, { recursive: true });
  return names
    .map((name) => path.join(root, name))
    .filter((file) => {
      const bytes = fs.statSync(file).isFile() && fs.readFileSync(file);
      return bytes && texts.some((text) => bytes.includes(text));
    });
}
