// Draws docs/terminal.svg, the README's picture: commands typed into a real terminal (tmux), against the demo's API.
//   npm run setup && node scripts/picture.mjs
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startDepot } from "../examples/demo/server.mjs";

const COLUMNS = 104;
const CELL = { width: 8.4, height: 19 };
const MARGIN = 16;
const COMMANDS = [
  "depot search 'send a parcel; cancel it' --limit 1 --jq '.[].usage'",
  "depot parcels create parcels --to Nairobi --grams heavy",
  "depot parcels get parcels --output human",
  "depot parcels get parcels --all-pages --state waiting |\n  depot parcels delete parcels {.id} --for-each - --yes --only-failures",
];

const root = path.resolve(import.meta.dirname, "..");
const home = fs.mkdtempSync(path.join(os.tmpdir(), "reins-picture-"));
const env = { PATH: `${home}:${process.env.PATH}`, HOME: home, REINS_HOME: home, LANG: "C.UTF-8" };
const run = (program, ...argv) => execFileSync(program, argv, { env, encoding: "utf8" });
const reins = (...argv) => run(process.execPath, path.join(root, "dist/bin/reins.cjs"), ...argv);
const tmux = (...argv) => run("tmux", "-S", path.join(home, "tmux"), ...argv);
const screen = () => tmux("capture-pane", "-p").trimEnd();

async function waitForPrompt() {
  do await sleep(200);
  while (!/(^|\n)\$$/.test(screen()));
}

function drawLine(line, row) {
  const text = line.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
  const colour = /^[$>] /.test(line) ? "#7ee787" : "#e6edf3";
  return `<text x="${MARGIN}" y="${MARGIN + (row + 0.75) * CELL.height}" fill="${colour}" xml:space="preserve">${text}</text>`;
}

const draw = (
  lines,
) => `<svg xmlns="http://www.w3.org/2000/svg" width="${Math.ceil(COLUMNS * CELL.width) + 2 * MARGIN}" height="${lines.length * CELL.height + 2 * MARGIN}" font-family="ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="14">
<title>Reins on a terminal</title>
<rect width="100%" height="100%" rx="8" fill="#0d1117"/>
${lines.map(drawLine).join("\n")}
</svg>
`;

const depot = await startDepot();
reins("add", "depot", path.join(root, "examples/demo/openapi.yaml"), "--base-url", depot.url);
reins("link", "depot", "--dir", home);
tmux("new-session", "-d", "-x", `${COLUMNS}`, "-y", "60", "env PS1='$ ' bash --norc");
try {
  await waitForPrompt();
  for (const command of COMMANDS) {
    for (const line of command.split("\n")) tmux("send-keys", line, "Enter");
    await waitForPrompt();
  }
  fs.writeFileSync(path.join(root, "docs/terminal.svg"), draw(screen().split("\n").slice(0, -1)));
} finally {
  tmux("kill-server");
  depot.stop();
  fs.rmSync(home, { recursive: true });
}
