import { buffer } from "node:stream/consumers";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { binary, integer, list, record, string } from "../../test/support/documents.ts";
import { encodeBody } from "./body.ts";

const SEEDED = { seed: 7578, numRuns: 200 };
const FORM = "application/x-www-form-urlencoded";

const encoded = (value, mediaType, schema = {}, encoding?, resolve = () => undefined) =>
  encodeBody(value, { mediaType, schema, encoding }, resolve);

const anyText = fc.string({ unit: "binary" });
const word = fc.stringMatching(/^[a-z]{1,5}$/);

describe("a form", () => {
  test("gives back any names and values", () =>
    fc.assert(
      fc.asyncProperty(fc.dictionary(anyText, fc.oneof(anyText, fc.array(anyText))), async (fields) => {
        const pairs = Object.entries(fields).flatMap(([name, value]) => [value].flat().map((item) => [name, item]));
        expect([...new URLSearchParams((await encoded(fields, FORM)).body)]).toEqual(pairs);
      }),
      SEEDED,
    ));

  test("names each value of a deep object by its path", () => {
    const { tree } = fc.letrec((tie) => ({
      node: fc.oneof({ maxDepth: 3 }, anyText, tie("tree"), fc.array(tie("node"), { minLength: 1, maxLength: 3 })),
      tree: fc.dictionary(word, tie("node"), { minKeys: 1, maxKeys: 3 }),
    }));
    const leaves = (node) => (typeof node === "string" ? [node] : Object.values(node).flatMap(leaves));
    return fc.assert(
      fc.asyncProperty(tree, async (meta) => {
        const form = new URLSearchParams((await encoded({ meta }, FORM, {}, { meta: { style: "deepObject" } })).body);
        const found = [...form.keys()].map((name) => name.match(/\w+/g).reduce((node, key) => node[key], { meta }));
        expect(found).toEqual(leaves(meta));
        expect([...form.values()]).toEqual(found);
      }),
      SEEDED,
    );
  });

  test("writes an object with no style as JSON, and clears an empty deep one", async () => {
    const { body } = await encoded({ a: { b: 1 }, tags: [] }, FORM, {}, { tags: { style: "deepObject" } });
    expect(decodeURIComponent(body)).toBe('a={"b":1}&tags=');
  });
});

describe("a multipart body", () => {
  async function wire(fields, schema?, encoding?) {
    const { body, contentType } = await encoded(fields, "multipart/form-data", schema, encoding);
    const bytes = await buffer(body.open());
    expect(bytes.length).toBe(body.length);
    return { bytes, parse: () => new Response(bytes, { headers: { "content-type": contentType } }).formData() };
  }
  const upload = (name, bytes, type?) => ({ name, type, length: bytes.length, open: () => [bytes] });

  test("gives another parser back its text and its files", () => {
    const fileName = fc.string({ unit: fc.constantFrom(..."a.ñ ;=😀"), minLength: 1 });
    return fc.assert(
      fc.asyncProperty(word, anyText, fileName, fc.uint8Array(), async (name, some, filename, bytes) => {
        const note = `\r\n--${some}`;
        const form = await (await wire({ [name]: note, File: upload(filename, bytes) })).parse();
        expect(form.get(name)).toEqual(note);
        expect(form.get("File").name).toEqual(filename);
        expect(new Uint8Array(await form.get("File").arrayBuffer())).toEqual(bytes);
      }),
      SEEDED,
    );
  });

  test("lets no name add a header or a part", () =>
    fc.assert(
      fc.asyncProperty(fc.string({ unit: fc.constantFrom(...'a"\r\n;: '), minLength: 1 }), async (name) => {
        const { bytes } = await wire({ [name]: upload(name, Buffer.from("x")) });
        expect(`${bytes}`.split(/\r\n|\r|\n/)).toHaveLength(7);
        expect(`${bytes}`.match(/"/g)).toHaveLength(4);
      }),
      SEEDED,
    ));

  test("types each part by its encoding, else by its file, else by its value", async () => {
    const file = upload("a.png", Buffer.from("x"), "image/png");
    const { bytes } = await wire(
      { fixed: file, ranged: file, info: { a: 1 }, ids: [1, 2], list: [1] },
      record({ fixed: binary, ranged: binary }),
      {
        fixed: { contentType: "image/gif" },
        ranged: { contentType: "image/*" },
        list: { contentType: "application/json" },
      },
    );
    const parts = [...`${bytes}`.matchAll(/ name="(\w+)".*\r\n(?:Content-Type: (.*)\r\n)?\r\n(.*)/g)];
    expect(parts.map((part) => part.slice(1))).toEqual([
      ["fixed", "image/gif", "x"],
      ["ranged", "image/png", "x"],
      ["info", "application/json", '{"a":1}'],
      ["ids", undefined, "1"],
      ["ids", undefined, "2"],
      ["list", "application/json", "[1]"],
    ]);
  });
});

describe("an XML body", () => {
  const xml = async (value, schema, resolve?) =>
    (await encoded(value, "application/xml", schema, undefined, resolve)).body.replace(/^<\?.*?\?>/, "");
  const crate = (properties) => record(properties, { xml: { name: "crate" } });

  test("follows the hints, in the schema's order", async () => {
    const schema = crate({
      id: { ...integer, xml: { attribute: true } },
      label: { ...string, xml: { name: "name", prefix: "d", namespace: "urn:depot" } },
      tags: { ...list({ ...string, xml: { name: "tag" } }), xml: { wrapped: true } },
      note: { ...list(string), xml: { name: "unused" } },
    });
    expect(await xml({ note: ["x", "y"], tags: ["a"], label: "b", id: 7, gone: null }, schema)).toBe(
      '<crate id="7"><d:name xmlns:d="urn:depot">b</d:name><tags><tag>a</tag></tags><note>x</note><note>y</note></crate>',
    );
  });

  test("takes its root's name from its component", async () => {
    expect(await xml({ n: 1 }, { $ref: "#/definitions/Bin" }, () => record({ n: integer }))).toBe(
      "<Bin><n>1</n></Bin>",
    );
  });

  test("keeps text as text", async () => {
    const schema = crate({ a: { xml: { attribute: true } } });
    expect(await xml({ a: '"\n', b: "&amp;</b>\r" }, schema)).toBe(
      '<crate a="&quot;&#xA;"><b>&amp;amp;&lt;/b&gt;&#xD;</b></crate>',
    );
  });

  test.each([
    ["a root with no name", { a: 1 }, {}],
    ["a name that is markup", { "a><b": 1 }, crate({})],
    ["a name that the library would take for an instruction", { "#raw": "<b>" }, crate({})],
    ["a character that XML cannot hold", { a: "\0" }, crate({})],
  ])("refuses %s", (_, value, schema) => expect(xml(value, schema)).rejects.toThrow(/cannot be written as XML/));
});
