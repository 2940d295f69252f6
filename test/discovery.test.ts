import { describe, expect, test } from "vitest";
import { gives, integer, list, openapi, param, record, ref, string, takes } from "./support/documents.ts";
import { generated } from "./support/in-process.ts";
import { dataOf, errorOf, printed } from "./support/outcome.ts";

const tags = ["bins"];
const schemas = {
  Person: record({ login: string, age: integer }),
  Bin: record(
    {
      id: { ...integer, readOnly: true },
      label: { ...string, description: "Text on the lid\x1b[2J" },
      owner: ref("Person"),
      keeper: ref("Person"),
    },
    { required: ["id", "label"] },
  ),
};
const depot = openapi(
  {
    "GET /bins listBins": {
      tags,
      summary: "List bins",
      parameters: [param("state", { ...string, enum: ["open", "full"] })],
      ...gives(list(ref("Bin"))),
    },
    "GET /bins/{id} getBin": { tags, summary: "Show a bin", ...gives(ref("Bin")) },
    "POST /bins addBin": {
      tags,
      summary: "Add a bin",
      ...takes({ allOf: [ref("Bin"), { oneOf: [record({ depth: integer }), record({ radius: integer })] }] }),
    },
    "DELETE /bins/{id} dropBin": { tags, summary: "Delete a bin" },
    "GET /search/parcels findParcels": { tags: ["search"] },
  },
  { components: { schemas } },
);

test("a hit's usage is a call that works", async () => {
  const demo = generated(depot);
  const [hit] = dataOf(await demo.run("search throw away a bin"));
  expect(hit).toMatchObject({
    command: "bins delete bins",
    method: "delete",
    path: "/bins/{id}",
    usage: "demo bins delete bins <id> --yes",
  });
  await demo.sent(hit.usage.replace("demo ", "").replace("<id>", "7"));
  expect(dataOf(await demo.run("search zzzqqq"))).toEqual([]);
});

test("describe takes words, an id or a route, and outlines the reply", async () => {
  const demo = generated(depot);
  const described = dataOf(await demo.run("describe bins get bins"));
  expect(described).toMatchObject({
    path: "/bins",
    detail_path: "/bins/{id}",
    effect: "read",
    returns: "[{id:int,label,owner:{login,age:int},keeper:=owner}]",
  });
  expect(described.parameters).toMatchObject([
    { name: "id", argument: "<id>", required: false },
    { name: "state", flag: "--state", choices: ["open", "full"] },
  ]);
  for (const target of ["getBin", "GET /bins", "get /bins/{id}"])
    expect(dataOf(await demo.run(["describe", target]))).toEqual(described);
  expect(dataOf(await demo.run("describe getBin --at returns.owner")).returns).toBe("{login,age:int}");
});

test("describe lists modules, the commands under some words, or all of them", async () => {
  const demo = generated(depot);
  expect(dataOf(await demo.run("describe"))).toEqual([
    { module: "bins", commands: 3 },
    { module: "search-api", commands: 1 },
  ]);
  expect(dataOf(await demo.run("describe bins get"))).toEqual([{ command: "bins get bins", summary: "List bins" }]);
  expect(dataOf(await demo.run("describe --all"))).toHaveLength(4);
  expect(dataOf(await demo.run("describe --all --full"))[0].body.required).toEqual(["label"]);
});

test("help folds allOf and oneOf, leaves out what is read-only, and stays text", async () => {
  const help = printed(await generated(depot).run("bins create bins --help"));
  expect(help).toMatch(/--label string +\(required\) Text on the lid\[2J/);
  expect(help).toMatch(/--depth integer.*--radius integer/s);
  expect(help).not.toContain("--id");
});

describe("an unknown command", () => {
  const suggested = async (line, demo = generated(depot)) =>
    (await demo.refused(line)).suggestions.map(({ command }) => command);

  test.each([
    ["bins list", "bins get bins"],
    ["bin ls", "bins get bins"],
    ["bins show 7", "bins get bins"],
    ["list-bins", "bins get bins"],
    ["add bin", "bins create bins"],
    ["bins create", "bins create bins"],
    ["bins rm 7", "bins delete bins"],
    ["bin get binz 7", "bins get bins"],
    ["parcels find", "search-api get parcels"],
    ["serch bins", "search"],
    ["profile rm", "profile remove"],
    ["auth logn", "auth login"],
    ["describe bins remove", "bins delete bins"],
  ])("%j suggests %j first", async (line, command) => {
    expect((await suggested(line))[0]).toBe(command);
  });

  test("suggests a usage that works", async () => {
    const demo = generated(depot);
    const { subtype, suggestions } = await demo.refused("bins remove 7");
    expect(subtype).toBe("unknown_command");
    expect(suggestions[0]).toEqual({ command: "bins delete bins", usage: "demo bins delete bins <id> --yes" });
    await demo.sent(suggestions[0].usage.replace("demo ", "").replace("<id>", "7"));
  });

  test("shows its suggestions to a person too", async () => {
    expect((await generated(depot).run("bins list --output human")).stderr).toContain("demo bins get bins");
  });

  test("suggests no delete for a read, even where nothing else matches", async () => {
    const demo = generated(openapi({ "DELETE /bins/{id} dropBin": { summary: "Delete a bin" } }));
    expect(await suggested("bins list", demo)).toEqual([]);
    expect(await suggested("bins get bins", demo)).toEqual([]);
  });

  test("suggests no write in read-only mode", async () => {
    const { suggestions } = errorOf(await generated(depot).run("bins remove", { env: { DEMO_READ_ONLY: "1" } }), 2);
    expect(suggestions.map(({ command }) => command)).toEqual(["bins get bins"]);
  });

  test("lists the rest of the names where only a module was typed", async () => {
    expect(await generated(depot).refused("bins")).toMatchObject({
      subtype: "incomplete_command",
      message: expect.stringContaining("get bins"),
    });
  });

  test("names the nearest id after `call`", async () => {
    expect((await generated(depot).refused("call listBinz")).message).toContain("Did you mean listBins?");
  });
});

test("call finds a path whatever its placeholders are named, and with or without a last slash", async () => {
  const demo = generated(depot);
  expect((await demo.sent(["call", "GET /bins/{bin_id}", "7"])).url).toBe("https://api.test/bins/7");
  expect((await demo.sent(["call", "get /bins/"])).url).toBe("https://api.test/bins");
  expect((await demo.refused(["call", "GET /bins/7"])).subtype).toBe("unknown_command");
});

describe("a search of several questions", () => {
  const search = async (...argv) => dataOf(await generated(depot).run(["search", ...argv]));

  test("gives a likely read's options and fields, and a likely write's nested flags", async () => {
    const hits = await search("list bins; add a bin", "--output", "brief");
    expect(hits[0]).toEqual({
      summary: "List bins",
      usage: "demo bins get bins [<id>] [--state]",
      returns: "[{id:int,label,owner:{login,age:int},keeper:=owner}]",
    });
    expect(hits.find(({ summary }) => summary === "Add a bin").usage).toContain("[--owner.login --owner.age ");
  });

  test("names the read that takes the id in a write's reply", async () => {
    const document = openapi({
      "POST /exports": { summary: "Start an export", ...gives(record({ jobId: string })) },
      "GET /jobs/{jobId}": { summary: "Show a job" },
      "GET /teams/{team}/jobs/{jobId}": { summary: "Get a job" },
    });
    const [start] = dataOf(await generated(document).run(["search", "start an export; show a job"]));
    expect(start).toMatchObject({ returns: "{jobId}", next: "demo jobs get jobs <jobId>" });
  });

  test("gives a brief hit once, however many questions it answers", async () => {
    expect(await search("delete a bin; throw away a bin", "--output", "brief")).toMatchObject([
      { summary: "Delete a bin" },
    ]);
  });

  test("puts a command first that is asked for by its name", async () => {
    const document = openapi({
      "GET /bins": { tags },
      "GET /yard/bins": { tags: ["yard"], summary: "Get bins, all bins" },
    });
    const [first] = dataOf(await generated(document).run("search bins get bins"));
    expect(first.path).toBe("/bins");
  });

  test("leaves out hits that are far behind, unless a limit asks for them", async () => {
    const questions = "delete a bin; find parcels";
    expect((await search(questions)).length).toBeLessThan((await search(questions, "--limit", "3")).length);
  });

  test("marks each hit with its question, and gives each question the limit", async () => {
    expect(await search("delete a bin; find parcels;", "--limit", "1")).toMatchObject([
      { for: "delete a bin", command: "bins delete bins" },
      { for: "find parcels", command: "search-api get parcels" },
    ]);
  });

  test("shares the limit among the steps of one sentence", async () => {
    expect(await search("add a bin and then delete it", "--limit", "2")).toMatchObject([
      { for: "add a bin", command: "bins create bins" },
      { for: "delete it", command: "bins delete bins" },
    ]);
    expect(await search("add a bin and then delete it", "--limit", "1")).toHaveLength(1);
  });

  test("says which questions have no hit", async () => {
    const { stdout, stderr } = await generated(depot).run(["search", "find parcels; zzzqqq"]);
    expect(JSON.parse(stdout)[0].for).toBe("find parcels");
    expect(JSON.parse(stderr).notice).toEqual({ type: "no_match", message: 'No command matches "zzzqqq".' });
  });

  test("is refused past twenty", async () => {
    const query = Array.from({ length: 21 }, (_, n) => `bin ${n}`).join(";");
    expect((await generated(depot).refused(["search", query])).message).toContain("at most 20");
  });
});

test("a hit names the command that supplies its id, and has no `for` when there is one question", async () => {
  const demo = generated(depot);
  const [remove] = dataOf(await demo.run("search delete a bin"));
  expect(remove.needs).toEqual(["bins get bins"]);
  expect(remove).not.toHaveProperty("for");
  expect(dataOf(await demo.run("search list bins"))[0]).not.toHaveProperty("needs");
});

test("search reads inputs' descriptions and nested fields", async () => {
  const demo = generated(depot);
  expect(dataOf(await demo.run("search lid"))[0].command).toBe("bins create bins");
  expect(dataOf(await demo.run("search age"))[0].command).toBe("bins get bins");
});

test("root help and the guide stay small, and work without a catalog", async () => {
  const many = Object.fromEntries(
    Array.from({ length: 900 }, (_, n) => [`GET /area${n}/things op${n}`, { tags: [`区域${n}`] }]),
  );
  for (const demo of [generated(openapi(many), { description: "é".repeat(3000) }), generated("{ broken")]) {
    const help = printed(await demo.run("--help"));
    const guide = printed(await demo.run("agents"));
    expect(help.slice(0, 600)).toMatch(/search.*describe.*agents.*stdout.*stderr/s);
    expect(Buffer.byteLength(help)).toBeLessThanOrEqual(2500);
    expect(Buffer.byteLength(guide)).toBeLessThanOrEqual(4000);
  }
});

test("a body too wide to describe still names every field", async () => {
  const names = Array.from({ length: 300 }, (_, n) => `fieldNumber${n}`);
  const wide = record(Object.fromEntries(names.map((name) => [name, string])));
  const demo = generated(openapi({ "POST /bins addBin": takes(wide) }));
  const { body } = dataOf(await demo.run("describe addBin"));
  expect([...Object.keys(body.properties), ...body.other_fields]).toEqual(names);
});

test.each([
  [["basic", "query", "header"], "DEMO_API_KEY"],
  [["basic", "bearer"], "DEMO_TOKEN"],
  [["basic"], "DEMO_USERNAME + DEMO_PASSWORD"],
])("the short guide names a token or a key before a password: %j", async (names, expected) => {
  const schemes = {
    basic: { type: "http", scheme: "basic" },
    bearer: { type: "http", scheme: "bearer" },
    query: { type: "apiKey", in: "query", name: "token" },
    header: {
      type: "apiKey",
      in: "header",
      name: "Authorization",
      description: "Sent as `Authorization: token <key>`.",
    },
  };
  const document = openapi(
    { "GET /bins listBins": { tags } },
    {
      security: names.map((name) => ({ [name]: [] })),
      components: { securitySchemes: Object.fromEntries(names.map((name) => [name, schemes[name]])) },
    },
  );
  expect(printed(await generated(document).run("agents"))).toContain(`Credentials: ${expected}.`);
});
