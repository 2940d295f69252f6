import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { z } from "zod";
import { defineCommand } from "../src/index.ts";
import { openapi, param, record, string, takes } from "./support/documents.ts";
import { declared, generated } from "./support/in-process.ts";
import { printed } from "./support/outcome.ts";

const state = param("state", { enum: ["a|b", "`c`"], default: "a|b" }, { description: "One | two\n<script>" });
const bins = {
  "GET /bins listBins": { tags: ["bins"], summary: "List bins", parameters: [state] },
  "POST /bins addBin": {
    tags: ["bins"],
    summary: "Add a bin",
    ...takes(record({ label: string }, { required: ["label"] })),
  },
};

test("every command has a page that the front page links to", async () => {
  const app = generated(openapi(bins));
  printed(await app.run("docs --dir out"));
  const links = [...app.read("out/README.md").matchAll(/\]\((.+?)\)/g)].map(([, link]) => link);
  expect(links).toEqual(expect.arrayContaining(["commands/bins.md", "commands/skills.md"]));
  expect(links.toSorted()).toEqual(
    fs
      .readdirSync(path.join(app.dir, "out/commands"))
      .map((file) => `commands/${file}`)
      .sort(),
  );
  expect(app.read("out/commands/bins.md")).toContain("| `--label` | `string` | yes |");
});

test("a document's text stays inside its cell", async () => {
  const app = generated(openapi(bins));
  printed(await app.run("docs"));
  expect(app.read("docs/reference/commands/bins.md")).toContain(
    "| One \\| two \\<script>. One of `a\\|b`, `` `c` ``. Default: `a\\|b` |",
  );
});

test("a declared command's page comes from its schema", async () => {
  const schema = z.object({ size: z.number().describe("In litres") });
  const add = defineCommand({ description: "Add a bin", args: { type: "json", schema }, run: () => ({ data: 1 }) });
  const app = declared({ namespaces: { bins: { add } } });
  printed(await app.run("docs --dir out"));
  expect(app.read("out/commands/bins.md")).toContain("| `size` | `number` | yes | In litres |");
});

test("--check sees drift, and a new run removes only its own stale pages", async () => {
  const app = generated(openapi(bins));
  app.write("out/README.md", "Ours.\n");
  app.write("out/commands/notes.md", "Mine");
  printed(await app.run("docs --dir out"));
  printed(await app.run("docs --dir out --check"));
  app.write("api.json", openapi({ "GET /carts listCarts": { tags: ["carts"] } }));
  expect((await app.refused("docs --dir out --check")).hint).toBe("demo docs --dir out");
  printed(await app.run("docs --dir out"));
  expect(fs.existsSync(path.join(app.dir, "out/commands/bins.md"))).toBe(false);
  expect(app.read("out/README.md").slice(0, 5)).toBe("Ours.");
  expect(app.read("out/commands/notes.md")).toBe("Mine");
});

test("a folder that cannot be written is named", async () => {
  const app = generated(openapi(bins));
  expect((await app.refused("docs --dir api.json", 3)).message).toContain("api.json");
});
