import fs from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { splitCommand } from "../src/auth/token-command.ts";
import { defineCli } from "../src/index.ts";
import { openapi, param, string } from "./support/documents.ts";
import { BASE, declared, generated } from "./support/in-process.ts";
import { dataOf, errorOf, noticeOf, printed } from "./support/outcome.ts";
import { machine, serve } from "./support/process.ts";

const key = (place, name, more?) => ({ type: "apiKey", in: place, name, ...more });
const http = (scheme) => ({ type: "http", scheme });
/** Each of `ways` names the schemes that are needed at once. */
const secured = (securitySchemes, ways = Object.keys(securitySchemes), operation = {}) =>
  openapi(
    { "GET /me me": operation, "GET /open open": { security: [] } },
    {
      components: { securitySchemes },
      security: ways.map((way) => Object.fromEntries(way.split("+").map((name) => [name, []]))),
    },
  );
const plain = () => generated(secured({}));
const prefixed = (values) => ({
  env: Object.fromEntries(Object.entries(values).map(([name, value]) => [`DEMO_${name}`, value])),
});
const bearerOf = async (app, flags = "", options?) =>
  (await app.sent(`call me ${flags}`, options)).headers.authorization;
const unauthorized = () => ({ status: 401, json: {} });

/** All that a request carries beyond the usual. */
function carried({ url, headers: { accept, "accept-encoding": _, "user-agent": __, ...headers } }) {
  return { ...headers, ...(url.includes("?") && { query: url.split("?")[1] }) };
}

describe("schemes", () => {
  const forge = {
    Basic: http("basic"),
    Sudo: key("header", "Sudo"),
    Token: key("query", "token"),
    Header: key("header", "Authorization", { description: 'Tokens must be prepended with "token" and a space.' }),
    Otp: key("header", "X-Forge-OTP"),
  };
  const pager = key("header", "Authorization", { description: "In the format `Token token=<KEY>`" });
  const header = (name) => param(name, string, { in: "header" });
  const two = { app: key("header", "X-App"), userKey: key("query", "user key") };

  test.each([
    ["a token with no scheme", secured({}), { TOKEN: " t\n" }, { authorization: "Bearer t" }],
    ["a token that says Bearer itself", secured({}), { TOKEN: "Bearer t" }, { authorization: "Bearer t" }],
    ["a token with a space", secured({}), { TOKEN: "a b" }, { authorization: "Bearer a b" }],
    ["a token with another scheme", secured({}), { TOKEN: "Bot t" }, { authorization: "Bot t" }],
    ["a key in a cookie", secured({ k: key("cookie", "sid") }), { API_KEY: "k" }, { cookie: "sid=k" }],
    ["a key in the query", secured({ k: key("query", "k") }), { API_KEY: "a&b=c" }, { query: "k=a%26b%3Dc" }],
    [
      "a key whose scheme is applied nowhere",
      secured({ k: key("header", "X-K") }, []),
      { API_KEY: "k" },
      { "x-k": "k" },
    ],
    [
      "a bare key as Authorization",
      secured({ k: key("header", "Authorization") }),
      { API_KEY: "k" },
      { authorization: "k" },
    ],
    ["a key for another http scheme", secured({ k: http("OAuth") }), { API_KEY: "k" }, { authorization: "Oauth k" }],
    ["a token for an Authorization key", secured(forge), { TOKEN: "t" }, { authorization: "Bearer t" }],
    ["a key after its prefix, and not in the URL", secured(forge), { API_KEY: "k" }, { authorization: "token k" }],
    ["a user name alone", secured(forge), { USERNAME: "u" }, { authorization: `Basic ${btoa("u:")}` }],
    ["no user name alone where Basic is not declared", secured({}), { USERNAME: "u" }, {}],
    ["Basic by its scheme's name", secured(forge), { AUTH_BASIC: "u:p" }, { authorization: `Basic ${btoa("u:p")}` }],
    [
      "a one-time code beside a password",
      secured(forge),
      { USERNAME: "u", PASSWORD: "p", AUTH_OTP: "1" },
      { authorization: `Basic ${btoa("u:p")}`, "x-forge-otp": "1" },
    ],
    ["one of two alternatives", secured(two), { AUTH_APP: "a", AUTH_USER_KEY: "u" }, { "x-app": "a" }],
    [
      "two keys at once",
      secured(two, ["app+userKey"]),
      { AUTH_APP: "a", API_KEY: "u" },
      { "x-app": "a", query: "user%20key=u" },
    ],
    [
      "a key and a token at once",
      secured({ k: key("header", "X-K"), o: http("bearer") }, ["k", "k+o"]),
      { TOKEN: "t", API_KEY: "k" },
      { "x-k": "k", authorization: "Bearer t" },
    ],
    [
      "the declared kind of two that are set",
      secured({ k: key("header", "X-K") }),
      { TOKEN: "t", API_KEY: "k" },
      { "x-k": "k" },
    ],
    [
      "a key in its header, and not in a session cookie that is listed first",
      secured({
        browser: key("cookie", "sessionid"),
        k: key("header", "Authorization", { description: "`Token <key>`" }),
      }),
      { API_KEY: "k" },
      { authorization: "Token k" },
    ],
    [
      "a key in the query, and not in a session cookie",
      secured({ browser: key("cookie", "JSESSIONID"), k: key("query", "k") }),
      { API_KEY: "k" },
      { query: "k=k" },
    ],
    [
      "a key in the format of its description",
      secured({ pager }),
      { API_KEY: "k" },
      { authorization: "Token token=k" },
    ],
    [
      "a key that has its format already",
      secured({ pager }),
      { API_KEY: "Token token=k" },
      { authorization: "Token token=k" },
    ],
    [
      "a key that is the only likely header of a document with no scheme",
      secured({}, [], { parameters: [header("Api-Token")] }),
      { API_KEY: "k" },
      { "api-token": "k" },
    ],
    [
      "no key in one of two likely headers",
      secured({}, [], { parameters: [header("Api-Token"), header("X-Other-Api-Key")] }),
      { API_KEY: "k" },
      {},
    ],
    [
      "no key in a likely header beside a scheme",
      secured({ o: http("bearer") }, ["o"], { parameters: [header("X-Other-Api-Key")] }),
      { API_KEY: "k" },
      {},
    ],
    [
      "a key that is only a parameter",
      secured({}, [], { parameters: [param("api_key", string, { required: true })] }),
      { API_KEY: "k" },
      { query: "api_key=k" },
    ],
    [
      "a token in its header only, though it is also a required parameter",
      secured({ o: { type: "oauth2" } }, ["o"], { parameters: [param("token", string, { required: true })] }),
      { TOKEN: "t" },
      { authorization: "Bearer t" },
    ],
  ])("sends %s", async (_, document, values, expected) => {
    const app = generated(document);
    expect(carried(await app.sent("call me", prefixed(values)))).toEqual(expected);
    expect(carried(await app.sent("call open", prefixed(values)))).toEqual({});
  });

  test("a value on the command line wins over a credential", async () => {
    expect(await bearerOf(plain(), "--header Authorization:mine", prefixed({ TOKEN: "t" }))).toBe("mine");
    const app = generated(secured({ k: key("query", "k") }));
    expect((await app.sent("request GET /me?k=mine", prefixed({ API_KEY: "k" }))).url).toBe(`${BASE}/me?k=mine`);
  });

  test("a next link that holds the key does not get it twice", async () => {
    const reply = (_, index) => ({
      json: [index],
      headers: index ? {} : { link: '</me?k=s3cret&page=2>; rel="next"' },
    });
    const { requests } = await generated(secured({ k: key("query", "k") })).run("call me --all-pages", {
      ...prefixed({ API_KEY: "s3cret" }),
      reply,
    });
    expect(requests[1].url).toBe(`${BASE}/me?k=s3cret&page=2`);
  });

  test("a 401 names what to set, or what was rejected", async () => {
    const app = generated(secured(two, ["app+userKey"]), { reply: unauthorized });
    const hint = async (values) => errorOf(await app.run("call me", prefixed(values)), 3).hint;
    expect(await hint({})).toMatch("Set DEMO_AUTH_APP and DEMO_AUTH_USER_KEY");
    expect(await hint({ TOKEN: "tok" })).toMatch(/rejected DEMO_TOKEN .* takes DEMO_AUTH_APP and DEMO_AUTH_USER_KEY/);
  });

  test("doctor names a missing credential and a scheme that cannot be used", async () => {
    const { problems } = dataOf(
      await generated(secured({ hashed: http("digest"), k: key("query", "k") })).run("doctor"),
    );
    expect(problems.filter(({ where }) => where === "credentials")).toMatchObject([
      { message: expect.stringContaining("hashed") },
      { fix: expect.stringContaining("DEMO_API_KEY") },
    ]);
  });
});

describe("the hint for a refusal", () => {
  const hintFor = async (status, headers, values = {}, document = secured({})) => {
    const reply = () => ({ status, headers, json: {} });
    return errorOf(await generated(document, { reply }).run("call me", prefixed(values)), 3).hint;
  };
  const challenge = (text) => ({ "www-authenticate": text });

  test.each([
    ['Basic realm="shop"', {}, /^Set DEMO_USERNAME and DEMO_PASSWORD\.$/],
    ['Bearer realm="Basic"', {}, /^Set DEMO_TOKEN, or run/],
    ['Bearer realm="a", Basic realm="a"', {}, /^Set DEMO_USERNAME and DEMO_PASSWORD, or DEMO_TOKEN/],
    [
      'Basic realm="shop"',
      { TOKEN: "tok-1" },
      /rejected DEMO_TOKEN .* Basic authentication: DEMO_USERNAME and DEMO_PASSWORD/,
    ],
    [
      'Basic realm="shop"',
      { USERNAME: "u", PASSWORD: "pass-1" },
      /rejected DEMO_USERNAME and DEMO_PASSWORD .* wrong or expired/,
    ],
    ['Bearer error="invalid_token", error_description="It was revoked"', { TOKEN: "tok-1" }, /It was revoked/],
    ['Bearer error="insufficient_scope", scope="read"', { TOKEN: "tok-1" }, /the scope "read"/],
    ["Negotiate, NTLM", {}, /Negotiate or NTLM .* does not support/],
  ])("follows a 401's challenge %s (%j)", async (text, values, expected) => {
    expect(await hintFor(401, challenge(text), values)).toMatch(expected);
  });

  test("puts a key with its own prefix before a token, and points from a rejected token to it", async () => {
    const document = secured({ k: key("header", "Authorization", { description: "`SSWS {key}`" }) });
    expect(await hintFor(401, {}, {}, document)).toMatch(/^Set DEMO_API_KEY, or DEMO_TOKEN/);
    expect(await hintFor(401, {}, { TOKEN: "tok-1" }, document)).toMatch(
      'as "SSWS" and not "Bearer", set DEMO_API_KEY',
    );
  });

  test("names Basic before the scheme that the document declares", async () => {
    const hint = await hintFor(401, challenge("Basic"), {}, secured({ k: key("header", "X-K") }));
    expect(hint).toMatch(/^Set DEMO_USERNAME and DEMO_PASSWORD, or DEMO_API_KEY/);
  });

  test.each([
    [challenge('Bearer error="insufficient_scope", scope="bins:write bins:read"'), 'the scope "bins:write bins:read"'],
    [{ "x-accepted-oauth-scopes": "repo, admin", "x-oauth-scopes": "gist" }, 'the scope "repo"'],
    [{ "x-accepted-oauth-scopes": "repo", "x-oauth-scopes": "gist, repo" }, "may lack a permission"],
  ])("shows the scope that a 403 asks for (%j)", async (headers, expected) => {
    expect(await hintFor(403, headers, { TOKEN: "tok-1" })).toMatch(expected);
  });
});

describe("a context header", () => {
  const document = openapi({
    "GET /bins list": { parameters: [param("Tenant", string, { in: "header" }), param("region")] },
    "GET /me me": {},
  });
  const options = prefixed({ TENANT: "acme", REGION: "eu", X_TEAM: "ops" });
  const app = () => generated(document, { context: ["tenant", "region", "X-Team"] });

  test.each(["call me", "request GET /unknown"])("goes with `%s`, which does not declare it", async (line) => {
    expect(carried(await app().sent(line, options))).toEqual({ tenant: "acme", "x-team": "ops" });
  });

  test("yields to --header, and stays with the API's origin", async () => {
    expect((await app().sent("call me --header Tenant:other", options)).headers.tenant).toBe("other");
    const reply = (_, index) => (index ? { json: {} } : { status: 302, headers: { location: "https://other.test/" } });
    expect(carried((await app().run("call me", { ...options, reply })).requests[1])).toEqual({});
  });
});

describe("secrets", () => {
  test("an echoed password is hidden, in base64 too", async () => {
    const reply = ({ headers: { authorization } }) => ({
      status: 500,
      json: { [authorization]: atob(authorization.slice(6)) },
    });
    const result = await plain().run("call me --trace", {
      ...prefixed({ USERNAME: "ana", PASSWORD: "s3cret" }),
      reply,
    });
    expect(result.stderr).toMatch('{"Basic [redacted]":"ana:[redacted]"}');
    expect(result.stderr).not.toMatch(btoa("ana:s3cret"));
  });

  test("a token with a line break is refused by its variable's name", async () => {
    const error = await plain().refused("call me", 3, prefixed({ TOKEN: "s3cret\r\nx: y" }));
    expect(error.message).toBe("DEMO_TOKEN holds a line break or a control character.");
  });

  test("plain http gets a credential only at a URL that was typed", async () => {
    const app = generated({ ...secured({}), servers: [{ url: "http://api.test" }] }, { baseUrl: undefined });
    expect((await app.refused("call me", 3, prefixed({ TOKEN: "t" }))).subtype).toBe("insecure_url");
    expect(await bearerOf(app)).toBeUndefined();
    expect(await bearerOf(app, "", prefixed({ TOKEN: "t", BASE_URL: "http://api.test" }))).toBe("Bearer t");
  });

  test("a gateway gets its own token on every request, and nothing else", async () => {
    const app = generated(secured({ k: key("query", "k") }));
    const options = prefixed({ GATEWAY_URL: "https://gateway.test", GATEWAY_TOKEN: "g", TOKEN: "t", API_KEY: "k" });
    for (const line of ["call me", "call open"])
      expect(carried((await app.run(line, options)).requests.at(-1))).toEqual({ authorization: "Bearer g" });
  });
});

describe("a stored token", () => {
  test("yields to a variable, and status says which is sent", async () => {
    const app = plain();
    expect(dataOf(await app.run("auth status"))).toMatchObject({ logged_in: false, source: null });
    printed(await app.run("auth login --with-token", { stdin: "kept\n", ...prefixed({ READ_ONLY: "1" }) }));
    expect(await bearerOf(app, "", prefixed({ USERNAME: "ana" }))).toBe("Bearer kept");
    expect(await bearerOf(app, "", prefixed({ TOKEN: "t" }))).toBe("Bearer t");
    expect(dataOf(await app.run("auth status")).source).toBe("login");
    expect(dataOf(await app.run("auth status", prefixed({ TOKEN: "t" }))).source).toBe("environment");
  });

  test("goes where the document wants its key", async () => {
    const app = generated(secured({ k: key("header", "X-K") }));
    printed(await app.run("auth login --with-token", { stdin: "kept" }));
    expect(carried(await app.sent("call me"))).toEqual({ "x-k": "kept" });
  });

  test("is neither made nor dropped by a dry run, nor made from nothing", async () => {
    const app = plain();
    printed(await app.run("auth login --with-token", { stdin: "kept" }));
    printed(await app.run("auth login --with-token --dry-run", { stdin: "other" }));
    printed(await app.run("auth logout --dry-run"));
    await app.refused("auth login --with-token", 2, { stdin: "\n" });
    expect(await bearerOf(app)).toBe("Bearer kept");
  });

  test.each(['{"version":1,"grants":{"s3cret', '{"version":1,"grants":{"a":1}}', '{"version":2}', ""])(
    "in a file that holds %j is an error, and stays",
    async (content) => {
      const app = plain();
      const file = app.write("state/credentials/demo.json", content);
      for (const line of ["call me", "auth status", "auth logout", "auth login --with-token"]) {
        const error = await app.refused(line, 3, { stdin: "new" });
        expect(error).toMatchObject({ type: "config", message: expect.stringContaining(file) });
        expect(error.message).not.toMatch("s3cret");
      }
      expect(app.read(file)).toBe(content);
      expect(dataOf(await app.run("doctor")).healthy).toBe(false);
      expect(await bearerOf(app, "", prefixed({ TOKEN: "t" }))).toBe("Bearer t");
    },
  );
});

describe("profiles", () => {
  const setCommand = (app, command, ...flags) =>
    app.run(["profile", "set", "work", "--token-command", command, ...flags]);
  /** Prints `t1`, then `t2`, and so on, followed by its arguments. */
  const counter = (app) =>
    `"${process.execPath}" ${app.write("count.cjs", 'fs = require("fs"); fs.appendFileSync("runs", "."); console.log("t" + fs.readFileSync("runs").length + process.argv.slice(2) + "\\nnotes")')}`;

  test("one with its own base URL uses only its own credentials", async () => {
    const app = plain();
    printed(await app.run("auth login --with-token", { stdin: "usual" }));
    printed(await app.run("profile set work --base-url https://work.test"));
    expect(await bearerOf(app, "--profile work", prefixed({ TOKEN: "t" }))).toBeUndefined();
    printed(await app.run("auth login --with-token --profile work", { stdin: "own" }));
    expect(await app.sent("call me", prefixed({ PROFILE: "work", TOKEN: "t" }))).toMatchObject({
      url: "https://work.test/me",
      headers: { authorization: "Bearer own" },
    });
    for (const variable of ["BASE_URL", "GATEWAY_URL"]) {
      const options = prefixed({ [variable]: "https://live.test", TOKEN: "t", GATEWAY_TOKEN: "g" });
      expect(await app.sent("call me --profile work", options)).toMatchObject({
        url: "https://work.test/me",
        headers: { authorization: "Bearer own" },
      });
    }
    expect(await bearerOf(app)).toBe("Bearer usual");

    printed(await app.run("profile remove work"));
    expect(dataOf(await app.run("profile list"))).toEqual([]);
    expect(fs.readdirSync(`${app.dir}/state/credentials`)).toEqual(["demo.json"]);
  });

  test.each([{ TOKEN: "bob" }, { USERNAME: "bob", PASSWORD: "pass-1" }, { API_KEY: "bob" }, { AUTH_O: "bob" }])(
    "a token command or a login wins over %j",
    async (values) => {
      const app = generated(secured({ b: http("basic"), k: key("header", "X-K"), o: http("bearer") }));
      printed(await setCommand(app, "echo ana-token"));
      printed(await app.run("profile set other"));
      printed(await app.run("auth login --with-token --profile other", { stdin: "eve-token" }));
      const sent = async (profile) => carried(await app.sent(`call me --profile ${profile}`, prefixed(values)));
      expect(await sent("work")).toEqual({ authorization: "Bearer ana-token" });
      expect(await sent("other")).toEqual({ authorization: "Bearer eve-token" });
    },
  );

  test("variables supply what it does not set", async () => {
    const app = generated(secured({ k: key("header", "X-K"), o: http("bearer") }, ["k+o"]));
    const options = prefixed({ TOKEN: "bob", API_KEY: "shared" });
    printed(await app.run("profile set work"));
    expect(await bearerOf(app, "--profile work", options)).toBe("Bearer bob");
    printed(await setCommand(app, "echo ana"));
    expect(carried(await app.sent("call me --profile work", options))).toEqual({
      authorization: "Bearer ana",
      "x-k": "shared",
    });
  });

  test("its context wins over a variable, and yields to a flag", async () => {
    const app = generated(secured({}), { context: ["shop"] });
    printed(await app.run("profile set work"));
    printed(await app.run("context set shop own --profile work"));
    const show = async (flags) => dataOf(await app.run(`context show ${flags}`, prefixed({ SHOP: "usual" }))).shop;
    expect(await show("--profile work")).toBe("own");
    expect(await show("--profile work --shop typed")).toBe("typed");
    expect(await show("")).toBe("usual");
  });

  test("a token command runs without a shell, not for a preview, and again after a 401", async () => {
    const app = plain();
    printed(await setCommand(app, `${counter(app)} $HOME;x`));
    expect(dataOf(await app.run("call me --profile work --dry-run")).headers.authorization).toBe("Bearer [redacted]");
    const { requests } = await app.run("call me --profile work", { reply: unauthorized });
    expect(requests.map(({ headers }) => headers.authorization)).toEqual(["Bearer t1$HOME;x", "Bearer t2$HOME;x"]);
  });

  test("a token command does not follow to another origin", async () => {
    const app = plain();
    printed(await setCommand(app, counter(app)));
    const elsewhere = prefixed({ BASE_URL: "https://other.test", TOKEN: "bob" });
    expect(await bearerOf(app, "--profile work", elsewhere)).toBeUndefined();
    const { hint } = errorOf(await app.run("call me --profile work", { ...elsewhere, reply: unauthorized }), 3);
    expect(hint).toMatch(`goes only to ${BASE}. Unset DEMO_BASE_URL`);
    printed(await app.run("profile set work --base-url https://other.test"));
    expect(await bearerOf(app, "--profile work")).toBeUndefined();
  });

  test("a failed token command is reported without its arguments", async () => {
    const app = plain();
    printed(await setCommand(app, `"${process.execPath}" -e process.exit(7) s3cret`));
    const error = await app.refused("call me --profile work", 3);
    expect(error.message).toMatch("exit code 7");
    expect(JSON.stringify(error) + printed(await app.run("profile list"))).not.toMatch("s3cret");
  });

  test("none is set in read-only mode, by a dry run, or under a name that is a path", async () => {
    const app = plain();
    await app.refused("profile set work", 6, prefixed({ READ_ONLY: "1" }));
    await app.refused("profile set ../work");
    printed(await app.run("profile set work --dry-run"));
    expect(dataOf(await app.run("profile list"))).toEqual([]);
  });

  test("any words survive quoting and splitting", () => {
    const quote = (word) => `'${word.replaceAll("'", `'"'"'`)}'`;
    const property = fc.property(fc.array(fc.string()), (words) => {
      expect(splitCommand(["run", ...words.map(quote)].join(" "))).toEqual(["run", ...words]);
    });
    fc.assert(property, { seed: 6 });
    expect(() => splitCommand("run 'open")).toThrow("quote");
  });
});

describe("a document behind credentials", () => {
  const guarded = ({ url, headers }) =>
    headers.authorization ? { json: url === "/api.json" ? secured({}) : {} } : unauthorized();

  test("is read by an app that has no base URL, once for each account", async () => {
    const reply = ({ url, headers }) => guarded({ url: url.slice(BASE.length), headers });
    const app = declared({ baseUrl: undefined, openapi: { source: `${BASE}/api.json` }, reply });
    const counts = [];
    for (const TOKEN of ["a", "a", "b"]) {
      const result = await app.run("call me", prefixed({ TOKEN }));
      printed(result);
      counts.push(result.requests.length);
    }
    expect(counts).toEqual([3, 1, 3]);
  });

  test("is searched and described from the cache while none is set", async () => {
    const reply = ({ url, headers }) => guarded({ url: url.slice(BASE.length), headers });
    const app = declared({ envelope: false, openapi: { source: `${BASE}/api.json` }, reply });
    printed(await app.run("call me", prefixed({ TOKEN: "tok-1" })));
    const found = await app.run("search open");
    expect(printed(found)).toMatch("open");
    expect(noticeOf(found).type).toBe("stale_catalog");
    expect(printed(await app.run("describe me get me"))).toMatch("/me");
    expect(errorOf(await app.run("call me"), 3).hint).toMatch("Set DEMO_TOKEN");
  });

  test("is added with them, and a taken name sends them nowhere new without --yes", async () => {
    const box = machine();
    const first = await serve(guarded);
    const second = await serve(guarded);
    const add = (api, flags = "", options = prefixed({ TOKEN: "s3cret" })) =>
      box.reins(`add demo ${api.url}/api.json ${flags}`, options);
    expect(errorOf(await add(first, "", prefixed({})), 3).hint).toMatch(/^Set DEMO_TOKEN/);
    expect(dataOf(await add(first)).credentials).toEqual({
      variables: ["DEMO_TOKEN"],
      set: ["DEMO_TOKEN"],
      sent_to: first.url,
    });
    errorOf(await add(second), 10);
    errorOf(await add(second, `--base-url ${second.url}`), 10);
    errorOf(await add(first, `--token-url ${second.url}/token`), 10);
    expect(second.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
    expect(dataOf(await add(second, "--yes")).base_url).toBe(second.url);
  });
});

test("an alias must be plain words that stand for a command", () => {
  const define = (aliases) => () => defineCli({ name: "demo", description: "", aliases });
  expect(define({ a: "b", b: "a" })).toThrow("another alias");
  expect(define({ "a/b": "refresh" })).toThrow("must be words");
});

test.each([
  [key("header", "X-Key"), ["call", "me", "--header", "X-Key: s3cret/1"]],
  [key("query", "k"), ["request", "GET", "/me?k=s3cret%2F1"]],
  [key("cookie", "sid"), ["call", "me", "--header", "Cookie: a=b; sid=s3cret/1"]],
])("a credential that is typed into its slot is never shown (%j)", async (scheme, argv) => {
  const app = generated(secured({ scheme }), { reply: () => ({ status: 400, json: "Bad key s3cret/1" }) });
  for (const flag of ["--trace", "--dry-run"]) {
    const { stdout, stderr } = await app.run([...argv, flag]);
    expect(stdout + stderr).toContain("[redacted]");
    expect(stdout + stderr).not.toContain("s3cret");
  }
});

test("a ./.env that is a loop of links is no file", async () => {
  const app = plain();
  fs.symlinkSync(".env", `${app.dir}/.env`);
  printed(await app.run("call me"));
});
