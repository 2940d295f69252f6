import { randomBytes } from "node:crypto";
import { expect, inject, test } from "vitest";
import { dataOf, printed } from "../support/outcome.ts";
import { machine } from "../support/process.ts";

const { url, spec } = inject("prefect");

test("a variable is stored with the type that was typed", async () => {
  const box = machine();
  printed(await box.reins(["add", "prefect", spec, "--base-url", url]));
  const call = async (...argv) => dataOf(await box.reins(["prefect", "call", ...argv]));
  const cases = { false: false, 5: 5, '"5"': "5", five: "five", "[5]": [5], '{"a":1.5}': { a: 1.5 } };
  for (const [typed, value] of Object.entries(cases)) {
    const name = `typed_${randomBytes(4).toString("hex")}`;
    await call("POST /variables/", "--name", name, "--value", typed);
    expect((await call("GET /variables/name/{name}", name)).value, typed).toEqual(value);
  }
});
