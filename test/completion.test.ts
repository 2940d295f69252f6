import { expect, test } from "vitest";
import { boolean, list, openapi, param, record, takes } from "./support/documents.ts";
import { declared, generated } from "./support/in-process.ts";
import { printed } from "./support/outcome.ts";
import { registered } from "./support/process.ts";

const states = { type: "string", enum: ["open", "closed", "two\nlines", "\x1b[2J"] };
const document = openapi({
  "GET /bins listBins": {
    tags: ["bins"],
    summary: "List\tbins\x1b",
    parameters: [param("state", states), param("sizes", list({ enum: [1, 2] })), param("full", boolean)],
  },
  "POST /bins addBin": { tags: ["bins"], ...takes(record({ colour: { enum: ["red", "blue"] } })) },
  "GET /carts listCarts": { tags: ["carts"] },
});

const asking = (line) => ["completion", "__complete", "--", ...line.split(" ")];
const wordsOf = (result) => printed(result).match(/^[^\t\n]+/gm) ?? [];

test.each([
  ["bi", ["bins"]],
  ["sk", ["skills"]],
  ["bins ", ["create", "get"]],
  ["--output csv bins g", ["get"]],
  ["bins get bins --st", ["--state"]],
  ["bins get bins --all", ["--all-pages"]],
  ["bins get bins --no-f", ["--no-full"]],
  ["bins get bins --state ", ["open", "closed"]],
  ["bins get bins --state=o", ["--state=open"]],
  ["bins get bins --sizes ", ["1", "2"]],
  ["bins get bins --full ", ["--state", "--sizes", "--full"]],
  ["bins create bins --colour r", ["red"]],
  ["bins get bins --output c", ["compact", "csv"]],
  ["bins get bins --out ", []],
  ["describe bins get ", ["bins"]],
  ["help ca", ["call", "carts"]],
  ["call listB", ["listBins"]],
  ["call listBins --sta", ["--state"]],
  ["completion z", ["zsh"]],
  ["skills s", ["sync"]],
  ["nothing like this", []],
])("%j completes to %j", async (line, expected) => {
  expect(wordsOf(await generated(document).run(asking(line))).sort()).toEqual(expected.toSorted());
});

test("a description follows a tab, on one harmless line", async () => {
  expect(printed(await generated(document).run(asking("bins get b")))).toBe("bins\tList bins\n");
});

test("read-only mode offers no write", async () => {
  expect(wordsOf(await generated(document, { readOnly: true }).run(asking("bins ")))).toEqual(["get"]);
});

test("a key press never downloads the document", async () => {
  const result = await declared({ openapi: { source: "https://api.test/openapi.json" } }).run(asking("sk"));
  expect(wordsOf(result)).toEqual(["skills"]);
  expect(result.requests).toEqual([]);
});

test("reins completes its own words, its apps' names, and their commands", async () => {
  const { reins } = await registered(document);
  expect(wordsOf(await reins(asking("de")))).toEqual(["describe", "demo"]);
  expect(wordsOf(await reins(asking("demo bins get bins --state c")))).toEqual(["closed"]);
  expect(wordsOf(await reins(asking("add --base")))).toEqual(["--base-url"]);
});

test("an unknown shell is refused, and help does not show the scripts' own form", async () => {
  const app = generated(document);
  expect((await app.refused("completion tcsh")).message).toContain("bash, zsh, fish");
  expect(printed(await app.run("completion --help"))).not.toContain("__complete");
});
