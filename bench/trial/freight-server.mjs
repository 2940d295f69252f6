// Serves the freight API on loopback for one hour. It prints its URL.
import http from "node:http";
import { json } from "node:stream/consumers";
import { createData, KEY, statementTotal } from "./freight-data.mjs";
import { document, OTHER_RESOURCES } from "./freight-document.mjs";

const data = createData();
const jobs = [];
const refuse = (status, errMsg) => ({ status, body: { errCode: `E${status}`, errMsg } });

/** A route for the one record that the path names. */
const withRecord = (list, key, act) => (input) => {
  const found = data[list].find((record) => `${record[key]}` === input.id);
  return found ? (act(found, input) ?? found) : refuse(404, "No such record.");
};
const consignment = (act) => withRecord("consignments", "consignmentNo", act);
const account = (act) => withRecord("accounts", "acctNo", act);
const change = (record, { body }) =>
  Object.assign(record, body, body.contact && { contact: { ...record.contact, ...body.contact } });

function queryConsignments({ body: { criteria: { acctNo, statusIn, destDepot } = {}, pageNo = 1, pageSize = 25 } }) {
  const fits = (one) =>
    (!acctNo || one.acctNo === acctNo) &&
    (!destDepot || one.destDepot === destDepot) &&
    (!statusIn || statusIn.includes(one.status));
  const all = data.consignments.filter(fits);
  const size = Math.min(pageSize, 50);
  return { totalRecords: all.length, pageNo, records: all.slice((pageNo - 1) * size, pageNo * size) };
}

function findAccounts({ query }) {
  const all = data.accounts.filter(({ tradingName }) =>
    tradingName.toLowerCase().includes(query.nameContains?.toLowerCase() ?? ""),
  );
  const at = Number(Buffer.from(query.continuationToken ?? "", "base64url").toString());
  return {
    value: all.slice(at, at + 20),
    continuationToken: at + 20 < all.length ? Buffer.from(`${at + 20}`).toString("base64url") : null,
  };
}

function listVehicles({ query: { home_depot: depot, offset = 0, limit = 10 } }) {
  const all = data.vehicles.filter(({ home_depot }) => !depot || home_depot === depot);
  return { count: all.length, results: all.slice(Number(offset), Number(offset) + Math.min(limit, 20)) };
}

function readJob({ id }) {
  const job = jobs[Number(id.slice(1))];
  if (!job) return refuse(404, "No such job.");
  return Date.now() - job.started < 3000
    ? { jobId: id, state: "RUNNING" }
    : { jobId: id, state: "DONE", result: { totalCents: job.total } };
}

const ROUTES = {
  "GET /ops/v1/consignments": () => refuse(410, "Switched off. Use the v2 query."),
  "POST /ops/v2/consignments/query": queryConsignments,
  "POST /ops/v2/consignments": ({ body }) =>
    data.consignments[
      data.consignments.push({ consignmentNo: `CN9${data.consignments.length}`, ...body, status: "BOOKED" }) - 1
    ],
  "GET /ops/v2/consignments/*": consignment(() => {}),
  "PATCH /ops/v2/consignments/*": consignment(change),
  "DELETE /ops/v2/consignments/*": consignment((one) =>
    one.status === "DRAFT"
      ? data.consignments.splice(data.consignments.indexOf(one), 1)[0]
      : refuse(409, "Not a draft."),
  ),
  "POST /ops/v2/consignments/*/release": consignment((one, { body }) =>
    body.reasonCode
      ? Object.assign(one, { status: "BOOKED", releasedFor: body.reasonCode })
      : refuse(400, "reasonCode is required."),
  ),
  "GET /crm/Accounts": findAccounts,
  "GET /crm/Accounts/*": account(() => {}),
  "PATCH /crm/Accounts/*": account(change),
  "POST /crm/Accounts/*/StatementJobs": account(({ acctNo }, { body }) => ({
    jobId: `j${jobs.push({ started: Date.now(), total: statementTotal(acctNo, body.period) }) - 1}`,
    state: "QUEUED",
  })),
  "GET /crm/Jobs/*": readJob,
  "GET /fleet/vehicles/": listVehicles,
  "PATCH /fleet/vehicles/*/": withRecord("vehicles", "id", change),
  "GET /trial/state": () => data,
};

async function answer(request) {
  const url = new URL(request.url, "http://freight");
  if (url.pathname === "/openapi.json") return document;
  if (request.headers["x-frt-key"] !== KEY) return refuse(401, "X-Frt-Key is missing or wrong.");
  const body = await json(request).catch(() => ({}));
  for (const [key, route] of Object.entries(ROUTES)) {
    const match = new RegExp(`^${key.replace("*", "([^/]+)")}$`).exec(`${request.method} ${url.pathname}`);
    if (match) return route({ id: match[1], query: Object.fromEntries(url.searchParams), body });
  }
  const isOther =
    request.method === "GET" &&
    OTHER_RESOURCES.some(({ area, thing }) => new RegExp(`^/${area}/v\\d/${thing}$`).test(url.pathname));
  return isOther ? [] : refuse(404, "No such record.");
}

const server = http.createServer(async (request, response) => {
  const result = await answer(request);
  const { status, body } = result.body?.errCode ? result : { status: 200, body: result };
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
});
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
setTimeout(() => process.exit(), 3_600_000);
