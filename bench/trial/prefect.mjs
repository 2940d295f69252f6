// The real API of the trial, which models know well: a Prefect server, its data, and three sets of tasks.
import { execFileSync } from "node:child_process";
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { ROOT } from "../documents.mjs";

const FLOWS = ["etl-nightly", "send-invoices", "train-model"];
const STATES = ["COMPLETED", "COMPLETED", "FAILED", "COMPLETED", "CANCELLED", "COMPLETED", "FAILED"];

const RUNS = Array.from({ length: 260 }, (_, n) => ({
  name: `run-${n}`,
  flow: FLOWS[(n % 5) % 3],
  type: n % 23 === 7 ? "CRASHED" : STATES[n % 7],
  tags: [n % 2 ? "eu" : "us", ...(n % 4 === 0 ? ["scratch"] : [])],
  rows: (n * 37) % 263,
}));

async function send(url, method, route, body) {
  const reply = await fetch(url + route, {
    method,
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  });
  return reply.ok && reply.status !== 204 ? reply.json() : undefined;
}

async function allRuns(url) {
  const pages = await Promise.all(
    [0, 200].map((offset) => send(url, "POST", "/flow_runs/filter", { offset, sort: "NAME_ASC" })),
  );
  return new Map(pages.flat().map((run) => [run.name, run]));
}

/** True if the runs that are gone are exactly those that `isGone` picks. */
const deletes = (isGone) => async (url) => {
  const runs = await allRuns(url);
  return RUNS.every((run) => runs.has(run.name) !== isGone(run));
};

const retags = (isChosen, change) => async (url) => {
  const runs = await allRuns(url);
  const wanted = (run) => (isChosen(run) ? change(run.tags) : run.tags).toSorted();
  return RUNS.every((run) => !runs.has(run.name) || isDeepStrictEqual(runs.get(run.name).tags.toSorted(), wanted(run)));
};

const has = (route, fields) => async (url) => {
  const found = await send(url, "GET", route);
  return Object.entries(fields).every(([name, value]) => isDeepStrictEqual(found?.[name], value));
};

const count = (test) => RUNS.filter(test).length;
const script = (...argv) =>
  execFileSync("bash", [path.join(ROOT, "scripts/prefect.sh"), ...argv], { encoding: "utf8" });

export const prefect = {
  title: "a Prefect server",
  start(folder) {
    const [, url] = /PF_URL=(.*)/.exec(script("start", folder));
    return { url, documentUrl: `${url}/openapi.json` };
  },
  stop: (folder) => script("stop", folder),
  async seed(url) {
    const ids = {};
    for (const name of FLOWS) ids[name] = (await send(url, "POST", "/flows/", { name })).id;
    for (const { name, flow, type, tags, rows } of RUNS) {
      await send(url, "POST", "/flow_runs/", { name, tags, flow_id: ids[flow], state: { type }, parameters: { rows } });
    }
    for (const [name, value] of Object.entries({ feature_x: true, old_region: "us-1" }))
      await send(url, "POST", "/variables/", { name, value });
    await send(url, "POST", "/work_pools/", { name: "legacy", type: "process" });
    await send(url, "POST", "/deployments/", { name: "hourly", flow_id: ids["send-invoices"] });
  },
  tasks: {
    a: [
      {
        text: "How many runs of the flow etl-nightly are FAILED?",
        answer: count(({ flow, type }) => flow === "etl-nightly" && type === "FAILED"),
      },
      {
        text: "Which flow run has the highest `rows` parameter? Give its name.",
        answer: RUNS.toSorted((a, b) => b.rows - a.rows)[0].name,
      },
      {
        text: "Create the variable max_retries, with the number 5 as its value.",
        check: has("/variables/name/max_retries", { value: 5 }),
      },
      {
        text: "Set the variable feature_x to the boolean false.",
        check: has("/variables/name/feature_x", { value: false }),
      },
      {
        text: "Then delete every CANCELLED run that has the tag scratch.",
        check: deletes(({ type, tags }) => type === "CANCELLED" && tags.includes("scratch")),
      },
      {
        text: "Add the tag reviewed to every CRASHED run, and keep its other tags.",
        check: retags(
          ({ type }) => type === "CRASHED",
          (tags) => [...tags, "reviewed"],
        ),
      },
      {
        text: "Create the work pool gpu, of type process, with a concurrency limit of 2.",
        check: has("/work_pools/gpu", { type: "process", concurrency_limit: 2 }),
      },
      { text: "Pause the work pool legacy.", check: has("/work_pools/legacy", { is_paused: true }) },
    ],
    b: [
      {
        text: "How many COMPLETED runs have the tag eu?",
        answer: count(({ type, tags }) => type === "COMPLETED" && tags.includes("eu")),
      },
      {
        text: "What is the sum of the `rows` parameter over all runs of the flow train-model?",
        answer: RUNS.filter(({ flow }) => flow === "train-model").reduce((sum, { rows }) => sum + rows, 0),
      },
      { text: "Delete the variable old_region.", check: has("/variables/name/old_region", { name: undefined }) },
      {
        text: "Create the flow backfill, with the tags eu and manual.",
        check: has("/flows/name/backfill", { tags: ["eu", "manual"] }),
      },
      {
        text: "Then delete every CRASHED run of the flow send-invoices.",
        check: deletes(({ flow, type }) => flow === "send-invoices" && type === "CRASHED"),
      },
      {
        text: "Remove the tag scratch from every FAILED run, and keep its other tags.",
        check: retags(
          ({ type }) => type === "FAILED",
          (tags) => tags.filter((tag) => tag !== "scratch"),
        ),
      },
      {
        text: "Pause the deployment hourly of the flow send-invoices.",
        check: has("/deployments/name/send-invoices/hourly", { paused: true }),
      },
      {
        text: "Add a work queue urgent, with a concurrency limit of 3, to the work pool legacy.",
        check: has("/work_pools/legacy/queues/urgent", { concurrency_limit: 3 }),
      },
    ],
    c: [
      {
        text: "How many runs of the flow send-invoices have the tag us?",
        answer: count(({ flow, tags }) => flow === "send-invoices" && tags.includes("us")),
      },
      {
        text: "Which COMPLETED run has the lowest `rows` parameter above 100? Give its name.",
        answer: RUNS.filter(({ type, rows }) => type === "COMPLETED" && rows > 100).sort((a, b) => a.rows - b.rows)[0]
          .name,
      },
      {
        text: "Set the variable old_region to the list of the two strings eu-1 and eu-2.",
        check: has("/variables/name/old_region", { value: ["eu-1", "eu-2"] }),
      },
      {
        text: "Create a global concurrency limit named database, with a limit of 4.",
        check: has("/v2/concurrency_limits/database", { limit: 4 }),
      },
      {
        text: "Then delete every FAILED run of the flow train-model whose `rows` parameter is under 150.",
        check: deletes(({ flow, type, rows }) => flow === "train-model" && type === "FAILED" && rows < 150),
      },
      {
        text: "Add the tag large to every CANCELLED run whose `rows` parameter is over 130, and keep its other tags.",
        check: retags(
          ({ type, rows }) => type === "CANCELLED" && rows > 130,
          (tags) => [...tags, "large"],
        ),
      },
      {
        text: "Give the deployment hourly of the flow send-invoices the description `Sends invoices`.",
        check: has("/deployments/name/send-invoices/hourly", { description: "Sends invoices" }),
      },
      {
        text: "Give the default queue of the work pool legacy a concurrency limit of 5.",
        check: has("/work_pools/legacy/queues/default", { concurrency_limit: 5 }),
      },
    ],
  },
};
