// Requests that pass only once a person has approved them.
import { once } from "node:events";
import { expect, test } from "vitest";
import { binary, openapi, param, record, string, takes } from "./support/documents.ts";
import { guarded, issue, sandbox, startGateway } from "./support/gateway.ts";
import { dataOf, errorOf, printed } from "./support/outcome.ts";
import { REINS, serve } from "./support/process.ts";

const DOCUMENT = openapi({
  "GET /bins listBins": {},
  "POST /bins addBin": {
    parameters: [param("site"), param("X-Tenant", string, { in: "header" })],
    ...takes(record({ name: string })),
  },
  "DELETE /bins/{id} deleteBin": {},
  "POST /photos addPhoto": takes(record({ file: binary }), "multipart/form-data"),
});

/** A gateway, a token whose creates need approval, and the commands of the person who decides. */
async function setUp(flags = "", reply?) {
  const gateway = await guarded(DOCUMENT, reply, { flags });
  const issued = await issue(gateway.api, "demo", "--ask", "* create *");
  const person = (verb, ...more) => gateway.api.reins(["gateway", verb, "demo", ...more]);
  const post = (body, { token = issued.token, query = "", headers = {}, through = gateway } = {}) =>
    through.send(`POST /bins${query}`, token, { body, headers: { "content-type": "application/json", ...headers } });
  const ask = async (body, more?) => JSON.parse((await post(body, more)).body).error.approval_id;
  return { ...gateway, issued, person, post, ask, waiting: async () => dataOf(await person("approvals")) };
}

test("the CLI exits 10 until a person approves, then passes once, and every step is audited", async () => {
  const { url, issued, person, waiting, requests, events, api } = await setUp("--audit log.jsonl");
  const box = sandbox("demo", url, issued.token);
  const run = () => box.run("call addBin --name a --site north --yes");
  const error = errorOf(await run(), 10);
  const id = error.body.approval_id;
  expect(error).toMatchObject({ subtype: "approval_required", hint: expect.stringContaining("same command again") });
  expect(await waiting()).toMatchObject([
    {
      id,
      subject: "bot",
      command: "bins create bins",
      method: "POST",
      url: `${api.url}/bins?site=north`,
      body: { name: "a" },
    },
  ]);
  expect(errorOf(await box.reins(`gateway approve demo ${id}`), 2).message).toContain("No app");

  printed(await person("approve", id));
  printed(await run());
  expect(errorOf(await run(), 10).body.approval_id).not.toBe(id);
  expect(requests.map(({ body }) => body)).toEqual(['{"name":"a"}']);
  expect(errorOf(await person("approve", id), 2).message).toContain("already used");
  const steps = events().filter((line) => line.approval_id === id);
  expect(steps.map(({ event }) => event)).toEqual([
    "approval_requested",
    "decision",
    "approval_approved",
    "approval_used",
    "forward",
    "decision",
  ]);
});

test("an approval covers one request of one token, survives a restart, and passes one of 50 repeats", async () => {
  const { api, child, token, person, post, ask, requests } = await setUp();
  printed(await person("approve", await ask("{}")));
  const others = [
    { query: "?site=x" },
    { headers: { "x-tenant": "x" } },
    { token: await token("--ask", "* create *") },
  ];
  for (const other of others) expect((await post("{}", other)).refusal).toBe("approval_required");
  expect((await post("{ }")).refusal).toBe("approval_required");

  child.kill("SIGKILL");
  await once(child, "exit");
  const pair = await Promise.all([startGateway(api, "demo"), startGateway(api, "demo")]);
  const repeat = (_, index) => post("{}", { through: pair[index % 2], headers: { "x-request-id": index } });
  const replies = await Promise.all(Array.from({ length: 50 }, repeat));
  expect(replies.filter(({ refusal }) => refusal === "approval_required")).toHaveLength(49);
  expect(requests).toHaveLength(1);
});

test("an upload is approved although its boundary changes, and another file is not", async () => {
  const { url, issued, person, waiting, requests } = await setUp();
  const box = sandbox("demo", url, issued.token);
  const upload = (byte) => box.run(["call", "addPhoto", "--file", box.write("a.png", Buffer.from([0xff, byte]))]);
  errorOf(await upload(1), 10);
  const [{ id, body, body_base64 }] = await waiting();
  expect(body).toContain('filename="a.png"');
  expect(Buffer.from(body_base64, "base64").includes(Buffer.from([0xff, 1]))).toBe(true);
  printed(await person("approve", id));
  errorOf(await upload(2), 10);
  printed(await upload(1));
  expect(requests).toHaveLength(1);
});

test("a denial gives its reason, and an id that is unknown or closed decides nothing", async () => {
  const { url, issued, person, ask, waiting, requests } = await setUp();
  const box = sandbox("demo", url, issued.token);
  const { approval_id: id } = errorOf(await box.run("call addBin --name a"), 10).body;
  printed(await person("approve", id));
  printed(await person("deny", id, "--reason", "Not on Fridays."));
  expect(errorOf(await box.run("call addBin --name a"), 6)).toMatchObject({
    subtype: "approval_denied",
    message: expect.stringContaining("Not on Fridays."),
  });
  expect(errorOf(await person("approve", id), 2).message).toContain("already denied");
  for (const unknown of ["../key", `${id.slice(0, 7)}000000000000`])
    expect(errorOf(await person("approve", unknown), 2).subtype).toBe("unknown_approval");

  const second = await ask("[2]");
  printed(await person("revoke", issued.id));
  expect(await waiting()).toEqual([]);
  errorOf(await person("approve", second), 2);
  expect(requests).toEqual([]);
});

test("deny wins over ask, and ask over allow, also for the next page of a list", async () => {
  const reply = () => ({ json: [], headers: { link: '</unlisted?page=2>; rel="next"' } });
  const { outcome, token, person, waiting } = await setUp("", reply);
  const ruled = await token(
    "--allow=*",
    "--allow=* /**",
    "--ask=* delete * id=prod-*",
    "--ask=PUT /files/*",
    "--deny=* delete * id=prod-db",
  );
  expect(await outcome("DELETE /bins/tmp-1", ruled)).toBe(200);
  expect(await outcome("DELETE /bins/PROD-1", ruled)).toBe("approval_required");
  expect(await outcome("DELETE /bins/prod-db", ruled)).toBe("not_allowed");
  expect(await outcome("PUT /files/a", ruled)).toBe("approval_required");
  expect(await outcome("POST /.reins/approvals", ruled)).toBe("unknown_operation");

  const reader = await token("--ask", "bins get *");
  expect(await outcome("GET /bins", reader)).toBe("approval_required");
  printed(await person("approve", (await waiting()).at(-1).id));
  expect(await outcome("GET /bins", reader)).toBe(200);
  expect(await outcome("GET /unlisted?page=2", reader)).toBe("approval_required");
});

test("what waits is bounded in number and size, and is listed as inert text", async () => {
  const { post, waiting } = await setUp("--approval-max-waiting 2 --approval-max-body 1kb");
  expect((await post(["[", " ".repeat(2000), "]"])).refusal).toBe("body_too_large");
  await post(JSON.stringify({ name: "\x1b[2J\u202e\u009b" }));
  await post('{"name":"evil","name":"good"}');
  expect((await post("[3]")).refusal).toBe("too_many_approvals");
  expect((await waiting()).map(({ body }) => body)).toEqual([
    { name: "\\u{1b}[2J\\u{202e}\\u{9b}" },
    '{"name":"evil","name":"good"}',
  ]);
});

test("an approval that has expired cannot be approved, and is removed", async () => {
  const { ask, person, events, waiting } = await setUp("--approval-ttl 1ms");
  const id = await ask("{}");
  expect(await waiting()).toEqual([]);
  expect(errorOf(await person("approve", id), 2).message).toContain("expired");
  await expect
    .poll(() => events().at(-1), { timeout: 15_000 })
    .toMatchObject({ event: "approval_expired", approval_id: id });
});

test("the webhook hears of each approval once, and its failure is reported and lets nothing through", async () => {
  const hook = await serve((_, __, index) => ({ status: index ? 204 : 500, body: "" }));
  const { post, ask, stderr, requests } = await setUp(`--approval-webhook ${hook.url}/T0P-SECRET`);
  const failed = await post('{"name":"private"}');
  expect(failed.refusal).toBe("approval_required");
  expect(failed.body).toContain("webhook failed");
  await expect.poll(stderr).toContain("HTTP 500");
  expect(stderr()).not.toContain("T0P-SECRET");

  const id = await ask('{"name":"private"}');
  await ask('{"name":"private"}');
  expect(hook.requests).toHaveLength(2);
  expect(JSON.parse(hook.requests[1].body)).toMatchObject({ approval_id: id, subject: "bot", method: "POST" });
  expect(hook.requests[1].body).not.toContain("private");
  expect(requests).toEqual([]);
});

test.runIf(process.platform === "linux")(
  "--watch asks on a terminal as requests come, and ignores typing ahead",
  async () => {
    const { api, person, post } = await setUp();
    expect(errorOf(await person("approvals", "--watch"), 2).message).toContain("terminal");
    const watch = api.start([
      "script",
      "-qec",
      `${process.execPath} ${REINS} gateway approvals demo --watch`,
      "/dev/null",
    ]);
    let screen = "";
    watch.stdout.on("data", (chunk) => {
      screen += chunk;
    });
    async function type(line, after) {
      await expect.poll(() => screen, { timeout: 10_000 }).toMatch(after);
      screen = "";
      watch.stdin.write(line);
    }
    await type("y\n", "Waiting for requests");
    await type("", "y\r\n");
    await post('{"name":"first"}');
    await type("no Too soon\n", /first.*Enter to skip/s);
    await post('{"name":"second"}');
    await type("y\n", /second.*Enter to skip/s);
    await type("\x04", "Approved.");
    expect((await once(watch, "exit"))[0]).toBe(0);
    expect((await post('{"name":"first"}')).body).toContain("Too soon");
    expect((await post('{"name":"second"}')).status).toBe(200);
  },
);
