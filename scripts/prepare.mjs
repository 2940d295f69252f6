// npm runs this after an install in a clone, and before it packs. In a global install from Git, npm 11 leaves out the
// development dependencies, so they are fetched here.
import { execSync } from "node:child_process";
import fs from "node:fs";

if (!fs.existsSync("node_modules/rolldown"))
  execSync("npm ci --global=false --prefix . --include=dev --ignore-scripts", { stdio: ["ignore", 2, 2] });
await import("./build.mjs");
