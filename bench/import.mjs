// Measures `reins import` on 200 MB captures, against a process that only reads and parses the same file.
import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

const REINS = path.resolve(import.meta.dirname, "../dist/bin/reins.cjs");
const CAPTURE_BYTES = 200e6;
const REPORT = 'data:text/javascript,process.on("exit", () => console.error(JSON.stringify(process.resourceUsage())))';
const PARSE = 'JSON.parse(require("node:fs").readFileSync(process.argv[1], "utf8"))';

const createItem = (id) => ({ id, name: `item ${id}`, owner: { login: `user${id % 5000}` }, tags: ["a"], price: 1.5 });
const listItems = (count, number) => Array.from({ length: count }, (_, index) => createItem(number * count + index));

const REPLIES = {
  "Lists of 100 items": (number) => listItems(100, number),
  "Objects keyed by 100 UUIDs": (number) =>
    Object.fromEntries(listItems(100, number).map((one) => [randomUUID(), one])),
  "One small item": createItem,
};

function writeCapture(file, createReply) {
  const output = fs.openSync(file, "w");
  let size = fs.writeSync(output, '{"log":{"entries":[');
  let count = 0;
  for (; size < CAPTURE_BYTES; count++) {
    const headers = [{ name: "Authorization", value: "Bearer 0123456789abcdef" }];
    const request = { method: "GET", url: `https://depot.example/api/bins/${count}/items?page=1`, headers };
    const content = { mimeType: "application/json", text: JSON.stringify(createReply(count)) };
    size += fs.writeSync(output, (count ? "," : "") + JSON.stringify({ request, response: { status: 200, content } }));
  }
  fs.writeSync(output, "]}}");
  fs.closeSync(output);
  return count;
}

function measure(argv, folder) {
  const options = { encoding: "utf8", env: { ...process.env, REINS_HOME: folder }, timeout: 120_000 };
  const { status, stderr } = spawnSync(process.execPath, ["--import", REPORT, ...argv], options);
  if (status !== 0) throw new Error(stderr);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(stderr);
  return { seconds: (userCPUTime + systemCPUTime) / 1e6, megabytes: maxRSS / 1024 };
}

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "reins-import-"));
try {
  const capture = path.join(folder, "capture.har");
  for (const [name, createReply] of Object.entries(REPLIES)) {
    const entries = writeCapture(capture, createReply);
    const floor = measure(["-e", PARSE, capture], folder);
    const used = measure([REINS, "import", capture, "--out", path.join(folder, `${entries}.yaml`)], folder);
    const time = `${used.seconds.toFixed(1)} s (${(used.seconds / floor.seconds).toFixed(1)}×)`;
    const memory = `${used.megabytes.toFixed(0)} MB (${(used.megabytes / floor.megabytes).toFixed(1)}×)`;
    console.log(`| ${name} | ${entries.toLocaleString("en")} | ${time} | ${memory} |`);
  }
} finally {
  fs.rmSync(folder, { recursive: true });
}
