import fc from "fast-check";
import { expect, test } from "vitest";
import { createFormScanner } from "./forms.ts";
import { guardedNames, openInputs } from "./inputs.ts";

const FORMATS = {
  "application/x-www-form-urlencoded": (fields) => `${new URLSearchParams(fields)}`,
  "multipart/form-data; boundary=edge": (fields) =>
    `${fields.map(([name, value]) => `--edge\r\nContent-Disposition: form-data; name="${name}"\r\n\r\n${value}\r\n`).join("")}--edge--\r\n`,
};

/** What gets past the watch when the body arrives in pieces of these sizes, and whether it was refused. */
function watched(type, body, sizes) {
  const watch = createFormScanner({ "content-type": type }, openInputs(guardedNames()));
  let passed = "";
  try {
    for (let [at, n] = [0, 0]; at < body.length; n++)
      passed += watch(Buffer.from(body.slice(at, (at += sizes[n % sizes.length]))));
    return { passed: passed + watch(), refused: false };
  } catch {
    return { passed, refused: true };
  }
}

const fields = fc.array(fc.tuple(fc.constantFrom("a", "method", "a_method", "b[0]"), fc.string()), { maxLength: 4 });
const sizes = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 });

test.each(Object.entries(FORMATS))("%s passes unchanged however it is cut, unless it overrides", (type, write) => {
  const property = fc.property(fields, fields, sizes, (before, after, cuts) => {
    const plain = write([...before, ...after]);
    expect(watched(type, plain, cuts)).toEqual({ passed: plain, refused: false });
    const { passed, refused } = watched(type, write([...before, ["_method", "overridden"], ...after]), cuts);
    expect([refused, passed.includes("overridden")]).toEqual([true, false]);
  });
  fc.assert(property, { seed: 1 });
});
