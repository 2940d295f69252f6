import fc from "fast-check";
import { expect, test } from "vitest";
import { guessEffect } from "./effect.ts";
import { createScorer, guessDocumented } from "./post-score.ts";
import { changesData, verbs } from "./verbs.ts";
import { Wording } from "./wording.ts";

const post = (path, summary, more?) => ({ method: "post", path, summary, statuses: ["200"], hasBody: true, ...more });
const withScore = (operation, score) => guessEffect(operation, () => score);

const DOUBTFUL_READ = { effect: "read", maybe: "write" };
const DOUBTFUL_WRITE = { effect: "write", maybe: "read" };

test("a score is the bias and the weights of the stems, and each word of a text counts for less", () => {
  const score = createScorer({ bias: -1, groups: { path: { "2.00": "rout bin" }, input: { "0.50": "w" } } });
  const scoreOf = (operation) => score(operation, new Wording(operation));
  expect(scoreOf(post("/routes", ""))).toBe(1);
  expect(scoreOf(post("/constructor", "", { inputs: [..."abcdefghijklmnow"] }))).toBe(-0.75);
});

test.each([
  ["a word of reading", post("/bins/status", "Bin status"), 1.5],
  ["no word of reading", post("/isochrone", "Isochrone"), 2],
  ["an open verb", post("/readability", "Evaluate the readability"), 2],
  ["an unknown verb", post("/annotations", "Annotate a text"), 2],
  ["a title that opens like an order", post("/block_info", "Block Information", { description: "Get a block." }), 2],
  ["a verb inside a name", post("/account_update_history", "Get the history"), 2],
])("with %s, a POST reads above its score", (_, operation, needed) => {
  expect(guessEffect(operation).effect).toBe("write");
  expect(withScore(operation, needed)).toEqual(DOUBTFUL_WRITE);
  expect(withScore(operation, needed + 0.1)).toEqual(DOUBTFUL_READ);
});

test("a low score takes nothing from the rules, and raises no doubt", () => {
  expect(withScore(post("/bins/search", "Search bins"), -9)).toEqual({ effect: "read" });
  expect(withScore(post("/isochrone", "Isochrone"), -9)).toEqual({ effect: "write" });
});

test.each([
  post("/search/results", "Store search results"),
  post("/search/delete", "Search"),
  post("/search", "Search", { description: "Finds the bins and stores the result." }),
  post("/search", "Search", { statuses: ["202"] }),
  post("/query", "Query", { inputs: ["sql"] }),
  post("/token", "Get a token"),
])("no score outweighs a firm sign: %j", (operation) => expect(withScore(operation, 99).effect).not.toBe("read"));

test("no score makes a read of a POST whose summary opens with a verb of change", () => {
  const changes = [...verbs().values()].filter((verb) => changesData(verb) && verb.isVerb !== "never");
  const verb = fc.constantFrom(...changes.map(({ word }) => word).filter((word) => !word.includes("-")));
  const object = fc.constantFrom("search results", "the list", "queries", "statistics");
  const property = fc.property(verb, object, (word, thing) => {
    expect(withScore(post("/results", `${word} ${thing}`), 99).effect).not.toBe("read");
  });
  fc.assert(property, { seed: 16, numRuns: 300 });
});

test("the learned weights allow a read that the rules leave open, and no plain write", () => {
  const reply = { description: "A list of matches", isList: true };
  const similar = post("/similar-text", "Similar articles for a text", { inputs: ["text"], reply });
  expect(guessEffect(similar).effect).toBe("write");
  expect(guessDocumented(similar)).toEqual(DOUBTFUL_READ);
  expect(guessDocumented(post("/bins", "Bins", { inputs: ["name"], hasItems: true }))).toEqual({ effect: "write" });
});
