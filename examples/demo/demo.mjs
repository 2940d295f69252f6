// Adds the example API to a throwaway Reins home, and drives it with the built executable.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { startDepot } from "./server.mjs";

const reins = path.join(import.meta.dirname, "../../dist/bin/reins.cjs");
const home = fs.mkdtempSync(path.join(os.tmpdir(), "reins-demo-"));
const depot = await startDepot();

const STEPS = [
  [`add depot ${depot.url}/openapi.yaml`, 0],
  ["depot search send a new parcel --limit 1", 0],
  ["depot describe parcels create parcels --pick usage,returns", 0],
  ["depot parcels create parcels --to Nairobi --grams 800", 0],
  ["depot parcels get parcels --pick items.id", 0],
  ["depot parcels get parcels --all-pages --pick id,to", 0],
  ["depot parcels get parcels --state wating", 2],
  ["depot parcels get parcels p9", 1],
  ["depot parcels delete parcels p1", 10],
];

for (const [line, expected] of STEPS) {
  console.log(`\n$ reins ${line}`);
  const env = { ...process.env, REINS_HOME: home, NO_PROXY: "127.0.0.1", no_proxy: "127.0.0.1" };
  // Through pipes, as an agent would run it.
  const child = spawn(process.execPath, [reins, ...line.split(" ")], { env, stdio: ["ignore", "pipe", "pipe"] });
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => process.stdout.write(chunk));
  const [code] = await once(child, "close");
  if (code) console.log(`(exit ${code})`);
  if (code !== expected) process.exitCode = 1;
}

depot.stop();
fs.rmSync(home, { recursive: true });
