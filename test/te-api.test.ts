import path from "node:path";
import { expect, test } from "vitest";
import { integer, openapi, param, record, string, takes } from "./support/documents.ts";
import { dataOf, errorOf, printed } from "./support/outcome.ts";
import { machine, ROOT, serve } from "./support/process.ts";

const tagged = (tag, more?) => ({ tags: [tag], ...more });
const document = openapi(
  {
    "GET /v1/companies/current_user/ v1_companies_current_user_retrieve": tagged("companies"),
    "GET /v1/companies/{company_id}/sites/ v1_companies_sites_list": tagged("companies"),
    "POST /v1/companies/{company_id}/sites/ v1_companies_sites_create": tagged(
      "companies",
      takes(record({ url: string })),
    ),
    "DELETE /v1/companies/{company_id}/sites/{id}/ v1_companies_sites_destroy": tagged("companies"),
    "GET /v2/statistics/{company_id}/delivery/ v2_statistics_delivery_retrieve": tagged("statistics", {
      parameters: [param("filters", { type: "object" }), param("status", integer)],
    }),
  },
  { components: { securitySchemes: { oauth2: { type: "oauth2", flows: {} } } }, security: [{ oauth2: [] }] },
);
const CLIENT = { TRANSPARENT_CLIENT_ID: "client-1", TRANSPARENT_CLIENT_SECRET: "s3cret+/=" };
const TOKEN_PATH = "/v1/oauth2/access_token/";

/** A stand-in that echoes each call, and answers with the status that the query asks for. */
async function standIn(schemaStatus = 200) {
  const api = await serve(({ method, url, headers, body }) => {
    if (url === TOKEN_PATH) {
      const form = new URLSearchParams(body);
      return form.get("client_secret") === CLIENT.TRANSPARENT_CLIENT_SECRET && !headers.authorization
        ? { json: { access_token: `for-${form.get("client_id")}`, expires_in: 36000 } }
        : { status: 401, json: { error: "invalid_client" } };
    }
    if (!headers.authorization?.startsWith("Bearer for-")) return { status: 401, json: { detail: "No credentials." } };
    if (url === "/schema") return { status: schemaStatus, json: document };
    return { status: Number(/status=(\d+)/.exec(url)?.[1] ?? 200), json: { method, url: decodeURIComponent(url) } };
  });
  const box = machine();
  // Every run has this, so none can reach the real API.
  box.home.write(".env", `TRANSPARENT_API_URL=${api.url}\n`);
  const runner =
    (bin) =>
    (line, env: object = CLIENT) =>
      box.exec([process.execPath, path.join(ROOT, `examples/te-api/${bin}.mjs`), ...line.split(" ")], { env });
  const count = (url) => api.requests.filter((request) => request.url === url).length;
  return { ...box, api, count, run: runner("te-api"), readOnly: runner("te-api-ro") };
}

test("the first run fetches a token and the document, and later runs neither", async () => {
  const { run, readOnly, count } = await standIn();
  const reply = { method: "GET", url: "/v1/companies/current_user/" };
  expect(dataOf(await run("companies get current-user"))).toEqual(reply);
  expect(dataOf(await readOnly("companies get current-user"))).toEqual(reply);
  expect(count(TOKEN_PATH)).toBe(1);
  expect(count("/schema")).toBe(1);

  printed(await run("companies get current-user", { ...CLIENT, TRANSPARENT_CLIENT_ID: "client-2" }));
  expect(count(TOKEN_PATH)).toBe(2);
  expect(count("/schema")).toBe(2);
  expect(dataOf(await run("login")).logged_in).toBe(true);
  expect(dataOf(await run("build")).commands).toBe(5);
  expect(count(TOKEN_PATH)).toBe(3);
  expect(count("/schema")).toBe(3);
});

test("the company comes from the flag, the variable or set-company", async () => {
  const { run, readOnly } = await standIn();
  const company = async (flags, env?) => dataOf(await run(`companies get sites${flags}`, env)).url.split("/")[3];
  printed(await readOnly("set-company 7"));
  expect(dataOf(await run("show-context"))).toEqual({ company_id: "7" });
  const env = { ...CLIENT, TRANSPARENT_COMPANY_ID: "8" };
  expect(await company("")).toBe("7");
  expect(await company("", env)).toBe("8");
  expect(await company(" --company-id 9", env)).toBe("9");
  printed(await run("clear-company"));
  errorOf(await run("companies get sites"), 2);
});

test("scripts keep their flags, formats and unconfirmed deletes", async () => {
  const { run, readOnly, write } = await standIn();
  const env = { ...CLIENT, TRANSPARENT_COMPANY_ID: "7" };
  write("query.json", { filters: { vhost: ["a"] } });
  expect(dataOf(await run("statistics get delivery --file query.json", env)).url).toMatch('?filters={"vhost":["a"]}');
  expect(dataOf(await run("companies delete sites 3", env)).method).toBe("DELETE");
  errorOf(await readOnly("companies delete sites 3", env), 6);
  expect(printed(await run("show-context", { ...env, TE_API_OUTPUT: "pretty" }))).toBe('{\n  "company_id": "7"\n}\n');
  expect(printed(await run("--help", {}))).toMatch(/set-company +Alias for: context set company_id/);
});

test("exit codes are 1 for the API's errors, 2 for usage and 3 for no API or no token", async () => {
  const { run, api } = await standIn();
  const call = "statistics get delivery --company-id 7";
  for (const status of [401, 403, 404, 500])
    expect(errorOf(await run(`${call} --status ${status}`), 1).status).toBe(status);
  errorOf(await run(`${call} --nonsense`), 2);
  expect(errorOf(await run(call, {}), 3).hint).toMatch("Set TRANSPARENT_CLIENT_ID and TRANSPARENT_CLIENT_SECRET");
  expect(errorOf(await run(call, { ...CLIENT, TRANSPARENT_CLIENT_SECRET: "wrong" }), 3).subtype).toBe(
    "token_request_failed",
  );
  api.close();
  expect(errorOf(await run(call), 3).type).toBe("network");
});

test("a URL in ./.env gets only the client from that file", async () => {
  const { run, write, api } = await standIn();
  write(".env", `TRANSPARENT_API_URL=${api.url}\nTRANSPARENT_CLIENT_ID=local\n`);
  expect(errorOf(await run("companies get current-user"), 3).hint).toMatch("only credentials from that file");
  expect(api.requests).toEqual([]);
  write(".env", `TRANSPARENT_API_URL=${api.url}\nTRANSPARENT_CLIENT_ID=local\nTRANSPARENT_CLIENT_SECRET=s3cret+/=`);
  printed(await run("companies get current-user"));
  expect(api.requests.at(-1).headers.authorization).toBe("Bearer for-local");
});

test.each([404, 500])("a %i for the document exits 1 too", async (status) => {
  const { run } = await standIn(status);
  expect(errorOf(await run("companies get current-user"), 1).status).toBe(status);
});

test("an alias's help has its own usage", async () => {
  const { run } = await standIn();
  for (const line of ["set-company --help", "help set-company"])
    expect(printed(await run(line))).toContain("Usage: te-api set-company <value>\n");
});
