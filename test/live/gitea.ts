// Starts one Gitea for all live tests, which read it with `inject("gitea")`.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

export default function setup(project) {
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), "reins-gitea-"));
  const gitea = (action) =>
    execFileSync("bash", ["scripts/gitea.sh", action, dir], { encoding: "utf8", stdio: ["ignore", "pipe", 2] });
  const pairs = [...gitea("start").matchAll(/^GITEA_(\w+)=(.*)$/gm)].map(([, name, value]) => [
    name.toLowerCase(),
    value,
  ]);
  // { url, user, password, token }
  project.provide("gitea", Object.fromEntries(pairs));
  return () => {
    gitea("stop");
    fs.rmSync(dir, { recursive: true, force: true });
  };
}
