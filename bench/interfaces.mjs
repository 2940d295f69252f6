// The same call through each way of running an app.
import { spawn } from "node:child_process";
import { once } from "node:events";
import http from "node:http";
import path from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { documentPath, GITHUB, ROOT } from "./documents.mjs";
import { median, node, reins, row } from "./rig.mjs";
import { GITHUB_CALL, GITHUB_PATH, ROUNDS } from "./startup.mjs";

export async function interfaces(rig) {
  const at = (file) => path.join(rig.dir, file);
  await rig.add("github", documentPath(GITHUB));
  await rig.run(reins("link", "github", "--dir", "bin", "--as", "hub-api"));
  await rig.run(reins("build", "github", "--out", "package"));
  await rig.run(reins("build", path.join(ROOT, "bench/sdk-app.mjs"), "--out", "bundled"));

  const url = rig.url + GITHUB_PATH;
  const ms = await rig.time(
    {
      floor: node("bench/floors/floor.cjs", url),
      zod: node("bench/floors/zod.mjs", url),
      launcher: node(at("bin/hub-api"), ...GITHUB_CALL),
      "read-only launcher": node(at("bin/hub-api-ro"), ...GITHUB_CALL),
      "built package": node(at("package/bin/github.cjs"), ...GITHUB_CALL),
      "bundled SDK app": node(at("bundled/bin/tracker.cjs"), "get", "7"),
      "bundled SDK app, search": node(at("bundled/bin/tracker.cjs"), "search", "show", "an", "issue"),
      unbundled: node("bench/sdk-app.mjs", "get", "7"),
    },
    ROUNDS,
    { env: { TRACKER_BASE_URL: rig.url, TRACKER_TOKEN: "token", GITHUB_TOKEN: "token" } },
  );
  const { floor, zod, unbundled, ...others } = ms;
  return [
    ...Object.entries(others).map(([name, ours]) => row(name, ours, floor, 1.3)),
    row("unbundled SDK app, against Zod and a request", unbundled, zod, 1.2),
    ...(await mcp(rig, floor)),
  ];
}

/** A server's start against the floor, and one tool call against a request on a kept-alive connection. */
async function mcp(rig, floor) {
  const started = performance.now();
  const [program, ...argv] = reins("github", "mcp");
  const child = spawn(program, argv, { env: rig.env, cwd: rig.dir, stdio: ["pipe", "pipe", "inherit"] });
  const lines = createInterface({ input: child.stdout });
  let id = 0;
  async function ask(method, params) {
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: ++id, method, params })}\n`);
    const { result, error } = JSON.parse((await once(lines, "line"))[0]);
    if (error || result.isError) throw new Error(JSON.stringify(error ?? result));
  }
  await ask("initialize", {
    protocolVersion: "2025-06-18",
    capabilities: {},
    clientInfo: { name: "bench", version: "1" },
  });
  const ready = performance.now() - started;

  const actions = {
    bare: async () => text((await once(http.get(rig.url + GITHUB_PATH), "response"))[0]),
    read: () => ask("tools/call", { name: "read", arguments: { argv: GITHUB_CALL } }),
    search: () => ask("tools/call", { name: "search", arguments: { query: "list the open issues of a repository" } }),
  };
  const samples = { bare: [], read: [], search: [] };
  for (let round = 0; round < 300; round++) {
    for (const [name, action] of Object.entries(actions)) {
      const from = performance.now();
      await action();
      samples[name].push(1000 * (performance.now() - from));
    }
  }
  child.stdin.end();
  const against = (name) =>
    row(`MCP ${name}, against a kept-alive request`, median(samples[name]), median(samples.bare), undefined, "µs");
  return [row("MCP start", ready, floor), against("read"), against("search")];
}
