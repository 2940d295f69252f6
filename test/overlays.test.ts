import { describe, expect, test } from "vitest";
import { openapi, param } from "./support/documents.ts";
import { folder } from "./support/folder.ts";
import { BASE, generated } from "./support/in-process.ts";
import { dataOf, errorOf } from "./support/outcome.ts";
import { machine } from "./support/process.ts";

const document = openapi({
  "GET /files/{name} get": { parameters: [param("a"), param("b"), param("c")] },
  "POST /find findFiles": {},
});
const PARAMETERS = "$.paths.*.get.parameters";

function withOverlay(overlay) {
  const home = folder();
  return generated(document, { openapi: { overlay: home.write("overlay", overlay) } }, home);
}
const overlaid = (...actions) => withOverlay({ overlay: "1.1.0", actions });
const flagsOf = async (app, id = "get") =>
  dataOf(await app.run(`describe ${id}`)).parameters.flatMap(({ flag }) => flag ?? []);
const problemsOf = async (app) =>
  dataOf(await app.run("doctor")).problems.filter(({ where }) => where.startsWith("overlay"));
const refusal = async (app) => (await app.refused("describe", 3)).message;

describe("actions", () => {
  test("remove items, add to lists and merge objects, in order", async () => {
    const app = overlaid(
      { target: `${PARAMETERS}[?@.name == 'a' || @.name == 'b']`, remove: true },
      { target: PARAMETERS, update: param("d") },
      { target: PARAMETERS, update: [param("e"), param("f")] },
      { target: `${PARAMETERS}[?@.in == 'path']`, update: { allowReserved: true } },
    );
    expect(await flagsOf(app)).toEqual(["--c", "--d", "--e", "--f"]);
    expect((await app.sent("call get a/b")).url).toBe(`${BASE}/files/a/b`);
  });

  test("remove items whatever order the target finds them in", async () => {
    expect(await flagsOf(overlaid({ target: `${PARAMETERS}[2,1,1]`, remove: true }))).toEqual(["--c"]);
  });

  test("replace a plain value", async () => {
    expect(await flagsOf(overlaid({ target: `${PARAMETERS}[1].name`, update: "z" }))).toEqual(["--z", "--b", "--c"]);
  });

  test("copy a node, which later actions change on its own", async () => {
    const app = overlaid(
      { target: "$.paths.*.post.parameters", copy: `${PARAMETERS}[1]` },
      { target: `${PARAMETERS}[1].name`, update: "z" },
    );
    expect(await flagsOf(app, "findFiles")).toEqual(["--a"]);
  });

  test("name, hide and classify operations", async () => {
    const app = overlaid(
      { target: "$.paths.*.post", update: { "x-reins-name": "files get matches", "x-reins-effect": "read" } },
      { target: "$.paths['/files/{name}']", update: { "x-reins-hidden": true } },
    );
    expect((await app.sent("files get matches", { env: { DEMO_READ_ONLY: "1" } })).method).toBe("POST");
    expect((await app.refused("call get a")).subtype).toBe("unknown_command");
  });

  test("may be reused", async () => {
    const components = { actions: { "drop/one": { fields: { remove: true } } } };
    const actions = [1, 1].map((at) => ({ $ref: "#/components/actions/drop~1one", target: `${PARAMETERS}[${at}]` }));
    expect(await flagsOf(withOverlay({ overlay: "1.2.0", components, actions }))).toEqual(["--c"]);
  });

  test("may replace a value with one of another kind in Overlay 1.0", async () => {
    const actions = [{ target: "$.paths.*.post", update: { parameters: param("d") } }];
    expect(await flagsOf(withOverlay({ overlay: "1.0.0", actions }), "findFiles")).toEqual(["--d"]);
  });

  test.each([
    [{ target: "$.nothing", remove: true }, /\$\.nothing matches nothing/],
    [{ target: "$.info", updates: { title: "New" } }, /no "update", "copy" or "remove/],
  ])("%j does nothing, with a warning", async (action, message) => {
    expect(await problemsOf(overlaid(action))).toMatchObject([
      { level: "warning", where: "overlay, action 1", message: expect.stringMatching(message) },
    ]);
  });

  test.each([
    [{ target: "paths[" }, /not JSONPath/],
    [{ remove: true }, /not JSONPath/],
    [{ target: "$", remove: true }, /whole document/],
    [{ target: "$.info", copy: "$.nothing" }, /selects 0/],
    [{ target: "$.info", copy: "$.paths.*" }, /selects 2/],
    [{ target: "$.info", copy: "$.info", update: {} }, /cannot both/],
    [{ target: "$.info", update: { title: ["New"] } }, /"title" is a plain value, and a list/],
    [{ target: "$.info", $ref: "#/components/actions/gone" }, /not one of the overlay's/],
  ])("%j is refused", async (action, message) => {
    expect(await refusal(overlaid(action))).toMatch(message);
  });
});

describe("versions", () => {
  const actions = [{ target: "$.info", update: { title: "New" } }];

  test("a newer minor version is applied, with a warning", async () => {
    expect(await problemsOf(withOverlay({ overlay: "1.3.0", actions }))).toMatchObject([
      { message: expect.stringContaining("Overlay 1.3.0 is newer") },
    ]);
  });

  test("a newer major version is refused", async () => {
    expect(await refusal(withOverlay({ overlay: "2.0.0", actions }))).toMatch(/has version 2\.0\.0/);
  });
});

describe("a guard is never lost in silence", () => {
  const hide = { "x-reins-hidden": true };

  test.each([
    { target: "$.paths['/gone'].get", update: { "x-reins-effect": "write" } },
    { target: "$.paths['/gone']", update: hide },
    { target: "$.paths.*.post['x-reins-effect']", update: "destructive" },
    { target: "$.paths['/find']", updates: hide },
    { target: "$.paths['/find']", update: { summary: "Find" }, ...hide },
    { target: "$.paths", update: { "/gone": { post: hide } } },
    { target: "$.paths['/find']", update: { get: hide } },
  ])("%j is refused", async (action) => {
    expect(await refusal(overlaid(action))).toMatch(/action 1.*would be lost/);
  });

  test("two actions that a missing dash has joined are refused", async () => {
    const text =
      "actions:\n  - target: $.paths.*\n    update: {x-reins-hidden: true}\n    target: $.info\n    update: {}";
    expect(await refusal(withOverlay(text))).toMatch(/line 4.*"target" is repeated/);
  });

  test("when the document moves from under the overlay, add fails and the guarded commands stay", async () => {
    const box = machine();
    const actions = [{ target: "$.paths['/cart'].get", update: { "x-reins-effect": "write" } }];
    const overlay = box.write("overlay.json", { overlay: "1.0.0", actions });
    const source = box.write("api.json", openapi({ "GET /cart cart": {} }));
    const add = ["add", "demo", source, "--overlay", overlay, "--base-url", "http://127.0.0.1:9"];
    dataOf(await box.reins(add));

    box.write("api.json", openapi({ "GET /v2/cart cart": {} }));
    expect(errorOf(await box.reins(add), 3).message).toMatch(/matches nothing/);
    expect(errorOf(await box.reins(["demo", "refresh"]), 3).message).toMatch(/matches nothing/);
    expect((await box.reins(["demo", "call", "cart"], { env: { DEMO_READ_ONLY: "1" } })).exitCode).toBe(6);
    expect((await box.reins(["demo", "call", "cart", "--dry-run"])).stderr).toMatch(/stale_catalog.*matches nothing/);
  });
});
