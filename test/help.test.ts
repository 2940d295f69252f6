import { expect, test } from "vitest";
import { openapi, param } from "./support/documents.ts";
import { generated } from "./support/in-process.ts";
import { printed } from "./support/outcome.ts";

const long = "Only the bins that stand in this aisle of the depot are listed, whether they are full or empty";
const aisle = { ...param("query", "aisle"), description: long };
const depot = {
  ...openapi({ "GET /bins listBins": { tags: ["bins"], summary: long, parameters: [aisle] } }),
  tags: [{ name: "bins", description: "Boxes on shelves" }],
};
const widest = (text) => Math.max(...text.split("\n").map((line) => line.length));

test.each(["--help", "bins --help", "bins get bins --help", "help flags"])("%s fits its screen", async (line) => {
  expect(widest(printed(await generated(depot).run(line)))).toBeLessThanOrEqual(80);
  expect(widest(printed(await generated(depot).run(line, { terminal: { columns: 60 } })))).toBeLessThanOrEqual(60);
});

test("wrapping loses no word, and stays within its column", async () => {
  const help = printed(await generated(depot).run("bins get bins --help"));
  const flags = help.slice(help.indexOf("Flags:"));
  expect(flags.replace(/\s+/g, " ")).toContain(long);
  const [, first, second] = flags.split("\n");
  expect(second.search(/\S/)).toBe(first.indexOf("Only"));
});

test("root help lists modules with their descriptions", async () => {
  const demo = generated(depot);
  printed(await demo.run("describe"));
  expect(printed(await demo.run("--help"))).toMatch(/Modules:\n {2}bins +Boxes on shelves\n/);
});
