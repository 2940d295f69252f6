// What a login asks for, the habits of real providers, and logins that need no browser or no base URL.
import { describe, expect, test } from "vitest";
import { defineAuth, defineCommand } from "../src/index.ts";
import { BASE, declared } from "./support/in-process.ts";
import {
  CODE_FLOW,
  DEVICE,
  DEVICE_FLOW,
  ISSUER,
  loginApp,
  METADATA,
  refusal,
  token,
  withFlows,
} from "./support/oauth.ts";
import { dataOf, errorOf, printed } from "./support/outcome.ts";

describe("a login asks for", () => {
  const scoped = withFlows(CODE_FLOW, { security: [{ o: ["bins:read", "bins:write"] }] });
  const env = { DEMO_AUDIENCE: "urn:bins", DEMO_RESOURCE: "https://a.test https://b.test" };
  const RESOURCES = ["https://a.test", "https://b.test"];

  test.each([
    ["the document's scopes", "", {}, "bins:read bins:write"],
    ["the variable's scopes", "", { DEMO_SCOPE: "mine" }, "mine"],
    ["the flag's scopes", "--scope typed", { DEMO_SCOPE: "mine" }, "typed"],
    ["no scope if the flag is empty", "--scope=", {}, null],
  ])("%s", async (_, flags, env, scope) => {
    const { link } = await loginApp(scoped).startCode(flags, { env });
    expect(link.searchParams.get("scope")).toBe(scope);
  });

  test("the document's scopes where defineAuth names none", async () => {
    const auth = defineAuth({ baseUrl: ISSUER, clientId: "cli", endpoints: { token: "/token", device: "/device" } });
    const app = loginApp(scoped, {}, { plugins: [auth] });
    printed(await app.run("auth login"));
    expect(app.askedAt("device")[0].form.get("scope")).toBe("bins:read bins:write");
  });

  test("its audience and resources, and names the resources again at each token request", async () => {
    const app = loginApp(scoped);
    const { link, resume } = await app.startCode("", { env });
    expect(link.searchParams.get("audience")).toBe("urn:bins");
    expect(link.searchParams.getAll("resource")).toEqual(RESOURCES);
    printed(await resume());
    app.rejected.push("access-1");
    await app.run("call me");
    expect(app.askedAt("token").map(({ form }) => form.getAll("resource"))).toEqual([RESOURCES, RESOURCES]);
  });

  test.each([
    ["device", DEVICE_FLOW, "auth login --client-id cli"],
    ["token", { clientCredentials: { tokenUrl: `${ISSUER}/token` } }, "call me"],
  ])("its audience and resources at the %s endpoint", async (name, flows, line) => {
    const app = loginApp(withFlows(flows));
    printed(await app.run(line, { env: { ...env, DEMO_CLIENT_ID: "cli", DEMO_CLIENT_SECRET: "s3cret" } }));
    const [{ form }] = app.askedAt(name);
    expect(form.get("audience")).toBe("urn:bins");
    expect(form.getAll("resource")).toEqual(RESOURCES);
  });
});

describe("providers", () => {
  const WITH_SECRET = ["--client-secret-file -", { stdin: "s3cret" }];

  test("LinkedIn gets the secret in the form, and at once from then on", async () => {
    const granted = token("access-1", { refresh_token: "refresh-1" });
    const app = loginApp(withFlows(CODE_FLOW), {
      token: (form) => (form.has("client_secret") ? granted : refusal("invalid_request")),
    });
    printed(await (await app.startCode(...WITH_SECRET)).resume());
    app.rejected.push("access-1");
    await app.run("call me");
    expect(app.askedAt("token").map(({ form }) => form.has("client_secret"))).toEqual([false, true, true]);
  });

  test("a code that the server refused is not sent twice", async () => {
    const app = loginApp(withFlows(CODE_FLOW), { token: refusal("invalid_grant") });
    errorOf(await (await app.startCode(...WITH_SECRET)).resume(), 3);
    expect(app.askedAt("token")).toHaveLength(1);
  });

  const ENTRA = "https://login.microsoftonline.com";
  const TENANT = "9188040d-6c67-4c5b-b112-36a304b66dad";
  const stating = (issuer) => loginApp(withFlows({}), { "openid-configuration": { json: { ...METADATA, issuer } } });

  test.each([
    ["common", "{tenantid}"],
    ["consumers", TENANT],
  ])("Entra's issuer %s may state its tenant as %s", async (asked, stated) => {
    const { resume } = await stating(`${ENTRA}/${stated}/v2.0`).startCode(`--issuer ${ENTRA}/${asked}/v2.0`);
    printed(await resume(`&iss=${ENTRA}/${TENANT}/v2.0`));
  });

  test.each([`${ENTRA}/{tenantid}/v2.0`, `${ISSUER}/${TENANT}/v2.0`, `${ISSUER}/{tenantid}/other`])(
    "%s does not pass for another server's issuer",
    async (stated) => {
      const result = await stating(stated).run(`auth login --client-id cli --issuer ${ISSUER}/common/v2.0`);
      expect(errorOf(result, 3).message).toMatch("the metadata is that of");
    },
  );

  test.each([
    [`${ISSUER}/authorize`, "consent"],
    [`${ISSUER}/authorize?prompt=select_account`, "select_account"],
    [`${ENTRA}/common/oauth2/v2.0/authorize`, null],
  ])("offline_access at %s gives the prompt %s", async (authorizationUrl, prompt) => {
    const app = loginApp(withFlows({ authorizationCode: { authorizationUrl, tokenUrl: `${ISSUER}/token` } }));
    expect((await app.startCode("--scope offline_access")).link.searchParams.get("prompt")).toBe(prompt);
  });

  test("Entra's authorization_declined is a denial", async () => {
    const app = loginApp(withFlows(DEVICE_FLOW), { token: refusal("authorization_declined") });
    printed(await app.run("auth login --no-wait --client-id cli"));
    expect(errorOf(await app.run("auth login --resume"), 3).subtype).toBe("access_denied");
  });

  test("GitHub's bad_refresh_token ends a login", async () => {
    const granted = token("access-1", { refresh_token: "refresh-1" });
    const app = loginApp(withFlows(CODE_FLOW), {
      token: (form) => (form.has("refresh_token") ? refusal("bad_refresh_token", 200) : granted),
    });
    printed(await (await app.startCode()).resume());
    app.rejected.push("access-1");
    errorOf(await app.run("call me"), 3);
    expect(dataOf(await app.run("auth status")).logged_in).toBe(false);
  });

  test("GitHub's incorrect_client_credentials, with a 200, leads to the secret in the form", async () => {
    const app = loginApp(withFlows(CODE_FLOW), {
      token: (form) => (form.has("client_secret") ? token("access-1") : refusal("incorrect_client_credentials", 200)),
    });
    printed(await (await app.startCode(...WITH_SECRET)).resume());
  });

  test("Google's verification_url is the link", async () => {
    const { verification_uri: verification_url, ...rest } = DEVICE;
    const app = loginApp(withFlows(DEVICE_FLOW), { device: { json: { ...rest, verification_url } } });
    expect(dataOf(await app.run("auth login --no-wait --client-id cli")).verification_uri).toBe(verification_url);
  });
});

describe("oauth2MetadataUrl", () => {
  const document = withFlows(CODE_FLOW, { openapi: "3.2.0", scheme: { oauth2MetadataUrl: `${ISSUER}/metadata` } });

  test("adds the revocation endpoint, and leaves the document's flow in force", async () => {
    const more = { revocation_endpoint: `${ISSUER}/revoke`, device_authorization_endpoint: `${ISSUER}/device` };
    const app = loginApp(document, { metadata: { json: { ...METADATA, ...more } }, revoke: { json: {} } });
    printed(await (await app.startCode()).resume());
    expect(dataOf(await app.run("auth logout")).revoked).toBe(true);
    expect(app.askedAt("device")).toEqual([]);
  });

  test("does not stop a login if it cannot be read", async () => {
    printed(await (await loginApp(document).startCode()).resume());
  });
});

describe("--with-token", () => {
  test("asks on a terminal", async () => {
    const app = loginApp(withFlows({}));
    const result = await app.run("auth login --with-token", { terminal: { answer: "s3cret-typed " } });
    expect(result.stderr).toMatch("Paste the token or API key (it will not be shown)");
    expect((await app.sent("call me")).headers.authorization).toBe("Bearer s3cret-typed");
  });

  test("stores nothing for an empty line", async () => {
    const app = loginApp(withFlows({}));
    const result = await app.run("auth login --with-token --json", { terminal: { answer: "" } });
    expect(result.stderr).toMatch("is empty");
    expect(dataOf(await app.run("auth status")).logged_in).toBe(false);
  });
});

describe("an app with an issuer and no API base URL", () => {
  function createApp() {
    const auth = defineAuth({ baseUrl: ISSUER, clientId: "cli", endpoints: { token: "/token", device: "/device" } });
    const get = (path) => defineCommand({ description: "Get", run: (ctx) => ctx.get(path) });
    const reply = ({ url }) => (url.endsWith("/device") ? { json: DEVICE } : token("access-1"));
    const commands = { me: get("/me"), userinfo: get(`${ISSUER}/userinfo`) };
    return declared({ baseUrl: undefined, envelope: false, plugins: [auth], commands, reply });
  }
  const at = (url) => ({ env: { DEMO_BASE_URL: url } });

  test("logs in, shows its status and logs out", async () => {
    const app = createApp();
    expect(dataOf(await app.run("auth login"))).toEqual({
      logged_in: true,
      source: "login",
      hint: "No API base URL is known yet. Set DEMO_BASE_URL.",
    });
    expect(dataOf(await app.run("auth status")).logged_in).toBe(true);
    expect(dataOf(await app.run("auth logout"))).toMatchObject({ logged_out: true, logged_in: false });
  });

  test("gives its login to the first API that is named, and to no other", async () => {
    const app = createApp();
    printed(await app.run("auth login"));
    expect((await app.sent("me", at(BASE))).headers.authorization).toBe("Bearer access-1");
    expect((await app.sent("me", at("https://other.test"))).headers.authorization).toBeUndefined();
  });

  test("sends its login to the issuer's own origin", async () => {
    const app = createApp();
    printed(await app.run("auth login"));
    expect((await app.sent("userinfo")).headers.authorization).toBe("Bearer access-1");
    expect(dataOf(await app.run("auth status")).sent_to).toBe(ISSUER);
  });
});

test("a login and a pending login in the first stored format still work", async () => {
  const app = loginApp(withFlows(DEVICE_FLOW));
  const parties = { server: { token: `${ISSUER}/token`, issuer: ISSUER }, client: { id: "cli" } };
  const grant = { accessToken: "access-0", refreshToken: "refresh-0", expiresAt: 1, renewAt: 1, parties, account: "a" };
  const pending = { parties, deviceCode: "device-0", interval: 5, expiresAt: Date.now() + 600_000 };
  const key = `${BASE} login`;
  app.write("state/credentials/demo.json", { version: 1, grants: { [key]: grant }, pending: { [key]: pending } });
  printed(await app.run("call me"));
  printed(await app.run("auth login --resume"));
  const sent = app.askedAt("token").map(({ form }) => form.get("refresh_token") ?? form.get("device_code"));
  expect(sent).toEqual(["refresh-0", "device-0"]);
});
