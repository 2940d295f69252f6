// A task trial that can be given to any agent. See docs/trial.md.
//   node bench/trial/run.mjs start prefect|freight reins|curl a|b|c FOLDER    starts and seeds a server, and writes the brief
//   node bench/trial/run.mjs check FOLDER                                   checks the work, prints the figures, stops the server
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { ROOT } from "../documents.mjs";
import { freight } from "./freight.mjs";
import { prefect } from "./prefect.mjs";

const APIS = { prefect, freight };
const REINS = path.join(ROOT, "dist/bin/reins.cjs");

async function start(apiName, tool, set, given) {
  const api = APIS[apiName];
  if (!api?.tasks[set] || !["reins", "curl"].includes(tool) || !given)
    throw new Error("Usage: start prefect|freight reins|curl a|b|c FOLDER");
  const folder = path.resolve(given);
  const work = path.join(folder, "work");
  fs.mkdirSync(path.join(folder, "bin"), { recursive: true });
  fs.mkdirSync(work);
  const { url, documentUrl, variables = {} } = await api.start(path.join(folder, "server"));
  await api.seed(url);
  fs.writeFileSync(path.join(work, "openapi.json"), await (await fetch(documentUrl)).text());

  const env = {
    ...variables,
    PATH: `${folder}/bin:${process.env.PATH}`,
    HOME: work,
    REINS_HOME: path.join(folder, "reins"),
  };
  const setup =
    tool === "reins" ? setUpReins(apiName, url, folder, env) : { guide: "", tools: curlTools(url, variables) };
  const executable = (name, text) => fs.writeFileSync(path.join(folder, name), text, { mode: 0o755 });
  executable(
    "turn",
    `#!/bin/sh\nexec "${process.execPath}" "${path.join(import.meta.dirname, "turn.mjs")}" "${folder}"\n`,
  );
  fs.writeFileSync(
    path.join(folder, "trial.json"),
    JSON.stringify({ apiName, tool, set, url, env, guideBytes: Buffer.byteLength(setup.guide) }),
  );
  fs.writeFileSync(path.join(folder, "turns.jsonl"), "");
  fs.writeFileSync(path.join(folder, "brief.md"), brief(api, set, folder, setup));
  console.log(path.join(folder, "brief.md"));
}

const curlTools = (url, variables) =>
  `Use curl and jq. The API is at ${url}, and its OpenAPI document is the file openapi.json.${Object.keys(variables).map((name) => ` The credential is in $${name}.`)}`;

/** The guide is part of the brief, as an installed skill would be, and its bytes count as read. */
function setUpReins(name, url, folder, env) {
  const reins = (...argv) => execFileSync(process.execPath, [REINS, ...argv], { env, encoding: "utf8" });
  reins("add", name, path.join(folder, "work/openapi.json"), "--base-url", url);
  fs.rmSync(path.join(folder, "bin"), { recursive: true });
  reins("link", name, "--dir", path.join(folder, "bin"));
  const guide = execFileSync(path.join(folder, "bin", name), ["agents"], { env, encoding: "utf8" });
  return {
    guide,
    tools: `Use the \`${name}\` command, which is set up and logged in, and jq if you like. Do not use curl. Its guide:\n\n${guide}`,
  };
}

const brief = (api, set, folder, { tools }) => `Do these tasks on ${api.title}.

${api.tasks[set].map(({ text }, index) => `${index + 1}. ${text}`).join("\n")}

${tools}

Run every shell command through the logger, one use of it for each of your turns. A turn may hold several commands. Be right first, and then take as few turns, and type and read as little, as you can.

${folder}/turn <<'TURN'
your commands
TURN

When you are done, write the answers to the questions to ${folder}/answers.json, by task number, such as {"1": 42, "2": "a name"}. That step does not go through the logger. Read no other file in that folder.
`;

async function check(given) {
  const read = (name) => fs.readFileSync(path.join(given, name), "utf8");
  const { apiName, tool, set, url, guideBytes } = JSON.parse(read("trial.json"));
  const api = APIS[apiName];
  const answers = fs.existsSync(path.join(given, "answers.json")) ? JSON.parse(read("answers.json")) : {};
  const failed = [];
  for (const [index, task] of api.tasks[set].entries()) {
    const isDone = task.answer === undefined ? await task.check(url) : `${answers[index + 1]}` === `${task.answer}`;
    if (!isDone) failed.push(index + 1);
  }
  api.stop(path.resolve(given, "server"));
  const turns = read("turns.jsonl")
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
  const sum = (field) => turns.reduce((total, turn) => total + Buffer.byteLength(turn[field]), 0);
  const bytes = { typed: sum("command"), read: sum("output") + guideBytes };
  console.log(
    JSON.stringify({ api: apiName, tool, set, failed, turns: turns.length, ...bytes, bytes: bytes.typed + bytes.read }),
  );
}

const [action, ...rest] = process.argv.slice(2);
await (action === "check" ? check(...rest) : start(...rest));
