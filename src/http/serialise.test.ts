import fc from "fast-check";
import SwaggerClient from "swagger-client";
import { describe, expect, test } from "vitest";
import { buildRequest } from "./build.ts";

const SEEDED = { seed: 6570, numRuns: 300 };
const BASE = "https://api.test";

const pathOf = (parameter) => (parameter.in === "path" ? "/at/{color}" : "/at");

async function ours(parameter, value) {
  const color = { name: "color", ...parameter };
  const operation = { method: "get", path: pathOf(parameter), parameters: [color] };
  return buildRequest(operation, { params: new Map([[color, value]]) }, { baseUrl: BASE });
}

function theirs(parameter, value) {
  const get = { operationId: "at", parameters: [{ name: "color", schema: {}, ...parameter }] };
  const spec = { openapi: "3.0.4", servers: [{ url: BASE }], paths: { [pathOf(parameter)]: { get } } };
  return SwaggerClient.buildRequest({ spec, operationId: "at", parameters: { color: value } });
}

const written = ({ url, headers }) => headers.color ?? headers.cookie ?? url.replace(/^.*?\/at[/?]?/, "");

const text = fc.string({ unit: fc.constantFrom(..."aZ09-_~ ,;=&%+/?#[]|'*!:@\"ñ😀"), minLength: 1, maxLength: 6 });
const plain = fc.oneof(text, fc.integer(), fc.boolean());
const values = {
  plain,
  array: fc.array(plain, { minLength: 1, maxLength: 4 }),
  object: fc.dictionary(fc.stringMatching(/^[a-z]{1,4}$/), plain, { minKeys: 1, maxKeys: 4, noNullPrototype: true }),
};

describe("swagger-client writes the same", () => {
  const cases = [
    ...["simple", "label", "matrix"].map((style) => ["path", style, [true, false], Object.keys(values)]),
    ["query", "form", [true, false], Object.keys(values)],
    ["query", "spaceDelimited", [false], ["array"]],
    ["query", "pipeDelimited", [false], ["array"]],
    ["query", "deepObject", [true], ["object"]],
    ["header", "simple", [true, false], Object.keys(values)],
  ].flatMap(([place, style, explodes, kinds]) =>
    explodes.flatMap((explode) => kinds.map((kind) => ({ in: place, style, explode, kind }))),
  );
  // It joins an unexploded label with dots, as OpenAPI did until 3.0.4 brought it into line with RFC 6570.
  const isOutdated = ({ style, explode, kind }) => style === "label" && !explode && kind !== "plain";

  test.each(cases.filter((one) => !isOutdated(one)))("$in $style, explode $explode, $kind", ({ kind, ...parameter }) =>
    fc.assert(
      fc.asyncProperty(values[kind], async (value) => {
        // It leaves a delimiting pipe bare, which RFC 3986 does not allow.
        const expected = written(theirs(parameter, value));
        expect(written(await ours(parameter, value))).toBe(
          parameter.in === "query" ? expected.replaceAll("|", "%7C") : expected,
        );
      }),
      SEEDED,
    ),
  );
});

const ARRAY = ["blue", "black"];
const OBJECT = { R: 100, G: 200 };

test.each([
  ["path", "label", false, ARRAY, ".blue,black"],
  ["path", "label", false, OBJECT, ".R,100,G,200"],
  ["query", "spaceDelimited", false, OBJECT, "color=R%20100%20G%20200"],
  ["query", "pipeDelimited", false, OBJECT, "color=R%7C100%7CG%7C200"],
  ["query", "form", true, "", "color="],
  ["query", "form", true, null, "color="],
  ["query", "form", false, [], ""],
  ["cookie", "form", false, ARRAY, "color=blue,black"],
  ["cookie", "form", true, OBJECT, "R=100; G=200"],
  ["cookie", "form", true, "a b;c=", "color=a%20b%3Bc%3D"],
  ["cookie", "cookie", undefined, "a+b/==;c", "color=a+b/==%3Bc"],
])("the specification decides: %s %s, explode %s, %j", async (place, style, explode, value, expected) => {
  expect(written(await ours({ in: place, style, explode }, value))).toBe(expected);
});

test("any text survives a query, a path and a cookie", () =>
  fc.assert(
    fc.asyncProperty(fc.string({ unit: "binary" }), async (some) => {
      const value = `x${some}x`.replaceAll(".", "");
      const urlFor = async (parameter) => new URL((await ours(parameter, value)).url);
      expect([...(await urlFor({ in: "query" })).searchParams]).toEqual([["color", value]]);
      expect((await urlFor({ in: "path" })).pathname.split("/").map(decodeURIComponent)).toEqual(["", "at", value]);
      const { cookie } = (await ours({ in: "cookie" }, value)).headers;
      expect(cookie.split(/[;=]/).map(decodeURIComponent)).toEqual(["color", value]);
    }),
    SEEDED,
  ));

test("allowReserved keeps what is harmless in a query, and what is already encoded", async () => {
  const request = await ours({ in: "query", allowReserved: true }, "a/b:c?d%2Fe&f#g+h 5%");
  expect(written(request)).toBe("color=a/b:c?d%2Fe%26f%23g%2Bh%205%25");
});
