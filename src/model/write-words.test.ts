import { expect, test } from "vitest";
import { namedAsWrite } from "./write-words.ts";

test.each([
  "/session/logout",
  "/session/log-out/",
  "/session/log%6Fut?next=/home",
  "/auth.revoke",
  "/jobs/7:cancel",
  "/users/deleteAll",
  "/users/bulk-delete",
  "/user_delete.php",
  "/users/delete/7",
  "/?Action=DeleteUser",
  "/?Version=1&Action=RunInstances",
  "/#Action=AssumeRole",
  "/?Action=ListUsers&Action=DeleteUser",
  "/rest?method=photos.delete",
  "/users/7?_method=DELETE",
])("a GET of %s is a write", (path) => expect(namedAsWrite(path)).toBe(true));

test.each([
  "/",
  "/repos/o/r/import",
  "/repos/o/r/pulls/1/merge",
  "/repos/o/r/archive/main.zip",
  "/repos/o/r/releases",
  "/repos/o/r/push_mirrors",
  "/repos/o/delete-me/issues",
  "/settings",
  "/users/deleted",
  "/users/{delete}",
  "/issues?q=delete",
  "/?Action=DescribeInstances",
  "/api.php?action=query",
])("a GET of %s is a read", (path) => expect(namedAsWrite(path)).toBe(false));

test("the document's own verb settles a doubtful word, but never a certain one", () => {
  expect([namedAsWrite("/stop-words"), namedAsWrite("/stop-words", "list")]).toEqual([true, false]);
  expect([namedAsWrite("/orgs/7/restore"), namedAsWrite("/orgs/7/restore", "restore")]).toEqual([false, true]);
  expect(namedAsWrite("/logout", "get")).toBe(true);
});
