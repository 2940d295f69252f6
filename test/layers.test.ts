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
  ["gateway", "testing", "index.ts"],
  ["tool"],
  ["bin"],
];
const layerOf = (file) => LAYERS.findIndex((folders) => folders.includes(file.split(path.sep)[0]));
const sources = fs
  .readdirSync("src", { recursive: true })
  .filter((file) => /(?<!\.test|\.d)\.ts$/.test(file))
  .map((file) => [file, fs.readFileSync(path.join("src", file), "utf8")]);

test("a folder imports only from lower layers", () => {
  const upward = sources.flatMap(([file, text]) =>
    [...text.matchAll(/^[^`\n]*(?:from |import\()"(\.[^"]+\.ts)"/gm)]
      .map(([, target]) => path.join(path.dirname(file), target))
      .filter((target) => target.split(path.sep)[0] !== file.split(path.sep)[0] && layerOf(target) >= layerOf(file))
      .map((target) => `${file} imports ${target}`),
  );
  expect(upward).toEqual([]);
});

test("only the host touches files and starts programs", () => {
  const outside = sources.filter(
    ([file, text]) => !/^(host|bin)\b/.test(file) && /^(import |\} ).*"node:(fs|child_process)/m.test(text),
  );
  expect(outside.map(([file]) => file)).toEqual([]);
});
