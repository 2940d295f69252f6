import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { runCli } from "../src/testing/index.ts";
import { compareSnapshots } from "../src/tool/diff/compare.ts";
import { findSnapshotText, parseSnapshot, snapshotText } from "../src/tool/diff/snapshot.ts";
import { reinsFor } from "../src/tool/reins.ts";
import { gives, integer, list, number, openapi, param, record, ref, string, takes } from "./support/documents.ts";
import { folder } from "./support/folder.ts";
import { argvOf, dataOf, errorOf, printed } from "./support/outcome.ts";

/** A folder that holds old.json and new.json, and `reins diff` there, in this process. */
function between(before, after) {
  const box = folder();
  box.write("old.json", before);
  box.write("new.json", after);
  const cli = { [Symbol.for("reins.app")]: reinsFor(undefined, ["diff"]) };
  const diff = (line, more?) => runCli(cli, ["diff", ...argvOf(line)], { home: box.dir, ...more });
  return { ...box, diff };
}

/** Each difference as "category: message". */
async function differences(before, after) {
  const diff = dataOf(await between(before, after).diff("old.json new.json"));
  return Object.entries(diff).flatMap(([category, entries]) => entries.map(({ message }) => `${category}: ${message}`));
}

const withQuery = (...parameters) => openapi({ "GET /bins": { parameters } });
const withBody = (schema, more?) => openapi({ "POST /bins": takes(schema) }, more);
const withResult = (schema, more?) => openapi({ "GET /bin": gives(schema) }, more);
const choice = (...values) => ({ type: "string", enum: values });

test.each([
  [choice("a", "b"), choice("a"), 'breaking: --size can no longer be "b".'],
  [choice("a"), choice("a", "b"), 'added: --size can now be "b".'],
  [string, choice("a"), 'breaking: --size can now only be "a".'],
  [choice("a"), string, "changed: --size is no longer limited to a list of values."],
  [number, integer, "breaking: --size now has the type integer, and had number."],
  [integer, number, "changed: --size now has the type number, and had integer."],
  [string, integer, "breaking: --size now has the type integer, and had string."],
  [integer, string, "changed: --size now has the type string, and had integer."],
  [string, list(string), "changed: --size now has the type array, and had string."],
  [list(string), string, "breaking: --size now has the type string, and had array."],
  [list(number), list(integer), "breaking: --size[] now has the type integer, and had number."],
  [{ ...integer, maximum: 9 }, { ...integer, maximum: 5 }, "breaking: --size now has a maximum of 5."],
  [{ ...integer, minimum: 5 }, { ...integer, minimum: 1 }, "changed: --size now has a minimum of 1."],
  [{ ...integer, minimum: 5 }, integer, "changed: --size no longer has a minimum."],
  [
    { ...number, minimum: 0 },
    { ...number, exclusiveMinimum: 0 },
    "breaking: --size now has an exclusive minimum of 0.",
  ],
  [{ ...integer, minimum: 1 }, { ...integer, exclusiveMinimum: 0 }, undefined],
  [string, { ...string, minLength: 0 }, undefined],
  [string, { ...string, maxLength: 3 }, "breaking: --size now has a maximum length of 3."],
  [string, { ...string, pattern: "^a" }, "breaking: --size must now match ^a."],
  [{ ...integer, default: 1 }, { ...integer, default: 2 }, "changed: --size now has the default 2."],
  [string, { ...string, description: "Other words" }, undefined],
  [{ anyOf: [string, integer] }, integer, "breaking: --size now has the type integer, and had string or integer."],
])("a flag of %j that becomes %j", async (before, after, expected) => {
  expect(await differences(withQuery(param("size", before)), withQuery(param("size", after)))).toEqual(
    expected ? [expected] : [],
  );
});

const mounted = { ...withQuery(), "x-reins-mount": "api" };
const required = { required: true };
const effect = (value) => openapi({ "GET /bins": { "x-reins-effect": value } });
const owner = (properties, more?) => withBody(record({ owner: record(properties, more) }));

test.each([
  ["a lost flag", withQuery(param("state")), withQuery(), ["breaking: --state was removed."]],
  ["a new flag", withQuery(), withQuery(param("state")), ["added: --state is new."]],
  [
    "a new required flag",
    withQuery(),
    withQuery(param("a", string, required)),
    ["breaking: --a is new, and is required."],
  ],
  [
    "a required flag with a default",
    withQuery(),
    withQuery(param("a", { ...string, default: "x" }, required)),
    ["added: --a is new."],
  ],
  [
    "an optional flag",
    withQuery(param("a", string, required)),
    withQuery(param("a")),
    ["changed: --a is now optional."],
  ],
  ["a parameter whose flag stays", withQuery(param("page_size")), withQuery(param("pageSize")), []],
  [
    "another short flag",
    withQuery(param("state", string, { "x-reins-short": "s" })),
    withQuery(param("state", string, { "x-reins-short": "t" })),
    ["breaking: -s is no longer short for --state.", "added: -t is now short for --state."],
  ],
  ["a mount that stays", mounted, mounted, []],
  [
    "a mount that goes",
    mounted,
    withQuery(),
    ["breaking: The command was renamed to bins get bins.", "added: New command."],
  ],
  ["a stricter effect", effect("read"), effect("write"), ["breaking: Its effect is now write, and was read."]],
  [
    "a milder effect",
    effect("destructive"),
    effect("read"),
    ["breaking: Its effect is now read, and was destructive."],
  ],
  ["a deprecation", withQuery(), openapi({ "GET /bins": { deprecated: true } }), ["changed: It is deprecated."]],
  [
    "a hidden operation",
    openapi({ "GET /bins": {}, "GET /lids": {} }),
    openapi({ "GET /bins": {}, "GET /lids": { "x-reins-hidden": true } }),
    ["breaking: The command was removed."],
  ],
  [
    "a new name",
    withQuery(),
    openapi({ "GET /bins": { "x-reins-name": "bins list", summary: "List" } }),
    ["breaking: The command was renamed to bins list.", "added: New command: List"],
  ],
  [
    "an operation that would have taken a name",
    openapi({ "GET /v2/bins": { tags: ["bins"] } }),
    openapi({ "GET /bins": { tags: ["bins"] }, "GET /v2/bins": { tags: ["bins"] } }),
    ["added: New command."],
  ],
  [
    "a lost detail",
    openapi({ "GET /bins": {}, "GET /bins/{id}": {} }),
    withQuery(),
    ["breaking: It can no longer be called with the arguments <id>."],
  ],
  [
    "a list beside a detail",
    openapi({ "GET /bins/{id}": {} }),
    openapi({ "GET /bins": {}, "GET /bins/{id}": {} }),
    ["added: It can now be called without arguments."],
  ],
  [
    "a renamed argument",
    openapi({ "DELETE /bins/{id}": {} }),
    openapi({ "DELETE /bins/{key}": {} }),
    ["changed: It now sends DELETE /bins/{key}.", "changed: <id> is now called <key>."],
  ],
  [
    "swapped arguments",
    openapi({ "DELETE /bins/{a}/{b}": { "x-reins-name": "drop" } }),
    openapi({ "DELETE /bins/{b}/{a}": { "x-reins-name": "drop" } }),
    [
      "breaking: <a> has moved to another position.",
      "breaking: <b> has moved to another position.",
      "changed: It now sends DELETE /bins/{b}/{a}.",
    ],
  ],
  [
    "a lost inner field",
    owner({ id: integer, a: string }),
    owner({ id: integer }),
    ["breaking: --owner.a was removed."],
  ],
  [
    "a required inner field",
    owner({ id: integer }),
    owner({ id: integer, a: string }, { required: ["a"] }),
    ["breaking: --owner.a is now required."],
  ],
  [
    "a required field that only the server sets",
    owner({ a: string }),
    owner({ a: string, id: { ...integer, readOnly: true } }, { required: ["id"] }),
    [],
  ],
  [
    "a closed object",
    owner({ a: string }, { additionalProperties: true }),
    owner({ a: string }),
    ["breaking: --owner now takes only the fields that it lists."],
  ],
  ["a lost body", withBody(list(string)), openapi({ "POST /bins": {} }), ["breaking: It no longer takes a body."]],
  [
    "a narrower list as the body",
    withBody(list(string)),
    withBody({ ...list(string), maxItems: 2 }),
    ["breaking: body now has a maximum number of items of 2."],
  ],
  [
    "a schema that moves to the components",
    withBody(record({ a: string })),
    withBody({ allOf: [ref("Bin")] }, { components: { schemas: { Bin: record({ a: string }) } } }),
    [],
  ],
  [
    "a result's fields",
    withResult(record({ id: integer, old: string, size: number })),
    withResult(record({ id: string, fresh: string, size: integer })),
    [
      "breaking: result.old was removed.",
      "breaking: result.id now has the type string, and had integer.",
      "added: result.fresh is new.",
      "changed: result.size now has the type integer, and had number.",
    ],
  ],
])("%s", async (_, before, after, expected) => {
  expect(await differences(before, after)).toEqual(expected);
});

test("a change deep in shared, recursive schemas is found for every command that reaches it", async () => {
  const document = (leaf) => {
    const links = Array.from({ length: 6 }, (_, n) => [`L${n}`, record({ next: ref(`L${n + 1}`), top: ref("L0") })]);
    const schemas = { ...Object.fromEntries(links), L6: { allOf: [ref("L0"), record({ top: ref("L6"), leaf })] } };
    const operations = { "POST /bins": takes(record({ a: ref("L0") })), "POST /lids": takes(record({ a: ref("L5") })) };
    return openapi(operations, { components: { schemas } });
  };
  const { breaking } = dataOf(await between(document(number), document(integer)).diff("old.json new.json"));
  expect(breaking.map(({ command, where }) => `${command} ${where}`)).toEqual([
    "bins create bins --a.next.next.next.next.next.next.leaf",
    "lids create lids --a.next.leaf",
  ]);
});

test("--check fails for a breaking change, lists it, and saves nothing", async () => {
  const { diff, dir } = between(withQuery(param("state")), withQuery());
  expect(errorOf(await diff("old.json new.json --check --save saved.json"), 2)).toMatchObject({
    subtype: "breaking_change",
    body: { breaking: [{ command: "bins get bins", where: "--state" }] },
    hint: "reins diff old.json new.json --save saved.json",
  });
  expect(fs.existsSync(path.join(dir, "saved.json"))).toBe(false);
  expect(dataOf(await diff("new.json old.json --check")).breaking).toEqual([]);
});

test("release notes keep a document's text as text", async () => {
  const added = { "GET /lids": { summary: "[Lids](https://x.test) <b>for</b> @all" } };
  const { diff, read } = between(withQuery(param("state")), openapi({ "GET /bins": {}, ...added }));
  const notes = `## Breaking changes

- \`bins get bins\`: \`--state\` was removed.

## Added

- \`lids get lids\`: New command: \\[Lids\\](https:<!-- -->//x.test) \\<b\\>for\\</b\\> @<!-- -->all
`;
  expect(printed(await diff("old.json new.json --markdown"))).toBe(notes);
  expect(printed(await diff("old.json new.json --markdown --out notes.md"))).toBe("");
  expect(read("notes.md")).toBe(notes);
  expect(printed(await diff("old.json old.json --markdown"))).toBe("No command has changed.\n");
});

test("a saved list stands for its document, also after an editor has saved it again", async () => {
  const { diff, read, write } = between(withQuery(param("state")), withQuery());
  const expected = dataOf(await diff("old.json new.json"));
  printed(await diff("old.json old.json --save saved.json"));
  expect(dataOf(await diff("saved.json new.json"))).toEqual(expected);
  const formatted = JSON.stringify(JSON.parse(read("saved.json")), null, 4).replaceAll("\n", "\r\n");
  write("saved.json", Buffer.from(`\ufeff${formatted}`, "utf16le"));
  expect(dataOf(await diff("saved.json new.json"))).toEqual(expected);
});

test("a document may be a URL, and --overlay applies to both", async () => {
  const { diff, write } = between(withQuery(param("state")), {});
  const actions = [{ target: "$.paths['/bins'].get", update: { "x-reins-name": "bins list" } }];
  write("fix.json", { overlay: "1.0.0", actions });
  const result = await diff("old.json https://api.test/new.json --overlay fix.json", {
    reply: () => ({ json: withQuery() }),
  });
  expect(dataOf(result).breaking).toMatchObject([{ command: "bins list", where: "--state" }]);
});

test("bad input is named, and no file is overwritten", async () => {
  const { diff, write, read } = between(withQuery(), withQuery());
  write("empty/notes.txt", "precious");
  write("cut.json", '{"format":"reins-commands","version":1,"commands":[');
  write("newer.json", { format: "reins-commands", version: 2 });
  write("cut.tgz", Buffer.from("1f8b08", "hex"));
  write("program", "\x7fELF");
  expect(errorOf(await diff("missing.json new.json"), 2).subtype).toBe("no_such_file");
  expect(errorOf(await diff("empty new.json"), 2).subtype).toBe("not_a_build");
  expect(errorOf(await diff("program new.json"), 2).subtype).toBe("not_a_build");
  expect(errorOf(await diff("empty/notes.txt new.json"), 3).subtype).toBe("invalid_document");
  expect(errorOf(await diff("cut.json new.json"), 3).subtype).toBe("damaged_file");
  expect(errorOf(await diff("newer.json new.json"), 3).hint).toBe("Upgrade Reins.");
  expect(errorOf(await diff("cut.tgz new.json"), 3).subtype).toBe("unreadable_file");
  expect(errorOf(await diff("old.json new.json --save empty/notes.txt --yes"), 2).subtype).toBe("not_empty");
  expect(read("empty/notes.txt")).toBe("precious");
});

const snapshot = (...commands) => ({ name: "shop", context: [], commands, schemas: {} });
const command = (name) => ({ name, summary: "", usages: [{ inputs: [] }] });
const alias = (name, standsFor) => ({ name, summary: "", standsFor, usages: [] });

test.each([
  ["keeps an old name", [command("bins ls")], [alias("bins ls", "bins list"), command("bins list")], []],
  ["keeps an old first word", [command("bin list")], [alias("bin", "bins"), command("bins list")], []],
  ["is removed", [alias("ls", "list"), command("list")], [command("list")], ["ls"]],
  ["changes its meaning", [alias("ls", "list")], [alias("ls", "search")], ["ls"]],
])("an alias that %s", (_, before, after, broken) => {
  expect(compareSnapshots(snapshot(...before), snapshot(...after)).breaking.map((one) => one.command)).toEqual(broken);
});

test("any snapshot is found again among other bytes, and does not differ from itself", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "\n", "}", '"', "\\", "é", " ") });
  const schema = fc.letrec((tie) => ({
    one: fc.oneof(
      fc.constantFrom(string, integer),
      tie("one").map(list),
      fc.dictionary(text, tie("one"), { maxKeys: 2 }).map((fields) => record(fields)),
    ),
  })).one;
  const property = fc.property(text, schema, (name, shared) => {
    const usages = [{ inputs: [{ name, flag: name, schema: { $ref: name } }], returns: shared }];
    const original = { ...snapshot({ name, summary: name, usages }), schemas: { [name]: shared } };
    const found = parseSnapshot(findSnapshotText(Buffer.from(name + snapshotText(original) + name)), "file");
    expect(found).toMatchObject(JSON.parse(JSON.stringify(original)));
    expect(compareSnapshots(original, found)).toEqual({ breaking: [], added: [], changed: [] });
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});
