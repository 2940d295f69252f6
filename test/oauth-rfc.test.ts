// Each MUST that RFC 8628 and RFC 9207 put on a client, by its section.
import { describe, expect, test } from "vitest";
import { awaitDevice } from "../src/auth/oauth/flows.ts";
import { NetworkError } from "../src/base/errors.ts";
import { createSecrets } from "../src/base/secrets.ts";
import {
  CODE_FLOW,
  DEVICE,
  DEVICE_FLOW,
  ISSUER,
  loginApp,
  METADATA,
  pass,
  refusal,
  token,
  withFlows,
} from "./support/oauth.ts";
import { dataOf, errorOf, printed } from "./support/outcome.ts";

describe("RFC 8628, the device flow", () => {
  const START = "auth login --no-wait --client-id cli";
  const RESUME = "auth login --resume";
  const deviceApp = (endpoints?) => loginApp(withFlows(DEVICE_FLOW), endpoints);
  const PENDING = refusal("authorization_pending");

  /** The waits, in seconds, and the polls of a login that gets `answers` in turn. */
  async function poll(answers, { interval = 2, seconds = 600 } = {}) {
    const events = [];
    const host = {
      sleep: async (milliseconds) => void events.push(Math.round(milliseconds / 1000)),
      async transport() {
        events.push("poll");
        const answer = answers.shift();
        if (answer instanceof Error) throw answer;
        const { status = 200, headers = {}, json } = answer;
        return { status, headers, body: [Buffer.from(JSON.stringify(json ?? ""))] };
      },
    };
    const context = {
      host,
      tlsFor: async () => undefined,
      bin: "demo",
      secrets: createSecrets(),
      watch: { limits: { idle: 1000 } },
    };
    const parties = { server: { token: `${ISSUER}/token` }, client: { id: "cli" } };
    pass(0);
    const login = { parties, deviceCode: "device-1", interval };
    const error = await awaitDevice(context, login, Date.now() + seconds * 1000).then(
      () => undefined,
      (thrown) => thrown,
    );
    return { events, error };
  }

  test("3.1: the request is a form, with no empty or repeated parameter", async () => {
    const app = deviceApp();
    printed(await app.run(`${START} --scope=`));
    const [{ headers, form }] = app.askedAt("device");
    expect(headers["content-type"]).toMatch("application/x-www-form-urlencoded");
    expect(`${form}`).toBe("client_id=cli");
  });

  test("3.1: plain http is refused, even where the user typed it", async () => {
    const issuer = "http://id.test";
    const metadata = { issuer, token_endpoint: `${issuer}/token`, device_authorization_endpoint: `${issuer}/device` };
    const app = deviceApp({ "openid-configuration": { json: metadata } });
    expect(errorOf(await app.run(`${START} --issuer ${issuer}`), 3).subtype).toBe("insecure_url");
    expect(app.askedAt("device")).toEqual([]);
  });

  test("3.1 and 3.4: a confidential client authenticates at both endpoints", async () => {
    const app = deviceApp();
    printed(await app.run(`${START} --client-secret-file -`, { stdin: "s3cret" }));
    printed(await app.run(RESUME));
    for (const name of ["device", "token"])
      expect(app.askedAt(name)[0].headers.authorization).toBe(`Basic ${btoa("cli:s3cret")}`);
  });

  test("3.2: the interval is 5 seconds where the server names none", async () => {
    const app = deviceApp({ token: PENDING });
    printed(await app.run(START));
    expect(errorOf(await app.run(RESUME), 3).retry_after).toBe(5);
  });

  test("3.3.1: the user code is shown beside a complete link, and the device code is not", async () => {
    const app = deviceApp({ device: { json: { ...DEVICE, verification_uri_complete: `${ISSUER}/go/7` } } });
    const { stderr } = await app.run("auth login --client-id cli --no-browser", { terminal: {} });
    expect(stderr).toMatch(`${ISSUER}/go/7`);
    expect(stderr).toMatch("Its code is WXYZ.");
    expect(stderr).not.toMatch(DEVICE.device_code);
  });

  test("3.4: the token request names the grant type, the device code and the client", async () => {
    const app = deviceApp();
    printed(await app.run("auth login --client-id cli"));
    expect(Object.fromEntries(app.askedAt("token")[0].form)).toEqual({
      grant_type: "urn:ietf:params:oauth:grant-type:device_code",
      device_code: DEVICE.device_code,
      client_id: "cli",
    });
  });

  test("3.5: each poll waits for the interval", async () => {
    expect((await poll([PENDING, token("access-1")])).events).toEqual([2, "poll", 2, "poll"]);
  });

  test("3.5: there is no early last poll when time runs out", async () => {
    const { events, error } = await poll([PENDING], { seconds: 3 });
    expect(events).toEqual([2, "poll", 1]);
    expect(error.subtype).toBe("expired_token");
  });

  test("3.5: slow_down adds 5 seconds to every later wait", async () => {
    const { events } = await poll([refusal("slow_down", 429), PENDING, token("access-1")]);
    expect(events).toEqual([2, "poll", 7, "poll", 7, "poll"]);
  });

  test("3.5: a timeout or an outage doubles the interval, and is not retried sooner", async () => {
    const timeout = new NetworkError({ subtype: "timeout", message: "Timed out.", retryable: true });
    const busy = { status: 503, headers: { "retry-after": "1" } };
    expect((await poll([timeout, busy, token("access-1")])).events).toEqual([2, "poll", 4, "poll", 8, "poll"]);
  });

  test.each([
    refusal("access_denied"),
    refusal("expired_token"),
    refusal("invalid_client", 401),
    refusal("server_error", 500),
  ])("3.5: polling stops at $json.error", async (answer) => {
    const { events, error } = await poll([answer, token("access-1")]);
    expect(events).toEqual([2, "poll"]);
    expect(error.type).toBe("authentication");
  });

  test("3.5: --resume keeps the interval and each slow_down from one process to the next", async () => {
    const app = deviceApp({ token: refusal("slow_down") });
    pass(0);
    printed(await app.run(START));
    expect(errorOf(await app.run(RESUME), 3).retry_after).toBe(10);
    pass(1);
    expect(errorOf(await app.run(RESUME), 3)).toMatchObject({ subtype: "authorization_pending", retry_after: 9 });
    expect(app.askedAt("token")).toHaveLength(1);
    pass(9);
    expect(errorOf(await app.run(RESUME), 3).retry_after).toBe(15);
  });

  test("3.5: --resume does not poll again after an error", async () => {
    const app = deviceApp({ token: refusal("access_denied") });
    printed(await app.run(START));
    expect(errorOf(await app.run(RESUME), 3).subtype).toBe("access_denied");
    expect(errorOf(await app.run(RESUME), 3).subtype).toBe("no_pending_login");
  });
});

describe("RFC 9207, the issuer of an authorization response", () => {
  const iss = (issuer) => `&iss=${encodeURIComponent(issuer)}`;
  const SUPPORTED = { ...METADATA, authorization_response_iss_parameter_supported: true };

  async function startWith(metadata) {
    const app = loginApp(withFlows({}), { "openid-configuration": { json: metadata } });
    return { app, ...(await app.startCode(`--issuer ${ISSUER}`)) };
  }

  async function expectRejected(app, result) {
    expect(errorOf(await result, 3).subtype).toBe("invalid_callback");
    expect(app.askedAt("token")).toEqual([]);
  }

  test("2.4: iss is decoded, and compared with the metadata's issuer", async () => {
    const { resume } = await startWith(SUPPORTED);
    expect(dataOf(await resume(iss(ISSUER))).logged_in).toBe(true);
  });

  test.each(["https://other.test", `${ISSUER}/`, "https://ID.test", ""])(
    "2.4: the comparison is of strings, so %j is rejected before the code is sent",
    async (issuer) => {
      const { app, resume } = await startWith(METADATA);
      await expectRejected(app, resume(iss(issuer)));
    },
  );

  test("2.4: an error from another issuer is not taken for the server's", async () => {
    const { app, resume } = await startWith(SUPPORTED);
    await expectRejected(app, resume(`&error=access_denied${iss("https://other.test")}`));
    expect(errorOf(await resume(`&error=access_denied${iss(ISSUER)}`), 3).subtype).toBe("access_denied");
  });

  test("2.4: a response without iss is rejected, in a later process too, if the server supports it", async () => {
    const { app, resume } = await startWith(SUPPORTED);
    await expectRejected(app, resume());
  });

  test("2.4: a response without iss is accepted from any other server", async () => {
    printed(await (await startWith(METADATA)).resume());
  });

  test.each(["https://other.test", `${ISSUER}/other-realm`, "not a URL"])(
    "2.4: with no metadata, %s is rejected, since the token endpoint is not its own",
    async (issuer) => {
      const app = loginApp(withFlows(CODE_FLOW));
      const { resume } = await app.startCode();
      await expectRejected(app, resume(iss(issuer)));
      printed(await resume(iss(ISSUER)));
    },
  );

  test.each([
    ["https://tokens.test/token", 0],
    ["https://other.test/token", 3],
  ])("2.4: a token endpoint elsewhere, %s, must be in the issuer's own metadata", async (tokenUrl, exitCode) => {
    const flows = { authorizationCode: { ...CODE_FLOW.authorizationCode, tokenUrl } };
    const metadata = { ...METADATA, token_endpoint: "https://tokens.test/token" };
    const app = loginApp(withFlows(flows), { "openid-configuration": { json: metadata } });
    expect((await (await app.startCode()).resume(iss(ISSUER))).exitCode).toBe(exitCode);
  });

  test("4: a server cannot use another's issuer identifier", async () => {
    const borrowed = { ...METADATA, token_endpoint: "https://other.test/token" };
    const scheme = { oauth2MetadataUrl: "https://other.test/metadata" };
    const app = loginApp(withFlows({}, { scheme }), { metadata: { json: borrowed } });
    await expectRejected(app, (await app.startCode()).resume(iss(ISSUER)));
  });

  test("4: a response with two issuers is rejected", async () => {
    const { app, resume } = await startWith(SUPPORTED);
    await expectRejected(app, resume(iss(ISSUER) + iss("https://other.test")));
  });
});
