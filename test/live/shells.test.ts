// The completion scripts in real bash, zsh and fish. The first two get real key presses, through `script`.
import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { openapi, param } from "../support/documents.ts";
import { printed } from "../support/outcome.ts";
import { REINS, registered } from "../support/process.ts";

const choices = ["open", "in progress", "x$(touch ran)`touch ran`", "repo:read"];
const document = openapi({
  "GET /bins listBins": {
    tags: ["bins"],
    summary: "List: $(touch ran)",
    parameters: [param("state", { type: "string", enum: choices })],
  },
});

/** What is typed before the tab key, and the last word afterwards. */
const CASES = [
  ["reins dem", "demo"],
  ["reins demo bi", "bins"],
  ["reins demo bins get b", "bins"],
  ["demo bins g", "get"],
  ["demo bins get bins --sta", "--state"],
  ["demo bins get bins --pick 'a b' --state o", "open"],
  ["demo bins get bins --state=o", "--state=open"],
  ["demo bins get bins --state i", "in progress"],
  ["demo bins get bins --state in\\ p", "in progress"],
  ["demo bins get bins --state repo:r", "repo:read"],
  ["demo bins get bins --state x", choices[2]],
  ["demo bins get bins --out api.j", "api.json"],
];

/** `reins` and a launcher for `demo`, both on PATH. */
async function installed() {
  const box = await registered(document);
  const launch = (name, call) =>
    fs.chmodSync(
      box.write(`bin/${name}`, `#!${process.execPath}\nrequire(${JSON.stringify(REINS)}).run(${call});`),
      0o755,
    );
  launch("reins", "process.argv.slice(2)");
  launch("demo", '["demo", ...process.argv.slice(2)], { bin: "demo" }');
  return { ...box, options: { env: { PATH: `${box.dir}/bin:${process.env.PATH}`, TERM: "dumb" } } };
}

describe.each([
  ["bash", "bash --norc -i", ""],
  ["zsh", "zsh -f -i", "bindkey -e; autoload -U compinit; compinit -u -D"],
])("%s", (shell, command, setUp) => {
  test("the tab key completes words, flags, choices and files, and runs none of them", async () => {
    const box = await installed();
    box.write(
      "start",
      `${setUp}\neval "$(reins completion ${shell})"\nsource <(demo completion ${shell})\nlast() { printf '%s\\n' "\${@: -1}" >> seen; }`,
    );
    // Ctrl-A goes to the start of the line, so that the completed words become the arguments of `last`.
    const keys = ["source ./start", ...CASES.map(([typed]) => `${typed}\t\x01last `), "exit", ""].join("\n");
    const terminal = box.start(["script", "-qec", command, "/dev/null"], box.options);
    terminal.stdin.write(keys);
    await new Promise((resolve) => terminal.on("close", resolve).stdout.resume());
    expect(box.read("seen").trimEnd().split("\n")).toEqual(CASES.map(([, word]) => word));
    expect(fs.existsSync(`${box.dir}/ran`)).toBe(false);
  });
});

test("fish completes words, flags, choices and files, and runs none of them", async () => {
  const box = await installed();
  const program =
    "reins completion fish | source; demo completion fish | source; for line in $argv; complete -C $line; end";
  const result = await box.exec(["fish", "--no-config", "-c", program, ...CASES.map(([typed]) => typed)], box.options);
  expect(printed(result).match(/^[^\t\n]+/gm)).toEqual(CASES.map(([, word]) => word));
  expect(fs.existsSync(`${box.dir}/ran`)).toBe(false);
});
