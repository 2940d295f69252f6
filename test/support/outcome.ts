import { expect } from "vitest";

export const argvOf = (line) => (typeof line === "string" ? line.split(" ").filter(Boolean) : line);

/** The stdout of a run that must have succeeded. */
export function printed({ exitCode, stdout, stderr }) {
  expect(exitCode, stderr).toBe(0);
  return stdout;
}

export const dataOf = (result) => JSON.parse(printed(result));
export const jsonLines = (text) =>
  text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

export function noticeOf(result) {
  printed(result);
  return result.stderr ? JSON.parse(result.stderr).notice : undefined;
}

/** The error of a run that must have failed with `code`, leaving stdout empty. */
export function errorOf({ exitCode, stdout, stderr }, code) {
  expect({ exitCode, stdout }, stderr).toEqual({ exitCode: code, stdout: "" });
  return JSON.parse(stderr).error;
}
