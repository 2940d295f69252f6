import { expect, test } from "vitest";
import { orderForGuess, readGuess } from "./guess.ts";

test.each([
  ["issues comments create", "create issues comments"],
  ["create issue comment", "create issue comment"],
  ["issue close", "close issue"],
  ["chat set-topic", "set chat topic"],
  ["issue-links ls", "list issue-links"],
  ["bins show 7 8", "show bins"],
  ["repos get octo/hello", "get repos"],
  ["list delete", "delete list"],
  ["volumes show delete", "show volumes delete"],
  ["containers logs", "containers logs"],
])("%j asks to %j", (typed, query) => {
  expect(readGuess(typed.split(" ")).query).toBe(query);
});

test.each([
  ["bins notes list", ["bins get note-tags", "/bins/{id}/notes/{n}/tags"], ["bins get notes", "/bins/{id}/notes"]],
  ["flows list", ["flows get flows", "/flows/{id}"], ["flows get filter", "/flows/filter"]],
  ["bins delete", ["bins delete bins-all", "/bins"], ["bins delete bins", "/bins/{id}"]],
  ["pulls merge", ["pulls create pulls", "/pulls"], ["pulls update merge", "/pulls/{n}/merge"]],
  ["vans reboot", ["vans create vans", "/vans"], ["vans create actions", "/vans/{id}/actions"]],
  ["users get", ["users get users", "/users.list"], ["users get info", "/users.info"]],
])("of two equal hits, %j prefers the one whose path fits", (typed, worse, better) => {
  const hits = [worse, better].map(([name, path]) => ({ command: { name, path, summary: "" }, score: 1 }));
  expect(orderForGuess(hits, readGuess(typed.split(" ")))[0].command.name).toBe(better[0]);
});

test("a delete answers another verb only if it has that verb", () => {
  const update = { command: { name: "runs update runs", path: "/runs/{id}", summary: "Update a run" }, score: 1 };
  const remove = (summary: string) => ({
    command: { name: "runs delete runs", path: "/runs/{id}", method: "delete", summary },
    score: 1.5,
  });
  const guess = readGuess(["runs", "cancel"]);
  expect(orderForGuess([remove("Delete a run"), update], guess)[0]).toBe(update);
  expect(orderForGuess([remove("Cancel a run"), update], guess)[0]).not.toBe(update);
});
