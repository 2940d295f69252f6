import { buffer } from "node:stream/consumers";
import { isReinsError, messageOf, NetworkError } from "../base/errors.ts";
import { stringifyJson } from "../base/json.ts";
import { runApp } from "../cli/main.ts";
import { appOf } from "../declare/define-cli.ts";
import type { Cli } from "../declare/options.ts";
import { remove, temporaryFolder } from "../host/fs/files.ts";
import { dirsUnder } from "../host/fs/paths.ts";
import { type Host, memorySink } from "../host/host.ts";
import { type HttpRequest, isUpload, type Transport } from "../model/http.ts";

/** A request that the app sent, with its credentials. */
export interface SentRequest {
  /** In upper case. */
  method: string;
  /** Absolute, with its query. */
  url: string;
  /** With lower-case names. */
  headers: Record<string, string>;
  /** The body as text, or `undefined` if there is none. */
  body?: string;
}

export interface FakeReply {
  /** The default is 200. */
  status?: number;
  /** The default `content-type` is JSON. */
  headers?: Record<string, string>;
  /** A value to send as JSON. */
  json?: unknown;
  /** Text or bytes to send as they are. */
  body?: string | Uint8Array;
}

export interface RunOptions {
  /** Answers each request; `index` counts from 0. If it throws, the connection drops. The default answers `{}`. */
  reply?(request: SentRequest, index: number): FakeReply | Promise<FakeReply>;
  /** The app's whole environment. It sees nothing of the test's own. */
  env?: Record<string, string>;
  /** What is piped in. */
  stdin?: string | Uint8Array;
  /** Runs as on a terminal of this many columns. */
  terminal?: { columns?: number; answer?: string };
  /** The home and working folder, which also holds all state. Share one between runs; the default is a new one. */
  home?: string;
}

export interface RunResult {
  /** What was printed on stdout. */
  stdout: string;
  /** What was printed on stderr. */
  stderr: string;
  /** The code that the process would have exited with. */
  exitCode: number;
  /** Every request, in order, retries included. */
  requests: SentRequest[];
}

/**
 * Runs an app inside the test's process, against a fake transport. Nothing reaches the network, and nothing waits.
 * @example const { stdout } = await runCli(app, ["get", "p1"], { reply: () => ({ json: { id: "p1" } }) });
 */
export async function runCli(cli: Cli, argv: readonly string[], options: RunOptions = {}): Promise<RunResult> {
  const app = appOf(cli);
  if (!app) throw new TypeError("runCli needs the result of defineCli or defineCliApp.");
  const { terminal, stdin = "", home = temporaryFolder() } = options;
  const requests: SentRequest[] = [];
  const stdout = memorySink(!!terminal, terminal?.columns);
  const stderr = memorySink(!!terminal, terminal?.columns);
  const dirs = dirsUnder(home);
  const host: Host = {
    env: options.env ?? {},
    cwd: home,
    home,
    dirs,
    stdout,
    stderr,
    stdin: {
      isTerminal: !!terminal && options.stdin === undefined,
      async *read() {
        yield Buffer.from(stdin);
      },
    },
    transport: fakeTransport(requests, options.reply ?? (() => ({ json: {} }))),
    sleep: async () => {},
    async ask(question) {
      await stderr.write(question);
      return terminal?.answer ?? "";
    },
  };
  // The app's folders are replaced, because its own `dir` holds the developer's real login.
  const exitCode = await runApp({ ...app, folders: () => ({ state: dirs.state, cache: dirs.cache }) }, argv, host);
  if (!options.home) remove(home);
  return { stdout: `${stdout.bytes()}`, stderr: `${stderr.bytes()}`, exitCode, requests };
}

function fakeTransport(requests: SentRequest[], reply: NonNullable<RunOptions["reply"]>): Transport {
  return async ({ method, url, headers, body }) => {
    const request = { method, url, headers, body: await readBodyText(body) };
    requests.push(request);
    try {
      return toResponse(await reply(request, requests.length - 1));
    } catch (error) {
      if (isReinsError(error)) throw error;
      throw new NetworkError({ message: messageOf(error), url, outcome: "unknown", cause: error });
    }
  };
}

async function readBodyText(body: HttpRequest["body"]): Promise<string | undefined> {
  if (body === undefined) return undefined;
  return `${isUpload(body) ? await buffer(body.open()) : Buffer.from(body)}`;
}

function toResponse({ status = 200, headers = {}, body, json }: FakeReply) {
  const given = Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]);
  return {
    status,
    headers: { "content-type": "application/json", ...Object.fromEntries(given) },
    body: [Buffer.from(body ?? (json === undefined ? "" : stringifyJson(json)))],
  };
}
