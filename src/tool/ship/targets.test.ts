import { expect, test } from "vitest";
import { parseTargets, runtimePackage } from "./targets.ts";

const names = (...values) => parseTargets(values).map(({ name }) => name);

test("a target may be spelt as other tools spell it, and is built once", () => {
  expect(names("macOS-aarch64, bun-darwin-arm64", "linux-amd64-glibc", "win32-x86_64")).toEqual([
    "darwin-arm64",
    "linux-x64",
    "windows-x64",
  ]);
});

test.each(["", "linux", "darwin-x64-musl", "linux-x64,"])("%j is not a target", (text) => {
  expect(() => names(text)).toThrow("is not a target");
});

test("every target has its package of Bun's", () => {
  expect(parseTargets(["all"]).map(runtimePackage)).toEqual([
    "@oven/bun-linux-x64",
    "@oven/bun-linux-aarch64",
    "@oven/bun-linux-x64-musl",
    "@oven/bun-linux-aarch64-musl",
    "@oven/bun-darwin-x64",
    "@oven/bun-darwin-aarch64",
    "@oven/bun-windows-x64",
    "@oven/bun-windows-aarch64",
  ]);
});
