import { expect, test } from "vitest";
import { runKind } from "./run-kind.ts";

test.each([
  ["shop bins get bins 7", "call"],
  ["shop GET /bins/7", "call"],
  ["shop POST /bins --pick id", "write"],
  ["shop search create a bin", "search"],
  ["shop bins create bins --help", "help"],
])("%s is of the kind %s", (line, kind) => expect(runKind(line.split(" "))).toBe(kind));
