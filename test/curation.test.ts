// What an author can do to shape a CLI: a mount, columns, examples, short flags, aliases and wrappers.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { defineCommand } from "../src/index.ts";
import { boolean, gives, integer, list, openapi, param, record, ref, string, takes } from "./support/documents.ts";
import { folder } from "./support/folder.ts";
import { declared, generated } from "./support/in-process.ts";
import { dataOf, errorOf, printed } from "./support/outcome.ts";

const echo = (more = {}) => defineCommand({ description: "Echo", run: (_, args) => ({ data: args }), ...more });
const namesOf = async (app) => dataOf(await app.run("describe --all")).map(({ command }) => command);
const problemsOf = async (app) => {
  const { stdout, stderr } = await app.run("doctor", { env: { DEMO_TOKEN: "t" } });
  return stdout + stderr;
};

const BINS = {
  "GET /bins listBins": { tags: ["bins"], summary: "List bins" },
  "GET /bins/{id} getBin": { tags: ["bins"], summary: "Get a bin" },
  "POST /bins addBin": { tags: ["bins"], summary: "Add a bin" },
  "GET /search find": { tags: ["search"] },
};
const withKeys = (changes, more?) =>
  openapi(Object.fromEntries(Object.entries(BINS).map(([key, one]) => [key, { ...one, ...changes[key] }])), more);
const LIST_NAMED = { "GET /bins listBins": { "x-reins-name": "bins list" } };
const MOUNTED = { openapi: { mount: "api" } };

describe("a mount", () => {
  const curated = () => generated(withKeys(LIST_NAMED), { ...MOUNTED, namespaces: { bins: { create: echo() } } });

  test("holds the generated commands, and leaves declared and named ones at the top", async () => {
    expect((await namesOf(curated())).sort()).toEqual([
      "api bins create bins",
      "api bins get bins",
      "api search get search",
      "bins create",
      "bins list",
    ]);
  });

  test("runs each of them", async () => {
    const app = curated();
    expect((await app.sent("bins list")).url).toBe("https://api.test/bins");
    expect((await app.sent("api bins get bins 7")).url).toBe("https://api.test/bins/7");
    expect((await app.sent("call addBin")).method).toBe("POST");
    expect((await app.refused("bins get bins")).subtype).toBe("unknown_command");
  });

  test("can come from the document", async () => {
    expect(await namesOf(generated(withKeys({}, { "x-reins-mount": "raw" })))).toContain("raw bins get bins");
  });

  test("keeps a list and its detail together if they have one name", async () => {
    const named = { "x-reins-name": "bin show" };
    const app = generated(withKeys({ "GET /bins listBins": named, "GET /bins/{id} getBin": named }), MOUNTED);
    expect((await app.sent("bin show")).url).toBe("https://api.test/bins");
    expect((await app.sent("bin show 7")).url).toBe("https://api.test/bins/7");
  });

  test("reports a name that is taken, and keeps that operation under it", async () => {
    const app = generated(withKeys({ ...LIST_NAMED, "POST /bins addBin": { "x-reins-name": "bins list" } }), MOUNTED);
    expect(await namesOf(app)).toContain("api bins create bins");
    expect(await problemsOf(app)).toContain("is not used: GET /bins is named");
  });

  test("never gives two operations one name, even if an x-reins-name starts with it", async () => {
    const taker = { "GET /bins listBins": { "x-reins-name": "api bins create bins" } };
    const app = generated(withKeys({ ...taker, "POST /bins addBin": { "x-reins-name": "search all" } }), MOUNTED);
    expect((await app.sent("api bins create bins")).method).toBe("GET");
    expect((await app.sent("api bins create bins-2")).method).toBe("POST");
  });

  test("keeps the names that were stored before it", async () => {
    const home = folder();
    await namesOf(generated(openapi({ "POST /bins addBin": { tags: ["old"] } }), {}, home));
    expect(await namesOf(generated(withKeys({}), MOUNTED, home))).toContain("api old create bins");
  });

  test("has help at each level", async () => {
    const app = curated();
    const root = printed(await app.run("--help"));
    expect(root).toMatch(/Commands:\n {2}bins create +Echo\n {2}bins list +List bins\n\nModules:\n {2}api /);
    expect(printed(await app.run("api --help"))).toContain("Modules: bins, search");
    expect(printed(await app.run("api bins --help"))).toMatch(/create bins +Add a bin/);
    expect(printed(await app.run("agents"))).toContain("demo api MODULE");
  });

  test("puts the author's commands first in the skill, and gives each module a page", async () => {
    const app = curated();
    printed(await app.run("skills gen --dir out"));
    expect(app.read("out/demo/SKILL.md")).toMatch(/`demo bins create`.*`demo bins list`.*demo api MODULE/s);
    expect(app.read("out/demo/references/api--bins.md")).toContain("demo api bins create bins");
  });

  test("lets a named command lead search", async () => {
    const vans = { summary: "List vans" };
    const document = openapi({ "GET /a/vans a": vans, "GET /b/vans b": { ...vans, "x-reins-name": "vans list" } });
    expect(dataOf(await generated(document, MOUNTED).run("search list vans"))[0].command).toBe("vans list");
  });

  test.each([
    [{ openapi: { mount: "Two words" } }, "openapi.mount must be one word"],
    [{ openapi: { mount: "search" } }, "which is a built-in"],
    [{ ...MOUNTED, commands: { api: echo() } }, "starts with the word of openapi.mount"],
  ])("refuses %j", (options, message) => {
    expect(() => generated(withKeys({}), options)).toThrow(message);
  });
});

describe("without a mount", () => {
  test("a module that a declared command has moved comes back when that command goes", async () => {
    const home = folder();
    const clashing = { namespaces: { bins: { create: echo() } } };
    expect(await namesOf(generated(withKeys({}), clashing, home))).toContain("bins-api get bins");
    expect(await namesOf(generated(withKeys({}), {}, home))).toContain("bins get bins");
  });

  test("a module that a name has moved is reported", async () => {
    const app = generated(withKeys({ "GET /search find": { "x-reins-name": "bins create" } }));
    expect(await problemsOf(app)).toContain("has the first words of 1 generated commands");
  });
});

describe("columns", () => {
  const reply = () => ({ json: [{ id: 1, name: "a", label: "red", owner: { login: "kim", id: 2 } }] });

  test("of an operation choose brief output and tables", async () => {
    const app = generated(openapi({ "GET /bins": { "x-reins-columns": ["label", "owner.login"] } }), { reply });
    expect(dataOf(await app.run("bins get bins --output brief"))).toEqual([{ label: "red", owner: { login: "kim" } }]);
    expect(printed(await app.run("bins get bins --output human"))).toMatch(/^label +owner.login\s+red +kim/i);
  });

  test("of a declared command do the same", async () => {
    const show = echo({ columns: ["label"], run: () => ({ data: reply().json }) });
    const app = declared({ envelope: false, commands: { show } });
    expect(dataOf(await app.run("show --output brief"))).toEqual([{ label: "red" }]);
  });

  test("that the reply's schema lacks are reported", async () => {
    const page = record({ total: integer, items: list(record({ label: string })) });
    const app = generated(openapi({ "GET /bins": { ...gives(page), "x-reins-columns": ["label", "lable"] } }));
    const report = await problemsOf(app);
    expect(report).toContain('has \\"lable\\"');
    expect(report).not.toContain('has \\"label\\"');
  });
});

describe("examples", () => {
  const examples = [{ summary: "Full bins", args: "--state 'very full'" }];

  test.each([
    ["an operation", () => generated(openapi({ "GET /a": { "x-reins-name": "show", "x-reins-examples": examples } }))],
    ["a declared command", () => declared({ envelope: false, commands: { show: echo({ examples }) } })],
  ])("of %s are in help, describe and the skill", async (_, create) => {
    const app = create();
    const command = "demo show --state 'very full'";
    expect(printed(await app.run("show --help"))).toContain(`Examples:\n  # Full bins\n  ${command}`);
    expect(dataOf(await app.run("describe show")).examples).toEqual([{ summary: "Full bins", command }]);
    printed(await app.run("skills gen --dir out"));
    expect(app.read("out/demo/references/show.md")).toContain(`- Full bins: \`${command}\``);
  });
});

describe("short flags", () => {
  const short = (letter) => ({ "x-reins-short": letter });
  const fields = record({ title: { ...string, nullable: true, ...short("t") }, size: { ...integer, ...short("n") } });
  const parameters = [param("state", string, short("s")), param("wide", boolean, short("w"))];
  const bins = () =>
    generated(
      openapi(
        { "POST /bins/{id} put": { "x-reins-name": "put", parameters, ...takes(ref("Bin")) } },
        { components: { schemas: { Bin: fields } } },
      ),
    );

  test("set parameters, switches and fields", async () => {
    const request = await bins().sent("put -w 7 -s=full -t Red -n -5");
    expect(request.url).toBe("https://api.test/bins/7?state=full&wide=true");
    expect(JSON.parse(request.body)).toEqual({ title: "Red", size: -5 });
  });

  test("work in a Swagger document", async () => {
    const state = { name: "state", in: "query", type: "string", ...short("s") };
    const app = generated({ swagger: "2.0", info: {}, paths: { "/bins": { get: { parameters: [state] } } } });
    expect((await app.sent("bins get bins -s full")).url).toBe("https://api.test/bins?state=full");
  });

  test("leave values, negative numbers and words after -- as they are", async () => {
    const app = bins();
    const value = fc.constantFrom("-s", "-t", "-w", "-5", "-s=x", "-", "-t x");
    await fc.assert(
      fc.asyncProperty(value, value, async (title, id) => {
        const request = await app.sent(["put", "--title", title, "--", id]);
        expect(JSON.parse(request.body)).toEqual({ title });
        expect(request.url).toBe(`https://api.test/bins/${encodeURIComponent(id)}`);
      }),
      { seed: 22, numRuns: 25 },
    );
    expect((await app.sent("put -5")).url).toBe("https://api.test/bins/-5");
  });

  test("are shown in help and describe", async () => {
    const app = bins();
    expect(printed(await app.run("put --help"))).toContain("-s, --state string");
    expect(dataOf(await app.run("describe put")).short_flags).toMatchObject({ "-s": "--state", "-t": "--title" });
  });

  test("need their value, and an unknown one is refused", async () => {
    const app = bins();
    expect((await app.refused("put 7 -s")).message).toContain("--state needs a value");
    expect((await app.refused("put 7 -x")).subtype).toBe("unknown_flag");
  });

  test("work on a declared command", async () => {
    const args = { schema: z.object({ dueDate: z.string() }), short: { dueDate: "d" } };
    const app = declared({ envelope: false, commands: { say: echo({ args }) } });
    expect(dataOf(await app.run("say -d today"))).toEqual({ dueDate: "today" });
  });
});

test.each([
  [{ "x-reins-columns": "label" }, "x-reins-columns is ignored"],
  [{ "x-reins-examples": [{ args: "-s" }] }, "x-reins-examples is ignored"],
  [{ "x-reins-colums": ["label"] }, "Did you mean x-reins-columns?"],
  [{ "x-reins-example": [] }, "Did you mean x-reins-examples?"],
  [{ "x-reins-short": "s" }, "has no effect in that place"],
  [{ "x-reins-mount": "api" }, "has no effect in that place"],
  [{ parameters: [param("a", string, { "x-reins-shrot": "a" })] }, "Did you mean x-reins-short?"],
  [{ parameters: [param("a", string, { "x-reins-short": "h" })] }, "must be one letter"],
  [{ parameters: [param("a", string, { "x-reins-short": "5" })] }, "must be one letter"],
  [{ parameters: ["a", "b"].map((name) => param(name, string, { "x-reins-short": "x" })) }, "Both --a and --b"],
  [{ parameters: [param("id", string, { in: "path", "x-reins-short": "i" })] }, "an argument and not a flag"],
])("a document's mistake is reported, and the command still runs: %j", async (keys, message) => {
  const app = generated(openapi({ "GET /bins/{id}": keys }));
  expect(await problemsOf(app)).toContain(message);
  await app.sent("bins get bins 7");
});

const titled = (short) => ({ args: { schema: z.object({ title: z.string(), text: z.string() }), short } });
test.each([
  [{ commands: { a: echo({ columns: [] }) } }, "`columns`, which must be a list of fields"],
  [{ commands: { a: echo({ examples: ["x"] }) } }, "`examples`, which must be a list"],
  [{ commands: { a: echo(titled({ titel: "t" })) } }, 'lists "titel" in `short`'],
  [{ commands: { a: echo(titled({ title: "-t" })) } }, "must be one letter"],
  [{ commands: { a: echo(titled({ title: "t", text: "t" })) } }, 'gives -t to both "title" and "text"'],
  [{ commands: { a: echo() }, aliases: { "a b": "search" } }, '"a b" clashes with "a"'],
  [{ aliases: { "a b": "search", c: "a b x" } }, "not for another alias"],
  [{ aliases: { "a  b": "search" } }, "with one space between them"],
  [{ skillsTargets: { claude: "~/.claude/skills" } }, "skillsTargets is not a list"],
  [{ skillsTargets: ["claude"] }, "skillsTargets[0] has no `key`"],
  [{ skillsTargets: [{ key: "claude", path: "a" }] }, "skillsTargets[0] has no `dir`"],
  [{ skillsTargets: ["a", "b"].map((dir) => ({ key: "claude", dir })) }, 'the key "claude" twice'],
])("a wrong declaration says what to change: %#", (options, message) => {
  expect(() => declared(options)).toThrow(message);
});

describe("an alias of several words", () => {
  const document = openapi({ "GET /bins list": { parameters: [param("state")] } });
  const aliases = { "bins full": "bins get bins --state full" };

  test("runs its command, wherever global flags stand", async () => {
    const request = await generated(document, { aliases }).sent("bins --output json full");
    expect(request.url).toBe("https://api.test/bins?state=full");
  });

  test("is listed with its neighbours, and not among the skill's tasks", async () => {
    const app = generated(document, { aliases });
    expect(printed(await app.run("bins --help"))).toMatch(/full +Alias for: bins get bins --state full/);
    printed(await app.run("skills gen --dir out"));
    expect(app.read("out/demo/SKILL.md")).not.toContain("Alias for");
  });
});

describe("the context fills a declared command's arguments", () => {
  const withPositions = (shape) => echo({ args: { schema: z.object(shape), pos: Object.keys(shape) } });
  const commands = {
    close: withPositions({ owner: z.string(), repo: z.string(), index: z.number() }),
    note: withPositions({ owner: z.string(), text: z.string().optional() }),
    list: withPositions({ owner: z.string().optional() }),
  };
  const run = (line, env) => declared({ envelope: false, context: ["owner", "repo"], commands }).run(line, { env });
  const BOTH = { DEMO_OWNER: "acme", DEMO_REPO: "depot" };

  test.each([
    ["close 7", BOTH, { owner: "acme", repo: "depot", index: 7 }],
    ["close web 7", BOTH, { owner: "acme", repo: "web", index: 7 }],
    ["close kim web 7", BOTH, { owner: "kim", repo: "web", index: 7 }],
    ["close 7 --repo web", BOTH, { owner: "acme", repo: "web", index: 7 }],
    ["close kim 7", { DEMO_REPO: "depot" }, { owner: "kim", repo: "depot", index: 7 }],
    ['close --params {"index":7}', BOTH, { owner: "acme", repo: "depot", index: 7 }],
    ["note", BOTH, { owner: "acme" }],
    ["note kim", BOTH, { owner: "kim" }],
    ["list", BOTH, {}],
  ])("%s", async (line, env, expected) => {
    expect(dataOf(await run(line, env))).toEqual(expected);
  });

  test("and an error says once how to set what is missing", async () => {
    const { params } = errorOf(await run("close 7", { DEMO_OWNER: "acme" }), 2);
    expect(params).toEqual([{ param: "<repo>", message: expect.stringContaining("or set DEMO_REPO") }]);
  });
});

describe("a hidden operation", () => {
  const purge = (policy?) =>
    generated(openapi({ "GET /bins list": {}, "DELETE /bins/{id} dropBin": { "x-reins-hidden": true } }), {
      commands: { purge: echo({ policy, run: (ctx) => ctx.call("dropBin", { id: "7" }) }) },
    });

  test("can be called by the app's code", async () => {
    expect(await purge().sent("purge")).toMatchObject({ method: "DELETE", url: "https://api.test/bins/7" });
  });

  test("cannot be called or described by a user", async () => {
    const app = purge();
    expect((await app.refused("call dropBin 7 --yes")).subtype).toBe("unknown_command");
    expect((await app.refused("describe dropBin")).subtype).toBe("unknown_command");
  });

  test("is still a write", async () => {
    const { exitCode, requests } = await purge({ mode: "read" }).run("purge");
    expect(exitCode).not.toBe(0);
    expect(requests).toEqual([]);
  });
});
