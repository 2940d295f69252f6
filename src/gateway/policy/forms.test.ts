import fc from "fast-check";
import { expect, test } from "vitest";
import { createBodyScanner } from "./forms.ts";
import { openInputs } from "./inputs.ts";

const FORM = "application/x-www-form-urlencoded";
const FORMATS = {
  [FORM]: (fields) => `${new URLSearchParams(fields)}`,
  "multipart/form-data; boundary=edge": (fields) =>
    `${fields.map(([name, value]) => `--edge\r\nContent-Disposition: form-data; name="${name}"\r\n\r\n${value}\r\n`).join("")}--edge--\r\n`,
  "application/json": (fields) => JSON.stringify({ nested: [{ _method: '"}' }], ...Object.fromEntries(fields) }),
};

/** Returns what passes the scanner when the body arrives in pieces of these sizes, and whether it was refused. */
function scanInPieces(type, body, sizes, query = "") {
  const request = { method: "POST", query, inputs: openInputs(), boundNames: () => [] };
  const scan = createBodyScanner({ "content-type": type }, request);
  let passed = "";
  let rest = body;
  try {
    for (let index = 0; rest; index++) {
      const size = sizes[index % sizes.length];
      passed += scan(Buffer.from(rest.slice(0, size)));
      rest = rest.slice(size);
    }
    return { passed: passed + scan(), refused: false };
  } catch {
    return { passed, refused: true };
  }
}

const fields = fc.array(fc.tuple(fc.constantFrom("a", "method", "a_method", "b[0]"), fc.string()), { maxLength: 4 });
const sizes = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 });

test.each(Object.entries(FORMATS))("%s passes unchanged however it is cut, unless it overrides", (type, write) => {
  const property = fc.property(fields, fields, sizes, (before, after, cuts) => {
    const plain = write([...before, ...after]);
    expect(scanInPieces(type, plain, cuts)).toEqual({ passed: plain, refused: false });
    const { passed, refused } = scanInPieces(type, write([...before, ["_method", "overridden"], ...after]), cuts);
    expect(refused).toBe(true);
    expect(passed).not.toContain("overridden");
  });
  fc.assert(property, { seed: 1 });
});

test("a JSON key is read with its escapes", () => {
  expect(scanInPieces("application/json", '{"\\u005fmethod" : "PUT"}', [3]).refused).toBe(true);
});

test("a form may repeat the query's Action, and may not name another", () => {
  const property = fc.property(fields, sizes, (before, cuts) => {
    const scan = (action) => scanInPieces(FORM, FORMATS[FORM]([...before, ["Action", action]]), cuts, "Action=List");
    expect(scan("List").refused).toBe(false);
    expect(scan("ListAndDelete").refused).toBe(true);
    expect(scan("ListAndDelete").passed).not.toContain("Action");
  });
  fc.assert(property, { seed: 1 });
});
