import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { expect, inject, test } from "vitest";
import { dataOf, errorOf, printed } from "../support/outcome.ts";
import { machine } from "../support/process.ts";

const { url, token, user } = inject("gitea");
const listHeaders = (headers) => [...new Headers(headers)].map(([name, value]) => ({ name, value }));

/** Makes real calls, and keeps each as an entry of a HAR. */
function createRecorder() {
  const entries = [];
  async function send(method, address, json?) {
    const headers = { authorization: `token ${token}`, ...(json && { "content-type": "application/json" }) };
    const body = json && JSON.stringify(json);
    const response = await fetch(url + address, { method, headers, body });
    expect(response.ok, `${method} ${address}`).toBe(true);
    const postData = body && { mimeType: "application/json", text: body };
    const content = { mimeType: response.headers.get("content-type") ?? "", text: await response.text() };
    entries.push({
      request: { method, url: url + address, headers: listHeaders(headers), postData },
      response: { status: response.status, headers: listHeaders(response.headers), content },
    });
  }
  return { entries, send };
}

test("recorded calls to Gitea become a CLI that does the same work on other data", async () => {
  // Letters alone, so that only the replies show these names to be values.
  const suffix = [...randomBytes(4)].map((byte) => "bdklmnrt"[byte % 8] + "aeiou"[byte % 5]).join("");
  const org = `team-${suffix}`;
  const repository = `/api/v1/repos/${org}/warehouse`;
  const { entries, send } = createRecorder();
  await send("GET", "/explore/repos");
  await send("GET", "/assets/img/logo.svg");
  await send("GET", "/api/v1/user");
  await send("POST", "/api/v1/orgs", { username: org });
  await send("POST", `/api/v1/orgs/${org}/repos`, { name: "warehouse", private: true });
  await send("POST", `${repository}/issues`, { title: "The roof leaks", body: "Since Monday" });
  await send("POST", `${repository}/issues/1/comments`, { body: "On my way" });
  await send("PATCH", `${repository}/issues/1`, { state: "closed" });
  await send("GET", `${repository}/issues?state=all&page=1&limit=10`);
  await send("GET", `${repository}/issues/1`);
  await send("DELETE", repository);

  const box = machine();
  box.write("gitea.har", { log: { version: "1.2", entries } });
  const report = dataOf(await box.reins("import gitea.har --out gitea.yaml"));
  expect(report).toMatchObject({ base_url: `${url}/api/v1`, requests: 9, left_out: { pages: 1, assets: 1 } });
  const document = fs.readFileSync(path.join(box.dir, "gitea.yaml"), "utf8");
  for (const value of [token, org, "warehouse", "roof", "Monday", "@"]) expect(document).not.toContain(value);
  expect(dataOf(await box.reins("add forge gitea.yaml")).problems).toBeUndefined();

  const run = (line) => box.reins(`forge ${line}`, { env: { FORGE_TOKEN: token } });
  const other = `crew-${suffix}`;
  expect(dataOf(await run("user get user --pick login"))).toEqual({ login: user });
  printed(await run(`orgs create orgs --username ${other}`));
  const created = await run(`orgs create repos ${other} --name shed --private --body.description Tools`);
  expect(dataOf(created)).toMatchObject({ private: true, description: "Tools" });
  for (const title of ["1", "2", "3"]) printed(await run(`repos create issues ${other} shed --title ${title}`));
  printed(await run(`repos create issue-comments ${other} shed 2 --body Done`));
  printed(await run(`repos update issues ${other} shed 2 --state closed`));
  expect(dataOf(await run(`repos get issues ${other} shed 2`))).toMatchObject({ state: "closed", comments: 1 });
  const all = await run(`repos get issues ${other} shed --state all --limit 2 --all-pages --jq map(.title)`);
  expect(dataOf(all)).toEqual(["3", "2", "1"]);
  expect(errorOf(await run(`repos delete repos ${other} shed`), 10).type).toBe("confirmation");
  printed(await run(`repos delete repos ${other} shed --yes`));
  expect(errorOf(await run(`repos get issues ${other} shed`), 1).status).toBe(404);
});
