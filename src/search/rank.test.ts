import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { buildIndex } from "./build.ts";
import type { SearchEntry } from "./entry.ts";
import { rank, type SearchIndex } from "./rank.ts";

/** An operation, named by its route. */
function operation(route: string, summary: string, more: Partial<SearchEntry> = {}): SearchEntry {
  const [method = "", path] = route.split(" ");
  const effect = { get: "read", delete: "destructive" }[method] ?? "write";
  return { name: route, summary, method, path, effect, ...more };
}

function toIndex(entries: SearchEntry[]): SearchIndex {
  const index = buildIndex(entries);
  return { lookup: (key) => index.get(key) };
}

const names = (indexes: SearchIndex[], query: string, { limit = 5, readOnly = false } = {}) =>
  rank(
    indexes.map((index) => ({ readOnly, ...index })),
    query,
    { limit },
  ).map(({ name }) => name);

const entries = [
  operation("get /parcels", "List parcels", { detail: { summary: "Track one parcel" } }),
  operation("post /parcels", "Create a parcel"),
  operation("patch /parcels/{id}", "Update a parcel", { inputs: ["state"], choices: ["fragile"] }),
  operation("delete /parcels/{id}", "Delete a parcel"),
  operation("delete /parcels/{id}/stickers", "Remove all stickers from a parcel"),
  operation("delete /parcels/{id}/stickers/{name}", "Remove a sticker from a parcel"),
  operation("post /parcels/{id}/export", "Export a parcel"),
  operation("put /parcels/{id}/watch", "Watch a parcel"),
  operation("delete /parcels/{id}/watch", "Unwatch a parcel"),
  operation("get /orgs/{id}/invoices", "List invoices", { replyFields: ["amountOverdue"] }),
  operation("get /v1/vans", "List vans", { deprecated: true }),
  operation("get /v2/vans", "List vans"),
  operation("post /loadbalancers", "Create", { description: '<a href="https://example.com/zebra">Spreads</a> it.' }),
  operation("post /session/logout", "End the session"),
  operation("get /me", "Current identity"),
];
const depot = toIndex(entries);

describe("the first hit", () => {
  test.each([
    ["a verb's synonym", "remove a parcel", "delete /parcels/{id}"],
    ["a question as a read", "which parcels are there", "get /parcels"],
    ["a verb after its noun", "parcel edit", "patch /parcels/{id}"],
    ["a request behind a polite opening", "how do I add a parcel", "post /parcels"],
    ["the opposite of a verb", "stop watching a parcel", "delete /parcels/{id}/watch"],
    ["the summary's own verb, whatever its method", "export a parcel", "post /parcels/{id}/export"],
    ["a singular", "remove a sticker", "delete /parcels/{id}/stickers/{name}"],
    ["a plural", "remove the stickers", "delete /parcels/{id}/stickers"],
    ["a noun's synonym", "show bills", "get /orgs/{id}/invoices"],
    ["an abbreviation", "organisation", "get /orgs/{id}/invoices"],
    ["two words that the API joins", "load balancer", "post /loadbalancers"],
    ["a verb split from its particle", "sign me out", "post /session/logout"],
    ["a merged detail's summary", "track", "get /parcels"],
    ["an input's choice", "mark a parcel fragile", "patch /parcels/{id}"],
    ["a reply field", "what is overdue", "get /orgs/{id}/invoices"],
    ["a small word that is a path", "me", "get /me"],
    ["the current one of two versions", "list vans", "get /v2/vans"],
    ["swapped letters", "list invocies", "get /orgs/{id}/invoices"],
    ["a missing letter in the verb", "delte a parcel", "delete /parcels/{id}"],
    ["a wrong letter", "create a parcal", "post /parcels"],
  ])("follows %s", (_, query, name) => {
    expect(names([depot], query)[0]).toBe(name);
  });

  const abroad = toIndex([
    operation("get /a", "Lister les dépôts"),
    operation("delete /a/{id}", "Supprimer un dépôt"),
    operation("get /b", "获取用户列表"),
    operation("delete /b/{id}", "删除用户"),
    operation("post /c", "创建订单"),
    operation("get /d", "Rechnungen nach Straße auflisten"),
    operation("get /e", "Список заказов"),
  ]);
  test.each([
    ["supprimer un depot", "delete /a/{id}"],
    ["DÉPÔTS", "get /a"],
    ["我想删除一个用户", "delete /b/{id}"],
    ["订单", "post /c"],
    ["Rechnung", "get /d"],
    ["strasse", "get /d"],
    ["заказы", "get /e"],
  ])("is found for %s", (query, name) => {
    expect(names([abroad], query)[0]).toBe(name);
  });
});

test.each(["zzzqqq", "list the zzzqqq", "", "?!", "constructor __proto__", "zebra"])("%j matches nothing", (query) => {
  expect(names([depot], query)).toEqual([]);
});

test("read-only mode drops writes before the limit is applied, and keeps commands of unknown effect", () => {
  const declared = toIndex([{ name: "weigh", summary: "Weigh a parcel" }]);
  const found = names([depot, declared], "delete a parcel", { limit: 2, readOnly: true });
  expect(found.sort()).toEqual(["get /parcels", "weigh"]);
});

test("entries score the same in two indexes as in one", () => {
  const split = [toIndex(entries.slice(0, 2)), toIndex([]), toIndex(entries.slice(2))];
  const options = { limit: 20 };
  const scores = (indexes) => rank(indexes, "add a parcel", options).map(({ name, score }) => ({ name, score }));
  expect(scores(split)).toEqual(scores([depot]));
});

describe("over the indexes of several apps", () => {
  const post = toIndex([
    operation("get /parcels", "List parcels"),
    operation("delete /letters/{id}", "Delete a letter"),
  ]);

  test("each hit says which index has it, and equal commands score alike in a small and a large index", () => {
    const small = toIndex([operation("get /v2/vans", "List vans")]);
    const [first, second] = rank([depot, post, small], "list vans", { limit: 2 });
    expect(first.index).toBe(depot);
    expect(second.index).toBe(small);
    expect(second.score).toBe(first.score);
  });

  test("read-only mode holds for each index by itself", () => {
    const found = names([{ ...depot, readOnly: true }, post], "delete a parcel or letter", { limit: 20 });
    expect(found).toContain("delete /letters/{id}");
    expect(found).not.toContain("delete /parcels/{id}");
  });
});

test("a featured command leads an equally good one, but not a clearly better one", () => {
  const index = toIndex([
    operation("get /a/vans", "List vans"),
    operation("get /b/vans", "List vans", { featured: true }),
    operation("delete /a/vans/{id}", "Delete a van"),
  ]);
  expect(names([index], "list vans")[0]).toBe("get /b/vans");
  expect(names([index], "delete a van")[0]).toBe("delete /a/vans/{id}");
});

test.each([
  ["the later part of a description", { description: `${"Words come first. ".repeat(40)} Needs a forklift.` }],
  ["an input's description", { inputDescriptions: ["Whether to use a <b>forklift</b>"] }],
  ["a nested field", { nestedFields: ["forkliftCount"] }],
])("a word is found in %s, and ranks below the same word in a summary", (_, fields) => {
  const index = toIndex([operation("get /a", "Show a bay", fields), operation("get /b", "Show a forklift")]);
  expect(names([index], "forklift")).toEqual(["get /b", "get /a"]);
});

test("a procedure is known by its name, and not by the service that its path names", () => {
  const index = toIndex([
    operation("post /#Target=ParcelService_2020.ListVans", "Returns vans", { name: "vans" }),
    operation("post /#Target=ParcelService_2020.ListParcels", "Returns parcels", { name: "parcels" }),
  ]);
  expect(names([index], "parcels")).toEqual(["parcels"]);
});

test("a pronoun stands for the words of the context", () => {
  const index = toIndex([
    operation("delete /bays/{id}", "Delete a bay"),
    operation("delete /vans/{id}", "Delete a van"),
  ]);
  expect(rank([index], "delete it", { limit: 1, context: "a van" })[0].name).toBe("delete /vans/{id}");
});

test("a word that thousands of commands share still finds the plainest, and a rare word any", () => {
  const crowd = Array.from({ length: 3000 }, (_, n) => operation(`get /bays/b${n}/crates`, `List crates in b${n}`));
  const index = toIndex([...crowd, operation("get /crates", "List crates")]);
  expect(names([index], "list crates")[0]).toBe("get /crates");
  expect(names([index], "crates in b1234")[0]).toBe("get /bays/b1234/crates");
});

test("any text gives distinct hits in order, within the limit, with rounded scores", () => {
  const text = fc.string({
    unit: fc.oneof(fc.string({ unit: "binary", maxLength: 3 }), fc.constantFrom(" ", "parcel")),
  });
  const holds = fc.property(text, text, fc.integer({ min: 1, max: 9 }), (summary, query, limit) => {
    const odd = toIndex([{ name: "odd", summary }]);
    const hits = rank([depot, odd], `${query} ${summary}`, { limit });
    const scores = hits.map(({ score }) => score);
    expect(hits.length).toBeLessThanOrEqual(limit);
    expect(new Set(hits.map(({ name }) => name)).size).toBe(hits.length);
    expect(scores).toEqual(scores.map((score) => Number(score.toFixed(2))).sort((a, b) => b - a));
    expect(scores.every(Number.isFinite)).toBe(true);
  });
  fc.assert(holds, { seed: 7, numRuns: 300 });
});

test("a question for a list prefers a reading POST to the read of one item, and a question for one does not", () => {
  const index = toIndex([
    operation("get /flows/{id}", "Read Flow"),
    operation("post /flows/filter", "Read Flows", { effect: "read" }),
  ]);
  expect(names([index], "list flows")[0]).toBe("post /flows/filter");
  expect(names([index], "show all flows")[0]).toBe("post /flows/filter");
  expect(names([index], "show a flow")[0]).toBe("get /flows/{id}");
});

test.each(["customers", "customs", "custom", "products", "production"])(
  "%j is kept apart from its look-alikes",
  (word) => {
    const words = ["customers", "customs", "custom", "products", "production"];
    expect(names([toIndex(words.map((name) => ({ name, summary: name })))], word)[0]).toBe(word);
  },
);
