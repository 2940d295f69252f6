import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { expect, inject, test } from "vitest";
import { openapi } from "../support/documents.ts";
import { connectMcp, issue, sandbox, startGateway } from "../support/gateway.ts";
import { dataOf, errorOf, printed } from "../support/outcome.ts";
import { machine, registered, serve } from "../support/process.ts";

const gitea = inject("gitea");

test("a sandbox lists, uploads and reads on Gitea, but cannot delete or act as another user", async () => {
  const home = machine();
  const direct = (line, options?) => home.reins(`gitea ${line}`, { env: { GITEA_TOKEN: gitea.token }, ...options });
  const name = `gate-${randomBytes(4).toString("hex")}`;
  const repo = `${gitea.user} ${name}`;
  printed(await home.reins(`add gitea ${gitea.url}/swagger.v1.json`));
  printed(await direct(`call createCurrentUserRepo --name ${name} --auto-init --private`));
  printed(
    await direct(
      `call adminCreateUser --username ${name} --email ${name}@example.com --password ${name}-Pw1 --no-must-change-password`,
    ),
  );
  const line = JSON.stringify({ argv: `issue create issues ${repo} --title Issue`.split(" ") });
  printed(await direct("batch --input-file -", { stdin: `${line}\n`.repeat(60) }));

  const gateway = await startGateway(home, "gitea", "", { GITEA_TOKEN: gitea.token });
  const { token } = await issue(home, "gitea", "--allow", "* get *", "--allow", "repository *", "--deny", "* delete *");
  const box = sandbox("gitea", gateway.url, token);
  expect(dataOf(await box.run("describe --all"))).toEqual(dataOf(await direct("describe --all")));
  expect(dataOf(await box.run(`issue get issues ${repo} --all-pages --jq map(.number)|unique|length`))).toBe(60);

  const asset = randomBytes(3 << 20);
  const release = dataOf(await box.run(`repository create releases ${repo} --tag-name v1`));
  const upload = `call repoCreateReleaseAttachment ${repo} ${release.id} --attachment ${box.write("build.zip", asset)}`;
  const stored = await fetch(dataOf(await box.run(upload)).browser_download_url, {
    headers: { authorization: `Bearer ${gitea.token}` },
  });
  expect(asset.equals(Buffer.from(await stored.arrayBuffer()))).toBe(true);
  box.write("note.md", "# ¡Hola!\n");
  printed(await box.run(`call repoCreateFile ${repo} docs/año#1.md --from-file-base64 content=note.md`));
  expect(printed(await box.run(`call repoGetRawFile ${repo} docs/año#1.md`))).toBe("# ¡Hola!\n");

  expect(errorOf(await box.run(`call repoDelete ${repo} --yes`), 6).subtype).toBe("gateway_denied");
  printed(await direct(`call repoGet ${repo}`));
  for (const asOther of [`call userGetCurrent --header Sudo:${name}`, `request GET /user?sudo=${name}`]) {
    expect(dataOf(await direct(asOther)).login).toBe(name);
    expect(dataOf(await box.run(asOther)).login).toBe(gitea.user);
  }
});

const DURABLE = ["--appendonly", "yes", "--appendfsync", "always"];

/** `restart` kills it, and starts it again with the files that it left. */
async function startRedis(settings = [], port?, box = machine()) {
  const vacant = await serve();
  port ??= new URL(vacant.url).port;
  vacant.close();
  const child = box.start(["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", "", ...settings]);
  let log = "";
  child.stdout.on("data", (chunk) => {
    log += chunk;
  });
  await expect.poll(() => log, { timeout: 10_000 }).toContain("Ready to accept");
  return {
    child,
    port,
    url: `redis://127.0.0.1:${port}`,
    snapshot: async () => printed(await box.exec(["redis-cli", "-p", port, "save"])),
    async restart() {
      child.kill("SIGKILL");
      await once(child, "exit");
      return startRedis(settings, port, box);
    },
  };
}

test("an agent with only MCP and a token is stopped, approved and let through once, on two replicas", async () => {
  const redis = await startRedis(DURABLE);
  const name = `ask-${randomBytes(4).toString("hex")}`;
  async function replica() {
    const home = machine();
    Object.assign(home.env, { GITEA_TOKEN: gitea.token, GITEA_GATEWAY_REDIS: redis.url });
    printed(await home.reins(`add gitea ${gitea.url}/swagger.v1.json`));
    return { home, ...(await startGateway(home, "gitea")) };
  }
  const [a, b] = await Promise.all([replica(), replica()]);
  printed(await a.home.reins(`gitea call createCurrentUserRepo --name ${name} --private`));
  const scope = `owner=${gitea.user} repo=ask-*`;
  const { token } = await issue(
    a.home,
    "gitea",
    "--allow",
    `issue get * ${scope}`,
    "--ask",
    `issue create issues ${scope}`,
  );
  const [onA, onB] = await Promise.all([connectMcp(a.url, token), connectMcp(b.url, token)]);

  const hits = await onA.call("search", { query: "create an issue" });
  expect(hits[0].command).toBe("issue create issues");
  expect(JSON.stringify(await onA.call("search", { query: "delete a repository" }))).not.toContain(
    '"repository delete',
  );
  const argv = (repo) => ["issue", "create", "issues", gitea.user, repo, "--title", "Año nuevo", "--pick", "number"];
  expect((await onA.call("write", { argv: argv("other") })).error.subtype).toBe("gateway_denied");
  expect((await onA.call("write", { argv: argv(name), yes: true })).error.subtype).toBe("approval_required");
  const approveWaiting = async () => {
    const [waiting] = dataOf(await b.home.reins("gateway approvals gitea"));
    expect(waiting).toMatchObject({ subject: "bot", command: "issue create issues", body: { title: "Año nuevo" } });
    printed(await b.home.reins(`gateway approve gitea ${waiting.id}`));
  };
  await approveWaiting();
  expect(await onB.call("write", { argv: argv(name) })).toEqual({ number: 1 });
  expect((await onA.call("write", { argv: argv(name) })).error.subtype).toBe("approval_required");

  await approveWaiting();
  const request = {
    body: '{"title":"Año nuevo"}',
    headers: { "content-type": "application/json", accept: "application/json" },
  };
  const repeat = (_, index) => [a, b][index % 2].outcome(`POST /repos/${gitea.user}/${name}/issues`, token, request);
  const outcomes = await Promise.all(Array.from({ length: 50 }, repeat));
  expect(outcomes.filter((outcome) => outcome !== "approval_required")).toEqual([201]);
  const code = `return (await call("issue get issues", { owner: "${gitea.user}", repo: "${name}" })).length`;
  expect(await onB.call("read", { code })).toBe(2);
});

/** Two gateways on two machines, which share nothing but a Redis. The API takes only the newest of its tokens. */
async function replicas(flags = "", redisSettings = []) {
  const redis = await startRedis(redisSettings);
  const upstream = { valid: 0 };
  const issuer = await serve((_, __, n) => ({
    json: { access_token: `token-${n}`, token_type: "Bearer", expires_in: 3600 },
  }));
  const api = await serve(({ headers }) => ({
    status: headers.authorization === `Bearer token-${upstream.valid}` ? 200 : 401,
    json: {},
  }));
  async function replica() {
    const home = machine();
    Object.assign(home.env, { DEMO_CLIENT_ID: "id", DEMO_CLIENT_SECRET: "client-s3cret" });
    home.write("api.json", openapi({ "GET /bins": {} }));
    printed(await home.reins(`add demo api.json --base-url ${api.url} --token-url ${issuer.url}`));
    return { home, ...(await startGateway(home, "demo", `--redis ${redis.url} ${flags}`)) };
  }
  const [a, b] = await Promise.all([replica(), replica()]);
  const both = (token) => Promise.all([a, b].map(({ outcome }) => outcome("GET /bins", token)));
  return {
    a,
    b,
    both,
    redis,
    api,
    issuer,
    upstream,
    grant: (...rules) => issue(a.home, "demo", "--redis", redis.url, ...rules),
  };
}

test("a token revoked on one replica is refused by the other, which goes on when the first is killed", async () => {
  const { a, b, both, redis, grant } = await replicas();
  const revoked = await grant();
  const kept = await grant();
  expect(await both(revoked.token)).toEqual([200, 200]);
  printed(await a.home.reins(`gateway revoke demo ${revoked.id} --redis ${redis.url}`));
  expect(await both(revoked.token)).toEqual(["revoked_token", "revoked_token"]);
  a.child.kill("SIGKILL");
  await once(a.child, "exit");
  expect(await b.outcome("GET /bins", kept.token)).toBe(200);
  expect(await b.outcome("GET /bins", revoked.token)).toBe("revoked_token");
});

test("replicas share a subject's rate and each renewal of the API's token", async () => {
  const { both, grant, issuer, upstream } = await replicas("--rate-limit 4/h");
  const { token } = await grant();
  expect(await both(token)).toEqual([200, 200]);
  expect(issuer.requests.length).toBe(1);
  upstream.valid++;
  expect(await both(token)).toEqual([200, 200]);
  expect(issuer.requests.length).toBe(2);
  expect(await both(token)).toEqual(["rate_limited", "rate_limited"]);
});

test("a login that is stored on a replica's machine is taken up, and so is the next", async () => {
  const redis = await startRedis();
  const api = await registered(openapi({ "GET /bins": {} }));
  const { outcome } = await startGateway(api, "demo", `--redis ${redis.url}`);
  const { token } = await issue(api, "demo", "--redis", redis.url);
  const sent = () => outcome("GET /bins", token).then(() => api.requests.at(-1).headers.authorization);
  for (const stdin of ["first", "second"]) {
    printed(await api.run("auth login --with-token", { stdin }));
    await expect.poll(sent, { timeout: 10_000 }).toBe(`Bearer ${stdin}`);
  }
});

test("replicas refuse while Redis is frozen or dead, and trust no old token if it comes back empty", async () => {
  const { a, both, redis, grant, api } = await replicas();
  const { token } = await grant();
  const unavailable = ["state_unavailable", "state_unavailable"];
  redis.child.kill("SIGSTOP");
  expect(await both(token)).toEqual(unavailable);
  redis.child.kill("SIGKILL");
  await once(redis.child, "exit");
  expect(await both(token)).toEqual(unavailable);
  expect(await a.outcome("GET /.reins/health")).toBe(503);
  expect(api.requests).toEqual([]);
  expect(errorOf(await a.home.reins(`gateway serve demo --redis ${redis.url}`), 3).subtype).toBe("redis_unavailable");
  expect(errorOf(await a.home.reins(`gateway approvals demo --redis ${redis.url}`), 3).subtype).toBe(
    "redis_unavailable",
  );

  await startRedis([], redis.port);
  await expect.poll(() => both(token), { timeout: 10_000 }).toEqual(["revoked_token", "revoked_token"]);
  expect(await both((await grant()).token)).toEqual([200, 200]);
});

test("revoke fails without --redis on a machine whose tokens replicas accept", async () => {
  const { a, b, both, redis, grant } = await replicas();
  const { id, token } = await grant();
  const results = await Promise.all([a, b].map(({ home }) => home.reins(`gateway revoke demo ${id}`)));
  // Only the replica that gave Redis its key knows the id.
  const subtypes = results.map(({ stderr }) => JSON.parse(stderr).error.subtype);
  expect(subtypes.sort()).toEqual(["redis_required", "unknown_token"]);
  printed(await b.home.reins(`gateway revoke demo ${id} --redis ${redis.url}`));
  expect(await both(token)).toEqual(["revoked_token", "revoked_token"]);
});

test("a Redis that restarts from a snapshot restores no revoked token and no spent approval", async () => {
  const { a, b, both, redis, grant, api } = await replicas();
  await expect.poll(a.stderr).toContain("appendonly yes");
  const person = (line) => a.home.reins(`gateway ${line} --redis ${redis.url}`);
  const revoked = await grant();
  const asking = await grant("--ask", "*");
  await both(asking.token);
  printed(await person(`approve demo ${dataOf(await person("approvals demo"))[0].id}`));
  await redis.snapshot();
  printed(await b.home.reins(`gateway revoke demo ${revoked.id} --redis ${redis.url}`));
  expect(await a.outcome("GET /bins", asking.token)).toBe(200);

  await redis.restart();
  await expect.poll(() => both(revoked.token), { timeout: 10_000 }).toEqual(["revoked_token", "revoked_token"]);
  expect(await both(asking.token)).toEqual(["revoked_token", "revoked_token"]);
  expect(api.requests).toHaveLength(1);
  expect(await both((await grant()).token)).toEqual([200, 200]);
});

test("a Redis with an append-only file keeps tokens, revocations and approvals over a crash", async () => {
  const { a, b, both, redis, grant } = await replicas("", DURABLE);
  const person = (line) => a.home.reins(`gateway ${line} --redis ${redis.url}`);
  const [revoked, kept, asking] = await Promise.all([grant(), grant(), grant("--ask", "*")]);
  await both(asking.token);
  printed(await person(`approve demo ${dataOf(await person("approvals demo"))[0].id}`));
  printed(await person(`revoke demo ${revoked.id}`));
  expect(a.stderr()).toBe("");

  await redis.restart();
  await expect.poll(() => both(kept.token), { timeout: 10_000 }).toEqual([200, 200]);
  expect(await both(revoked.token)).toEqual(["revoked_token", "revoked_token"]);
  expect(await b.outcome("GET /bins", asking.token)).toBe(200);
});
