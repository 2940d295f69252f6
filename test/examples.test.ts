import fs from "node:fs";
import path from "node:path";
import { transformSync } from "rolldown/utils";
import { expect, onTestFinished, test } from "vitest";
import { startDepot } from "../examples/demo/server.mjs";
import { dataOf, errorOf, printed } from "./support/outcome.ts";
import { machine, ROOT } from "./support/process.ts";

const blocks = [...fs.readFileSync(path.join(ROOT, "docs/sdk.md"), "utf8").matchAll(/```ts\n(.*?)```/gs)].map(
  ([, code]) => code,
);

/** Inside the package, so that "reins" and "zod" resolve. */
function scratch() {
  fs.mkdirSync(path.join(ROOT, ".cache"), { recursive: true });
  const dir = fs.mkdtempSync(path.join(ROOT, ".cache/examples-"));
  onTestFinished(() => fs.rmSync(dir, { recursive: true }));
  return (name, content) => {
    fs.writeFileSync(path.join(dir, name), content);
    return path.join(dir, name);
  };
}

async function example(name) {
  const box = machine();
  const depot = await startDepot();
  onTestFinished(depot.stop);
  const env = { [`${name.toUpperCase()}_BASE_URL`]: depot.url };
  return (line) =>
    box.exec([process.execPath, path.join(ROOT, "examples", name, "cli.mjs"), ...line.split(" ")], { env });
}

test("the demo runs, and each step ends as it says", async () => {
  expect(printed(await machine().exec([process.execPath, path.join(ROOT, "examples/demo/demo.mjs")]))).toContain(
    '{"id":"p4","to":"Nairobi"}]',
  );
});

test("the one-command example works", async () => {
  const run = await example("track");
  expect(dataOf(await run("where p1")).data).toEqual({ id: "p1", to: "Oslo", state: "delivered" });
  expect(printed(await run("where p2 --output human"))).toBe("p2 to Lima: waiting\n");
});

test("the fuller example previews, confirms and writes, beside its generated commands", async () => {
  const run = await example("parcels");
  expect(dataOf(await run("waiting redirect p2 --to Quito --dry-run")).data).toMatchObject({
    method: "POST",
    headers: { "x-request-id": expect.any(String) },
  });
  errorOf(await run("waiting redirect p2 --to Quito"), 10);
  expect(errorOf(await run("waiting redirect p1 --to Quito --yes"), 2).subtype).toBe("delivered");
  expect(dataOf(await run("waiting redirect p2 --to Quito --yes")).meta.replaces).toBe("p2");
  printed(await run("parcels create parcels --to Bern"));
  expect(dataOf(await run("waiting list")).data.map(({ to }) => to)).toEqual(["Kyoto", "Quito", "Bern"]);
});

test.each(blocks.map((code, index) => [index + 1, code]))(
  "example %i of the SDK's page prints what it says",
  async (_, code) => {
    const file = scratch()("example.mjs", transformSync("example.ts", code).code);
    const stdout = printed(await machine().exec([process.execPath, file, "--help"]));
    expect(stdout).toContain(/console\.log.* \/\/ (.*)/.exec(code)?.[1] ?? "Show one parcel");
  },
);

test("the SDK's types hold for the examples, the docs and the type tests", async () => {
  const write = scratch();
  const files = [
    ...["examples/track/cli.mjs", "examples/parcels/cli.mjs", "test/support/sdk-types.ts"].map((file) =>
      path.join(ROOT, file),
    ),
    ...blocks.map((code, index) => write(`example${index}.ts`, code)),
  ];
  const compilerOptions = {
    strict: true,
    checkJs: true,
    noEmit: true,
    skipLibCheck: true,
    module: "nodenext",
    target: "es2023",
    types: ["node"],
  };
  const project = write("tsconfig.json", JSON.stringify({ compilerOptions, files }));
  const { stdout, exitCode } = await machine().exec([
    process.execPath,
    path.join(ROOT, "node_modules/typescript/bin/tsc"),
    "-p",
    project,
  ]);
  expect({ stdout, exitCode }).toEqual({ stdout: "", exitCode: 0 });
});
