import { expect, test } from "vitest";
import { createNeedsFinder } from "./needs.ts";

/** An entry that requires its path's parameters, and some other inputs. */
function entry(name: string, path: string, inputs = []) {
  const params = [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({ name }));
  const effect = name.includes(" get ") ? "read" : "write";
  return { name, summary: "", path, effect, requiredInputs: [...params, ...inputs] };
}

const lists = [
  entry("bins get bins", "/v1/bins"),
  entry("bins get notes", "/v1/bins/{bin}/notes"),
  entry("bins get labels", "/v1/bins/{bin}/labels"),
  entry("vans get labels", "/v1/vans/{van}/labels"),
  entry("flows get filter", "/flows/filter"),
  entry("customers get customers", "/customers"),
  entry("user get user", "/user"),
  entry("table get tables", "/#Target=Store.ListTables"),
];

test.each([
  ["each parent in a path", entry("bins delete notes", "/v1/bins/{id}/notes/{n}"), ["bins get bins", "bins get notes"]],
  ["a list that is a POST", entry("flows delete flows", "/flows/{id}"), ["flows get filter"]],
  ["a path parameter, by its noun", entry("ui get graph", "/ui/graph/{flow_id}"), ["flows get filter"]],
  ["a field, by its noun", entry("runs create runs", "/runs", [{ name: "flowId" }]), ["flows get filter"]],
  [
    "a field, in the same parent",
    entry("vans create stick", "/v1/vans/{van}/stick", [{ name: "label_ids" }]),
    ["vans get labels"],
  ],
  [
    "a field that is described as an id",
    entry("bills create bills", "/bills", [{ name: "customer", description: "The ID of the customer." }]),
    ["customers get customers"],
  ],
  [
    "a procedure's input",
    entry("table delete table", "/#Target=Store.Drop", [{ name: "TableName" }]),
    ["table get tables"],
  ],
])("finds the list for %s", (_, command, needs) => {
  expect(createNeedsFinder([...lists, command])(command)).toEqual(needs);
});

test.each([
  ["the name of a new item", entry("table create table", "/#Target=Store.Create", [{ name: "TableName" }])],
  ["a field that only has a list's noun", entry("bills create bills", "/bills", [{ name: "customer" }])],
  ["a list under another parent", entry("runs create runs", "/runs", [{ name: "label_id" }])],
  ["a GET of one item", entry("user delete user", "/user/{id}")],
])("names nothing for %s", (_, command) => {
  expect(createNeedsFinder([...lists, command])(command)).toEqual([]);
});
