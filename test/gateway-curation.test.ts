// A client that has only a gateway's address sees the CLI as its author curated it.
import { expect, test } from "vitest";
import { openapi, param, record, ref, string, takes } from "./support/documents.ts";
import { guarded, issue, sandbox } from "./support/gateway.ts";
import { dataOf, printed } from "./support/outcome.ts";

const document = openapi(
  {
    "GET /bins listBins": {
      "x-reins-name": "bins list",
      "x-reins-columns": ["label"],
      "x-reins-examples": [{ summary: "Full bins", args: "-s full" }],
      parameters: [param("state", string, { "x-reins-short": "s" })],
    },
    "POST /bins addBin": takes(ref("Bin")),
  },
  { "x-reins-mount": "api", components: { schemas: { Bin: record({ label: { ...string, "x-reins-short": "l" } }) } } },
);

test("the mount, names, columns, examples and short flags pass through a gateway", async () => {
  const { api, url } = await guarded(document, () => ({ json: [{ id: 1, label: "red" }] }));
  const { token } = await issue(api, "demo", "--allow", "*");
  const client = sandbox("demo", url, token);

  expect(dataOf(await client.run("bins list -s full --output brief"))).toEqual([{ label: "red" }]);
  expect(api.requests.at(-1).url).toBe("/bins?state=full");
  printed(await client.run("api bins create bins -l blue"));
  expect(api.requests.at(-1).body).toBe('{"label":"blue"}');
  expect(printed(await client.run("bins list --help"))).toContain("bins list -s full");
  expect(printed(await client.run("--help"))).toMatch(/Commands:\n {2}bins list.*Modules:\n {2}api /s);
});
