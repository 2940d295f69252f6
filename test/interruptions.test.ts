// Closed pipes, full disks and kills.
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test, vi } from "vitest";
import { nodeTransport } from "../src/host/net/transport.ts";
import { defineCommand } from "../src/index.ts";
import { openapi } from "./support/documents.ts";
import { declared, generated } from "./support/in-process.ts";
import { dataOf, errorOf, printed } from "./support/outcome.ts";
import { ended, REINS, registered, serve } from "./support/process.ts";

const document = openapi({ "GET /bins list": {}, "POST /bins add": {} });
const linesFor = (ids) => ids.map((id) => `${JSON.stringify({ argv: ["call", id] })}\n`).join("");

describe("a batch whose reader closes the pipe", () => {
  /** The reader is gone before the first reply. */
  async function unread(ids, flags = "") {
    let closed: Promise<unknown>;
    const demo = await registered(document, () => closed.then(() => ({ json: "x".repeat(9000) })));
    demo.write("lines", linesFor(ids));
    const child = demo.startDemo(`batch --input-file lines ${flags}`);
    closed = once(child.stdout.destroy(), "close");
    const [stderr, [exitCode]] = await Promise.all([child.stderr.toArray(), once(child, "close")]);
    return { exitCode, stdout: "", stderr: stderr.join(""), requests: demo.requests };
  }

  test.each([1, 3])("fails if writes are left, and says where it stopped (concurrency %d)", async (count) => {
    const result = await unread(Array(9).fill("add"), `--concurrency ${count}`);
    const error = errorOf(result, 3);
    expect(error.subtype).toBe("output_closed");
    expect(error.message).toContain(`stopped after line ${count},`);
    expect(result.requests).toHaveLength(count);
  });

  test("fails if it has only read so far, and a write comes far down its file", async () => {
    expect(errorOf(await unread([...Array(20_000).fill("list"), "add"]), 3).subtype).toBe("output_closed");
  });

  test.each([[["list", "list", "list"]], [["add"]]])("ends quietly if %j leaves no write undone", async (ids) => {
    expect(await unread(ids)).toMatchObject({ exitCode: 0, stderr: "" });
  });
});

describe.runIf(fs.existsSync("/dev/full"))("a full disk", () => {
  async function redirected(line, reply?) {
    const demo = await registered(document, reply);
    demo.write("lines", linesFor(["add", "add"]));
    return demo.exec(["sh", "-c", `"$0" "$1" demo ${line}`, process.execPath, REINS]);
  }

  test.each(["call list", "batch --input-file lines"])("under the stdout of %s is a typed error", async (line) => {
    const error = errorOf(await redirected(`${line} >/dev/full`), 3);
    expect(error.subtype).toBe("unwritable_file");
    expect(error.message).toContain("stdout cannot be written: the disk is full.");
  });

  test("under --out is a typed error", async () => {
    expect(errorOf(await redirected("call list --out /dev/full"), 2).message).toContain("the disk is full");
  });

  test("under stderr does not fail a write that had a notice", async () => {
    printed(await redirected("call add 2>/dev/full", () => ({ json: {}, headers: { warning: "old" } })));
  });
});

test("a read-only disk is a typed error wherever it is met", async () => {
  const run = () => Promise.reject(Object.assign(new Error("EROFS"), { code: "EROFS", path: "/data/a" }));
  const demo = declared({ commands: { save: defineCommand({ description: "", run }) } });
  expect(errorOf(await demo.run("save"), 3).message).toBe("/data/a cannot be written: the disk is read-only.");
});

describe("a download that is killed", () => {
  async function killed(signal) {
    const demo = await registered(document, (_, response, index) => {
      if (index) return { json: [1] };
      response.writeHead(200, { "content-type": "application/octet-stream" }).write(Buffer.alloc(3 << 20));
    });
    const child = demo.startDemo("call list --out bins");
    const end = ended(child);
    await vi.waitUntil(() => fs.readdirSync(demo.dir).some((name) => name.endsWith(".part")), 20_000);
    child.kill(signal);
    await end;
    return { ...demo, child };
  }

  test.each(["SIGTERM", "SIGHUP"])("by %s leaves no file, and dies of that signal", async (signal) => {
    const { dir, child } = await killed(signal);
    expect(fs.readdirSync(dir)).toEqual(["api.json"]);
    expect(child.signalCode).toBe(signal);
  });

  test("outright is cleared away by the next one", async () => {
    const { dir, run } = await killed("SIGKILL");
    printed(await run("call list --out bins"));
    expect(fs.readdirSync(dir).sort()).toEqual(["api.json", "bins"]);
  });
});

describe("skills sync", () => {
  const tagged = (summary) => openapi({ "GET /a a": { tags: ["a"], summary }, "GET /b b": { tags: ["b"], summary } });
  const SKILL = ".agents/skills/demo";

  test("goes on after a kill while it wrote its first receipt", async () => {
    const demo = generated(tagged("Old"));
    const leftover = demo.write(`${SKILL}/.reins.json.8812`, "{");
    expect(dataOf(await demo.run("skills sync"))[0].status).toBe("installed");
    expect(fs.existsSync(leftover)).toBe(false);
  });

  test("takes the files of a sync that stopped half way for its own", async () => {
    const demo = generated(tagged("Old"));
    printed(await demo.run("skills sync"));
    fs.rmSync(path.join(demo.dir, SKILL, "references/a.md"));
    // A folder in the place of the last file stops the sync there.
    const last = path.join(demo.dir, SKILL, "references/b.md");
    fs.rmSync(last);
    fs.mkdirSync(last);
    errorOf(await generated(tagged("Newer"), {}, demo).run("skills sync"), 3);
    expect(demo.read(`${SKILL}/references/a.md`)).toContain("Newer");
    fs.rmdirSync(last);
    demo.write(`${SKILL}/references/b.md.8812`, "half");

    printed(await demo.run("skills remove"));
    expect(fs.existsSync(path.join(demo.dir, SKILL))).toBe(false);
  });
});

test("a request that is abandoned lets go of its connection", async () => {
  const controller = new AbortController();
  let closed: Promise<unknown>;
  const { url } = await serve((_, response) => {
    closed = once(response, "close");
    controller.abort();
  });
  const reply = nodeTransport({ method: "GET", url, headers: {} }, { idle: 60_000, signal: controller.signal });
  await expect(reply).rejects.toMatchObject({ subtype: "abandoned" });
  await closed;
});
