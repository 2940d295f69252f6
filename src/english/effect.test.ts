import fc from "fast-check";
import { expect, test } from "vitest";
import { guessEffect, guessUndocumented } from "./effect.ts";
import { verbs } from "./verbs.ts";
import { singular } from "./words.ts";

/** Guesses for `METHOD /path id | summary | description`, where all but the method and the path may be left out. */
function guess(line, more?) {
  const [address, summary, description] = line.split("|").map((part) => part.trim());
  const [method, path, id] = address.split(" ");
  return guessEffect({ method: method.toLowerCase(), path, id, summary, description, ...more });
}

test.each([
  "GET /bins",
  "HEAD /bins",
  "QUERY /bins",
  "PROPFIND /files",
  "GET /update-policies | Lists the update policies",
  "GET /widgets | Enables you to list your widgets",
  "GET /carts/{id} | carts/{id} | Enables an administrative user to return information for a cart.",
  "GET /jobs/purge/{id} | Get the status of a purge job",
  "GET /clips/jobs/delete/ listRemovalJobs | List removal jobs",
  "GET /addons/importErrors import_errors | Import Errors",
  "GET /reports/{id}/run | Run a report",
  "GET /sites/{site}/build_hooks/{id} getSiteBuildHook",
  "GET /deploy_keys/{id} getDeployKey",
  "GET /addresses",
  "GET /cancellations",
  "GET /#Action=DescribeInstances",
  "POST /flow_runs/filter | Read Flow Runs",
  "POST /flow_runs/count | Count Flow Runs",
  "POST /x/search",
  "POST /rows list",
  "POST /transactions/get",
  "POST /transfer/capabilities/get | Get eligibility | Use the `/transfer/capabilities/get` endpoint to see it.",
  "POST /Tickets/query Tickets_Query",
  "POST /#X-Amz-Target=DynamoDB_20120810.ListTables ListTables",
  "POST /#X-Amz-Target=AmazonSSM.ListCommands ListCommands | Lists the commands that were requested",
  "POST /v1/{resource}:getIamPolicy | Gets the access control policy for a resource.",
  "POST /getChat | Use this method to get up to date information about the chat.",
  "POST /tax | Taxes - Calculate tax",
  "POST /volatility | Volatility | Compute the volatility of a portfolio.",
  "POST /ocr | Convert a scanned image into words",
  "POST /sentiment | Performs sentiment analysis on the given document",
  "POST /predict | Make a prediction",
  "POST /language-detection | Language Detection Service",
  "POST /xmltojson",
  "POST / | Geolocate an IP address",
  "POST /convert | Convert coordinates to another system",
  "POST /journals/get | Journals by ISSN | Method accepts a JSON array of ISSNs.",
  "POST /evidence/filter | Filter evidence | POST version of the filter.",
  "POST /uuid | Parse a UUID",
  "POST /names | Check the availability of a name",
  "POST /uploads/report | Get a bulk status report for a list of uploads",
  "POST /carts/simulate | Calculate the prices of a cart",
  "POST /assets/returns | Compute the returns of an asset",
  "POST /{resource}:testIamPermissions | Returns permissions that a caller has",
  "POST /vat | Verify a VAT number",
  "POST /billing-preview | Generate a billing preview",
  "POST /categorize | Categorize transactions without storing them",
  "POST /subscriptions/{id}/preview previewUpdateSubscription | Preview a change",
  "POST /merge/preview | Preview a merge",
  "POST /summary summary_create | Get a summary of the memories",
  "POST /categories/get | Get categories | Send a request to the endpoint to get them.",
  "POST /anomalies/detect | Detect anomalies | This operation generates a model for the series.",
  "POST /search | Execute a search",
  "POST /evaluation | Evaluate whether a subject may act",
  "POST /flags | Evaluate a feature flag",
  "POST /sql/validate | Validate a SQL query",
  "POST /tokens/introspect | Introspect a token",
  "POST /input_tokens getInputTokens | Returns input token counts",
  "POST /peers peers_post | Peers | The Peers API calculates their distances.",
  "POST /templates/view | Get a template",
  "POST /kv/range KV_Range | Range gets the keys in the range.",
  "POST /multi_search | Send several search requests at once",
  "POST /runs/list | List runs | This endpoint is a POST to allow long filters.",
  "POST /routers/{id}/commands/search | Search commands",
  "POST /fees/estimate | Estimate fees | Estimate the fees that would be created.",
  "POST /operations/check | Check if an operation to be created is valid",
  "POST /repositories/validate | Validate a new repository",
  "POST /schedules/preview createSchedulePreview | Preview a schedule",
  "POST /tables/{id}/exists | Check if a table exists",
])("%s is a read", (line) => expect(guess(line).effect).toBe("read"));

test.each([
  "OPTIONS /bins",
  "COPY /files/{id}",
  "PUT /bins/search | Search bins",
  "GET /logout | Get logout",
  "GET /log-out | Returns true on success",
  "GET /sms/send getSmsSend",
  "GET /addwebhook | Links a callback url to a user.",
  "GET /orders/{id}/refund | Refund an order",
  "GET /job/{id}/build | Trigger a build",
  "GET /otp | Generate OTP",
  "GET /chat.postMessage",
  "GET /jobs.stepFailed jobs_stepFailed",
  "GET /?Action=RunInstances",
  "GET /?Action=DetectStackDrift",
  "POST /bins",
  "POST /searches | Create a saved search",
  "POST /search-indexes",
  "POST /mailing-list mailingList",
  "POST /users/find-or-create | Find or create a user",
  "POST /snippets | List all snippets, or create a new snippet",
  "POST /quotes CREATE_Quote | Used to get quotes",
  "POST /lists/{id}/like | Like a list",
  "POST /listings | List an item for sale",
  "POST /workers/{id}/checkin | Check in",
  "POST /licenses | Videos | This endpoint gets licenses for videos.",
  "POST /validate_for_voice ValidateForVoice",
  "POST /invitations/check | Check an invitation | Accepts an invitation.",
  "POST /scores/{id}/untrash | Untrash a score | This method will remove the score from the trash.",
  "POST /identify | Identify a user",
  "POST /connections/test | Test a connection",
  "POST /emails/verify | Verify an email address",
  "POST /payments | Make a payment",
  "POST /drafts | Send a draft without saving it",
  "POST /leads/convert | Convert a lead",
  "POST /calls/speak | Speak text | Convert text to speech and play it on the call.",
  "POST /#Action=ReceiveMessage | Retrieves one or more messages",
  "POST /auth/reset_password | Request password reset",
  "POST /products/undelete/{id} | Restore a deleted product",
  "PUT /settings/purge-schedule | Update the purge schedule",
  "POST /members/{id}/tags | Add or remove member tags",
  "POST /texts/translate | Translates a text and stores the result",
  "POST /messages/get | Get a message | It is shown in full. This also marks it as read.",
  "POST /rewards/get | Get rewards | Calling this endpoint initiates an aggregation.",
  "POST /start-job/translate",
  "POST /reports/filter | Filter Report | To keep the original, it creates a new report.",
  "POST /workspaces/preview | Preview a workspace by creating a version",
  "POST /campaigns/preview | Send a preview",
  "POST /actions | Checks if the input is complete and then performs the action",
  "POST /content/inspect | Inspect content and store findings",
  "POST /domains/check | Check a domain | If it is new, it will be added.",
  "POST /licenses/validate | Validate a license",
  "POST /reindex | Kicks off a reindex",
  "POST /jobs | Create a deletion policy",
])("%s is a write", (line) => expect(guess(line).effect).toBe("write"));

test.each([
  "POST /sql/query | Query rows",
  "POST /graphql | Query the graph",
  "POST /databases/{id}/query | Query a database",
  "POST /tokens/get | Get a new token",
  "POST /accounts/{id}/listAccountSas | List SAS credentials",
  "POST /files/getUploadUrl",
  "POST /notifications/read | Read notifications",
  "POST /orders/{id}/returnLineItem | Returns a line item.",
  "POST /domains/{id}/validate | Validate a domain",
  "POST /codes/validate | Validate an OTP",
  "POST /items/{id}/images/download | Downloads a remote image for an item.",
  "POST /work_queues/{id}/get_runs | Read Runs | Get flow runs from the work queue.",
  "POST /customers/{id}/instructions | Retrieve instructions for a customer",
  "POST /repos/{id}/fetch | Fetch a repository",
])("%s sounds like a read, but is a doubtful write", (line) =>
  expect(guess(line)).toEqual({ effect: "write", maybe: "read" }),
);

test.each([
  [["200"], "read"],
  [["200", "201"], "read"],
  [["201"], "write"],
  [["200", "202"], "write"],
])("a search that answers %j is a %s", (statuses, effect) =>
  expect(guess("POST /bins/search", { statuses }).effect).toBe(effect),
);

const PDF = { mediaType: "application/pdf" };
const PAGED = ["limit", "offset"];
const CHAT = { inputs: ["model", "messages"], reply: { fields: ["id", "choices", "usage"] } };
const CSV = { mediaType: "text/csv" };
const replying = (...fields) => ({ reply: { fields } });
const twin = (line, inputs) => {
  const [path, summary] = line.split(" | ");
  return { method: "get", path, summary, inputs };
};

test.each([
  ["POST /points/scroll | Scroll points", { inputs: PAGED }],
  ["POST /peers | Peers | Returns an array of peers.", { reply: { isList: true } }],
  ["POST /keywords | Extract the keywords", { inputs: ["text"] }],
  ["POST /receipts | Transcribe a receipt", { inputs: ["file"] }],
  ["POST /charts | Generate a chart", { inputs: ["data"], reply: { mediaType: "image/png" } }],
  ["POST /remove_pages | Remove pages from a PDF", { inputs: ["file", "pages"], reply: PDF }],
  ["POST /pdf | Create a PDF", { inputs: ["html"], reply: { fields: ["pdfBase64"] } }],
  ["POST /prices | Market prices", { inputs: ["a", "b"], siblingGet: twin("/prices | Market prices", ["b", "a"]) }],
  ["POST /databases/{id}/query | Query a database", { inputs: ["filter"] }],
  ["POST /getStatus", { inputs: ["jobId"], reply: { fields: ["jobId", "state"] } }],
  ["POST /chat/completions | Create a chat completion", { ...CHAT, hasItems: true }],
  ["POST /messages | Create a message", CHAT],
  ["POST /embeddings | Create embeddings", { inputs: ["model", "input"] }],
  ["POST /images/generations | Create an image", { inputs: ["model", "prompt"] }],
  ["POST /tokenize | Tokenize a text", { inputs: ["text"] }],
  ["POST /spans/aggregate | Aggregate spans", { inputs: ["filter", "group_by"] }],
  ["POST /spans | Spans", { inputs: ["filter", "sort"], reply: { fields: ["items", "next_cursor"] } }],
  ["POST /query query | Execute a query", { inputs: ["filter", "group_by"] }],
  ["POST /tuples/read | Read tuples", { inputs: ["filter", "page_size"] }],
  ["POST /stores/{id}/check | Check whether a user may act", { inputs: ["user", "action"] }],
  ["POST /rows/export | Export rows", { reply: CSV }],
  ["POST /rows/search | Search rows", { statuses: ["201"] }],
  ["POST /playground | Evaluate a user against the rules", { inputs: ["context"] }],
  ["POST /tenants/{id}/types | Get types", { reply: { isList: true } }],
  ["POST /invoices/preview | Preview a new invoice", {}],
  ["POST /credentials/validate | Validate a credential | This is a read-only check.", {}],
  ["POST /sessions/get | Get a session", { inputs: ["session_id"] }],
  ["POST /translate | Request translation", { inputs: ["text"] }],
  ["POST /speak generate | Convert text into speech", { inputs: ["text"] }],
  ["POST /embeddings | OpenAI compatible route", { inputs: ["model", "input"] }],
  ["POST /models/{model}/textembeddings", { inputs: ["input"] }],
  ["POST /msearch | Run searches", { inputs: ["q"], siblingGet: twin("/msearch | Run searches", ["q"]) }],
  ["POST /links/read | Read links", { inputs: ["linkFilter", "optionalCursor"] }],
  ["POST /schema/read | Read the schema", replying("schema")],
  ["POST /tickets/query Tickets_Query", { inputs: ["filter", "limit"] }],
  ["POST /patients/query | Submit a query for patients", { inputs: ["filters", "offset"] }],
  ["POST /monitors/{id}/validate | Validate a monitor", { inputs: ["name", "type", "query", "options"] }],
  ["POST /dns | Check a name", { inputs: ["domain"], ...replying("valid") }],
  ["POST /transactions/simulate | Simulate a transaction", { inputs: ["bytes"], ...replying("trace") }],
  ["POST /policies/dry-run", { inputs: ["policy"], ...replying("changes") }],
  ["POST /compile | Compile a program", { inputs: ["source"], ...replying("bytes") }],
  ["POST /runs/{id}/eval | Evaluate an expression", replying("result")],
  ["POST /patterns/test | Test a pattern", { inputs: ["pattern", "sample"], ...replying("matches") }],
  ["POST /connections/test | Test a connection", { inputs: ["host", "port"], ...replying("message") }],
  ["POST /verify | Verify a signature", { inputs: ["signature"], ...replying("isValid") }],
  ["POST /templates/render | Render a template", { inputs: ["id", "values"], ...replying("html") }],
  ["POST /stores/{id}/expand | Expand a relation", replying("tree")],
  ["POST /keys/{id}/encrypt | Encrypt", replying("ciphertext")],
  ["POST /speech | Synthesize speech", { inputs: ["text"] }],
])("%s is a read, given %j", (line, facts) => expect(guess(line, facts).effect).toBe("read"));

test.each([
  ["POST /views | Views", { inputs: [...PAGED, "name"] }],
  ["POST /bins | Bins", { inputs: PAGED, siblingGet: twin("/bins | List bins", PAGED) }],
  ["POST /bins/archive | Archive bins", { inputs: PAGED }],
  ["POST /peers | Peers | Returns the peers.", { reply: { isList: true }, siblingGet: twin("/peers | List", []) }],
  ["POST /keywords | Extract the keywords", { inputs: ["text", "documentId"] }],
  ["POST /receipts | Transcribe a receipt", { inputs: ["file"], reply: { fields: ["id", "total"] } }],
  ["POST /labels | Create a PDF label", { inputs: ["address"], reply: PDF }],
  ["POST /pdf | Create a PDF", { inputs: ["html"], reply: PDF, statuses: ["201"] }],
  ["POST /pdf | Create a PDF", { inputs: ["documentId"], reply: PDF }],
  ["POST /files/{id}/pdf | Create a PDF", { inputs: ["html"], reply: PDF }],
  ["POST /remove_pages | Remove pages from a PDF", { inputs: ["name", "pages"], reply: PDF }],
  ["POST /notes | Manage notes", { inputs: ["body"], siblingGet: twin("/notes | Manage notes", ["page"]) }],
  ["POST /logout | Log out", { inputs: ["all"], siblingGet: twin("/logout | Log out", ["all"]) }],
  [
    "POST /hook | Resolve and execute a hook",
    { inputs: ["e"], siblingGet: twin("/hook | Resolve and execute a hook", ["e"]) },
  ],
  ["POST /#Action=RetrieveTapeArchive", { inputs: ["TapeARN", "GatewayARN"], reply: { fields: ["TapeARN"] } }],
  ["POST /{store}:batchRead | Reads values | Fetches them.", { reply: { fields: ["done", "metadata", "name"] } }],
  ["POST /translate | Translate a text", { reply: { fields: ["job_id"] } }],
  ["POST /mail/fetch | Fetch mail", { statuses: ["204"] }],
  ["POST /messages | Create a message", { ...CHAT, hasItems: true }],
  ["POST /messages | Create a message", { ...CHAT, inputs: ["model", "messages", "thread_id"] }],
  ["POST /messages | Create a message", { inputs: ["text"], reply: { fields: ["text"] } }],
  ["POST /embeddings | Add embeddings", { inputs: ["model", "input"] }],
  ["POST /embeddings | Create embeddings", { inputs: ["text"] }],
  ["POST /images/generations | Create an image", { inputs: ["model", "prompt"], reply: { fields: ["id", "status"] } }],
  ["POST /tokenize | Tokenize a card", { inputs: ["number"] }],
  ["POST /findings/retest | Retest findings", { inputs: ["filter", "limit"], reply: { fields: ["total"] } }],
  ["POST /query query | Execute a query", { inputs: ["query"] }],
  ["POST /query | Query", { inputs: ["sql"] }],
  ["POST /rows/export | Export rows", { reply: { fields: ["url"] } }],
  ["POST /rows/search | Search rows", { statuses: ["201"], reply: { fields: ["id"] } }],
  ["POST /predictions | Make a prediction", { hasItems: true }],
  ["POST /users users_create | List users", { hasItems: true }],
  ["POST /translate | Translate keys", { reply: { fields: ["id", "createdAt"] } }],
  ["POST /translate | Translate a text", { inputs: ["text", "callback_url"] }],
  ["POST /orders/calculate | Calculate an order", { inputs: ["idempotency_key"] }],
  ["POST /files/{id}/classify-pages | Classify pages", { inputs: ["page_ids"] }],
  ["POST /summarize | Summarize a chat", { inputs: ["chat_id"] }],
  ["POST /accounts/aggregate | Aggregate accounts", { inputs: ["source"] }],
  ["POST /receivers/validate | Validate a receiver by sending a test message", {}],
  ["POST /members/{id}/events listMemberEvents", { siblingGet: twin("/members/{id}/events | Events", []) }],
  ["POST /quotes | Get a quote", { hasItems: true, reply: { fields: ["Id"] } }],
  ["POST /auth | Validate a user", { reply: { fields: ["access_token"] } }],
  ["POST /reconcile | Reconcile | A dry run does not save any changes.", { inputs: ["dry_run"] }],
  ["POST /dataset/categorize | Categorize an image", replying("success", "message")],
  ["POST /topics/{id}/analysis analyzeTopic | Analyze a topic", { hasBody: false }],
  ["POST /sources/fetch", { inputs: ["sourceId"] }],
  ["POST /themes/download | Download a theme", { inputs: ["url"], ...replying("id", "name") }],
  ["POST /tax/calculations | Calculate tax", { inputs: ["items"], ...replying("id", "total") }],
  ["POST /notifications/read | Read notifications", replying("unread")],
  ["POST /invoices/{id}/validate | Validate an invoice", { inputs: ["warehouse", "notify"] }],
  ["POST /render | Generate a document", { inputs: ["html"] }],
  ["POST /simulate/refund | Simulate a refund", { inputs: ["amount"], ...replying("balance") }],
  ["POST /sandbox/orders/simulate | Simulate an order", { inputs: ["amount"], ...replying("balance") }],
  ["POST /orders/simulate | Simulate an order", { inputs: ["amount"], ...replying("orderId") }],
  ["POST /jobs/{id}/evaluate | Evaluate a job", { inputs: ["force"], ...replying("index") }],
  ["POST /rules/test | Test an alert rule", { inputs: ["condition"], ...replying("count") }],
  ["POST /smtp/test | Test the SMTP connection", { inputs: ["host", "port"] }],
  ["POST /connections/{id}/test | Test a connection", { inputs: ["host"] }],
  ["POST /verify | Verify a code", { inputs: ["code"], ...replying("valid") }],
  ["POST /templates/render | Render a template", { inputs: ["values"], ...replying("status", "url") }],
  ["POST /volumes/{id}/expand | Expand a volume", replying("size")],
  ["POST /wallet/encrypt | Encrypt the wallet", replying("seed")],
])("%s is not a read, given %j", (line, facts) => expect(guess(line, facts).effect).not.toBe("read"));

const DESTRUCTIVE = ["delete", "terminate", "drop", "truncate", "purge", "prune", "clear", "revoke", "reset", "cancel"];
const capital = (word) => word[0].toUpperCase() + word.slice(1);
const ORDERS = [
  (verb) => `/things/{id}/${verb}`,
  (verb) => `/things/${verb}-all`,
  (verb) => `/things/force_${verb}`,
  (verb) => `/things ${verb}Thing`,
  (verb) => `/things things_${verb}`,
  (verb) => `/things | ${capital(verb)} a thing`,
  (verb) => `/things | Thing ${capital(verb)}`,
  (verb) => `/things | Things | Permanently ${verb}s the thing.`,
  (verb) => `/#Action=${capital(verb)}Things`,
];

test.each(DESTRUCTIVE.flatMap((verb) => ORDERS.map((order) => order(verb))))("%s is destructive", (line) => {
  for (const method of ["POST", "PUT", "PATCH"]) expect(guess(`${method} ${line}`).effect, method).toBe("destructive");
});

test.each([
  "DELETE /bins/{id}",
  "PURGE /page",
  "POST /delete/{id}",
  "POST /cacheclear cacheClearAll",
  "POST /deleteall",
  "POST /reboot | Reboot and Factory Reset",
  "POST /sessions/kick/{id} | Kicks out a session",
  "POST /shutdown",
  "POST /tokens/burn | Burn tokens",
  "POST /topics/{id} recreateTopic",
  "POST /keys/{id} | Schedule the deletion of a key",
  "GET /db/drop | Drop the database",
  "GET /user_delete.php",
  "GET /?Action=TerminateInstances",
  "GET /api?cmd=list&action=delete",
  ...DESTRUCTIVE.map((verb) => `GET /things/{id}/${verb}`),
])("%s is destructive", (line) => expect(guess(line).effect).toBe("destructive"));

test.each([
  "/session/logout",
  "/session/log-out/",
  "/session/log%6Fut?next=/home",
  "/auth.revoke",
  "/jobs/7:cancel",
  "/users/deleteAll",
  "/users/bulk-delete",
  "/user_delete.php",
  "/users/delete/7",
  "/?Action=DeleteUser",
  "/?Version=1&Action=RunInstances",
  "/#Action=AssumeRole",
  "/?Action=ListUsers&Action=DeleteUser",
  "/rest?method=photos.delete",
  "/users/7?_method=DELETE",
])("an undocumented GET of %s is no read", (path) => expect(guessUndocumented("GET", path).effect).not.toBe("read"));

test.each([
  "/",
  "/repos/o/r/import",
  "/repos/o/r/pulls/1/merge",
  "/repos/o/r/archive/main.zip",
  "/repos/o/r/releases",
  "/repos/o/r/push_mirrors",
  "/repos/o/delete-me/issues",
  "/settings",
  "/users/deleted",
  "/users/{delete}",
  "/issues?q=delete",
  "/?Action=DescribeInstances",
  "/api.php?action=query",
])("an undocumented GET of %s is a read", (path) => expect(guessUndocumented("GET", path).effect).toBe("read"));

test("a POST that no document describes is never a read", () =>
  expect(guessUndocumented("POST", "/bins/search")).toEqual({ effect: "write", maybe: "read" }));

test("no wording makes a read of a POST whose summary opens with a verb of change", () => {
  const all = [...verbs().values()].filter(({ isVerb, word }) => isVerb !== "never" && !word.includes("-"));
  const word = fc.constantFrom(...all.map((verb) => verb.word), "bins", "{id}", "%", "箱");
  const change = fc.constantFrom(...all.filter(({ effect }) => /write|destructive/.test(effect)).map((v) => v.word));
  const property = fc.property(fc.array(word), word, change, fc.string(), (segments, id, verb, description) => {
    const operation = { method: "post", path: `/${segments.join("/")}`, id, summary: `${verb} a bin`, description };
    expect(guessEffect(operation).effect).not.toBe("read");
  });
  fc.assert(property, { seed: 16, numRuns: 500 });
});

test.each([
  ["policies", "policy"],
  ["searches", "search"],
  ["caches", "cache"],
  ["statuses", "status"],
  ["analysis", "analysis"],
  ["dns", "dns"],
])("the singular of %s is %s", (word, expected) => expect(singular(word)).toBe(expected));
