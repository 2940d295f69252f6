import fc from "fast-check";
import { expect, test } from "vitest";
import { shellLine } from "../base/text.ts";
import { parseCurlOptions } from "./curl-options.ts";
import { parseBody, parseLooseJson, parsePairs } from "./sample.ts";
import { findCommands } from "./shell.ts";

const SEEDED = { seed: 23, numRuns: 300 };
const textFrom = (characters) => fc.string({ unit: fc.constantFrom(...characters), maxLength: 12 });
const argument = textFrom([...`ab1 "'\\^%&|;$(){}[]*?#=!é😀`]);
const wordsOf = (text) => findCommands(text, "calls")[0].words;

const hex = (word) => word.replace(/['\\!]/g, (character) => `\\x${character.charCodeAt(0).toString(16)}`);

/** Quotes for the C runtime, and then puts a caret before whatever cmd.exe could act on. */
const forCmd = (word) =>
  `"${word.replace(/(\\*)"/g, '$1$1\\"').replace(/(\\+)$/, "$1$1")}"`.replace(/["\\^%&|(){}[\]!]/g, "^$&");

test.each([
  ["single quotes", (word) => shellLine([word]), " \\\n  "],
  ["double quotes", (word) => `"${word.replace(/["\\$]/g, "\\$&")}"`, " "],
  ["ANSI-C quotes", (word) => `$'${hex(word)}'`, " \\\n  "],
  ["cmd.exe's carets", forCmd, " ^\n  "],
])("any words in %s are read back", (_, quote, gap) => {
  fc.assert(
    fc.property(fc.array(argument, { maxLength: 4 }), (others) => {
      const words = ["https://depot.example/?a=1&b=2", ...others];
      expect(wordsOf(`curl ${words.map(quote).join(gap)}\n`)).toEqual(words);
    }),
    SEEDED,
  );
});

test("no text makes the search for commands throw", () => {
  const piece = fc.constantFrom(
    "curl ",
    "-H ",
    "\n",
    "\\",
    "^",
    '"',
    "'",
    "`",
    "$(",
    "<<E",
    "${",
    "x",
    " ",
    "&",
    "```",
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 30 }), (pieces) => {
      for (const { where } of findCommands(pieces.join(""), "calls")) expect(where).toMatch(/^calls, line \d+$/);
    }),
    SEEDED,
  );
});

test("an option's value is the same whether it is attached or apart", () => {
  fc.assert(
    fc.property(argument.filter(Boolean), (value) => {
      for (const words of [["-sd", value], [`-sd${value}`], ["--silent", "--data", value], ["-s", `--data=${value}`]]) {
        expect(parseCurlOptions(words, "calls")).toEqual([
          { name: "silent", value: "" },
          { name: "data", value },
        ]);
      }
    }),
    SEEDED,
  );
});

test("comments and a final comma do not change what JSON holds", () => {
  fc.assert(
    fc.property(fc.jsonValue(), (value) => {
      const text = JSON.stringify(value, null, 1);
      expect(parseLooseJson(`[ /* first */ ${text}, // last\n]`)).toEqual([JSON.parse(text)]);
    }),
    SEEDED,
  );
});

test("pairs are read as the platform writes them", () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(argument.filter(Boolean), argument)), (pairs) => {
      expect(parsePairs(`${new URLSearchParams(pairs)}`)).toEqual(pairs.map(([name, value]) => ({ name, value })));
    }),
    SEEDED,
  );
});

test("the parts of a multipart body are read as the platform writes them", async () => {
  const part = fc.record({ name: textFrom([..."ab_[]"]).filter(Boolean), isFile: fc.boolean() });
  await fc.assert(
    fc.asyncProperty(fc.array(part), async (parts) => {
      const form = new FormData();
      for (const { name, isFile } of parts) form.append(name, isFile ? new Blob(["x"]) : "x");
      const response = new Response(form);
      expect(parseBody(response.headers.get("content-type"), await response.text()).fields).toMatchObject(parts);
    }),
    { ...SEEDED, numRuns: 30 },
  );
});
