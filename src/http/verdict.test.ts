import { expect, test } from "vitest";
import { parseJson } from "../base/json.ts";
import { judgeValue, saysItFailed } from "./verdict.ts";

const CODE = { field: "meta.code", equals: 0 };

test.each([
  [{ code: 0 }, undefined],
  [{ code: "0" }, undefined],
  [parseJson('{"code":0.0}'), undefined],
  [{ code: 7 }, true],
  [{ code: null }, true],
  [{}, false],
])("under a declared mark, meta %j has failed: %s", (meta, failed) => {
  expect(judgeValue({ id: 1, meta }, { success: CODE })?.failed).toBe(failed);
});

test("a declared mark that is met outweighs every sign", () => {
  expect(judgeValue({ meta: { code: 0 }, ok: false, error: "x" }, { success: CODE })).toBeUndefined();
});

test("a declared null is met by a field that is absent", () => {
  const success = { field: "fault", equals: null };
  expect(judgeValue({ rows: [] }, { success })).toBeUndefined();
  expect(saysItFailed({ fault: "x" }, success)).toBe(true);
});

test("a named id leaves a read in doubt, but not a write, and a request's id counts for nothing", () => {
  const failure = { success: false, error: "disk full" };
  expect(judgeValue({ ...failure, job_id: 7 }, { isRead: true })?.failed).toBe(false);
  expect(judgeValue({ ...failure, job_id: 7 })?.failed).toBe(true);
  expect(judgeValue({ ...failure, requestId: "r1" }, { isRead: true })?.failed).toBe(true);
});
