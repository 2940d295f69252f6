import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";

const LAYERS = [
  ["base"],
  ["model"],
  ["english", "host", "schema"],
  ["search", "naming", "http"],
  ["openapi", "paging"],
  ["output", "manual"],
  ["catalog", "config"],
  ["auth"],
  ["app"],
  ["input", "policy"],
  ["exec"],
  ["argv"],
  ["cli"],
  ["script"],
  ["builtins"],
  ["declare"],
  ["gateway", "import", "testing", "index.ts"],
  ["tool"],
  ["bin"],
];
const layerOf = (file) => LAYERS.findIndex((folders) => folders.includes(file.split(path.sep)[0]));
const sources = fs
  .readdirSync("src", { recursive: true })
  .filter((file) => /(?<!\.test|\.d)\.ts$/.test(file))
  .map((file) => [file, fs.readFileSync(path.join("src", file), "utf8")]);

const importsOf = (file, text) =>
  [...text.matchAll(/^[^`\n]*(?:from |import\()"(\.[^"?]+\.ts)"/gm)].map(([, target]) =>
    path.join(path.dirname(file), target),
  );
const imports = new Map(sources.map(([file, text]) => [file, importsOf(file, text)]));

test("a folder imports only from the layers listed before its own", () => {
  const isAllowed = (file, target) =>
    target.split(path.sep)[0] === file.split(path.sep)[0] || layerOf(target) < layerOf(file);
  const wrong = [...imports].flatMap(([file, targets]) =>
    targets.filter((target) => !isAllowed(file, target)).map((target) => `${file} imports ${target}`),
  );
  expect(wrong).toEqual([]);
});

test("the code that executes comes before the code that parses arguments", () => {
  expect(layerOf("exec")).toBeLessThan(layerOf("argv"));
});

test("there is no import cycle, even through types or a lazy import", () => {
  const cycles = [];
  const finished = new Set();
  function visit(file, trail) {
    if (trail.includes(file)) cycles.push([...trail.slice(trail.indexOf(file)), file].join(" > "));
    else if (!finished.has(file)) {
      for (const target of imports.get(file) ?? []) visit(target, [...trail, file]);
      finished.add(file);
    }
  }
  for (const file of imports.keys()) visit(file, []);
  expect(cycles).toEqual([]);
});

// Each built-in's file exports its `commands`, which is one meaning.
test("no name is exported by two files", () => {
  const exporters = new Map();
  for (const [file, text] of sources) {
    for (const [, name] of text.matchAll(/^export (?:async )?(?:const|function\*?|class|interface|type) (\w+)/gm)) {
      if (name !== "commands") exporters.set(name, new Set([...(exporters.get(name) ?? []), file]));
    }
  }
  expect([...exporters].filter(([, files]) => files.size > 1)).toEqual([]);
});

test("only the host touches files and starts programs", () => {
  const outside = sources.filter(
    ([file, text]) => !/^(host|bin)\b/.test(file) && /^(import |\} ).*"node:(fs|child_process)/m.test(text),
  );
  expect(outside.map(([file]) => file)).toEqual([]);
});
