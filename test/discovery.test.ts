import { expect, test } from "vitest";
import { gives, integer, list, openapi, param, record, ref, string, takes } from "./support/documents.ts";
import { generated } from "./support/in-process.ts";
import { dataOf, printed } from "./support/outcome.ts";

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

test("a wrong command names the nearest ones", async () => {
  const demo = generated(depot);
  expect((await demo.refused("bin get binz 7")).message).toContain("bins get bins");
  expect((await demo.refused("bins list")).message).toContain("bins get bins");
  expect((await demo.refused("bins get")).subtype).toBe("incomplete_command");
  expect((await demo.refused("call listBinz")).message).toContain("Did you mean listBins?");
  expect((await demo.refused("serch bins")).message).toContain("search");
});

test("root help and the guide stay small, and work without a catalog", async () => {
  const many = Object.fromEntries(
    Array.from({ length: 900 }, (_, n) => [`GET /area${n}/things op${n}`, { tags: [`区域${n}`] }]),
  );
  for (const demo of [generated(openapi(many), { description: "é".repeat(3000) }), generated("{ broken")]) {
    const [help, guide] = [printed(await demo.run("--help")), printed(await demo.run("agents"))];
    expect(help.slice(0, 600)).toMatch(/search.*describe.*agents.*stdout.*stderr/s);
    expect([Buffer.byteLength(help) <= 2500, Buffer.byteLength(guide) <= 4000]).toEqual([true, true]);
  }
});

test("a body too wide to describe still names every field", async () => {
  const names = Array.from({ length: 300 }, (_, n) => `fieldNumber${n}`);
  const wide = record(Object.fromEntries(names.map((name) => [name, string])));
  const demo = generated(openapi({ "POST /bins addBin": takes(wide) }));
  const { body } = dataOf(await demo.run("describe addBin"));
  expect([...Object.keys(body.properties), ...body.other_fields]).toEqual(names);
});
