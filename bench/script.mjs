// A script of one call, against the floor and against Executor, which also makes its calls from a sandbox. They run in
// a network namespace that has only loopback, with Executor's tracking off. It needs Linux, `unshare` and `ip`.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { createInterface } from "node:readline";
import { documentPath, GITHUB, installed, ROOT, readDocument } from "./documents.mjs";
import { createRig, node, reins, row } from "./rig.mjs";
import { GITHUB_CALL, GITHUB_PATH, ROUNDS } from "./startup.mjs";

const EXECUTOR_VERSION = "1.5.9";
const EXECUTOR = path.join(ROOT, ".cache/executor/node_modules/executor/bin/executor");
const UNTRACKED = { DO_NOT_TRACK: "1", EXECUTOR_DISABLE_INTEGRATIONS_FETCH: "1" };

const INPUTS = JSON.stringify({ owner: "octo", repo: "demo", issue_number: 7 });
const CALL = `await call("issues/get", ${INPUTS})`;

export function scripts() {
  installed("executor", "executor", EXECUTOR_VERSION);
  documentPath(GITHUB);
  const inside = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh", process.execPath, import.meta.filename];
  // With a namespace for processes too, Executor's daemon cannot outlive the benchmark.
  const namespaces = ["--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"];
  return JSON.parse(execFileSync("unshare", [...namespaces, ...inside], { stdio: ["ignore", "pipe", 2] }));
}

/** Starts Executor's daemon, which is not timed, and gives it the one operation. Resolves to the command that calls it. */
async function setUpExecutor(rig) {
  const env = { ...rig.env, ...UNTRACKED };
  const daemon = spawn(process.execPath, [EXECUTOR, "daemon", "run", "--foreground"], { cwd: rig.dir, env });
  for await (const line of createInterface({ input: daemon.stdout })) if (line.includes("ready")) break;
  const executor = (...argv) => rig.output(node(EXECUTOR, ...argv), { env });
  async function callApproved(tool, input) {
    const paused = /executionId: (\S+)/.exec(await executor("call", ...tool.split("."), JSON.stringify(input)));
    if (paused) await executor("resume", "--execution-id", paused[1], "--action", "accept", "--content", "{}");
  }

  const { openapi, info, paths, components } = readDocument(GITHUB);
  const route = "/repos/{owner}/{repo}/issues/{issue_number}";
  const { operationId, tags, parameters: references } = paths[route].get;
  const parameters = references.map(({ $ref }) => components.parameters[$ref.split("/").at(-1)]);
  const get = { operationId, tags, parameters, responses: { 200: { description: "OK" } } };
  const spec = { kind: "blob", value: JSON.stringify({ openapi, info, paths: { [route]: { get } } }) };
  await callApproved("executor.openapi.addSpec", { spec, slug: "github", baseUrl: rig.url });
  const connection = { owner: "org", name: "main", integration: "github", template: "none" };
  await callApproved("executor.coreTools.connections.create", {
    ...connection,
    from: { provider: "file", id: "none" },
  });

  const { items } = JSON.parse(await executor("tools", "search", "github issues get"));
  const argv = ["call", ...items.find(({ integration }) => integration === "github").path.split("."), INPUTS];
  // It exits with 0 when a call fails.
  const reply = await executor(...argv);
  if (!reply.includes("Item number 1")) throw new Error(`Executor did not make the call: ${reply}`);
  return { command: node(EXECUTOR, ...argv), daemon };
}

async function compare(rig) {
  await rig.add("github", documentPath(GITHUB));
  const script = (code) => reins("github", "run-script", "--eval", code);
  const ms = await rig.time(
    {
      floor: node("bench/floors/floor.cjs", rig.url + GITHUB_PATH),
      call: reins("github", ...GITHUB_CALL),
      javascript: script(`return ${CALL}`),
      typescript: script(`const issue: { id: number } = ${CALL}; return issue`),
    },
    ROUNDS,
  );
  const { command, daemon } = await setUpExecutor(rig);
  const peer = await rig.time({ ours: script(`return ${CALL}`), executor: command }, 7, { env: UNTRACKED });
  daemon.kill();
  await once(daemon, "exit");
  return [
    row("plain call", ms.call, ms.floor, 1.3),
    row("script of one call", ms.javascript, ms.floor, 2.2),
    row("script of one call, with types", ms.typescript, ms.floor, 2.2),
    row("script of one call, against Executor", peer.ours, peer.executor, 0.25),
  ];
}

if (process.argv[1] === import.meta.filename) {
  const rig = await createRig();
  console.log(JSON.stringify(await compare(rig).finally(rig.close)));
}
