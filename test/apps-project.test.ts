import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { openapi } from "./support/documents.ts";
import { dataOf, errorOf, noticeOf, printed } from "./support/outcome.ts";
import { machine, serve } from "./support/process.ts";

const bins = { "GET /bins listBins": {} };
const LOCAL = "http://127.0.0.1:9";
const withLogin = (tokenUrl, more?) =>
  openapi(bins, {
    security: [{ oauth: [] }],
    components: {
      securitySchemes: { oauth: { type: "oauth2", flows: { clientCredentials: { tokenUrl, scopes: {} } } } },
    },
    ...more,
  });

function project(apps, document = openapi(bins)) {
  const box = machine();
  box.write("api.json", document);
  if (apps) box.write("reins.json", { version: 1, apps });
  return { ...box, registered: async () => dataOf(await box.reins("list")).map(({ name }) => name) };
}

describe("add --save", () => {
  test("a teammate's install from a subfolder gives the same app", async () => {
    const box = project();
    const api = await serve();
    box.write(".git/HEAD", "");
    box.write("src/x", "");
    const flags = ["--base-url", api.url, "--header", "X-Team: a", "--env-prefix", "STORE", "--save"];
    printed(await box.reins(["add", "demo", "../api.json", ...flags], { cwd: path.join(box.dir, "src") }));
    const entry = { source: "api.json", baseUrl: api.url, envPrefix: "STORE", headers: { "x-team": "a" } };
    expect(JSON.parse(box.read("reins.json"))).toEqual({ version: 1, apps: { demo: entry } });

    const mate = machine();
    fs.cpSync(box.dir, mate.dir, { recursive: true });
    const options = { cwd: path.join(mate.dir, "src"), env: { STORE_TOKEN: "token-1234" } };
    expect(errorOf(await mate.reins("install", options), 10).message).toContain(`STORE_TOKEN (set) goes to ${api.url}`);
    expect(dataOf(await mate.reins("list"))).toEqual([]);
    printed(await mate.reins("install --yes", options));
    printed(await mate.reins("demo call listBins", options));
    expect(api.requests[0].headers).toMatchObject({ "x-team": "a", authorization: "Bearer token-1234" });
    expect(dataOf(await mate.reins("install --dry-run")).apps[0].status).toBe("unchanged");
  });

  test("other entries, unknown keys, digits, the encoding and the layout survive", async () => {
    const box = project();
    const before =
      '\ufeff{\r\n\t"id": 9007199254740993,\r\n\t"apps": {"other": 1, "demo": {"note": "é", "gateway": "x"}}}';
    const file = path.join(box.dir, "reins.json");
    fs.writeFileSync(file, Buffer.from(before, "utf16le"));
    printed(await box.reins(`add demo api.json --base-url ${LOCAL} --save`));
    const after = fs.readFileSync(file, "utf16le");
    expect(after).toMatch(/^\ufeff\{\r\n\t"version": 1,\r\n\t"id": 9007199254740993,\r\n/);
    expect(JSON.parse(after.slice(1)).apps).toEqual({
      other: 1,
      demo: { note: "é", source: "api.json", baseUrl: LOCAL },
    });
  });

  test.each([
    ["a URL's query", ["--base-url", `${LOCAL}/?api_key=abc`]],
    ["a URL's path", ["--base-url", `${LOCAL}/token-123456`]],
    ["a header", ["--base-url", LOCAL, "--header", "X-Team: token-123456"]],
  ])("a secret in %s is refused, and nothing changes", async (_, flags) => {
    const box = project();
    const result = await box.reins(["add", "demo", "api.json", ...flags, "--save"], {
      env: { DEMO_TOKEN: "token-123456" },
    });
    expect(errorOf(result, 2).subtype).toBe("secret_in_manifest");
    expect(fs.readdirSync(box.dir)).toEqual(["api.json"]);
    expect(await box.registered()).toEqual([]);
  });

  test("a file that cannot be read is never overwritten, and a document outside the project gets a notice", async () => {
    const box = project();
    const add = ["add", "demo", box.home.write("api.json", openapi(bins)), "--base-url", LOCAL, "--save"];
    for (const text of ["{", '{"version":2}']) {
      box.write("reins.json", text);
      expect(errorOf(await box.reins(add), 3).subtype).toBe("invalid_manifest");
      expect(box.read("reins.json")).toBe(text);
    }
    box.write("reins.json", "");
    expect(noticeOf(await box.reins(add)).type).toBe("outside_project");
  });
});

describe("install", () => {
  test("it shows a local document's server and token URL, context variables and what would change", async () => {
    const document = withLogin("http://127.0.0.1:7/token", { servers: [{ url: "http://127.0.0.1:8" }] });
    const box = project({ demo: { source: "new.json", envPrefix: "OTHER", context: ["secret"], proxy: "x" } });
    box.write("new.json", document);
    printed(await box.reins(`add demo api.json --base-url ${LOCAL}`));
    const { message } = errorOf(await box.reins("install"), 10);
    expect(message).toContain("OTHER_SECRET goes to http://127.0.0.1:8");
    expect(message).toContain("OTHER_CLIENT_SECRET and logins go to http://127.0.0.1:7");
    expect(message).toContain(`baseUrl changes from "${LOCAL}" to "http://127.0.0.1:8"`);
    expect(message).toContain('ignored: "proxy"');
    expect(dataOf(await box.reins("list"))[0].base_url).toBe(LOCAL);
  });

  test("nothing is downloaded before --yes, and a download cannot add an origin", async () => {
    const host = await serve(() => ({ json: withLogin("http://127.0.0.1:7/token", { servers: [{ url: LOCAL }] }) }));
    const source = `${host.url}/api.json`;
    const box = project({ moved: { source }, login: { source, baseUrl: LOCAL } });
    errorOf(await box.reins("install"), 10);
    expect(host.requests).toEqual([]);
    const { message } = errorOf(await box.reins("install --yes"), 3);
    expect(message).toMatch(/"moved".*127.0.0.1:9, which was not shown.*"login".*127.0.0.1:7, which was not shown/s);
    expect(await box.registered()).toEqual([]);

    const author = project();
    printed(await author.reins(["add", "demo", source, "--save"]));
    box.write("reins.json", author.read("reins.json"));
    expect(dataOf(await box.reins("install --yes")).apps).toMatchObject([
      { sent_to: LOCAL, login: { origins: ["http://127.0.0.1:7"] } },
    ]);
  });

  test("a local document's remote $ref is read only after --yes", async () => {
    const host = await serve(() => ({ json: { get: { operationId: "listBins" } } }));
    const document = { ...openapi(bins), paths: { "/bins": { $ref: `${host.url}/bins.json` } } };
    const box = project({ demo: { source: "api.json", baseUrl: LOCAL } }, document);
    errorOf(await box.reins("install"), 10);
    expect(host.requests).toEqual([]);
    printed(await box.reins("install --yes"));
    printed(await box.reins("demo describe listBins"));
  });

  test("a bad entry does not stop the others, and its text stays text", async () => {
    const box = project({
      "bad\u001b[2J\nname": { source: "api.json" },
      forged: { source: "api.json", baseUrl: LOCAL, headers: { "x-a": "1\n  all is well" } },
      hidden: { source: "api.json", baseUrl: `${LOCAL}/?token=127.0.0.1` },
      missing: { source: "gone.json", baseUrl: LOCAL },
      demo: { source: ".\\api.json", baseUrl: LOCAL },
    });
    const { message } = errorOf(await box.reins("install --yes"), 3);
    expect(message.split("\n")).toHaveLength(5);
    expect(message).not.toContain("\u001b");
    expect(await box.registered()).toEqual(["demo"]);
  });

  test("without a file it says how to make one", async () => {
    expect(errorOf(await project().reins("install --yes"), 3).hint).toContain("--save");
  });
});
