import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { Lookup } from "../model/command.ts";
import { buildIndex } from "./build.ts";
import type { SearchEntry } from "./entry.ts";
import { rank } from "./rank.ts";

const bare = { inputs: [], choices: [], replyFields: [] };

/** An operation, named by its route. */
function operation(route: string, summary: string, more: Partial<SearchEntry> = {}): SearchEntry {
  const [method = "", path] = route.split(" ");
  const effect = method === "get" ? "read" : method === "delete" ? "destructive" : "write";
  return { ...bare, name: route, summary, method, path, effect, ...more };
}

function indexOf(entries: SearchEntry[]): Lookup {
  const index = buildIndex(entries);
  return (key) => index.get(key);
}

const names = (indexes: Lookup[], query: string, { limit = 5, readOnly = false } = {}) =>
  rank(indexes, query, { limit, readOnly }).map(({ name }) => name);

const entries = [
  operation("get /parcels", "List parcels", { detail: { summary: "Track one parcel", path: "/parcels/{id}" } }),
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
const depot = indexOf(entries);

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

  const abroad = indexOf([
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
  const declared = indexOf([{ ...bare, name: "weigh", summary: "Weigh a parcel" }]);
  const found = names([depot, declared], "delete a parcel", { limit: 2, readOnly: true });
  expect(found.sort()).toEqual(["get /parcels", "weigh"]);
});

test("entries score the same in two indexes as in one", () => {
  const split = [indexOf(entries.slice(0, 2)), indexOf([]), indexOf(entries.slice(2))];
  const options = { limit: 20, readOnly: false };
  expect(rank(split, "add a parcel", options)).toEqual(rank([depot], "add a parcel", options));
});

test("a word that thousands of commands share still finds the plainest, and a rare word any", () => {
  const crowd = Array.from({ length: 3000 }, (_, n) => operation(`get /bays/b${n}/crates`, `List crates in b${n}`));
  const index = indexOf([...crowd, operation("get /crates", "List crates")]);
  expect(names([index], "list crates")[0]).toBe("get /crates");
  expect(names([index], "crates in b1234")[0]).toBe("get /bays/b1234/crates");
});

test("any text gives distinct hits in order, within the limit, with rounded scores", () => {
  const text = fc.string({
    unit: fc.oneof(fc.string({ unit: "binary", maxLength: 3 }), fc.constantFrom(" ", "parcel")),
  });
  const holds = fc.property(text, text, fc.integer({ min: 1, max: 9 }), (summary, query, limit) => {
    const odd = indexOf([{ ...bare, name: "odd", summary }]);
    const hits = rank([depot, odd], `${query} ${summary}`, { limit, readOnly: false });
    const scores = hits.map(({ score }) => score);
    expect(hits.length).toBeLessThanOrEqual(limit);
    expect(new Set(hits.map(({ name }) => name)).size).toBe(hits.length);
    expect(scores).toEqual(scores.map((score) => Number(score.toFixed(2))).sort((a, b) => b - a));
    expect(scores.every(Number.isFinite)).toBe(true);
  });
  fc.assert(holds, { seed: 7, numRuns: 300 });
});
