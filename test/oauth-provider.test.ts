// Every flow against a certified OpenID provider, through the built executable.
import { once } from "node:events";
import http from "node:http";
import Provider from "oidc-provider";
import { expect, onTestFinished, test, vi } from "vitest";
import { approve, invitationOf } from "./support/browser.ts";
import { openapi } from "./support/documents.ts";
import { dataOf, errorOf, printed } from "./support/outcome.ts";
import { ended, registered } from "./support/process.ts";

// The provider warns of each development default that it uses.
for (const level of ["info", "warn"]) vi.spyOn(console, level).mockImplementation(() => {});

const ANA = { login: "ana", password: "any" };
const SCOPE = ["--scope", "openid offline_access"];
const SECRET = "s3cret +/:%";
const CLIENTS = [
  {
    client_id: "cli",
    application_type: "native",
    token_endpoint_auth_method: "none",
    grant_types: ["authorization_code", "refresh_token", "urn:ietf:params:oauth:grant-type:device_code"],
    redirect_uris: ["http://127.0.0.1/callback"],
  },
  { client_id: "job-1", client_secret: SECRET, grant_types: ["client_credentials"], response_types: [] },
];

/** An app whose API takes the provider's tokens, and whose document points to it. */
async function setUp() {
  const server = http.createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const on = { enabled: true };
  const provider = new Provider(issuer, {
    clients: CLIENTS,
    features: { deviceFlow: on, clientCredentials: on, registration: on, revocation: on },
    rotateRefreshToken: true,
  });
  server.on("request", provider.callback());
  const grants = [];
  provider.on("grant.success", ({ oidc }) => grants.push(oidc.params.grant_type.split(":").at(-1)));

  const find = async (token) => (await provider.AccessToken.find(token)) ?? provider.ClientCredentials.find(token);
  const scheme = { type: "openIdConnect", openIdConnectUrl: `${issuer}/.well-known/openid-configuration` };
  const document = openapi({ "GET /me me": {} }, { components: { securitySchemes: { scheme } } });
  const app = await registered(document, async ({ headers }) => {
    const token = await find(headers.authorization?.slice(7) ?? "none");
    return token ? { json: { who: token.accountId ?? token.clientId } } : { status: 401, json: {} };
  });
  const lastToken = () => find(app.requests.at(-1).headers.authorization.slice(7));
  const who = async (options?) => dataOf(await app.run("call me", options)).who;
  return { ...app, issuer, provider, grants, lastToken, who };
}

test("a registered client logs in by device, rotates its refresh token, and is revoked", async () => {
  const { run, who, grants, lastToken, provider, home } = await setUp();
  expect(errorOf(await run("auth login"), 3).hint).toBe("reins demo auth register");
  expect(dataOf(await run(["auth", "register", ...SCOPE])).flow).toBe("device");

  const invitation = dataOf(await run("auth login --no-wait"));
  await approve(invitation.verification_uri_complete, ANA);
  expect(dataOf(await run("auth login --resume"))).toMatchObject({ logged_in: true, source: "login" });

  for (const _ of [1, 2]) {
    await who();
    await (await lastToken()).destroy();
  }
  expect(await who()).toBe("ana");
  expect(grants).toEqual(["device_code", "refresh_token", "refresh_token"]);

  const [{ refreshToken }] = Object.values(
    JSON.parse(home.read("reins/config/apps/demo/credentials/demo.json")).grants,
  );
  expect(await provider.RefreshToken.find(refreshToken)).toBeDefined();
  expect(dataOf(await run("auth logout"))).toMatchObject({ logged_out: true, revoked: true, logged_in: false });
  expect(await provider.RefreshToken.find(refreshToken)).toBeUndefined();
  expect(await lastToken()).toBeUndefined();
});

test.each([
  ["at the loopback address", (address) => fetch(address)],
  ["pasted back", (address, child) => child.stdin.write(`${address}\n`)],
])("an authorization code arrives %s", async (_, deliver) => {
  const { startDemo, who, issuer } = await setUp();
  const child = startDemo([
    "auth",
    "login",
    "--issuer",
    issuer,
    "--client-id",
    "cli",
    "--flow",
    "authorization_code",
    ...SCOPE,
  ]);
  const result = ended(child);
  const address = await approve((await invitationOf(child)).verification_uri, ANA);
  expect((await fetch(address.replace("state=", "state=x"))).status).toBe(400);
  child.stdin.write(`${new URL(address).searchParams.get("code")}\n`);
  expect(`${await once(child.stderr, "data")}`).toMatch("Paste the whole address");
  await deliver(address, child);
  printed(await result);
  expect(await who()).toBe("ana");
});

test("an authorization code login starts in one call and ends in another", async () => {
  const { run, who } = await setUp();
  printed(await run(["auth", "register", "--flow", "authorization_code", ...SCOPE]));
  const address = await approve(dataOf(await run("auth login --no-wait")).verification_uri, ANA);
  expect(errorOf(await run("auth login --resume"), 3).hint).toMatch("--callback URL");
  const resume = (url) => run(["auth", "login", "--resume", "--callback", url]);
  expect(errorOf(await resume(address.replace("state=", "state=x")), 3).subtype).toBe("invalid_callback");
  expect(errorOf(await resume(address.replace(/&?iss=[^&]*/, "")), 3).message).toMatch('no "iss"');
  printed(await resume(address));
  expect(await who()).toBe("ana");
});

test("client credentials are fetched once, and again when the token is gone", async () => {
  const { run, who, grants, lastToken } = await setUp();
  const options = { env: { DEMO_CLIENT_ID: "job-1", DEMO_CLIENT_SECRET: SECRET } };
  for (const _ of [1, 2]) expect(await who(options)).toBe("job-1");
  expect(grants).toHaveLength(1);
  await (await lastToken()).destroy();
  expect(await who(options)).toBe("job-1");
  expect(grants).toHaveLength(2);
  const wrong = await run("call me", { env: { ...options.env, DEMO_CLIENT_SECRET: "wrong" } });
  expect(errorOf(wrong, 3)).toMatchObject({ subtype: "token_request_failed", body: { error: "invalid_client" } });
});
