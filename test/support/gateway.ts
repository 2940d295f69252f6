// A real gateway process, and clients that send exactly what they are given.
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import net from "node:net";
import { buffer, text } from "node:stream/consumers";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, onTestFinished } from "vitest";
import { argvOf, dataOf, jsonLines } from "./outcome.ts";
import { machine, registered } from "./process.ts";

/** Starts `reins gateway serve` for an app on `box`. */
export async function startGateway(box, app, flags = "", env = {}) {
  const child = box.startReins(["gateway", "serve", app, "--listen", "0", ...argvOf(flags)], { env });
  let stderr = "";
  child.stderr.on("data", (chunk) => (stderr += chunk));
  const [ready] = await Promise.race([once(child.stdout, "data"), once(child, "close").then(() => [stderr])]);
  const { url, audit, error } = JSON.parse(ready);
  if (error) throw new Error(error.message);

  /** `line` is `METHOD TARGET`. A `body` that is an array is sent in chunks. */
  async function send(line, token?, { headers = {}, body = undefined } = {}) {
    const [method, path] = line.split(" ");
    const length = typeof body === "string" && { "content-length": Buffer.byteLength(body) };
    const all = { ...(token && { authorization: `Bearer ${token}` }), ...length, ...headers };
    const request = http.request(url, { method, path, headers: all }).on("error", () => {});
    for (const chunk of [body ?? []].flat()) request.write(chunk);
    const [reply] = await once(request.end(), "response");
    const { statusCode: status, headers: received } = reply;
    return { status, headers: received, refusal: received["x-reins-gateway"], body: `${await buffer(reply)}` };
  }
  return {
    child,
    url,
    audit,
    send,
    stderr: () => stderr,
    /** The gateway's reason for refusing a request, or the API's status. */
    outcome: (line, token?, more?) => send(line, token, more).then(({ refusal, status }) => refusal ?? status),
    events: () => jsonLines(fs.readFileSync(audit, "utf8")),
    decisions: () => jsonLines(fs.readFileSync(audit, "utf8")).filter(({ decision }) => decision),
    /** All that comes back for these bytes, until the gateway closes the connection. */
    raw(bytes) {
      const socket = net.connect(new URL(url).port, "127.0.0.1");
      socket.write(bytes);
      return text(socket);
    },
  };
}

export const issue = async (box, app, ...flags) =>
  dataOf(await box.reins(["gateway", "token", app, "--subject", "bot", ...flags]));

/** A machine with an empty home, which knows only a gateway's address and a token. */
export function sandbox(app, url, token) {
  const box = machine();
  const prefix = app.toUpperCase();
  Object.assign(box.env, { [`${prefix}_GATEWAY_URL`]: url, [`${prefix}_GATEWAY_TOKEN`]: token });
  return { ...box, run: (line, options?) => box.reins([app, ...argvOf(line)], options) };
}

/** A document registered as `demo`, its API, and a gateway for it. */
export async function guarded(document, reply?, { add = [], flags = "", env = { DEMO_TOKEN: "s3cret" } } = {}) {
  const api = await registered(document, reply, add);
  const token = async (...rules) => (await issue(api, "demo", ...rules)).token;
  return { ...(await startGateway(api, "demo", flags, env)), api, requests: api.requests, token };
}

/** Connects the real MCP client to a gateway. `call` resolves to a tool's result, or to `{ error }`. */
export async function connectMcp(url, token, options?) {
  const client = new Client({ name: "test", version: "1" }, options);
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/.reins/mcp`), { requestInit }));
  onTestFinished(() => client.close());
  const call = async (name, input, more?) =>
    JSON.parse((await client.callTool({ name, arguments: input }, more)).content[0].text);
  return { client, call };
}

/** Sends each request of `{ "GET /bins": outcome }`, and expects those outcomes. */
export async function expectOutcomes({ outcome }, token, expected) {
  const found = {};
  for (const line of Object.keys(expected)) found[line] = await outcome(line, token);
  expect(found).toEqual(expected);
}
