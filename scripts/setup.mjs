// Makes a fresh clone ready: installs if that has not been done, and builds.
import { execSync } from "node:child_process";
import fs from "node:fs";

// `npm ci` builds as its last step.
execSync(fs.existsSync("node_modules/rolldown") ? "node scripts/build.mjs" : "npm ci --include=dev", {
  stdio: ["ignore", 2, 2],
});
