// Large inputs and outputs, each at a usual size and at ten times that.
import { job, node, reins, row } from "./rig.mjs";

const MB = 2 ** 20;
const query = (...names) =>
  names.map((name) => ({ name, in: "query", schema: { type: name === "size" ? "integer" : "string" } }));
const body = (type, schema) => ({ content: { [type]: { schema } } });
const Row = {
  type: "object",
  required: ["id"],
  properties: {
    id: { type: "integer", minimum: 0 },
    state: { enum: ["open", "shut"] },
    tags: { type: "array", items: { type: "string" } },
  },
};

const DOCUMENT = {
  openapi: "3.1.0",
  info: { title: "Bulk", version: "1" },
  paths: {
    "/large": { get: { operationId: "large", parameters: query("size") } },
    "/download": { get: { operationId: "download", parameters: query("size") } },
    "/rows": { get: { operationId: "rows", parameters: query("size", "cursor") } },
    "/items": { post: { operationId: "create", requestBody: body("application/json", Row) } },
    "/items/{id}": {
      get: {
        operationId: "item",
        parameters: [{ name: "id", in: "path", required: true, schema: { type: "integer" } }],
      },
    },
    "/import": {
      post: { operationId: "import", requestBody: body("application/json", { type: "array", items: Row }) },
      put: { operationId: "upload", requestBody: body("application/octet-stream", {}) },
    },
  },
};

export async function bulk(rig) {
  await rig.add("bulk", rig.write("bulk.json", DOCUMENT));
  const call = (id, size, ...flags) => reins("bulk", "call", id, "--size", `${size}`, ...flags);
  const at = (route, size) => `${rig.url}/${route}?size=${size}`;
  const reprint = (size) => job("reprint", at("large", size));
  function batch(count, lineFor) {
    const lines = Array.from({ length: count }, (_, n) => `${JSON.stringify({ argv: lineFor(n).split(" ") })}\n`);
    return reins("bulk", "batch", "--input-file", rig.write("batch.jsonl", lines.join("")));
  }

  /** Each job gives our command and its floor for a size. The target is for the size that it names. */
  const jobs = [
    {
      name: "reply, bare",
      sizes: [5 * MB, 50 * MB],
      target: 2.5,
      memory: 150,
      make: (size) => [call("large", size), node("bench/floors/floor.cjs", at("large", size))],
    },
    {
      name: "reply, --pick",
      sizes: [5 * MB, 50 * MB],
      target: 2,
      make: (size) => [call("large", size, "--pick", "id,user.login"), reprint(size)],
    },
    {
      name: "reply, --envelope",
      sizes: [5 * MB, 50 * MB],
      target: 2,
      make: (size) => [call("large", size, "--envelope"), reprint(size)],
    },
    {
      name: "reply, --jq",
      sizes: [MB, 10 * MB],
      make: (size) => [call("large", size, "--jq", "map(.id)"), reprint(size)],
    },
    {
      name: "download",
      sizes: [20 * MB, 200 * MB],
      make: (size) => [call("download", size, "--out", "a.bin", "--yes"), job("save", at("download", size), "b.bin")],
    },
    {
      name: "upload",
      sizes: [20 * MB, 200 * MB],
      make: (size, file = rig.write("up.bin", Buffer.alloc(size))) => [
        reins("bulk", "call", "upload", "--body-file", file),
        job("upload", `${rig.url}/import`, file),
      ],
    },
    {
      name: "validated body",
      sizes: [20_000, 200_000],
      make(count) {
        const file = rig.write(
          "body.json",
          Array.from({ length: count }, (_, id) => ({ id, state: "open", tags: ["a", "b"] })),
        );
        return [reins("bulk", "call", "import", "--body-file", file), job("post", `${rig.url}/import`, file)];
      },
    },
    {
      name: "pages as NDJSON",
      sizes: [100_000, 1_000_000],
      isFlat: true,
      make: (count) => [call("rows", count, "--all-pages", "--output", "ndjson"), job("pages", at("rows", count))],
    },
    {
      name: "batch",
      sizes: [1000, 10_000],
      target: 2.5,
      everySize: true,
      make: (count) => [batch(count, (n) => `items get items ${n}`), job("loop", `${rig.url}/items/1`, `${count}`)],
    },
    {
      name: "batch of writes",
      sizes: [1000, 10_000],
      make: (count) => [
        batch(count, (n) => `items create items --id ${n} --state open --tags a`),
        job("writeLoop", `${rig.url}/items`, `${count}`),
      ],
    },
  ];

  const rows = [];
  for (const one of jobs) if (one.name.includes(process.env.JOB ?? "")) rows.push(...(await measure(rig, one)));
  return rows;
}

const label = (size) => (size % MB ? size.toLocaleString("en") : `${size / MB} MB`);

async function measure(rig, { name, sizes: [usual, large], target, everySize, memory, isFlat, make }) {
  async function time(size, rounds) {
    const [ours, floor] = make(size);
    return { ...(await rig.time({ ours, floor }, rounds)), peak: (memory || isFlat) && (await rig.peak(ours)) };
  }
  const small = await time(usual, 9);
  const big = await time(large, 5);
  const rows = [
    row(`${name}, ${label(usual)}`, small.ours, small.floor, everySize ? target : undefined),
    row(`${name}, ${label(large)}`, big.ours, big.floor, target),
    row(`${name}, tenfold against usual`, big.ours, small.ours, 12),
  ];
  if (memory) rows.push(row(`${name}, memory against its limit`, big.peak, memory, 1, "MB"));
  // V8 lets its heap grow over the first second, so flatness shows only beyond that.
  if (isFlat)
    rows.push(row(`${name}, memory at five times that`, await rig.peak(make(5 * large)[0]), big.peak, 1.1, "MB"));
  return rows;
}
