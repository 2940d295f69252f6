import { once } from "node:events";
import { expect, inject, test } from "vitest";
import { dataOf, jsonLines, noticeOf, printed } from "../support/outcome.ts";
import { ended, machine } from "../support/process.ts";

const prefect = inject("prefect");
const k8s = inject("k8s");

test("all of 450 Prefect runs are listed, by offset and by page", async () => {
  const box = machine();
  printed(await box.reins(`add prefect ${prefect.spec} --base-url ${prefect.url}`));
  const run = (argv, options?) => box.reins(["prefect", ...argv], options);
  const flow = dataOf(await run(["call", "POST /flows/", "--name", "many-runs"]));
  const names = Array.from({ length: 450 }, (_, index) => `run-${index}`);
  const stdin = names
    .map((name) => JSON.stringify({ argv: ["call", "POST /flow_runs/", "--flow-id", flow.id, "--name", name] }))
    .join("\n");
  printed(await run(["batch", "--input-file", "-"], { stdin }));

  const filter = ["--flows", JSON.stringify({ id: { any_: [flow.id] } })];
  for (const operation of ["POST /flow_runs/filter", "POST /flow_runs/paginate"]) {
    expect(noticeOf(await run(["call", operation, ...filter])).type).toMatch(/^(more_pages|paging_unknown)$/);
    const all = await run(["call", operation, ...filter, "--all-pages", "--pick", "name"]);
    expect(
      dataOf(all)
        .map(({ name }) => name)
        .sort(),
    ).toEqual(names.toSorted());
    expect(noticeOf(all)).toBeUndefined();
  }
}, 180_000);

test("Kubernetes resources are listed by continue token, and watched as they change", async () => {
  const box = machine();
  const options = { env: { NODE_EXTRA_CA_CERTS: k8s.ca, KUBE_TOKEN: k8s.token } };
  printed(await box.reins(`add kube ${k8s.url}/openapi/v3/api/v1 --base-url ${k8s.url}`, options));
  const call = (line) => box.reins(`kube call ${line}`, options);
  const create = async (name) =>
    printed(await call(`createCoreV1NamespacedConfigMap watched --json-body {"metadata":{"name":"${name}"}}`));
  printed(await call('createCoreV1Namespace --json-body {"metadata":{"name":"watched"}}'));
  for (const name of ["a", "b", "c"]) await create(name);

  const all = await call("listCoreV1NamespacedConfigMap watched --limit 2 --all-pages --jq map(.metadata.name)");
  expect(dataOf(all)).toEqual(["a", "b", "c"]);
  expect(noticeOf(all)).toBeUndefined();

  const flags = "--watch --max-items 4 --pick type,object.metadata.name";
  const watch = box.startReins(`kube call listCoreV1NamespacedConfigMap watched ${flags}`, options);
  const result = ended(watch);
  await once(watch.stdout, "readable");
  await create("d");
  expect(jsonLines(printed(await result))).toEqual(
    ["a", "b", "c", "d"].map((name) => ({ type: "ADDED", object: { metadata: { name } } })),
  );
});
