// The fixture holds the files that Reins 0.1.0 wrote, with dummy secrets. Its gateway tokens were issued with the
// clock set a century ahead, so that they do not expire.
import { expect, test } from "vitest";
import released from "./fixtures/state-0.1.0.json";
import { openapi, param, string } from "./support/documents.ts";
import { startGateway } from "./support/gateway.ts";
import { dataOf, printed } from "./support/outcome.ts";
import { machine, serve } from "./support/process.ts";

/** Since it was registered, the API has gained an operation that would take a stored name. */
const document = openapi(
  {
    "GET /orders listOrders": { parameters: [param("X-Tenant", string, { in: "header" })] },
    "POST /orders/search findOrders": {},
    "GET /orders/search searchOrders": {},
  },
  { components: { securitySchemes: { oauth: { type: "oauth2", flows: {} } } }, security: [{ oauth: [] }] },
);

/** The stored files name their servers, so one loopback proxy answers for all of them. */
async function withReleasedState() {
  const box = machine();
  for (const [name, content] of Object.entries(released.files)) box.home.write(`reins/${name}`, content);
  const proxy = await serve(({ url }) => {
    if (url.endsWith("/token")) return { json: { access_token: "renewed-token", token_type: "bearer" } };
    return { json: url.endsWith("/openapi.json") ? document : [] };
  });
  box.env.HTTP_PROXY = proxy.url;
  const sent = async (line) => {
    printed(await box.reins(line));
    return proxy.requests.at(-1);
  };
  return { box, proxy, sent };
}

test("a registered app keeps its base URL, its variables' prefix and its command names", async () => {
  const { box, sent } = await withReleasedState();
  expect(dataOf(await box.reins("list"))).toMatchObject([{ name: "shop", base_url: "http://api.shop.test/v1" }]);
  box.env.STORE_TOKEN = "variable-token";
  expect(await sent("shop orders get search")).toMatchObject({
    method: "POST",
    url: "http://api.shop.test/v1/orders/search",
    headers: { authorization: "Bearer variable-token" },
  });
});

test("a stored login is renewed with its refresh token, and the stored context is sent", async () => {
  const { proxy, sent } = await withReleasedState();
  const { headers } = await sent("shop orders get orders");
  expect(headers).toMatchObject({ authorization: "Bearer renewed-token", "x-tenant": "acme" });
  const form = new URLSearchParams(proxy.requests.find(({ url }) => url.endsWith("/token")).body);
  expect(Object.fromEntries(form)).toMatchObject({ refresh_token: "dummy-refresh-token", client_id: "dummy-client" });
});

test("the next login needs no flags", async () => {
  const { box } = await withReleasedState();
  const link = new URL(dataOf(await box.reins("shop auth login --no-wait")).verification_uri);
  expect(link.origin + link.pathname).toBe("http://api.shop.test/authorize");
  expect(link.searchParams.get("client_id")).toBe("dummy-client");
});

test("profiles keep their server, token command, login and context", async () => {
  const { sent } = await withReleasedState();
  expect(await sent("shop orders get orders --profile staging")).toMatchObject({
    url: "http://staging.shop.test/v1/orders",
    headers: { authorization: "Bearer dummy-command-token", "x-tenant": "trial" },
  });
  expect((await sent("shop orders get orders --profile second")).headers.authorization).toBe(
    "Bearer dummy-pasted-token",
  );
});

test("a gateway accepts the tokens of its stored key, except those that were revoked", async () => {
  const { box } = await withReleasedState();
  const { outcome } = await startGateway(box, "shop");
  expect(await outcome("GET /orders", released.gatewayTokens.valid)).toBe(200);
  expect(await outcome("GET /orders", released.gatewayTokens.revoked)).toBe("revoked_token");
});
