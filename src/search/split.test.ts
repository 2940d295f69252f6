import fc from "fast-check";
import { expect, test } from "vitest";
import { splitQuestions } from "./split.ts";

const texts = (query: string) => splitQuestions(query).map((steps) => steps.map(({ text }) => text));

test("semicolons and line breaks separate questions, and empty and repeated ones are dropped", () => {
  expect(texts(" add a bin ;; list vans\r\nadd a bin\n删除用户；订单")).toEqual([
    ["add a bin"],
    ["list vans"],
    ["删除用户"],
    ["订单"],
  ]);
});

test.each([
  ["list bins then delete one", ["list bins", "delete one"]],
  [
    "create an issue, add a label to it and assign it to me",
    ["create an issue", "add a label to it", "assign it to me"],
  ],
  ["Find the oldest van. After that, delete its trips", ["Find the oldest van", "delete its trips"]],
  ["pull an image, and then start a container", ["pull an image", "start a container"]],
])("%j has several steps", (query, steps) => {
  expect(texts(query)).toEqual([steps]);
});

test.each([
  "create and start a container with a given name",
  "create, update and delete the labels of a repository",
  "how do I create and start a container",
  "list the open issues and pull requests of a repository",
  "list all the users, groups and the roles that they have",
  "list the releases of a repository, sorted by their date",
  "get a bin and its lid",
])("%j is one step", (query) => {
  expect(texts(query)).toEqual([[query]]);
});

test("a pronoun refers to the last step that had none", () => {
  const [steps] = splitQuestions("find a van, then wash it, then list its trips, then add a driver");
  expect(steps.map(({ context }) => context)).toEqual([undefined, "a van", "a van", undefined]);
});

test("splitting loses no word but the joining ones, and leaves no step empty", () => {
  const word = fc.constantFrom("add", "delete", "a", "it", "bin", "bin,", "bin.", "and", "then", ",", "箱");
  const content = (text: string) => text.match(/add|delete|bin|箱/g) ?? [];
  const property = fc.property(fc.array(word, { maxLength: 20, size: "max" }), (words) => {
    const steps = texts(words.join(" ")).flat();
    expect(content(steps.join(" "))).toEqual(content(words.join(" ")));
    expect(steps).not.toContain("");
  });
  fc.assert(property, { seed: 3, numRuns: 300 });
});
