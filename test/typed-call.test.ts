// `reins types`, and what the compiler makes of its output.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { gives, integer, list, openapi, param, record, ref, string, takes } from "./support/documents.ts";
import { dataOf, errorOf } from "./support/outcome.ts";
import { ROOT } from "./support/process.ts";
import { linkedProject, typeCheck } from "./support/project.ts";

const schemas = {
  Bin: record(
    {
      id: { ...integer, readOnly: true },
      label: { ...string, description: "Ends a comment: */ and goes on" },
      state: { type: "string", enum: ["full", "empty"], nullable: true },
      parent: ref("Bin"),
      notes: { type: "object", additionalProperties: string },
    },
    { required: ["id", "label"] },
  ),
  Pet: { ...record({ name: string }), oneOf: [ref("pet.v1cat")] },
  "pet.v1cat": { allOf: [ref("Pet"), record({ lives: integer }, { required: ["lives"] })] },
  Operations: list(ref("Operations")),
};
const OPERATIONS = {
  "GET /bins listBins": { parameters: [param("limit", integer)], ...gives(list(ref("Bin"))) },
  "POST /{owner}/bins addBin": { requestBody: { ...takes(ref("Bin")).requestBody, required: true } },
  "DELETE /bins/{id} dropBin": { "x-reins-hidden": true },
  "GET /pets twice": gives(ref("Pet")),
  "GET /pets/all twice": gives(ref("Operations")),
};

const ENTRY = `import { defineCli, defineCommand } from "reins";
const is = <T>(_value: T) => {};
const use = defineCommand({
  description: "Use",
  async run(ctx) {
    const { data } = await ctx.call("listBins");
    is<{ id: number; label: string; state?: "full" | "empty" | null; notes?: Record<string, string> }[]>(data);
    is<number | undefined>(data[0]?.parent?.parent?.id);
    is<number>((await ctx.call("GET /pets")).data.lives);
    await ctx.call("GET /bins", { limit: 5 });
    await ctx.call("addBin", {}, { label: "red" });
    await ctx.call("dropBin", { id: "7" });
    // @ts-expect-error: there is no such id
    await ctx.call("listBin");
    // @ts-expect-error: two operations have this id
    await ctx.call("twice");
    // @ts-expect-error: a required parameter is missing
    await ctx.call("dropBin");
    // @ts-expect-error: there is no such parameter
    await ctx.call("listBins", { limt: 5 });
    // @ts-expect-error: the parameter is a number
    await ctx.call("listBins", { limit: "five" });
    // @ts-expect-error: the body is required
    await ctx.call("addBin", {});
    // @ts-expect-error: the field is read-only
    await ctx.call("addBin", {}, { label: "red", id: 1 });
    // @ts-expect-error: it takes no body
    await ctx.call("listBins", {}, {});
    // @ts-expect-error: the reply has no such field
    return { data: data[0]?.lable };
  },
});
export default defineCli({ name: "shop", description: "Bins", context: ["owner"], openapi: { source: "api.json" }, commands: { use } });
`;

function project() {
  const box = linkedProject();
  box.write("package.json", { type: "module" });
  box.write("api.json", openapi(OPERATIONS, { components: { schemas } }));
  box.write("cli.ts", ENTRY);
  fs.copyFileSync(path.join(ROOT, "examples/gitea/tsconfig.json"), path.join(box.dir, "tsconfig.json"));
  return box;
}

test("ids, inputs and replies have the document's types", async () => {
  const box = project();
  // The compiler would skip a .d.ts file's own errors.
  expect(dataOf(await box.reins("types cli.ts --out operations.ts")).operations).toBe(5);
  expect(await typeCheck(box)).toBe("");
});

test("--check sees drift, and only an earlier output is replaced unasked", async () => {
  const box = project();
  expect(dataOf(await box.reins("types cli.ts --out operations.d.ts")).written).toBe(true);
  box.write("operations.d.ts", box.read("operations.d.ts").replaceAll("\n", "\r\n"));
  expect(dataOf(await box.reins("types cli.ts --out operations.d.ts --check")).written).toBe(false);
  box.write("api.json", openapi({ "GET /carts listCarts": {} }));
  expect(errorOf(await box.reins("types cli.ts --out operations.d.ts --check"), 2).subtype).toBe("drift");
  expect(dataOf(await box.reins("types cli.ts --out operations.d.ts")).written).toBe(true);

  expect((await box.reins("types cli.ts --out cli.ts")).stderr).toContain("--yes");
  expect(box.read("cli.ts")).toBe(ENTRY);
});

test("it needs a file to write, and a document", async () => {
  const box = project();
  expect(errorOf(await box.reins("types cli.ts"), 2).hint).toBe("reins types cli.ts --out src/operations.d.ts");
  box.write("cli.ts", ENTRY.replace('openapi: { source: "api.json" }, ', ""));
  expect(errorOf(await box.reins("types cli.ts --out a.d.ts"), 2).subtype).toBe("no_document");
});
