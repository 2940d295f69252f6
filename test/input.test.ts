import { describe, expect, test } from "vitest";
import { boolean, integer, list, openapi, param, record, string, takes } from "./support/documents.ts";
import { BASE, generated } from "./support/in-process.ts";
import { dataOf, errorOf, printed } from "./support/outcome.ts";

const tags = ["bins"];
const Bin = record(
  {
    id: { ...integer, readOnly: true },
    label: string,
    sealed: boolean,
    marks: list(string),
    size: record({ min: integer }),
    output: string,
    pin: { ...string, format: "password" },
  },
  { required: ["id", "label"] },
);
const depot = openapi({
  "GET /sites/{site}/bins listBins": {
    tags,
    parameters: [
      param("state", { ...string, enum: ["open", "full"] }),
      param("limit", { ...integer, default: 20 }),
      param("draft", boolean),
    ],
  },
  "GET /sites/{site}/bins/{id} getBin": { tags, parameters: [param("expand")] },
  "POST /sites/{site}/bins addBin": { tags, ...takes(Bin) },
  "DELETE /sites/{site}/bins/{id} dropBin": { tags },
  "GET /stock stock": {
    parameters: [
      param("api-version", { ...string, default: "2" }, { required: true }),
      param("X-Zone", string, { in: "header", required: true }),
    ],
  },
});
const urlOf = async (demo, line, options?) => (await demo.sent(line, options)).url.slice(BASE.length);

describe("arguments and flags", () => {
  test("a list and its detail are one command", async () => {
    const demo = generated(depot);
    expect(await urlOf(demo, "bins get bins a --state open --no-draft")).toBe("/sites/a/bins?state=open&draft=false");
    expect(await urlOf(demo, "bins get bins --draft false a")).toBe("/sites/a/bins?draft=false");
    expect(await urlOf(demo, "bins get bins a 7 --expand lid")).toBe("/sites/a/bins/7?expand=lid");
    expect(await urlOf(demo, 'bins get bins a --params {"id":7}')).toBe("/sites/a/bins/7");
    expect((await demo.refused("bins get bins a 7 --state open")).message).toContain("only without the last argument");
    expect((await demo.refused("call listBins a 7")).subtype).toBe("extra_argument");
  });

  test("global flags go anywhere before --, and words after it are only words", async () => {
    const demo = generated(depot);
    expect(
      await urlOf(demo, "--pick id bins --json get bins -- --yes -5", { reply: () => ({ json: { id: 1 } }) }),
    ).toBe("/sites/--yes/bins/-5");
    expect((await demo.refused("--state open bins get bins a")).message).toContain("follow its words");
  });

  test("flags win over --params, which wins over --params-file", async () => {
    const demo = generated(depot);
    demo.write("p.json", { site: "file", state: "full", limit: 1 });
    expect(await urlOf(demo, 'bins get bins --params-file p.json --params {"limit":"2"} --state open')).toBe(
      "/sites/file/bins?state=open&limit=2",
    );
    expect((await demo.refused('bins get bins a --params {"stat":1}')).message).toContain("Did you mean state?");
  });

  test("a required parameter takes its default, and --header can supply one", async () => {
    const demo = generated(depot);
    expect(await demo.sent(["call", "stock", "--header", "x-zone: ñ"])).toMatchObject({
      url: `${BASE}/stock?api-version=2`,
      headers: { "x-zone": "ñ" },
    });
    expect((await demo.refused("call stock")).message).toBe("--x-zone is required.");
  });

  test("a flag that has lost its value does not swallow the next flag", async () => {
    const demo = generated(depot);
    expect((await demo.refused("bins create bins a --label --dry-run")).message).toContain("--label needs a value");
    expect((await demo.sent("bins create bins a --label=--dry-run")).body).toBe('{"label":"--dry-run"}');
    expect((await demo.sent(["bins", "create", "bins", "a", "--label", "--- a: 1"])).body).toBe('{"label":"--- a: 1"}');
  });

  test("a switch followed by false is refused, and so is a single value given twice", async () => {
    const demo = generated(depot);
    expect((await demo.refused("bins get bins a --dry-run false")).message).toContain("--dry-run=false");
    expect((await demo.refused("bins get bins a --limit 1 --limit 2")).message).toContain("takes one value");
  });

  test("every problem is reported at once, by flag, with the nearest spelling", async () => {
    const { params } = await generated(depot).refused(
      'bins create bins --seled --size {"min":"x"} --json-body {"mark":[]}',
    );
    expect(params.map(({ message }) => message)).toEqual([
      "There is no flag --seled. Did you mean --sealed?",
      "<site> is required.",
      "--label is required.",
      "body.mark is not a known field. Did you mean marks?",
      '--size.min must be an integer, not "x".',
    ]);
  });

  test("--no-validate skips the schemas and lets undeclared inputs through, but not a bad path", async () => {
    const demo = generated(depot);
    await demo.refused("bins get bins a --query.sort id");
    expect(await urlOf(demo, "bins get bins a --limit all --query.sort id --no-validate")).toBe(
      "/sites/a/bins?limit=all&sort=id",
    );
    for (const id of ["..", ".", "", "a/../b", "..\\a"])
      await demo.refused(["bins", "delete", "bins", "a", id, "--yes", "--no-validate"]);
  });

  test("a field named like a global flag is reached by its exact name, as help says", async () => {
    const demo = generated(depot);
    expect(printed(await demo.run("bins create bins --help"))).toContain("--body.output string");
    expect(
      JSON.parse((await demo.sent("bins create bins a --label 007 --body.output x --body.size.min 1")).body),
    ).toEqual({ label: "007", output: "x", size: { min: 1 } });
  });

  test("an alias names a global flag, and yields to a real input", async () => {
    const demo = generated(depot, { flagAliases: { file: "params-file", state: "pick" } });
    demo.write("p.json", { site: "s" });
    expect(await urlOf(demo, "bins get bins --file p.json --state open")).toBe("/sites/s/bins?state=open");
  });
});

test("context comes from a flag, else a variable, else what was stored", async () => {
  const demo = generated(depot, { context: ["site"] });
  expect((await demo.refused("bins get bins")).message).toContain("DEMO_SITE");
  printed(await demo.run("context set site stored"));
  const env = { DEMO_SITE: "env" };
  expect(await urlOf(demo, "bins get bins 7")).toBe("/sites/stored/bins/7");
  expect(await urlOf(demo, "bins get bins", { env })).toBe("/sites/env/bins");
  expect(await urlOf(demo, "--site flag bins get bins", { env })).toBe("/sites/flag/bins");
  expect(dataOf(await demo.run("context show"))).toEqual({ site: "stored" });
  printed(await demo.run("context clear --dry-run"));
  expect(await urlOf(demo, "bins get bins")).toBe("/sites/stored/bins");
  printed(await demo.run("context clear"));
  await demo.refused("bins get bins");
  await demo.refused("context set sight 1");
});

describe("a dry run", () => {
  test("prints the real request, without secrets, and needs no --yes", async () => {
    const demo = generated(depot);
    const result = await demo.run("bins create bins a --label x --pin hunter2 --dry-run --pick id --out reply.json", {
      env: { DEMO_TOKEN: "s3cret" },
    });
    expect(dataOf(result)).toMatchObject({
      dry_run: true,
      method: "POST",
      url: `${BASE}/sites/a/bins`,
      headers: { authorization: "Bearer [redacted]" },
      body: { label: "x", pin: "[redacted]" },
    });
    expect(result.requests).toEqual([]);
    expect(() => demo.read("reply.json")).toThrow();
    expect(dataOf(await demo.run("bins delete bins a 7 --dry-run")).method).toBe("DELETE");
  });

  test("an error that echoes a password does not show it", async () => {
    const result = await generated(depot).run("bins create bins a --label x --pin p@ss/w0rd", {
      reply: ({ body }) => ({ status: 400, json: { got: body, as: "p%40ss%2Fw0rd" } }),
    });
    expect(JSON.stringify(errorOf(result, 1))).not.toContain("w0rd");
  });
});

describe("confirmation", () => {
  test("a delete needs --yes, and the hint is the command that has it", async () => {
    const demo = generated(depot);
    expect((await demo.refused(["bins", "delete", "bins", "a b", "7"], 10)).hint).toBe(
      "demo bins delete bins 'a b' 7 --yes",
    );
    await demo.refused("request DELETE /anything", 10);
    await generated(depot, { confirm: false }).sent("bins delete bins a 7");
  });

  test("a terminal asks", async () => {
    const demo = generated(depot);
    await demo.sent("bins delete bins a 7", { terminal: { answer: "y" } });
    expect(await demo.run("bins delete bins a 7", { terminal: { answer: "" } })).toMatchObject({
      exitCode: 10,
      requests: [],
    });
  });
});

test("request sends what the document lacks, and only to the API", async () => {
  const demo = generated(depot);
  expect(await demo.sent('request post /beta?a=1 --query.b ñ --json-body {"n":1.10}')).toMatchObject({
    method: "POST",
    url: `${BASE}/beta?a=1&b=%C3%B1`,
    body: '{"n":1.10}',
  });
  for (const path of ["/a/../b", "/a/%2e%2e/b", "/a#b", "https://other.test/a"])
    await demo.refused(["request", "GET", path]);
  await demo.refused(["request", "GET", "/a", "--header", "Host: other.test"]);
});
