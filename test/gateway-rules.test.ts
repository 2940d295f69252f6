// Rules that bind a command's path and query parameters.
import fs from "node:fs";
import path from "node:path";
import { jwtVerify, SignJWT } from "jose";
import { expect, test } from "vitest";
import { boolean, integer, list, openapi, param, record, string, takes } from "./support/documents.ts";
import { expectOutcomes, guarded } from "./support/gateway.ts";
import { errorOf, noticeOf } from "./support/outcome.ts";

const named = (name, more?) => ({ "x-reins-name": name, ...more });
const FORM = "application/x-www-form-urlencoded";
const DOCUMENT = openapi({
  "GET /repos/{owner}/{repo}/issues": named("issue get issues", {
    parameters: [
      param("state", { ...string, default: "open" }),
      param("labels", list(string)),
      param("perPage", integer),
      param("filter", record({}), { style: "deepObject" }),
    ],
  }),
  "GET /repos/{owner}/{repo}/files/{file}": named("repo get files"),
  "GET /repos/{owner}/{repo}/diff/{base}-{head}": named("repo get diff"),
  "GET /users/{name}": named("user get one"),
  "POST /merges": named("repo create merges", {
    parameters: [param("force", boolean)],
    ...takes(record({ title: string }), FORM),
  }),
});

test("an allow passes only a request whose every reading has the bound values", async () => {
  const gateway = await guarded(DOCUMENT);
  const token = await gateway.token(
    "--allow=issue get issues owner=acme repo=web-* labels=bug*",
    "--allow=repo get files owner=acme file=docs/*.md",
    '--allow=user get one name="ann lee"',
    "--allow=user get one name=*-bot",
  );
  await expectOutcomes(gateway, token, {
    "GET /repos/acme/web-1/issues?labels=bug": 200,
    "GET /repos/%61cme/web-%C3%A9/issues?labels=bug&labels=bugs": 200,
    "GET /repos/acme/web-1/issues": "not_allowed",
    "GET /repos/acme/web-1/issues?labels=bug&labels=secret": "not_allowed",
    "GET /repos/acme/web-1/issues?labels=bug,secret": "not_allowed",
    "GET /repos/acme/web-1/issues?labels=bug&labels[]=secret": "not_allowed",
    "GET /repos/acme/api/issues?labels=bug": "not_allowed",
    "GET /repos/ACME/web-1/issues?labels=bug": "not_allowed",
    "GET /repos/other/web-1/issues?labels=bug&owner=acme": "not_allowed",
    "GET /repos/acme/x/files/docs%2Fa.md": 200,
    "GET /repos/acme/x/files/src%2Fa.md": "not_allowed",
    "GET /users/ann%20lee": 200,
    "GET /users/ci-bot": 200,
    "GET /users/root;-bot": "not_allowed",
    "GET /users/root%3F-bot": "not_allowed",
    "GET /users/root.x-bot": "not_allowed",
  });
  expect((await gateway.send("GET /users/root", token)).body).toContain("except with name=ann lee, or with name=*-bot");
});

test("a denial refuses a request if any reading has the bound values", async () => {
  const gateway = await guarded(DOCUMENT);
  const token = await gateway.token(
    "--deny=user get one name=root",
    "--deny=user get one name=7",
    "--deny=issue get issues owner=hr state=open",
    "--deny=issue get issues per-page=100",
    "--deny=repo get diff base=a",
  );
  const spellings = ["root", "ROOT", "%72oot", "%2572oot", "root;x", "root.json", "root%20", "root/", "root%2F", "007"];
  await expectOutcomes(gateway, token, {
    ...Object.fromEntries(spellings.map((name) => [`GET /users/${name}`, "not_allowed"])),
    "HEAD /users/root": "not_allowed",
    "GET /users/rooted": 200,
    "GET /repos/hr/x/issues?state=closed": 200,
    "GET /repos/it/x/issues?state=open": 200,
    "GET /repos/hr/x/issues?st%61te=%6Fpen": "not_allowed",
    "GET /repos/hr/x/issues": "not_allowed",
    "GET /repos/it/x/issues?perPage=1e2": "not_allowed",
    "GET /repos/it/x/diff/a-b-c": "not_allowed",
    "GET /repos/it/x/diff/b-a": 200,
  });
});

test("neither another word for true nor a field of the body gets round a bound query parameter", async () => {
  const { outcome, token } = await guarded(DOCUMENT);
  const bound = await token("--allow=repo *", "--deny", "repo create merges force=true");
  const merge = (query, body) => outcome(`POST /merges?${query}`, bound, { body, headers: { "content-type": FORM } });
  expect(await merge("force=false", "title=x")).toBe(200);
  expect(await merge("force=1", "title=x")).toBe("not_allowed");
  expect(await merge("force=false", "title=x&force=true")).toBe("input_denied");
});

test("a rule whose arguments cannot match is refused, and one that misses some commands is noted", async () => {
  const { api } = await guarded(DOCUMENT);
  const issue = (...rule) => api.reins(["gateway", "token", "demo", "--subject", "bot", ...rule]);
  const cases = [
    ["issue get issues onwer=acme", "Did you mean owner?"],
    ["repo create merges title=x", "not a path or query parameter"],
    ["issue get issues filter=x", "not sent as a plain value"],
    ["issue get issues repo=a repo=b", "twice"],
    ["* name=a owner=b", "no one command"],
    ["GET /users/* name=a", "matches no operation"],
  ];
  for (const [rule, said] of cases) expect(errorOf(await issue("--deny", rule), 2).message).toContain(said);
  expect(noticeOf(await issue("--deny", "repo * owner=hr")).message).toContain("repo create merges");
});

test("a token of the first type still works, and a token with newer rules never has that type", async () => {
  const { outcome, token, audit } = await guarded(DOCUMENT);
  const key = Buffer.from(JSON.parse(fs.readFileSync(path.join(audit, "../key.json"), "utf8")).key);
  const typ = "reins-gateway-1+jwt";
  const sign = (type) =>
    new SignJWT({ allow: ["user *"], deny: [], jti: "old", sub: "bot", aud: "demo" })
      .setProtectedHeader({ alg: "HS256", typ: type })
      .setIssuedAt()
      .setExpirationTime("1h")
      .sign(key);
  expect(await outcome("GET /users/ann", await sign(typ))).toBe(200);
  expect(await outcome("GET /users/ann", await sign("reins-gateway-3+jwt"))).toBe("invalid_token");

  await expect(jwtVerify(await token("--deny", "user *"), key, { typ })).resolves.toBeDefined();
  await expect(jwtVerify(await token("--ask", "user *"), key, { typ })).rejects.toThrow("typ");
  await expect(jwtVerify(await token("--deny", "user * name=root"), key, { typ })).rejects.toThrow("typ");
});
