import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { openapi, param } from "../support/documents.ts";
import { printed } from "../support/outcome.ts";

export const DOCUMENT = openapi({
  "GET /bins listBins": { summary: "List the bins", parameters: [param("page")] },
  "POST /bins createBin": { summary: "Make a bin" },
});

/** Runs npm in a test's machine, with the registry and the cache of whoever runs the tests. */
export async function npm(box, argv, cwd = box.dir) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(npm_(config_(local_)?prefix|package|lifecycle)|VITEST)/.test(name),
  );
  const env = { ...Object.fromEntries(inherited), HOME: os.homedir(), REINS_HOME: box.env.REINS_HOME };
  const quiet = { npm_config_prefer_offline: "true", npm_config_audit: "false", npm_config_fund: "false" };
  const result = await box.exec(["npm", ...argv], { cwd, env: { ...env, ...quiet } });
  return printed({ ...result, stderr: result.stdout + result.stderr });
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
