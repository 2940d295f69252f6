import { expect, test, vi } from "vitest";
import { compile } from "./compile.ts";

const json = (schema) => ({ content: { "application/json": { schema } } });
const object = (...names) => ({ properties: Object.fromEntries(names.map((name) => [name, { type: "string" }])) });
const ok = (reply = {}) => ({ 200: { description: "", ...reply } });

async function effectOfPost(item, schemas = {}, others = {}, guess?) {
  const document = {
    openapi: "3.0.3",
    info: { title: "", version: "" },
    paths: { "/x": item, ...others },
    components: { schemas },
  };
  const file = { bytes: Buffer.from(JSON.stringify(document)), name: "api.json" };
  const { commands } = await compile(file, {
    location: new URL("file:///api.json"),
    context: [],
    reserved: [],
    previous: {},
    guess,
  });
  return commands.find(({ operation }) => operation.method === "post").operation.effect;
}

test("the fields of a body are found through references and allOf", async () => {
  const requestBody = json({ allOf: [{ $ref: "#/components/schemas/Page" }, object("state")] });
  const post = { summary: "Bins", requestBody, responses: ok() };
  expect(await effectOfPost({ post }, { Page: object("limit", "cursor") })).toBe("read");
  expect(await effectOfPost({ post }, { Page: object("limit") })).toBe("write");
});

test("the media type of a reply counts", async () => {
  const post = { summary: "Generate a chart", requestBody: json(object("data")) };
  expect(await effectOfPost({ post: { ...post, responses: ok({ content: { "image/png": {} } }) } })).toBe("read");
  expect(await effectOfPost({ post: { ...post, responses: ok(json(object("url"))) } })).toBe("write");
});

test("a reply that is a job outweighs a reading verb", async () => {
  const post = { summary: "Fetch values" };
  expect(await effectOfPost({ post: { ...post, responses: ok(json(object("values"))) } })).toBe("read");
  expect(await effectOfPost({ post: { ...post, responses: ok(json(object("done", "metadata"))) } })).toBe("write");
});

test.each([
  ["/x/{id}", "write"],
  ["/y/{id}", "read"],
])("a prediction beside GET %s is a %s", async (path, effect) => {
  const post = { summary: "Make a prediction", responses: ok() };
  expect(await effectOfPost({ post }, {}, { [path]: { get: { responses: ok() } } })).toBe(effect);
});

test("a POST is compared with the GET of its path", async () => {
  const get = { summary: "Market prices", parameters: [{ name: "region", in: "query", schema: {} }], responses: ok() };
  const post = { summary: "Market prices", requestBody: json(object("region")), responses: ok() };
  expect(await effectOfPost({ get, post })).toBe("read");
  expect(await effectOfPost({ post })).toBe("write");
});

test("the outline of a list is that of its items, and a schema that holds itself has one", async () => {
  const bin = { $ref: "#/components/schemas/Bin" };
  const Bin = { properties: { size: { type: "integer" }, parent: bin } };
  const requestBody = json({ properties: { scan: { type: "string", format: "binary" } } });
  const post = { requestBody, responses: ok(json({ type: "array", items: bin })) };
  const guess = vi.fn(() => ({ effect: "write" }));
  await effectOfPost({ post }, { Bin }, {}, guess);
  expect(guess.mock.calls[0][0].outlines).toEqual({
    body: { type: "object", fieldTypes: ["file"], innerFields: [] },
    reply: { name: "Bin", type: "array", fieldTypes: ["integer", "object"], innerFields: ["size", "parent"] },
  });
});
