// What was typed is what is sent. The rule itself is tested in src/schema/coerce.test.ts.
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { defineCommand } from "../src/index.ts";
import {
  binary,
  boolean,
  integer,
  list,
  number,
  openapi,
  param,
  record,
  ref,
  string,
  takes,
} from "./support/documents.ts";
import { BASE, declared, generated } from "./support/in-process.ts";
import { dataOf, printed } from "./support/outcome.ts";

const posting = (schema, type?, more?) => generated(openapi({ "POST /bins make": takes(schema, type) }, more));
const listing = (...parameters) => generated(openapi({ "GET /bins list": { parameters } }));
const withSchemas = (schemas, name) => posting(ref(name), undefined, { components: { schemas } });
const words = (line) => (typeof line === "string" ? line.split(" ") : line);
const sentBody = async (app, line) => JSON.parse((await app.sent(["call", "make", ...words(line)])).body);
const sentQuery = async (app, line) =>
  (await app.sent(["call", "list", ...words(line)])).url.slice(`${BASE}/bins?`.length);
const refusal = (app, line) => app.refused(["call", "make", ...words(line)]);
const previewed = async (app, line) => dataOf(await app.run(`call make --dry-run ${line}`)).body;
const labels = { type: "object", additionalProperties: string };

describe("a field of several types", () => {
  const app = () =>
    posting(record({ value: { anyOf: [string, integer, list(record({ who: string }, { required: ["who"] }))] } }));

  test("reports a fault inside an array, and sends the array under --no-validate", async () => {
    expect((await refusal(app(), "--value [{}]")).message).toBe("--value[0].who is required.");
    expect(await sentBody(app(), "--value [{}] --no-validate")).toEqual({ value: [{}] });
  });

  test("refuses broken JSON without quoting it, even under --no-validate", async () => {
    const error = await refusal(app(), '--value [{"who":hunter2}] --no-validate');
    expect(error.subtype).toBe("invalid_json");
    expect(error.message).toContain("write it as a JSON string");
    expect(JSON.stringify(error)).not.toContain("hunter2");
  });

  test("is not made untyped by an alternative that says only nullable", async () => {
    const optional = posting(record({ at: { anyOf: [list(number), { nullable: true }] } }));
    expect(await sentBody(optional, "--at 0.5")).toEqual({ at: [0.5] });
    expect(await sentBody(optional, "--at null")).toEqual({ at: null });
  });

  test.each([{ ...string, format: "int-or-string" }, { "x-kubernetes-int-or-string": true }])(
    "%j takes both",
    async (port) => {
      expect(await sentBody(posting(record({ port })), "--port 80")).toEqual({ port: 80 });
      expect(await sentBody(posting(record({ port })), "--port true")).toEqual({ port: "true" });
    },
  );

  test("follows the alternative that a tag selects", async () => {
    const kind = (name, id) => record({ kind: { enum: [name] }, id });
    const tagged = posting({ oneOf: [kind("user", integer), kind("team", string)] });
    expect(await sentBody(tagged, "--id 5 --kind user")).toEqual({ kind: "user", id: 5 });
    expect(await sentBody(tagged, "--id 5 --kind team")).toEqual({ kind: "team", id: "5" });
  });

  test("keeps the type that --params gives it", async () => {
    const filter = param(
      "at",
      { anyOf: [string, integer] },
      { schema: undefined, content: { "application/json": { schema: { anyOf: [string, integer] } } } },
    );
    expect(await sentQuery(listing(filter), '--params {"at":"5"}')).toBe("at=%225%22");
  });
});

test("a parameter with no type is sent as it was typed", async () => {
  expect(await sentQuery(listing(param("q", {})), '--q "a"')).toBe("q=%22a%22");
  expect(await sentQuery(listing(param("q", {})), "--q {job:1}")).toBe("q=%7Bjob%3A1%7D");
});

describe("a discriminator", () => {
  const schemas = {
    Box: record({ kind: string }, { discriminator: { propertyName: "kind", mapping: { crate: "Crate", box: "Box" } } }),
    Crate: { allOf: [ref("Box"), record({ size: integer, sealed: boolean })] },
    Tin: { allOf: [ref("Box"), record({ size: string })] },
  };

  test("gives flags to its subtypes' fields, typed by the subtype that is named", async () => {
    const app = withSchemas(schemas, "Box");
    expect(await sentBody(app, "--kind crate --size 9 --no-sealed")).toEqual({ kind: "crate", size: 9, sealed: false });
    expect(await sentBody(app, "--kind Tin --size 9")).toEqual({ kind: "Tin", size: "9" });
    expect((await refusal(app, "--kind crate --size big")).message).toContain("--size must be an integer");
  });

  test("does not give one subtype the fields of another", async () => {
    expect((await refusal(withSchemas(schemas, "Tin"), "--sealed")).subtype).toBe("unknown_flag");
  });

  test("chooses among alternatives by its mapping", async () => {
    const Any = {
      oneOf: [ref("A"), ref("B")],
      discriminator: { propertyName: "kind", mapping: { b: "#/components/schemas/B" } },
    };
    const app = withSchemas({ Any, A: record({ id: integer }), B: record({ id: string }) }, "Any");
    expect(await sentBody(app, "--kind b --id 5")).toEqual({ kind: "b", id: "5" });
  });
});

describe("a dotted flag", () => {
  const meta = record({ name: string, ownerId: integer, "a.b": integer, labels, extra: { type: "object" } });
  const app = () => posting(record({ meta, parts: list(record({ size: integer })), query: record({ text: string }) }));

  test.each([
    ["--meta.name 12", { meta: { name: "12" } }],
    ["--meta.ownerId 1", { meta: { ownerId: 1 } }],
    ["--meta.owner-id 1", { meta: { ownerId: 1 } }],
    ["--meta.a.b 1", { meta: { "a.b": 1 } }],
    ["--meta.labels.app.example.com/name 1", { meta: { labels: { "app.example.com/name": "1" } } }],
    ["--meta.extra.a.b 1", { meta: { extra: { a: { b: 1 } } } }],
    ["--meta.extra.a\\.b 1", { meta: { extra: { "a.b": 1 } } }],
    ['--meta.name x --meta {"ownerId":1}', { meta: { ownerId: 1, name: "x" } }],
    ["--parts[1].size 2 --parts[0].size 1", { parts: [{ size: 1 }, { size: 2 }] }],
    ['--json-body {"parts":[{"size":1},{}]} --parts[1].size 2', { parts: [{ size: 1 }, { size: 2 }] }],
    ["--query.text 1", { query: { text: "1" } }],
  ])("%s sets %j", async (line, expected) => expect(await sentBody(app(), line)).toEqual(expected));

  test.each([
    ["--meta.nmae x", "Did you mean name?"],
    ["--parts.size 1", "There is no flag --parts.size."],
    ["--parts[1].size 1", "has no place"],
    ["--meta.extra.a 1 --meta.extra.a.b 2", "has no place"],
    ["--query.other 1", "There is no flag --query.other."],
  ])("%s is refused", async (line, message) => expect((await refusal(app(), line)).message).toContain(message));

  test("that an error names can be typed", async () => {
    const strict = posting(record({ parts: list(record({ "a.b": integer }, { required: ["a.b"] })) }));
    const { params } = await refusal(strict, "--parts [{}]");
    expect(await sentBody(strict, [params[0].param, "1"])).toEqual({ parts: [{ "a.b": 1 }] });
  });

  test("takes only exact names after --body.", async () => {
    const open = posting(
      record(
        { Id: string, meta: record({ Id: string }, { additionalProperties: true }) },
        { additionalProperties: true },
      ),
    );
    expect(await sentBody(open, "--body.Id a --body.id b --body.meta.id c")).toEqual({
      Id: "a",
      id: "b",
      meta: { id: "c" },
    });
  });

  test("reaches a field that is required but not listed", async () => {
    const app = posting(record({ meta: record({ Name: string }, { required: ["name"] }) }));
    expect(await sentBody(app, "--meta.name a")).toEqual({ meta: { name: "a" } });
  });

  test("fills a body that lists no fields", async () => {
    expect(await sentBody(posting({ type: "object" }), "--spec.replicas 3")).toEqual({ spec: { replicas: 3 } });
  });

  test("reaches into a parameter, and names one that has a dot", async () => {
    const filter = param("filter", record({ state: string }), { style: "deepObject" });
    expect(await sentQuery(listing(filter, param("page.size", integer)), "--filter.state open --page.size 5")).toBe(
      "filter%5Bstate%5D=open&page.size=5",
    );
  });
});

describe("lists in a query", () => {
  const ids = (more) => listing(param("ids", list(integer), more));

  test("may be typed with commas only where they are sent with commas", async () => {
    expect(await sentQuery(ids({ explode: false }), "--ids 1,2 --ids 3")).toBe("ids=1,2,3");
    expect(await sentQuery(ids({ explode: false }), '--params {"ids":"1,2"}')).toBe("ids=1,2");
    await ids({ explode: true }).refused("call list --ids 1,2");
  });

  test("of text are split only if the document says that commas separate them", async () => {
    const names = (description) => listing(param("names", list(string), { explode: false, description }));
    expect(await sentQuery(names("Names"), "--names a,b")).toBe("names=a%2Cb");
    expect(await sentQuery(names("A comma-separated list"), "--names a,b")).toBe("names=a,b");
  });

  test("repeat where the name ends in []", async () => {
    const app = listing(param("states[]", { ...string, enum: ["open", "full"] }));
    expect(await sentQuery(app, "--states open --states full")).toBe("states%5B%5D=open&states%5B%5D=full");
    expect((await app.refused("call list --states open --states shut")).message).toContain("must be one of");
  });
});

describe("a required constant", () => {
  const part = record({ type: { enum: ["text"] }, text: string }, { required: ["type"] });
  const schema = record({ version: { const: 2 }, mode: { const: "x" }, parts: list(part) }, { required: ["version"] });

  test("is filled in at any depth, and an optional one is not", async () => {
    expect(await sentBody(posting(schema), '--parts {"text":"a"}')).toEqual({
      version: 2,
      parts: [{ type: "text", text: "a" }],
    });
    expect(await sentBody(posting(schema), "--json-body {}")).toEqual({ version: 2 });
  });

  test("is left out of a whole body under --no-validate", async () => {
    expect(await sentBody(posting(schema), "--json-body {} --no-validate")).toEqual({});
  });

  test("is not guessed among alternatives", async () => {
    const kind = (name) => record({ kind: { const: name }, id: string }, { required: ["kind"] });
    expect((await refusal(posting({ oneOf: [kind("a"), kind("b")] }), "--id 1")).message).toBe("--kind is required.");
  });
});

describe("null", () => {
  const schema = record({ note: string, labels, marks: list(string) });

  test("removes a field in a merge patch", async () => {
    const patch = posting(schema, "application/merge-patch+json");
    expect(await sentBody(patch, "--note null --labels.old null --marks null")).toEqual({
      note: null,
      labels: { old: null },
      marks: null,
    });
    expect(await sentBody(patch, '--note "null"')).toEqual({ note: "null" });
    expect((await refusal(patch, '--json-body {"ntoe":null}')).subtype).toBe("unknown_field");
    await refusal(patch, "--marks [null]");
  });

  test("is text for a string in any other body", async () => {
    expect(await sentBody(posting(schema), "--note null")).toEqual({ note: "null" });
  });
});

describe("a multipart body", () => {
  test("takes a file where contentEncoding is binary, and follows the schema's order", async () => {
    const app = posting(
      record({ info: string, scan: { ...string, contentEncoding: "binary" } }),
      "multipart/form-data",
    );
    app.write("a.png", "abc");
    expect(Object.entries(await previewed(app, "--scan a.png --info x"))).toEqual([
      ["info", "x"],
      ["scan", { file: "a.png", bytes: 3 }],
    ]);
  });

  test("has brackets where the document's own samples have them", async () => {
    const schema = record({ include: list(string), other: list(string), expires: record({ seconds: integer }) });
    const samples = [{ source: 'curl /bins -F "include[]=a" -F expires[seconds]=60' }];
    const app = generated(
      openapi({ "POST /bins make": { ...takes(schema, "multipart/form-data"), "x-codeSamples": samples } }),
    );
    const { body } = await app.sent("call make --include a --other b --expires.seconds 5");
    expect(`${body}`.match(/(?<=; name=")[^"]+/g)).toEqual(["include[]", "other", "expires[seconds]"]);
  });

  test("numbers a list of objects where the samples do", async () => {
    const schema = record({ prompts: list(record({ text: string })) });
    const description = "curl /bins -F 'prompts[0][text]=a'";
    const app = generated(openapi({ "POST /bins make": { ...takes(schema, "multipart/form-data"), description } }));
    const { body } = await app.sent("call make --prompts[0].text a --prompts[1].text b");
    expect(`${body}`.match(/(?<=; name=")[^"]+/g)).toEqual(["prompts[0][text]", "prompts[1][text]"]);
  });

  test("takes a field whose name has brackets by that name", async () => {
    const app = posting(record({ "files[0]": binary }), "multipart/form-data");
    app.write("a.png", "abc");
    expect(await previewed(app, "--files[0] a.png")).toEqual({ "files[0]": { file: "a.png", bytes: 3 } });
  });

  test("names the flag that works when a file cannot be read", async () => {
    const app = posting(record({ out: binary }), "multipart/form-data");
    expect((await refusal(app, "--body.out gone.png")).message).toMatch(/^--body\.out: gone\.png/);
  });
});

describe("YAML", () => {
  const app = (text, name = "b.yaml") => {
    const demo = posting(record({ land: string, size: number, mode: integer }));
    demo.write(name, text);
    return demo;
  };

  test("is a body, sent as JSON with its digits", async () => {
    const sent = await app("---\n# a note\nland: NO\nsize: 1.10\n---\n").sent("call make --body-file b.yaml");
    expect(sent.body).toBe('{"land":"NO","size":1.10}');
  });

  test("may come from stdin, with flags laid over it", async () => {
    const sent = await app("").sent("call make --body-file - --size 2", { stdin: "land: SE\nsize: 1\n" });
    expect(sent.body).toBe('{"land":"SE","size":2}');
  });

  test("gives parameters", async () => {
    const demo = listing(param("zip"), param("ids", list(integer)));
    demo.write("p.yml", "zip: 08001\nids:\n  - 1\n  - 2\n");
    expect(await sentQuery(demo, "--params-file p.yml")).toBe("zip=08001&ids=1&ids=2");
  });

  test.each([
    ["b.yaml", "land: a\n---\nland: b\n", "holds 2 YAML documents"],
    ["b.yaml", "land: a\nland: b\n", 'repeats the key "land" on line 2'],
    ["b.yaml", "land: [a\n", "is not valid YAML"],
    ["b.yaml", "# nothing\n", "is empty"],
    ["b.yaml", "mode: 0644\n", 'must be an integer, not "0644"'],
    ["b.txt", "some words\n", "holds plain text"],
    ["b.txt", "{land: a}", "is not valid JSON"],
    ["b.json", "land: a\n", "is not valid JSON"],
  ])("%s with %j is refused", async (name, text, message) => {
    expect((await refusal(app(text, name), ["--body-file", name])).message).toContain(message);
  });

  test("is sent as it is by request, which has no schema to say that JSON is wanted", async () => {
    const sent = await app("land: a\n").sent("request POST /files --body-file b.yaml");
    expect(`${sent.body}`).toBe("land: a\n");
  });

  test("may hold what Kubernetes takes and its document denies", async () => {
    const names = {
      cpu: "io.k8s.apimachinery.pkg.api.resource.Quantity",
      at: "io.k8s.apimachinery.pkg.apis.meta.v1.Time",
    };
    const Pod = record({ cpu: ref(names.cpu), at: ref(names.at) });
    const demo = withSchemas({ Pod, [names.cpu]: string, [names.at]: string }, "Pod");
    demo.write("b.yaml", "cpu: 0.5\nat: null\n");
    expect(await sentBody(demo, "--body-file b.yaml")).toEqual({ cpu: 0.5, at: null });
  });
});

describe("a refusal", () => {
  const strict = openapi({
    "POST /bins make": {
      parameters: [param("limit", { ...integer, maximum: 9 })],
      ...takes(record({ name: string, size: integer }, { required: ["name"] })),
    },
    "POST /scans upload": takes(record({ scan: binary }), "multipart/form-data"),
    "POST /lists put": { requestBody: { ...takes(list(string)).requestBody, required: true } },
    "GET /bins/{id} get": { parameters: [param("zone", string, { required: true })] },
  });

  test.each([
    "make --size 1",
    "make --name a --size null",
    "make --name a --limit 10",
    "make --name a --limit 1 --limit 2",
    "make --name a --body.other 1",
    "make --name a --query.other 1",
    'make --name a --params {"other":1}',
    "upload",
    "put",
    "get 7",
    "get 7 --zone a --json-body {}",
  ])("of %s names --no-validate, which works", async (line) => {
    const app = generated(strict);
    expect((await app.refused(`call ${line}`)).hint).toContain("--no-validate");
    await app.sent(`call ${line} --no-validate`);
  });

  test("that --no-validate would not lift does not name it", async () => {
    expect(JSON.stringify(await generated(strict).refused("call get --zone a"))).not.toContain("--no-validate");
  });

  test("of an unknown flag gives the spelling that sends it", async () => {
    const app = generated(strict);
    expect((await refusal(app, "--name a --colour red")).message).toContain(
      "write --body.colour and add --no-validate",
    );
    expect(await sentBody(app, "--name a --body.colour red --no-validate")).toEqual({ name: "a", colour: "red" });
  });
});

test("what stands beside a $ref binds only from OpenAPI 3.1 on", async () => {
  const app = (version) =>
    posting(record({ name: { ...ref("Name"), maxLength: 2 } }), undefined, {
      openapi: version,
      components: { schemas: { Name: string } },
    });
  expect(await sentBody(app("3.0.3"), "--name long")).toEqual({ name: "long" });
  await refusal(app("3.1.0"), "--name long");
});

test("constraints in a schema dialect that is not known are not checked", async () => {
  const app = ($schema) => posting({ $schema, ...record({ size: { ...integer, minimum: 9 } }) });
  expect(await sentBody(app("https://example.com/dialect"), "--size 1")).toEqual({ size: 1 });
  await refusal(app("https://json-schema.org/draft/2020-12/schema"), "--size 1");
});

test("describe and help name every media type of a body", async () => {
  const types = ["application/json", "application/xml", "text/csv"];
  const content = Object.fromEntries(types.map((type) => [type, { schema: record({ a: string }) }]));
  const app = generated(openapi({ "POST /bins make": { requestBody: { content } } }));
  const described = dataOf(await app.run("describe make"));
  expect(described.content_types.toSorted()).toEqual(types);
  const help = printed(await app.run(`${described.command} --help`));
  for (const type of types) expect(help).toContain(type);
});

describe("a declared command", () => {
  const schema = z.object({ value: z.union([z.string(), z.number()]), size: z.object({ min: z.number() }).optional() });
  const echo = defineCommand({ description: "Echo", args: { schema }, run: async (_, args) => ({ data: args }) });
  const app = () => declared({ envelope: false, commands: { echo } });

  test("follows the same rule", async () => {
    expect(dataOf(await app().run("echo --value 5 --size.min 1"))).toEqual({ value: 5, size: { min: 1 } });
    expect(dataOf(await app().run('echo --value "5"'))).toEqual({ value: "5" });
  });

  test("does not offer --no-validate, which cannot skip its schema", async () => {
    expect(JSON.stringify(await app().refused("echo --value 5 --size.other 1"))).not.toContain("--no-validate");
  });

  test("gets constants filled in by ctx.call, whose errors name no flags", async () => {
    const body = record({ kind: { const: "bin" }, name: string }, { required: ["kind", "name"] });
    const calling = (given) => {
      const go = defineCommand({ description: "Go", run: (ctx) => ctx.call("make", {}, given) });
      return generated(openapi({ "POST /bins make": takes(body) }), { commands: { go } });
    };
    expect(JSON.parse((await calling({ name: "a" }).sent("go")).body)).toEqual({ name: "a", kind: "bin" });
    expect((await calling({}).refused("go")).message).toBe("body.name is required.");
  });
});
