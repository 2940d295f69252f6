// Puts one document through Reins, in this process. run.mjs bundles this file with the source.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { openSession } from "../../src/app/session.ts";
import { runEmbedded } from "../../src/cli/embedded.ts";
import { dirsUnder } from "../../src/host/fs/paths.ts";
import { memorySink } from "../../src/host/host.ts";
import { registeredApp } from "../../src/tool/registry.ts";
import { commandLines } from "./lines.mjs";
import { createSampler, FILE, NoSample } from "./sample.mjs";

const METHODS = ["get", "put", "post", "delete", "options", "head", "patch", "trace"];
const DESCRIBE_BYTES = 8000;

/** It has no network, so nothing is sent and no remote reference is read. */
const offlineHost = (home) => ({
  env: {},
  cwd: home,
  home,
  dirs: dirsUnder(home),
  stdout: memorySink(),
  stderr: memorySink(),
  stdin: { isTerminal: false, async *read() {} },
  transport: () => Promise.reject(new Error("the corpus is checked offline")),
  sleep: async () => {},
});

const listOperations = (document, { follow }) =>
  Object.entries(document.paths ?? {}).flatMap(([path, raw]) => {
    const item = path.startsWith("x-") ? {} : follow(raw);
    const methods = METHODS.filter((method) => item[method]);
    return methods.map((method) => ({ key: `${method.toUpperCase()} ${path}`, path, item, operation: item[method] }));
  });

/** An error's message without the names and values that are particular to one operation. */
const generaliseCause = ({ subtype, message }) =>
  `${subtype}: ${message
    .replace(/ \(And \d+ more.*| (Did you mean|The f\w+ are|There is:).*|(?<=must (match|be one of)) .*|, not .*/s, "")
    .replace(/^.*(?= takes no body)|^(--|<|body[ .[])\S*|"[^"]*"|[A-Z]+ \/\S*|--\S+/g, "…")}`;

/** Counts a document's operations, and lists each that fails a check. `limit` keeps an even spread of that many. */
export async function checkDocument(source, limit = Infinity) {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), "reins-corpus-"));
  const write = (name, text) => fs.writeFileSync(path.join(home, name), text) ?? name;
  try {
    write(FILE, "sample");
    const app = registeredApp("api", { source, baseUrl: "http://127.0.0.1:9", context: [] });
    const session = await openSession(app, offlineHost(home));
    const run = (argv) => runEmbedded(session, argv, { by: "the corpus", allowsFiles: true, flags: {} });
    const document = JSON.parse(fs.readFileSync(source, "utf8"));
    const sampler = createSampler(document);
    const all = listOperations(document, sampler);
    const entries = all.filter((_, index) => index % Math.max(Math.ceil(all.length / limit), 1) === 0);

    const listed = await run(["describe", "--all"]);
    if (!listed.ok)
      return { operations: entries.length, failures: [{ check: "compile", cause: generaliseCause(listed.error) }] };
    const names = namesByOperation(JSON.parse(listed.json));
    const failures = [];
    for (const entry of entries) {
      const found = names.has(entry.key)
        ? await checkOperation(run, entry, names.get(entry.key), (described) =>
            commandLines(sampler, entry, described, write),
          )
        : [{ check: "command", cause: "no command of its own" }];
      failures.push(...found.map((failure) => ({ ...failure, operation: entry.key })));
    }
    return { operations: entries.length, failures };
  } finally {
    fs.rmSync(home, { recursive: true });
  }
}

function namesByOperation(commands) {
  const byName = new Map(commands.map((one) => [one.command, one]));
  const keysOf = ({ method, path, detail_path }) => [path, detail_path].map((one) => `${method.toUpperCase()} ${one}`);
  return new Map([...byName].flatMap(([name, one]) => keysOf(one).map((key) => [key, name])));
}

async function checkOperation(run, { key }, name, linesFor) {
  const described = await run(["describe", name]);
  if (!described.ok) return [{ check: "describe", cause: generaliseCause(described.error) }];
  const failures =
    Buffer.byteLength(described.json) > DESCRIBE_BYTES ? [{ check: "describe", cause: "over 8 KB" }] : [];
  try {
    const [byFlags, byJson] = linesFor(JSON.parse(described.json));
    for (const argv of [
      [...name.split(" "), "--dry-run", ...byFlags],
      ["call", key, "--dry-run", ...byJson],
    ]) {
      const { ok, json, error } = await run(argv);
      if (!ok) return [...failures, { check: "request", cause: generaliseCause(error), message: error.message, argv }];
      const { method, url } = JSON.parse(json);
      if (!key.startsWith(`${method} `) || /[{}]/.test(url))
        return [...failures, { check: "request", cause: "the method or the URL is wrong", message: url, argv }];
    }
    return failures;
  } catch (error) {
    if (!(error instanceof NoSample)) throw error;
    return [...failures, { check: "request", cause: `no valid input: ${error.message}` }];
  }
}
