// npm run bench -- [SECTION…]. See docs/speed.md.
import os from "node:os";
import { apps } from "./apps.mjs";
import { bulk } from "./bulk.mjs";
import { compile } from "./compile.mjs";
import { benchGateway } from "./gateway.mjs";
import { https } from "./https.mjs";
import { interfaces } from "./interfaces.mjs";
import { latency } from "./latency.mjs";
import { peers } from "./peers.mjs";
import { createRig } from "./rig.mjs";
import { scripts } from "./script.mjs";
import { startup } from "./startup.mjs";

const SECTIONS = { startup, apps, interfaces, https, bulk, latency, scripts, compile, gateway: benchGateway, peers };
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SECTIONS);
const unknown = chosen.find((name) => !SECTIONS[name]);
if (unknown) throw new Error(`There is no section "${unknown}". There is: ${Object.keys(SECTIONS).join(", ")}.`);

const figure = (value) => value.toLocaleString("en", { maximumFractionDigits: value < 100 ? 1 : 0 });

console.log(`Node.js ${process.version}, ${os.availableParallelism()} cores, ${os.cpus()[0].model}`);
for (const name of chosen) {
  const rig = await createRig();
  try {
    const rows = await SECTIONS[name](rig);
    console.log(`\n## ${name}\n\n| | Reins | Against | Ratio | Target |\n|---|--:|--:|--:|--:|`);
    for (const { name, ours, floor, unit, ratio, target, atLeast } of rows) {
      const missed = target && (atLeast ? ratio < target : ratio > target);
      const goal = target ? `${atLeast ? "≥" : "≤"} ${target}${missed ? ", missed" : ""}` : "";
      console.log(`| ${name} | ${figure(ours)} ${unit} | ${figure(floor)} ${unit} | ${ratio.toFixed(2)} | ${goal} |`);
    }
  } finally {
    rig.close();
  }
}
