// What servers do wrong, and what many processes do at once.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import https from "node:https";
import { describe, expect, test } from "vitest";
import { defineAuth } from "../src/index.ts";
import { folder } from "./support/folder.ts";
import { BASE, generated } from "./support/in-process.ts";
import { DEVICE, ISSUER, pass, refusal, token, withFlows } from "./support/oauth.ts";
import { dataOf, errorOf, jsonLines, printed } from "./support/outcome.ts";
import { ended, registered, serve } from "./support/process.ts";

const CLIENT = { env: { DEMO_CLIENT_ID: "my-id", DEMO_CLIENT_SECRET: "s3cret" } };

/** An app whose token endpoint gives `answers` in turn, and whose API takes any token but those in `rejected`. */
function scripted(options, answers, more?) {
  const asked = [];
  const rejected = [];
  function reply({ url, headers, body }) {
    if (url === `${BASE}/me`) {
      const bearer = headers.authorization?.slice(7);
      return bearer && !rejected.includes(bearer) ? { json: {} } : { status: 401, json: {} };
    }
    if (url.endsWith("/device")) return { json: DEVICE };
    asked.push({ url, authorization: headers.authorization, ...Object.fromEntries(new URLSearchParams(body)) });
    return answers.shift();
  }
  const auth = defineAuth({
    baseUrl: ISSUER,
    clientId: "cli",
    endpoints: { token: "/token", device: "device" },
    ...options,
  });
  const app = generated(withFlows({}), { plugins: [auth], reply, ...more });
  /** The token with which a call succeeds. */
  async function bearer(options?) {
    const result = await app.run("call me", options);
    printed(result);
    return result.requests.at(-1).headers.authorization.slice(7);
  }
  return { ...app, asked, rejected, bearer };
}

describe("a login", () => {
  const first = token("a1", { refresh_token: "s3cret-r1", expires_in: "3600", scope: ["odd"], id_token: "odd" });

  test("waits through pending, slow_down and an outage", async () => {
    const app = scripted({}, [refusal("authorization_pending", 200), refusal("slow_down"), { status: 503 }, first]);
    const result = await app.run("auth login");
    expect(dataOf(result).logged_in).toBe(true);
    expect(JSON.parse(result.stderr).notice.user_code).toBe("WXYZ");
    expect(await app.bearer()).toBe("a1");
  });

  test.each(["access_denied", "expired_token"])("ends at %s", async (error) => {
    const app = scripted({}, [refusal(error)]);
    expect(dataOf(await app.run("auth login --no-wait")).verification_uri_complete).toBe(DEVICE.verification_uri);
    expect(errorOf(await app.run("auth login --resume"), 3)).toMatchObject({ subtype: error, hint: "demo auth login" });
  });

  test("is renewed before it expires, and keeps a refresh token that is not replaced", async () => {
    const app = scripted({}, [first, token("a2"), token("a3", { refresh_token: null })]);
    printed(await app.run("auth login"));
    pass(3570);
    expect(await app.bearer()).toBe("a2");
    pass(100_000);
    expect(await app.bearer()).toBe("a2");
    app.rejected.push("a2");
    expect(await app.bearer()).toBe("a3");
    expect(app.asked.slice(1).map((form) => form.refresh_token)).toEqual(["s3cret-r1", "s3cret-r1"]);
  });

  test("outlasts every failure but invalid_grant", async () => {
    const echo = { status: 400, json: { error: "invalid_request", error_description: "s3cret-r1?" } };
    const app = scripted({}, [first, { status: 503 }, echo, { body: "<html>" }, refusal("invalid_grant")]);
    printed(await app.run("auth login"));
    pass(3570);
    expect(await app.bearer()).toBe("a1");
    pass(60);
    for (const isKept of [true, true, false]) {
      const error = errorOf(await app.run("call me"), 3);
      expect(error.subtype).toBe("token_request_failed");
      expect(JSON.stringify(error)).not.toMatch("s3cret");
      expect(dataOf(await app.run("auth status")).logged_in).toBe(isKept);
    }
  });

  test("is saved if --max-time runs out during its refresh, and the call is not sent", async () => {
    const late = {
      get json() {
        pass(11);
        return { access_token: "a2" };
      },
    };
    const app = scripted({}, [token("a1", { refresh_token: "s3cret-r1", expires_in: 0 }), late]);
    printed(await app.run("auth login"));
    const result = await app.run("call me --max-time 10");
    expect(errorOf(result, 4).subtype).toBe("timeout");
    expect(result.requests.map(({ url }) => url)).toEqual([`${ISSUER}/token`]);
    expect(await app.bearer()).toBe("a2");
  });

  test("is forgotten even if it cannot be revoked", async () => {
    const app = scripted({ endpoints: { token: "/token", device: "/device", revocation: "/revoke" } }, [
      first,
      { status: 500 },
    ]);
    printed(await app.run("auth login"));
    expect(dataOf(await app.run("auth logout"))).toMatchObject({
      revoked: false,
      logged_in: false,
      warning: expect.stringContaining("500"),
    });
  });

  test("at an issuer from a flag gets no secret from the variables", async () => {
    const metadata = {
      issuer: "https://other.test",
      token_endpoint: `${ISSUER}/token`,
      device_authorization_endpoint: `${ISSUER}/device`,
    };
    const app = scripted({}, [{ status: 404 }, { json: metadata }, { json: metadata }]);
    const result = await app.run("auth login --no-wait --issuer https://other.test", CLIENT);
    printed(result);
    expect(result.requests.at(-1)).toMatchObject({ body: "client_id=my-id" });
    expect(result.requests.at(-1).headers.authorization).toBeUndefined();
    expect(errorOf(await app.run("auth login --issuer https://third.test"), 3).message).toMatch(
      "that of https://other.test",
    );
  });
});

describe("client credentials", () => {
  test("go in a Basic header, and in the form if that is refused", async () => {
    const app = scripted({ scope: "read" }, [refusal("invalid_client", 401), token("a1")]);
    expect(await app.bearer(CLIENT)).toBe("a1");
    expect(app.asked).toMatchObject([
      { authorization: `Basic ${btoa("my-id:s3cret")}`, scope: "read" },
      { authorization: undefined, client_secret: "s3cret" },
    ]);
  });

  test("pass read-only mode, show in a trace, and are hidden from plugins and previews", async () => {
    const seen = [];
    const auth = defineAuth({ baseUrl: ISSUER, endpoints: { token: "/token" } });
    const spy = { name: "spy", observeRequest: (_, { url }) => void seen.push(url) };
    const app = scripted({}, [token("s3cret-a1")], { readOnly: true, plugins: [auth, spy] });
    expect((await app.run("call me --dry-run", CLIENT)).requests).toEqual([]);
    const { stderr } = await app.run("call me --trace", CLIENT);
    expect(jsonLines(stderr).flatMap(({ url }) => url ?? [])).toEqual([`${ISSUER}/token`, `${BASE}/me`]);
    expect(stderr).not.toMatch("s3cret");
    expect(seen).toEqual([`${BASE}/me`]);
  });

  test("follow no redirect to another origin", async () => {
    const app = scripted({ clientAuth: "post" }, [{ status: 307, headers: { location: "https://other.test/token" } }]);
    expect(errorOf(await app.run("call me", CLIENT), 3).message).toMatch("redirected to https://other.test");
    expect(app.asked).toHaveLength(1);
  });

  test("do not go to a plain http URL that only the document names", async () => {
    const app = generated(withFlows({ clientCredentials: { tokenUrl: "http://id.test/token" } }));
    expect((await app.refused("call me", 3, CLIENT)).subtype).toBe("insecure_url");
  });

  test("reach a token endpoint whose certificate is from the app's private authority", async () => {
    const { dir, read } = folder();
    const options = "req -x509 -newkey ed25519 -nodes -subj /CN=id -addext subjectAltName=IP:127.0.0.1";
    execFileSync("openssl", `${options} -keyout key.pem -out cert.pem`.split(" "), { cwd: dir, stdio: "ignore" });
    const create = (listener) => https.createServer({ key: read("key.pem"), cert: read("cert.pem") }, listener);
    const issuer = await serve(() => token("access-1"), create);
    const tokenUrl = `${issuer.url.replace("http:", "https:")}/token`;
    const app = await registered(withFlows({ clientCredentials: { tokenUrl } }));
    printed(await app.run("call me", { env: { ...CLIENT.env, DEMO_CA_CERT: `${dir}/cert.pem` } }));
    expect(app.requests.at(-1).headers.authorization).toBe("Bearer access-1");
  });

  test("work where no token can be stored", async () => {
    const app = scripted({}, [token("a1")]);
    app.write("state/credentials", "a file where the folder would be");
    expect(await app.bearer(CLIENT)).toBe("a1");
  });

  test("are fetched and renewed once for a whole batch", async () => {
    const app = scripted({}, [token("a1"), token("a2")]);
    app.rejected.push("a1");
    const stdin = '{"argv":["call","me"]}\n'.repeat(8);
    const lines = jsonLines(printed(await app.run("batch --input-file - --concurrency 8", { ...CLIENT, stdin })));
    expect(lines.map(({ ok }) => ok)).toEqual(Array(8).fill(true));
    expect(app.asked).toHaveLength(2);
  });
});

describe("processes that share a login", () => {
  /** A login whose first token has expired. `server.hold` may keep a refresh from being answered. */
  async function expiredLogin() {
    const server = { refreshes: 0, hold: undefined, life: 3600 };
    const flows = { deviceAuthorization: { tokenUrl: "/token", deviceAuthorizationUrl: "/device" } };
    const app = await registered(withFlows(flows), async ({ url, body, headers }) => {
      if (url === "/device") return { json: DEVICE };
      if (url === "/me") return { json: { generation: Number(headers.authorization.slice("Bearer a".length)) } };
      if (!body.includes("refresh_token")) return token("a0", { refresh_token: "r0", expires_in: 0 });
      if (server.hold) return void server.hold();
      await server.delay?.();
      return token(`a${++server.refreshes}`, { refresh_token: `r${server.refreshes}`, expires_in: server.life });
    });
    printed(await app.run("auth login --no-wait --client-id cli"));
    printed(await app.run("auth login --resume"));
    const many = (length) =>
      Promise.all(Array.from({ length }, async () => dataOf(await app.run("call me")).generation));
    return { ...app, server, many, folder: `${app.home.dir}/reins/config/apps/demo/credentials` };
  }

  test("make one refresh among fifty", async () => {
    const { many, server } = await expiredLogin();
    expect(await many(50)).toEqual(Array(50).fill(1));
    expect(server.refreshes).toBe(1);
  });

  test.each([
    ["SIGINT", { exitCode: 130, signalCode: null }],
    ["SIGTERM", { exitCode: null, signalCode: "SIGTERM" }],
  ])("save a refresh that is under way at %s, and send nothing more", async (signal, ending) => {
    const { startDemo, many, server, requests, write } = await expiredLogin();
    // It reports the signal's arrival without becoming one of its listeners.
    const reporter = write(
      "report.cjs",
      `const { prependListener } = process;
      process.prependListener = function (name, listener) {
        const reporting = (...args) => (require("node:fs").writeSync(2, "received"), listener(...args));
        return prependListener.call(this, name, Object.assign(reporting, { listener }));
      };`,
    );
    const child = startDemo("call me", { env: { NODE_OPTIONS: `--require ${reporter}` } });
    server.delay = () => {
      child.kill(signal);
      return once(child.stderr, "data");
    };
    await once(child, "exit");
    expect({ exitCode: child.exitCode, signalCode: child.signalCode }).toEqual(ending);
    expect(requests.map(({ url }) => url)).not.toContain("/me");
    expect(await many(1)).toEqual([1]);
  });

  /** Stands for the time that a dead holder's lock takes to go stale. */
  const age = (folder) => fs.existsSync(`${folder}/demo.json.lock`) && fs.utimesSync(`${folder}/demo.json.lock`, 1, 1);

  test("make one refresh after the lock's holder was killed", async () => {
    const { startDemo, many, server, folder } = await expiredLogin();
    const holder = startDemo("call me");
    server.hold = () => holder.kill("SIGKILL");
    await once(holder, "close");
    server.hold = undefined;
    expect(age(folder)).not.toBe(false);
    expect(await many(12)).toEqual(Array(12).fill(1));
  });

  test("leave a readable store, at whichever change to a file one is killed", async () => {
    const { startDemo, run, write, server, folder } = await expiredLogin();
    server.life = 0;
    const killer = write(
      "kill.cjs",
      `const fs = require("node:fs");
      let left = Number(process.env.STEPS);
      for (const name of ["mkdir", "utimes", "openSync", "writeSync", "fsyncSync", "chmodSync", "renameSync", "rmdir"]) {
        const real = fs[name];
        fs[name] = (...args) => {
          const isStep = typeof args[0] === "number" || String(args[0]).includes("credentials");
          if (isStep && left-- === 0) process.kill(process.pid, "SIGKILL");
          return real(...args);
        };
      }`,
    );
    let steps = 0;
    const dies = async () =>
      (await ended(startDemo("call me", { env: { NODE_OPTIONS: `--require ${killer}`, STEPS: `${steps}` } })))
        .exitCode === null;
    for (; await dies(); steps++) {
      expect(dataOf(await run("auth status")).logged_in).toBe(true);
      age(folder);
    }
    expect(steps).toBeGreaterThan(5);
    expect(dataOf(await run("call me")).generation).toBe(server.refreshes);
  });
});
