// The built executable, real sockets and real pipes.
import { spawn } from "node:child_process";
import { once } from "node:events";
import http from "node:http";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";
import { folder } from "./folder.ts";
import { argvOf, printed } from "./outcome.ts";

export const ROOT = path.resolve(import.meta.dirname, "../..");
export const REINS = path.join(ROOT, "dist/bin/reins.cjs");

/** Under `npm run test:coverage`, each child records what it ran, and can be asked to write that down and leave. */
const COVERAGE_ENV = process.env.CHILD_COVERAGE && {
  NODE_V8_COVERAGE: process.env.CHILD_COVERAGE,
  NODE_OPTIONS: `--require ${path.join(ROOT, "test/support/exit-on-signal.cjs")}`,
};

async function stop(child) {
  if (COVERAGE_ENV && child.kill("SIGUSR2")) await Promise.race([once(child, "exit"), sleep(3000)]);
  child.kill("SIGKILL");
}

/** A loopback server. `reply(request, response, index)` returns `{ status, headers, json | body }`, or answers itself. */
export async function serve(reply = () => ({ json: {} }), create = http.createServer) {
  const requests = [];
  const server = create(async (incoming, response) => {
    const bytes = await buffer(incoming).catch(() => Buffer.alloc(0));
    const { method, url, headers, socket } = incoming;
    const request = { method, url, headers, bytes, body: `${bytes}`, port: socket.remotePort };
    const answer = await reply(request, response, requests.push(request) - 1);
    if (!answer) return;
    response.writeHead(answer.status ?? 200, { "content-type": "application/json", ...answer.headers });
    response.end(answer.body ?? JSON.stringify(answer.json));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close, server };
}

export async function ended(child) {
  const [bytes, stderr, [exitCode]] = await Promise.all([
    buffer(child.stdout),
    buffer(child.stderr),
    once(child, "close"),
  ]);
  return { exitCode, bytes, stdout: `${bytes}`, stderr: `${stderr}` };
}

/** A stream's text, read with pauses in which its writer fills the pipe. */
export async function readSlowly(stream) {
  const chunks = [];
  for await (const chunk of stream) if (chunks.push(chunk) % 20 === 1) await sleep(250);
  return `${Buffer.concat(chunks)}`;
}

/** An empty home, a working folder, and ways to run programs there. stdin stays open unless `stdin` is given. */
export function machine() {
  const work = folder();
  const home = folder();
  const env = { PATH: process.env.PATH, HOME: home.dir, REINS_HOME: path.join(home.dir, "reins") };
  function start([program, ...argv], options = {}) {
    const child = spawn(program, argv, {
      cwd: options.cwd ?? work.dir,
      env: { ...COVERAGE_ENV, ...env, ...options.env },
    });
    onTestFinished(() => stop(child));
    child.stdin.on("error", () => {});
    if (options.stdin !== undefined) child.stdin.end(options.stdin);
    return child;
  }
  const startReins = (line, options?) => start([process.execPath, REINS, ...argvOf(line)], options);
  const exec = (argv, options?) => ended(start(argv, options));
  return { ...work, home, env, start, exec, startReins, reins: (line, options?) => ended(startReins(line, options)) };
}

/** A document registered as `demo`, pointed at a new server. */
export async function registered(document, reply?, flags = []) {
  const box = machine();
  const api = await serve(reply);
  printed(await box.reins(["add", "demo", box.write("api.json", document), "--base-url", api.url, ...flags]));
  const startDemo = (line, options?) => box.startReins(["demo", ...argvOf(line)], options);
  return { ...box, ...api, startDemo, run: (line, options?) => ended(startDemo(line, options)) };
}
