import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { openapi, param, record, ref, string, takes } from "./support/documents.ts";
import { guarded } from "./support/gateway.ts";
import { dataOf, errorOf, noticeOf, printed } from "./support/outcome.ts";
import { ended, machine, registered, serve } from "./support/process.ts";

const bins = { "GET /bins listBins": {} };
const carts = { ...bins, "GET /carts listCarts": {} };
const catalogOf = ({ env }) => path.join(env.REINS_HOME, "cache/apps/demo/catalog.bin");

describe("add, list and remove", () => {
  test("an app is added, listed, run and removed", async () => {
    const box = machine();
    const api = await serve();
    const added = dataOf(
      await box.reins(["add", "demo", box.write("api.json", openapi(bins, { servers: [{ url: `${api.url}/v1` }] }))], {
        env: { DEMO_TOKEN: "t" },
      }),
    );
    expect(added).toMatchObject({
      name: "demo",
      base_url: `${api.url}/v1`,
      commands: 1,
      credentials: { set: ["DEMO_TOKEN"], sent_to: api.url },
    });
    expect(dataOf(await box.reins("list"))).toMatchObject([{ name: "demo" }]);
    printed(await box.reins("--json demo call listBins"));
    expect(api.requests.map(({ url }) => url)).toEqual(["/v1/bins"]);
    printed(await box.reins("remove demo"));
    expect(errorOf(await box.reins("demo call listBins"), 2).subtype).toBe("unknown_command");
  });

  test("a built-in's name is refused, and another origin needs --yes", async () => {
    const demo = await registered(openapi(bins));
    for (const name of ["search", "list", "../up"])
      errorOf(await demo.reins(["add", name, "api.json", "--base-url", demo.url]), 2);
    errorOf(await demo.reins("add demo api.json --base-url http://127.0.0.1:9"), 10);
    printed(await demo.reins("add demo api.json --base-url http://127.0.0.1:9 --dry-run"));
    printed(await demo.reins(`add demo api.json --base-url ${demo.url}/v2`));
    printed(await demo.run("call listBins"));
    expect(demo.requests.at(-1).url).toBe("/v2/bins");
  });

  test("a failed add leaves the app as it was", async () => {
    const demo = await registered(openapi(bins));
    expect(
      errorOf(await demo.reins(["add", "demo", demo.write("bad.json", '{"openapi":'), "--base-url", demo.url]), 3)
        .message,
    ).toContain("bad.json is not valid JSON");
    expect(errorOf(await demo.reins(["add", "demo", "api.json", "--base-url", ""]), 3).hint).toContain("--base-url");
    printed(await demo.run("call listBins"));
  });

  test("a damaged registration is named, and a newer one is left alone", async () => {
    const demo = await registered(openapi(bins));
    const file = path.join(demo.env.REINS_HOME, "config/apps/demo/app.json");
    for (const [text, says] of [
      ["{", file],
      ['{"version":2}', "newer"],
    ]) {
      fs.writeFileSync(file, text);
      expect(errorOf(await demo.run("call listBins"), 3).message).toContain(says);
      expect(fs.readFileSync(file, "utf8")).toBe(text);
    }
  });
});

describe("a local document", () => {
  test("is read again when it changes, and a broken version keeps the old catalog", async () => {
    const demo = await registered(openapi(bins));
    demo.write("api.json", openapi(carts));
    printed(await demo.run("call listCarts"));
    demo.write("api.json", "{ half");
    expect(noticeOf(await demo.run("call listCarts")).type).toBe("stale_catalog");
  });

  test("keeps its names when a rival operation arrives, even with the cache gone", async () => {
    const demo = await registered(openapi({ "GET /orgs/{org}/bins orgBins": { tags: ["bins"] } }));
    const { command } = dataOf(await demo.run("describe orgBins"));
    demo.write(
      "api.json",
      openapi({ "GET /bins listBins": { tags: ["bins"] }, "GET /orgs/{org}/bins orgBins": { tags: ["bins"] } }),
    );
    fs.rmSync(catalogOf(demo));
    expect(dataOf(await demo.run("describe orgBins")).command).toBe(command);
  });

  test("a cut-off catalog is made again, by many processes at once", async () => {
    const demo = await registered(openapi(bins));
    fs.truncateSync(catalogOf(demo), 100);
    for (const result of await Promise.all(Array.from({ length: 6 }, () => demo.run("call listBins")))) printed(result);
  });

  test("a compile that is killed before any of its writes leaves a working app", async () => {
    const withCount = (count) =>
      openapi(Object.fromEntries(Array.from({ length: count }, (_, n) => [`GET /area${n}/bins op${n}`, {}])));
    const demo = await registered(withCount(1));
    const killer = demo.write(
      "kill.cjs",
      `const fs = require("node:fs");
      let left = Number(process.env.STEP);
      for (const name of ["writeSync", "renameSync"]) {
        const real = fs[name];
        fs[name] = (...args) => (--left ? real(...args) : process.kill(process.pid, "SIGKILL"));
      }`,
    );
    // The name map and the catalog are each written, and then moved into place.
    for (const step of [1, 2, 3, 4]) {
      demo.write("api.json", withCount(step + 1));
      const child = demo.startDemo("call op0", { env: { NODE_OPTIONS: `--require ${killer}`, STEP: `${step}` } });
      await ended(child);
      expect(child.signalCode).toBe("SIGKILL");
      printed(await demo.run(`call op${step}`));
    }
  });
});

describe("add --header", () => {
  const version = param("X-Version", { type: "string", default: "old" }, { in: "header", required: true });
  const securitySchemes = { key: { type: "apiKey", in: "header", name: "X-Pass" } };
  const document = openapi(
    { ...bins, "GET /carts listCarts": { parameters: [version] } },
    { components: { securitySchemes } },
  );

  test("goes with the download, a refresh and every call, until it is removed", async () => {
    const box = machine();
    const docs = await serve(() => ({ json: document }));
    const api = await serve();
    const add = async (flags) => dataOf(await box.reins(`add demo ${docs.url} --base-url ${api.url} ${flags}`));
    const sent = async (line) => {
      printed(await box.reins(`demo ${line}`));
      return api.requests.at(-1).headers;
    };
    await add("--header X-Version:2 --header X-Team:ops");
    printed(await box.reins("demo refresh"));
    expect(docs.requests.map(({ headers }) => headers["x-team"])).toEqual(["ops", "ops"]);
    expect(await sent("call listBins")).toMatchObject({ "x-version": "2", "x-team": "ops" });
    expect(await sent("call listCarts")).toMatchObject({ "x-version": "2" });
    expect(await sent("call listBins --header X-Team:dev")).toMatchObject({ "x-team": "dev" });
    expect((await add("")).kept).toEqual(["--header"]);
    expect((await add("--header X-Team:")).headers).toEqual({ "x-version": "2" });
  });

  test("does not follow a redirect to another origin, and is added by the gateway", async () => {
    const other = await serve();
    const reply = ({ url }) => (url === "/bins" ? { status: 302, headers: { location: other.url } } : { json: {} });
    const { api, outcome, token } = await guarded(document, reply, { add: ["--header", "X-Team: ops"] });
    printed(await api.run("call listBins"));
    expect(other.requests[0].headers).not.toHaveProperty("x-team");
    expect(await outcome("GET /carts", await token())).toBe(200);
    expect(api.requests.at(-1).headers["x-team"]).toBe("ops");
  });

  test.each([
    ["Authorization: Bearer s3cret", "set DEMO_TOKEN"],
    ["Authorization: Basic s3cret", "set DEMO_USERNAME and DEMO_PASSWORD"],
    ["Ocp-Apim-Subscription-Key: s3cret", "set DEMO_API_KEY"],
    ["X-Pass: s3cret", "set DEMO_API_KEY"],
  ])("refuses %s, and names the variable to use", async (header, hint) => {
    const box = machine();
    const file = box.write("api.json", document);
    const result = await box.reins(["add", "demo", file, "--base-url", "http://127.0.0.1:9", "--header", header]);
    expect(errorOf(result, 2).hint).toMatch(hint);
    expect(result.stderr).not.toMatch("s3cret");
    expect(dataOf(await box.reins("list"))).toEqual([]);
  });
});

describe("a remote document", () => {
  async function remote(first) {
    const state = { document: first, status: 200 };
    const api = await serve(({ url, headers }) => {
      const etag = `"${JSON.stringify(state.document).length}"`;
      if (url !== "/api.json") return { json: {} };
      return {
        status: headers["if-none-match"] === etag && state.status === 200 ? 304 : state.status,
        headers: { etag },
        json: state.document,
      };
    });
    const box = machine();
    printed(await box.reins(`add demo ${api.url}/api.json`));
    const age = () => fs.utimesSync(catalogOf(box), new Date(0), new Date(0));
    const checks = () => api.requests.filter(({ url }) => url === "/api.json").slice(1);
    return { api, state, age, checks, run: (line) => box.reins(`demo ${line}`) };
  }

  test("is checked conditionally once it is an hour old", async () => {
    const { run, age, checks } = await remote(openapi(bins));
    printed(await run("call listBins"));
    expect(checks()).toEqual([]);
    age();
    for (const _ of [1, 2]) printed(await run("call listBins"));
    expect(checks().map(({ headers }) => "if-none-match" in headers)).toEqual([true]);
  });

  test("is checked for an unknown command, at most once a minute", async () => {
    const { run, state, checks } = await remote(openapi(bins));
    state.document = openapi(carts);
    printed(await run("carts get carts"));
    for (const _ of [1, 2]) errorOf(await run("vans get vans"), 2);
    expect(checks()).toHaveLength(1);
  });

  test("a failed check keeps the old catalog, says so, and is not repeated at once", async () => {
    const { run, state, age, checks } = await remote(openapi(bins));
    state.status = 500;
    age();
    for (const _ of [1, 2]) expect(noticeOf(await run("call listBins")).type).toBe("stale_catalog");
    expect(checks()).toHaveLength(1);
    errorOf(await run("refresh"), 3);
  });

  test("refresh says what changed, and never moves the base URL", async () => {
    const withBin = (fields, operations, more?) =>
      openapi(
        { "POST /bins addBin": takes(ref("Bin")), ...operations },
        { components: { schemas: { Bin: record(fields) } }, ...more },
      );
    const { run, state, api } = await remote(withBin({ a: string }, { ...bins, "GET /vans listVans": {} }));
    state.document = withBin({ b: string }, carts, { servers: [{ url: "http://127.0.0.1:9" }] });
    expect(dataOf(await run("refresh"))).toMatchObject({
      added: ["carts get carts"],
      changed: ["bins create bins"],
      removed: ["vans get vans"],
    });
    printed(await run("call listCarts"));
    expect(api.requests.at(-1).url).toBe("/carts");
  });
});

test("Ctrl-C exits 130", async () => {
  const demo = await registered(openapi(bins), () => undefined);
  const child = demo.startDemo("call listBins");
  await once(demo.server, "request");
  child.kill("SIGINT");
  expect(await ended(child)).toMatchObject({ exitCode: 130, stdout: "", stderr: "" });
});

test("a token in the document's URL is never printed", async () => {
  let status = 200;
  const box = machine();
  const api = await serve(() => ({ status, json: openapi(bins) }));
  const source = `${api.url}/api.json?private_token=s3cret`;
  printed(await box.reins(`add demo ${source} --base-url ${api.url}`));
  status = 404;
  fs.utimesSync(catalogOf(box), 1, 1);
  for (const line of ["demo search bins", "list", "demo doctor", "demo refresh", `add other ${source}`]) {
    const { stdout, stderr } = await box.reins(line);
    expect(stdout + stderr, line).toContain("private_token=[redacted]");
    expect(stdout + stderr, line).not.toContain("s3cret");
  }
});
