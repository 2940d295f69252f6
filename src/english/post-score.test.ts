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
  ["a word of reading", post("/bins/status", "Bin status")],
  ["no word of reading", post("/isochrone", "Isochrone")],
  ["an open verb", post("/render", "Generate a document", { inputs: ["html"] })],
  ["an unknown verb", post("/annotations", "Annotate a text")],
  ["a title that opens like an order", post("/block_info", "Block Information", { description: "Get a block." })],
  ["a verb inside a name", post("/account_update_history", "Get the history")],
  ["content beside an id", post("/keywords", "Extract the keywords", { inputs: ["text", "documentId"] })],
  ["a 201 and no id", post("/costs", "Calculate a cost", { statuses: ["201"] })],
  ["a check of a stored thing", post("/domains/{id}/validate", "Validate a domain", { hasBody: false })],
  ["an issued thing that is not its object", post("/secret-rules", "Get secret rules")],
  ["a word that may mean a program", post("/statement", "Get a bank statement")],
])("with %s, a POST reads only above a score of 2", (_, operation) => {
  expect(guessEffect(operation).effect).toBe("write");
  expect(withScore(operation, 2)).toEqual(DOUBTFUL_WRITE);
  expect(withScore(operation, 2.1)).toEqual(DOUBTFUL_READ);
});

test.each([
  [2.1, { effect: "read" }],
  [2, DOUBTFUL_READ],
  [0.1, DOUBTFUL_READ],
  [0, DOUBTFUL_WRITE],
])("a read by the rules that scores %d is %j", (score, guess) =>
  expect(withScore(post("/bins/search", "Search bins"), score)).toEqual(guess),
);

test("a low score raises no doubt about a write", () =>
  expect(withScore(post("/isochrone", "Isochrone"), 0)).toEqual({ effect: "write" }));

test.each([
  post("/search/results", "Store search results"),
  post("/search/delete", "Search"),
  post("/search", "Search", { description: "Finds the bins and stores the result." }),
  post("/search", "Search", { statuses: ["202"] }),
  post("/query", "Query", { inputs: ["sql"] }),
  post("/token", "Get a token"),
  post("/token", "Get a token for a user"),
  post("/files", "Get a signed download address"),
  post("/scripts/run", "Run a script"),
  post("/searches", "Search", { statuses: ["201"], reply: { fields: ["id", "query", "hits"] } }),
  post("/notifications/read", "Read notifications"),
  post("/summarize", "Summarize a chat", { inputs: ["chat_id"] }),
  post("/smtp/test", "Test the SMTP settings", { inputs: ["host"] }),
  post("/connections/{id}/test", "Test a connection"),
  post("/verify", "Verify a code"),
  post("/sandbox/simulate", "Simulate a deposit"),
  post("/tasks", "Get a task", { reply: { description: "It was updated" } }),
  post("/login/callback", "Get the login's result"),
  post("/", "Returns information about a job", { id: "AcknowledgeJob" }),
  post("/", "Returns a data key", { id: "GenerateDataKey" }),
  post("/tts/single", "Text to speech", { inputs: ["from", "to", "text"] }),
  post("/keystore", "", { inputs: ["alias", "newPassword"] }),
  post("/names", "Suggest a name", { inputs: ["name"], reply: { fields: ["success", "data"] } }),
  post("/user/validate", "Validate a phone", { inputs: ["verificationCode"] }),
  post("/sources/{id}/verify", "Verify a source", { reply: { fields: ["id", "amount", "currency"] } }),
  post("/export", "Exports a table to a bucket"),
  post("/generate", "Generate an invoice"),
  post("/pages/{id}/fetch", "Fetch the page's data", { hasBody: false }),
  post("/sync/status", "Get the status", { reply: { description: "Successful. Empty response." } }),
  post("/tables/load", "load_new_tables", { hasBody: false }),
  post("/numbering", "Generate a unique number"),
  post("/render", "Render a template", { reply: { fields: ["status", "url"] } }),
])("no score outweighs a firm sign: %j", (operation) => expect(withScore(operation, 99).effect).not.toBe("read"));

test("a call to a model is no read where the server runs its tools", () => {
  const chat = (summary) => guessDocumented(post("/chat/completions", summary, { inputs: ["model", "messages"] }));
  expect(chat("Create a completion").effect).toBe("read");
  expect(chat("Create a completion with tool execution").effect).toBe("write");
});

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
