// Starts one of each real server for all live tests, which read its variables with `inject("gitea")` and the like.
// LIVE_SERVERS=prefect,k8s starts only those.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

const SERVERS = process.env.LIVE_SERVERS?.split(",") ?? ["gitea", "prefect", "k8s", "seaweedfs"];

export default function setup(project) {
  const root = fs.mkdtempSync(path.join(os.tmpdir(), "reins-live-"));
  // Gitea refuses to run as root, so it runs as another user, who must be able to reach its folder.
  fs.chmodSync(root, 0o711);
  const script = (name, action) =>
    execFileSync("bash", [`scripts/${name}.sh`, action, path.join(root, name)], {
      encoding: "utf8",
      stdio: ["ignore", "pipe", 2],
    });
  const started = [];
  function stopAll() {
    for (const name of started) script(name, "stop");
    fs.rmSync(root, { recursive: true, force: true });
  }
  try {
    for (const name of SERVERS) {
      // KUBE_CLIENT_CERT=… becomes { client_cert: … }.
      const printed = [...script(name, "start").matchAll(/^[A-Z]+_(\w+)=(.*)$/gm)];
      started.push(name);
      project.provide(name, Object.fromEntries(printed.map(([, key, value]) => [key.toLowerCase(), value])));
    }
  } catch (error) {
    stopAll();
    throw error;
  }
  return stopAll;
}
