// The gateway, with auditing on, against a bare pass-through proxy. Alone: node bench/gateway.mjs
import { spawn } from "node:child_process";
import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import { fileURLToPath } from "node:url";
import { createRig, median, node, reins, row } from "./rig.mjs";

const CONNECTIONS = 32;
const ROUNDS = 21;
const A_ROUND = 8000;
const GIGABYTE = 2 ** 30;

const get = (...parameters) => ({ get: { parameters } });
const DOCUMENT = {
  openapi: "3.0.3",
  info: { title: "Bench", version: "1" },
  paths: {
    "/items/{id}": get({ name: "id", in: "path" }, { name: "view", in: "query", schema: { type: "string" } }),
    "/download": get(),
  },
};

/** Requests a second. The client is bare sockets, so that it leaves the processor to what is measured. */
async function load({ url, token }, count, targetFor) {
  let sent = 0;
  const started = performance.now();
  const connection = () =>
    new Promise((resolve, reject) => {
      const socket = net.connect(new URL(url).port, "127.0.0.1").setEncoding("latin1").setTimeout(30_000);
      let reply = "";
      function next() {
        reply = "";
        if (sent++ >= count) return resolve(socket.destroy());
        socket.write(`GET ${targetFor()} HTTP/1.1\r\nHost: bench\r\nAuthorization: Bearer ${token}\r\n\r\n`);
      }
      socket.on("error", reject).on("connect", next);
      socket.on("timeout", () => socket.destroy(new Error("A request got no answer.")));
      socket.on("data", (chunk) => {
        reply += chunk;
        if (!reply.startsWith("HTTP/1.1 200")) socket.destroy(new Error(`A request failed: ${reply}`));
        else if (reply.endsWith("}")) next();
      });
    });
  await Promise.all(Array.from({ length: CONNECTIONS }, connection));
  return (count * 1000) / (performance.now() - started);
}

async function download({ url, token }) {
  const request = http.get(`${url}/download`, { agent: false, headers: { authorization: `Bearer ${token}` } });
  let size = 0;
  for await (const chunk of (await once(request, "response"))[0]) size += chunk.length;
  if (size !== GIGABYTE) throw new Error(`The download ended after ${size} bytes.`);
}

export async function benchGateway() {
  const rig = await createRig();
  const children = [];
  async function start([program, ...argv]) {
    const child = spawn(program, argv, {
      env: { ...rig.env, API_TOKEN: "token-0123456789abcdef0123456789" },
      stdio: ["pipe", "pipe", 2],
    });
    children.push(child);
    const [ready] = await once(child.stdout, "data", { signal: AbortSignal.timeout(30_000) });
    return { ...JSON.parse(ready), pid: child.pid };
  }
  const megabytes = async ({ pid }) => Number(await rig.output(["ps", "-o", "rss=", "-p", `${pid}`])) / 1024;
  async function peakDuring(server, work) {
    const samples = [];
    const sampling = setInterval(() => samples.push(megabytes(server)), 100);
    await work.finally(() => clearInterval(sampling));
    return Math.max(await megabytes(server), ...(await Promise.all(samples)));
  }

  try {
    const api = await start(node("bench/floors/proxy.mjs", "api", `${GIGABYTE}`));
    await rig.run(reins("add", "api", rig.write("api.json", DOCUMENT), "--base-url", api.url));
    const { token } = JSON.parse(
      await rig.output(reins("gateway", "token", "api", "--subject", "bench", "--ttl", "1h")),
    );
    const bare = { ...(await start(node("bench/floors/proxy.mjs", "proxy", api.url))), token };
    const gateway = { ...(await start(reins("gateway", "serve", "api", "--listen", "0"))), token };

    let serial = 0;
    const unseen = () => `/items/${++serial}?view=full`;
    const rows = [];
    for (const [name, targetFor] of [
      ["Gateway, 100 URLs in turn", () => `/items/${++serial % 100}?view=full`],
      ["Gateway, a new URL each time", unseen],
    ]) {
      const ours = [];
      const floor = [];
      // They take turns, after one round to warm up, so that noise falls on both alike.
      for (let round = 0; round <= ROUNDS; round++) {
        floor.push(await load(bare, A_ROUND, targetFor));
        ours.push(await load(gateway, A_ROUND, targetFor));
      }
      rows.push({ ...row(name, median(ours.slice(1)), median(floor.slice(1)), 0.8, "req/s"), atLeast: true });
    }

    const before = await peakDuring(gateway, load(gateway, 20_000, unseen));
    const after = await peakDuring(gateway, load(gateway, 100_000, unseen));
    const streaming = await peakDuring(gateway, download(gateway));
    return [
      ...rows,
      row("Gateway's peak memory over 100,000 more requests, against before", after, before, 1.25, "MB"),
      row("Gateway's peak memory in a 1 GB download, against before", streaming, before, 1.5, "MB"),
    ];
  } finally {
    for (const child of children) child.kill("SIGKILL");
    rig.close();
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) console.table(await benchGateway());
