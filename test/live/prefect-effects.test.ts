import { randomUUID } from "node:crypto";
import { expect, inject, test } from "vitest";
import { argvOf, dataOf, errorOf, printed } from "../support/outcome.ts";
import { machine } from "../support/process.ts";

const { url, spec } = inject("prefect");

test("a read-only agent lists and counts Prefect's runs, and changes none", async () => {
  const box = machine();
  printed(await box.reins(["add", "prefect", spec, "--base-url", url]));
  const run = (line, env = {}) => box.reins(["prefect", ...argvOf(line)], { env });
  const agent = (line) => run(line, { PREFECT_READ_ONLY: "1" });

  const flow = dataOf(await run(`flows create flows --name effects-${randomUUID()}`));
  const names = ["first", "second", "third"];
  for (const name of names) printed(await run(`flow-runs create flow-runs --flow-id ${flow.id} --name ${name}`));
  const ofFlow = `--flows ${JSON.stringify({ id: { any_: [flow.id] } })}`;

  const hits = dataOf(await agent("search count flow runs"));
  expect(hits.map(({ command }) => command)).toContain("flow-runs get count");
  expect(dataOf(await agent(`flow-runs get count ${ofFlow}`))).toBe(names.length);
  const runs = dataOf(await agent(`flow-runs get filter ${ofFlow} --pick id,name`));
  expect(runs.map(({ name }) => name).sort()).toEqual(names);

  errorOf(await agent(`flow-runs delete flow-runs ${runs[0].id} --yes`), 6);
  errorOf(await agent("request POST /flow_runs/bulk_delete --json-body {} --yes"), 6);
  // It hands work to a worker, and records the poll.
  errorOf(await agent("request POST /deployments/get_scheduled_flow_runs --json-body {}"), 6);
  expect(dataOf(await agent(`flow-runs get count ${ofFlow}`))).toBe(names.length);
});
