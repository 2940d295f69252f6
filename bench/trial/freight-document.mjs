// The document of an API that no model knows. Like a company's own, it is large, and three teams wrote it in three styles.
const text = { type: "string" };
const whole = { type: "integer" };
const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
const object = (properties, required) => ({ type: "object", properties, required });
const array = (items) => ({ type: "array", items });
const about = (schema, description) => ({ ...schema, description });
const query = (name, schema, description) => ({ name, in: "query", schema, description });
const json = (schema) => ({ content: { "application/json": { schema } } });

const AUDIT = {
  createdBy: text,
  createdTs: about(text, "When the record was made, in ISO 8601."),
  modifiedBy: text,
  modifiedTs: text,
  rowVer: whole,
  srcSystem: text,
};
const STATUS = { ...text, enum: ["BOOKED", "IN_TRANSIT", "HELD", "DELIVERED", "DRAFT"] };

const schemas = {
  Problem: object({ errCode: text, errMsg: text }),
  Consignment: object({
    consignmentNo: text,
    acctNo: about(text, "The customer's account number."),
    status: STATUS,
    destDepot: text,
    grossKg: whole,
    svcLevel: { ...text, enum: ["STD", "EXP"] },
    remarks: text,
    ...AUDIT,
  }),
  Account: object({
    acctNo: text,
    tradingName: text,
    creditLimitCents: whole,
    onStop: { type: "boolean" },
    contact: object({ email: text, phone: text }),
    ...AUDIT,
  }),
  Vehicle: object({
    id: whole,
    reg_plate: text,
    home_depot: text,
    odometer_km: whole,
    out_of_service: { type: "boolean" },
    notes: text,
  }),
  Job: object({
    jobId: text,
    state: { ...text, enum: ["QUEUED", "RUNNING", "DONE"] },
    result: object({ totalCents: whole }),
  }),
};

const paths = {};

function add(key, operationId, tag, summary, { parameters = [], body, reply, ...rest } = {}) {
  const [method, route] = key.split(" ");
  const inPath = [...route.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({
    name,
    in: "path",
    required: true,
    schema: text,
  }));
  const failures = [400, 401, 403, 404, 500].map((status) => [
    status,
    { description: "The request failed.", ...json(ref("Problem")) },
  ]);
  paths[route] ??= {};
  paths[route][method.toLowerCase()] = {
    tags: [tag],
    summary,
    operationId,
    parameters: [
      ...inPath,
      ...parameters,
      { name: "X-Correlation-Id", in: "header", schema: text, description: "Echoed in the logs." },
    ],
    requestBody: body && { required: true, ...json(body) },
    responses: { 200: { description: "OK", ...(reply && json(reply)) }, ...Object.fromEntries(failures) },
    ...rest,
  };
}

/** The resources that the tasks do not need. The server keeps them as plain collections. */
export const OTHER_RESOURCES = [
  "billing",
  "customs",
  "yard",
  "people",
  "claims",
  "network",
  "portal",
  "compliance",
].flatMap((area) =>
  ["rules", "documents", "contacts", "schedules", "notes", "rates", "exceptions", "batches", "holds", "accounts"].map(
    (thing) => ({ area, thing }),
  ),
);

for (const [index, { area, thing }] of OTHER_RESOURCES.entries()) {
  const name = `${area}_${thing}_dto`;
  const fields = ["code", "label", "ownerRef", "validFrom", "validTo", "depotCode", "comment"].map((field) => [
    field,
    about(text, `The ${field} of the record, as the ${area} team keeps it.`),
  ]);
  schemas[name] = object({ id: text, ...Object.fromEntries(fields), ...AUDIT });
  const base = `/${area}/v${1 + (index % 2)}/${thing}`;
  const id = (verb) => [`${verb}_${area}_${thing}`, `${area}${thing}Controller_${verb}`, undefined][index % 3];
  const tag = index % 2 ? area : `${area}-${thing}-controller`;
  add(`GET ${base}`, id("list"), tag, `List ${area} ${thing}`, {
    parameters: [query("skip", whole), query("take", whole)],
    reply: array(ref(name)),
  });
  add(`POST ${base}`, id("create"), tag, `Create one of the ${area} ${thing}`, { body: ref(name), reply: ref(name) });
  add(`GET ${base}/{id}`, id("get"), tag, `Get one of the ${area} ${thing}`, { reply: ref(name) });
  add(`PUT ${base}/{id}`, id("update"), tag, `Replace one of the ${area} ${thing}`, {
    body: ref(name),
    reply: ref(name),
  });
  add(`DELETE ${base}/{id}`, id("delete"), tag, `Delete one of the ${area} ${thing}`);
}

const OPS = "consignment-controller";
add("GET /ops/v1/consignments", "getAllUsingGET", OPS, "List consignments", {
  deprecated: true,
  description: "Switched off. Use the v2 query.",
});
add("POST /ops/v2/consignments/query", "queryUsingPOST_2", OPS, "Query consignments", {
  body: object({
    criteria: object({ acctNo: text, statusIn: array(STATUS), destDepot: text }),
    pageNo: { ...whole, default: 1 },
    pageSize: about(whole, "Default 25, max 50."),
  }),
  reply: object({ totalRecords: whole, pageNo: whole, records: array(ref("Consignment")) }),
});
add("POST /ops/v2/consignments", "bookUsingPOST", OPS, "Book a consignment", {
  body: object({ acctNo: text, destDepot: text, grossKg: whole, svcLevel: schemas.Consignment.properties.svcLevel }, [
    "acctNo",
    "destDepot",
    "grossKg",
    "svcLevel",
  ]),
  reply: ref("Consignment"),
});
add("GET /ops/v2/consignments/{consignmentNo}", "getUsingGET_7", OPS, "Get a consignment", {
  reply: ref("Consignment"),
});
add("PATCH /ops/v2/consignments/{consignmentNo}", "amendUsingPATCH", OPS, "Amend a consignment", {
  body: object({ destDepot: text, svcLevel: schemas.Consignment.properties.svcLevel, remarks: text }),
  reply: ref("Consignment"),
});
add("DELETE /ops/v2/consignments/{consignmentNo}", "discardUsingDELETE", OPS, "Discard a draft consignment");
add("POST /ops/v2/consignments/{consignmentNo}/release", "releaseUsingPOST", OPS, "Release a held consignment", {
  body: object({ reasonCode: { ...text, enum: ["PAID", "CLEARED", "OTHER"] } }, ["reasonCode"]),
  reply: ref("Consignment"),
});

add("GET /crm/Accounts", "Accounts_GetAccounts", "Accounts", "Find customer accounts", {
  parameters: [query("nameContains", text), query("continuationToken", text)],
  reply: object({ value: array(ref("Account")), continuationToken: text }),
});
add("GET /crm/Accounts/{acctNo}", "Accounts_GetAccount", "Accounts", "Get a customer account", {
  reply: ref("Account"),
});
add("PATCH /crm/Accounts/{acctNo}", "Accounts_Patch", "Accounts", "Change a customer account", {
  body: object({
    creditLimitCents: whole,
    onStop: about({ type: "boolean" }, "No new bookings are taken."),
    contact: object({ email: text, phone: text }),
  }),
  reply: ref("Account"),
});
add(
  "POST /crm/Accounts/{acctNo}/StatementJobs",
  "Accounts_StartStatement",
  "Accounts",
  "Start a statement for an account",
  { body: object({ period: about(text, "YYYY-MM") }, ["period"]), reply: ref("Job") },
);
add("GET /crm/Jobs/{jobId}", "Jobs_Get", "Jobs", "Get a background job", { reply: ref("Job") });

add("GET /fleet/vehicles/", "fleet_vehicles_list", "fleet", undefined, {
  description: "Vehicles of the fleet.",
  parameters: [query("home_depot", text), query("offset", whole), query("limit", { ...whole, maximum: 20 })],
  reply: object({ count: whole, results: array(ref("Vehicle")) }),
});
add("PATCH /fleet/vehicles/{id}/", "fleet_vehicles_partial_update", "fleet", undefined, {
  body: object({ home_depot: text, out_of_service: { type: "boolean" }, notes: text }),
  reply: ref("Vehicle"),
});

export const document = {
  openapi: "3.0.3",
  info: { title: "Freight platform", version: "4.12" },
  paths,
  security: [{ key: [] }],
  components: { schemas, securitySchemes: { key: { type: "apiKey", in: "header", name: "X-Frt-Key" } } },
};
