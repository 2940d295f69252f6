import { describe, expect, test } from "vitest";
import * as z from "zod";
import { defineCli, defineCommand, definePlugin, errs, path } from "../src/index.ts";
import { integer, openapi, param } from "./support/documents.ts";
import { BASE, declared, generated } from "./support/in-process.ts";
import { dataOf, errorOf, noticeOf, printed } from "./support/outcome.ts";

const command = (run, more?) => defineCommand({ description: "Does a thing", run, ...more });
const echo = (args) => command((_, data) => ({ data }), { args });
const only = (go, options?) => declared({ commands: { go }, ...options });
const result = async (demo, line, options?) => dataOf(await demo.run(line, options)).data;

describe("arguments", () => {
  const schema = z.object({
    id: z.string().describe("Parcel id"),
    more: z.array(z.number()).default([]),
    maxWeight: z.int().min(1).optional(),
    rush: z.boolean().default(true),
    state: z.enum(["open", "sent"]).optional(),
    to: z.object({ zip: z.string() }).optional(),
    day: z.coerce.date().optional(),
    code: z
      .string()
      .refine((code) => code !== "x", "x is taken")
      .optional(),
  });
  const demo = () => only(echo({ schema, pos: ["id", "more"] }));

  test("the schema picks each type", async () => {
    expect(
      await result(demo(), 'go 007 1.10 -2 --max-weight 5 --no-rush --to {"zip":"08001"} --day 2031-04-09'),
    ).toEqual({
      id: "007",
      more: [1.1, -2],
      maxWeight: 5,
      rush: false,
      to: { zip: "08001" },
      day: "2031-04-09T00:00:00.000Z",
    });
  });

  test("every problem is reported by its flag", async () => {
    const { params } = await demo().refused("go --max-weight 0 --state snet --code x --colour red");
    expect(params.map(({ param }) => param)).toEqual(["--colour", "<id>", "--max-weight", "--state", "--code"]);
    expect(params.map(({ message }) => message).join()).toMatch(/<id> is required.*Did you mean sent\?.*x is taken/);
  });

  test("an author's message is kept, even if it starts like one of Zod's", async () => {
    const size = z.enum(["small", "large"], "Invalid option: ask the depot for its sizes");
    const { message } = await only(echo({ schema: z.object({ size }) })).refused("go --size huge");
    expect(message).toContain("ask the depot");
  });

  test("a number that would lose digits, and a key that would be dropped, are refused", async () => {
    expect((await demo().refused("go a 9007199254740993")).message).toContain("more digits");
    expect((await demo().refused('go a --to {"zip":"1","city":"x"}')).message).toContain("city");
  });

  test("big integers and dates arrive as such, and a union drops nothing", async () => {
    const kinds = command((_, { n, at }) => ({ data: [typeof n, `${n}`, at.getTime()] }), {
      args: { schema: z.object({ n: z.bigint(), at: z.date() }) },
    });
    expect(await result(only(kinds), "go --n 9007199254740993 --at 1970-01-02")).toEqual([
      "bigint",
      "9007199254740993",
      86_400_000,
    ]);
    const either = z.discriminatedUnion("by", [
      z.object({ by: z.literal("van") }),
      z.object({ by: z.literal("air"), flight: z.string() }),
    ]);
    expect(
      (await only(echo({ type: "json", schema: either })).refused('go --input {"by":"van","flight":"x"}')).message,
    ).toContain("flight");
  });

  test("JSON mode takes a flag, a file or stdin, and reports unknown keys", async () => {
    const app = only(echo({ type: "json", schema: z.object({ n: z.number(), raw: z.unknown().optional() }) }));
    app.write("in.json", { n: 2 });
    expect(await result(app, "go --input-file in.json")).toEqual({ n: 2 });
    expect(printed(await app.run("go --no-envelope", { stdin: '{"n":1.0,"raw":9007199254740993}' }))).toBe(
      '{"n":1,"raw":9007199254740993}\n',
    );
    expect((await app.refused('go --input {"n":1,"row":1}')).message).toContain("Did you mean raw?");
    expect((await app.run("go", { terminal: {} })).stderr).toContain("--input");
  });
});

test.each([
  [{ commands: { go: echo({ schema: z.object({ id: z.string() }), pos: ["key"] }) } }, /"key" in `pos`.*only: id/],
  [{ commands: { go: echo({ schema: z.object({ dryRun: z.boolean() }) }) } }, /--dry-run is a global flag/],
  [{ commands: { go: echo({ schema: z.object({ userId: z.string(), user_id: z.string() }) }) } }, /both be --user-id/],
  [{ commands: { go: echo({ schema: z.string() }) } }, /needs an object/],
  [{ commands: { go: { description: "No run" } } }, /needs a `run`/],
  [{ commands: { "two words": echo() } }, /cannot be typed/],
  [{ commands: { go: echo() }, namespaces: { go: { on: echo() } } }, /declared twice/],
  [
    { commands: { go: echo() }, plugins: [{ name: "p", provides: { commands: { go: echo() } } }] },
    /by the app and by the plugin "p"/,
  ],
  [{ effects: { "/search": "read" } }, /must look like/],
  [{ flagAliases: { file: "nothing" } }, /a global flag/],
])("a wrong declaration fails at once (%#)", (options, says) => {
  expect(() => defineCli({ name: "demo", description: "", ...options })).toThrow(says);
});

test("namespaces nest, are found like any command, and a declared command replaces a built-in", async () => {
  const demo = declared({
    commands: { search: command(() => ({ data: "mine" })) },
    namespaces: { depot: { vans: { wash: command(() => ({ data: 1 })) } } },
  });
  expect(await result(demo, "depot vans wash")).toBe(1);
  expect(await result(demo, "search")).toBe("mine");
  expect(printed(await demo.run("depot --help"))).toContain("vans wash  Does a thing");
  expect(await result(demo, "describe depot vans")).toEqual([{ command: "depot vans wash", summary: "Does a thing" }]);
});

describe("on a terminal", () => {
  const terminal = { terminal: { columns: 60 }, env: { NO_COLOR: "1" } };

  test("humanFormat prints, from data that cannot act on the terminal", async () => {
    const demo = only(command(() => ({ data: { name: "a\x1b[2J" } }), { humanFormat: ({ name }) => `Name: ${name}` }));
    expect(printed(await demo.run("go", terminal))).toBe("Name: a[2J\n");
    expect(dataOf(await demo.run("go --json", terminal)).ok).toBe(true);
  });

  test("a list is a table, and an error is text", async () => {
    expect(printed(await only(command(() => ({ data: [{ id: 1, to: "Oslo" }] }))).run("go", terminal))).toBe(
      "id  to\n1   Oslo\n",
    );
    const failing = only(
      command(() => Promise.reject(new errs.ConfigError({ message: "No depot.", hint: "demo setup" }))),
    );
    expect(await failing.run("go", terminal)).toMatchObject({
      exitCode: 3,
      stdout: "",
      stderr: "Error: No depot.\nTry: demo setup\n",
    });
  });

  test("defaultFormat chooses for terminal and pipe alike", async () => {
    const go = command(() => ({ data: 1 }), { humanFormat: () => "one" });
    expect(printed(await only(go, { defaultFormat: "human" }).run("go"))).toBe("one\n");
    expect(dataOf(await only(go, { defaultFormat: "json" }).run("go", terminal)).data).toBe(1);
  });
});

describe("ctx", () => {
  test("paths append to the base URL, and the path tag encodes its values", async () => {
    const demo = only(
      command((ctx) => ctx.put(path`/parcels/${"a/b#"}`, { n: 1 })),
      { baseUrl: `${BASE}/v1/` },
    );
    expect(await demo.sent("go")).toMatchObject({ method: "PUT", url: `${BASE}/v1/parcels/a%2Fb%23`, body: '{"n":1}' });
    expect(
      (await only(command((ctx) => ctx.get("/a", { tag: ["x", "y"], none: undefined, ok: false }))).sent("go")).url,
    ).toBe(`${BASE}/a?tag=x&tag=y&ok=false`);
  });

  test.each([
    () => path`/a/${""}`,
    () => path`/a/${".."}`,
    () => "/a/%2e%2e/b",
    () => "/a#b",
    () => "/a\\b",
    () => "/a\nb",
  ])("a path that could lead elsewhere is refused (%#)", async (make) => {
    await only(command((ctx) => ctx.get(make()))).refused("go");
  });

  test("numbers are plain unless that would change their digits", async () => {
    const demo = only(
      command(async (ctx) => ({
        data: Object.values((await ctx.get("/a")).data).map((value) => [typeof value, value]),
      })),
    );
    expect(
      printed(await demo.run("go --no-envelope", { reply: () => ({ body: '{"a":1.5,"b":9007199254740993}' }) })),
    ).toBe('[["number",1.5],["object",9007199254740993]]\n');
  });

  test("the platform's own queries and bodies are sent as what they are", async () => {
    const form = new FormData();
    form.set("a", "b");
    const sent = (options) =>
      only(command((ctx) => ctx.request({ method: "POST", path: "/a", ...options }))).sent("go");
    expect(await sent({ body: form, query: new URLSearchParams("q=1") })).toMatchObject({
      url: `${BASE}/a?q=1`,
      body: expect.stringContaining('name="a"'),
    });
    expect(await sent({ body: new Blob(["hi"], { type: "text/plain" }), query: { at: [new Date(0)] } })).toMatchObject({
      url: `${BASE}/a?at=1970-01-01T00%3A00%3A00.000Z`,
      body: "hi",
    });
  });

  test("a failure after a write says that something was done", async () => {
    const demo = only(
      command(async (ctx) => ctx.post("/b", await ctx.post("/a"))),
      { reply: (_, index) => ({ status: index ? 429 : 201 }) },
    );
    const error = errorOf(await demo.run("go"), 1);
    expect(error.outcome).toBe("unknown");
    expect(error.retryable).toBeUndefined();
  });

  test("pipe keeps the mark of a partial list", async () => {
    const stdin = '{"ok":true,"source":"x","data":[1],"meta":{"pagination":{"complete":false}}}';
    expect(
      dataOf(await only(command(async (ctx) => ({ data: await ctx.pipe() }))).run("go", { stdin })).meta.pagination
        .complete,
    ).toBe(false);
  });

  test("pipe reads an envelope, bare JSON or NDJSON, and fails on nothing", async () => {
    const demo = only(command(async (ctx) => ({ data: await ctx.pipe() })));
    for (const stdin of ['{"ok":true,"source":"x","data":[1,2]}', "[1,\n2]", "1\r\n2\r\n"])
      expect(await result(demo, "go", { stdin })).toEqual([1, 2]);
    expect((await demo.refused("go")).subtype).toBe("empty_input");
  });

  test("call runs an operation of the document, with its checks and the context", async () => {
    const document = openapi({ "GET /{site}/vans/{id} getVan": { parameters: [param("n", integer)] } });
    const go = command(
      async (ctx, { n }) => ({ data: [(await ctx.call("getVan", { id: 7, n })).status, ctx.context] }),
      { args: { schema: z.object({ n: z.string() }) } },
    );
    const demo = generated(document, { commands: { go }, context: ["site"] });
    const run = await demo.run("go --n 1 --site oslo");
    expect(dataOf(run)).toEqual([200, { site: "oslo" }]);
    expect(run.requests[0].url).toBe(`${BASE}/oslo/vans/7?n=1`);
    await demo.refused("go --n x --site oslo");
  });

  test("log is silent in a pipe, and shows no secret with --trace", async () => {
    const demo = only(
      command(async (ctx) => ({ data: ctx.log("Got", (await ctx.get("/a")).data) })),
      { reply: ({ headers }) => ({ json: headers }) },
    );
    const env = { DEMO_TOKEN: "s3cret" };
    expect((await demo.run("go", { env })).stderr).toBe("");
    const { stderr } = await demo.run("go --trace", { env });
    expect(stderr).toContain('"log":"info"');
    expect(stderr).not.toContain("s3cret");
  });
});

describe("policy", () => {
  async function readThenWrite(ctx) {
    await ctx.get("/a");
    await ctx.post("/b", { n: 1 }).catch(() => {});
    return ctx.delete("/c");
  }

  test("a dry run prints the arguments, or with dryRun the first write, even if the command swallows the stop", async () => {
    const args = { schema: z.object({ n: z.number().default(3) }) };
    expect(await only(command(readThenWrite, { args })).run("go --dry-run --no-envelope")).toMatchObject({
      stdout: '{"dry_run":true,"command":"go","args":{"n":3}}\n',
      requests: [],
    });
    const run = await only(
      command(readThenWrite, { policy: { mode: "write", confirmation: "required", dryRun: true } }),
    ).run("go --dry-run");
    expect(dataOf(run).data).toMatchObject({ method: "POST", body: { n: 1 } });
    expect(run.requests.map(({ method }) => method)).toMatchObject(["GET"]);
  });

  test("a read cannot write, and a confirmed write needs --yes", async () => {
    expect((await only(command((ctx) => ctx.post("/b"), { policy: { mode: "read" } })).refused("go", 6)).subtype).toBe(
      "read_policy",
    );
    await only(command(readThenWrite, { policy: { mode: "write", confirmation: "required" } })).refused("go", 10);
  });

  test("a route whose method misleads is judged by its stated effect, on every road", async () => {
    const effects = { "GET /loans/{id}/return": "write", "POST /search": "read" };
    const giveBack = command((ctx) => ctx.get("/loans/1/return"), { policy: { mode: "write", dryRun: true } });
    const find = command((ctx) => ctx.post("/search"), { policy: { mode: "read" } });
    const demo = declared({ effects, commands: { giveBack, find } });
    const readOnly = { env: { DEMO_READ_ONLY: "1" } };
    expect(await demo.run("giveBack --dry-run")).toMatchObject({ exitCode: 0, requests: [] });
    await demo.refused("request GET /loans/2/return/", 6, readOnly);
    await demo.sent("find", readOnly);
  });

  test("each write gets its own idempotency key, and keeps it when it is retried", async () => {
    const run = await only(command(readThenWrite, { policy: { mode: "write", idempotent: true } })).run(
      "go --idempotency-key k",
      { reply: (_, index) => ({ status: index === 1 ? 503 : 200 }) },
    );
    expect(run.requests.map(({ headers }) => headers["idempotency-key"])).toEqual([undefined, "k", "k", "k-2"]);
  });
});

describe("plugins", () => {
  const get = command((ctx) => ctx.get("/a"));
  const post = command((ctx) => ctx.post("/a"));
  const fail = () => Promise.reject(new Error("Broken"));

  test("hooks run pre, normal, post, and a plugin's commands skip only its own beforeCommand", async () => {
    const mark = (name, more?) =>
      definePlugin({
        name,
        beforeCommand: ({ state }) => {
          state.seen = (state.seen ?? "") + name;
        },
        ...more,
      });
    const seen = command(({ state }) => ({ data: state.seen }));
    const demo = only(seen, {
      plugins: [
        mark("d", { enforce: "post" }),
        mark("b", { provides: { commands: { mine: seen } } }),
        mark("c"),
        mark("a", { enforce: "pre" }),
      ],
    });
    expect(await result(demo, "go")).toBe("abcd");
    expect(await result(demo, "mine")).toBe("acd");
  });

  test("a 401 is answered once, and beforeRequest runs again for the retry", async () => {
    const events = [];
    const plugin = {
      name: "p",
      beforeRequest: ({ state }, request) => ({
        ...request,
        headers: { ...request.headers, "X-Key": state.key ?? "old" },
      }),
      observeRequest: (_, { attempt, status }) => void events.push([attempt, status]),
      handleUnauthorized: ({ state }) => {
        state.key = "new";
        return { action: "retry" };
      },
    };
    const run = await only(get, { plugins: [plugin] }).run("go", { reply: () => ({ status: 401 }) });
    expect(run.exitCode).toBe(3);
    expect(run.requests.map(({ headers }) => headers["x-key"])).toEqual(["old", "new"]);
    expect(events).toEqual([
      [1, 401],
      [2, 401],
    ]);
  });

  test("handleError passes, replaces or recovers", async () => {
    const deciding = (...decisions) =>
      only(command(fail), { plugins: decisions.map((decision) => ({ name: "p", handleError: () => decision })) });
    expect(await deciding({ action: "pass" }).refused("go", 5)).toEqual({
      type: "internal",
      subtype: "unknown",
      message: "Broken",
    });
    await deciding({ action: "replace", error: new errs.PolicyError({ message: "No" }) }).refused("go", 6);
    expect(await result(deciding({ action: "pass" }, { action: "recover", result: { data: 1 } }), "go")).toBe(1);
  });

  test.each(["beforeCommand", "beforeRequest", "observeRequest", "transformOutput"])(
    "a %s that throws gives a typed error, and no output",
    async (hook) => {
      expect(errorOf(await only(get, { plugins: [{ name: "p", [hook]: fail }] }).run("go"), 5).message).toBe("Broken");
    },
  );

  test("after a write has succeeded, a hook or a format that throws only gives a notice", async () => {
    const broken = { ...post, humanFormat: (data) => data.no.such };
    for (const [demo, line] of [
      [only(post, { plugins: [{ name: "p", transformOutput: fail }] }), "go"],
      [only(post, { plugins: [{ name: "p", observeRequest: fail }] }), "go"],
      [only(broken), "go --output human"],
    ]) {
      const run = await demo.run(line);
      expect(run.exitCode).toBe(0);
      expect(run.stdout).toContain("{}");
      expect(run.stderr).toContain("do not repeat it");
    }
    expect(noticeOf(await only(post, { plugins: [{ name: "p", transformOutput: fail }] }).run("go")).type).toBe(
      "output_failed",
    );
  });

  test("they apply to generated commands, and leave the built-ins alone", async () => {
    const plugins = [{ name: "p", transformOutput: (_, data) => ({ seen: data }) }];
    const demo = generated(openapi({ "GET /vans listVans": { summary: "List vans" } }), {
      plugins,
      namespaces: { vans: { wash: get } },
    });
    expect(dataOf(await demo.run("vans get vans"))).toEqual({ seen: {} });
    expect(
      dataOf(await demo.run("search vans"))
        .map((hit) => hit.command)
        .sort(),
    ).toEqual(["vans get vans", "vans wash"]);
  });
});
