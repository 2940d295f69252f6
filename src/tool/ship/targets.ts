/** The platforms that an executable can be built for. */
import { ValidationError } from "../../base/errors.ts";
import { didYouMean } from "../../base/nearest.ts";

export interface BuildTarget {
  name: string;
  system: "linux" | "darwin" | "windows";
  processor: "x64" | "arm64";
  musl: boolean;
}

const PROCESSORS = ["x64", "arm64"] as const;

const listTargets = (system: BuildTarget["system"], musl = false): BuildTarget[] =>
  PROCESSORS.map((processor) => ({ name: `${system}-${processor}${musl ? "-musl" : ""}`, system, processor, musl }));

export const TARGETS: BuildTarget[] = [
  ...listTargets("linux"),
  ...listTargets("linux", true),
  ...listTargets("darwin"),
  ...listTargets("windows"),
];

/** What Bun, Node.js, Go and `uname` call the same things. An empty text is a word that says nothing more. */
const SYNONYMS = new Map([
  ["bun", ""],
  ["glibc", ""],
  ["macos", "darwin"],
  ["win32", "windows"],
  ["aarch64", "arm64"],
  ["amd64", "x64"],
  ["x86_64", "x64"],
]);

export function findBuildTarget(text: string): BuildTarget | undefined {
  const words = text.toLowerCase().split("-");
  const name = words.flatMap((word) => (SYNONYMS.get(word) ?? word) || []).join("-");
  return TARGETS.find((target) => target.name === name);
}

/** Each value of `--target` is a target, several with commas between them, or `all`. */
export function parseTargets(values: string[]): BuildTarget[] {
  const targets = values
    .flatMap((value) => value.split(","))
    .flatMap((text) => (text.trim() === "all" ? TARGETS : requireTarget(text.trim())));
  return [...new Set(targets)];
}

function requireTarget(text: string): BuildTarget {
  const target = findBuildTarget(text);
  if (target) return target;
  const names = TARGETS.map(({ name }) => name);
  throw new ValidationError({
    subtype: "unknown_target",
    message: `${JSON.stringify(text)} is not a target.${didYouMean(text, names)}`,
    hint: `Use --target all, or one of: ${names.join(", ")}.`,
  });
}

export const executableName = (name: string, { system }: BuildTarget): string =>
  system === "windows" && !/\.exe$/i.test(name) ? `${name}.exe` : name;

/** The npm package in which Bun's makers publish its runtime for a target. */
export const runtimePackage = ({ name }: BuildTarget): string => `@oven/bun-${name.replace("arm64", "aarch64")}`;
