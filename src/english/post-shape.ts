/** What a POST's inputs, its reply and the rest of its document show, apart from its verbs. */
import { splitWords } from "../base/text.ts";
import { guessGet } from "./get.ts";
import { mentions } from "./phrases.ts";
import { onlyReads } from "./verbs.ts";
import { type Described, mainSentence, Wording } from "./wording.ts";
import { wordSet } from "./words.ts";

const PAGE_SIZES = wordSet("limit pagesize perpage maxresults maxrecords topk");
const PAGE_POSITIONS = wordSet(`offset cursor page pagenumber pagetoken nexttoken continuationtoken startindex startat
  skip`);

/** The parts of a query: what to match, how to order and group it, over what time, and which page. */
const QUERY_PARTS = [
  wordSet("filter filters where criteria query queries q search searchterm searchtext keyword keywords vector"),
  wordSet("sort sorts sortby sorting orderby"),
  wordSet("groupby aggs aggregations dimensions facets granularity"),
  wordSet("end endtime enddate timerange daterange"),
  PAGE_SIZES,
  PAGE_POSITIONS,
  wordSet("pagination paging"),
];

/** The parts of a query that keep their meaning at the end of a longer name: `relationshipFilter`. */
const QUERY_ENDING = /(filters?|query|cursor)$/i;

/** Fields that only say how a call went. */
const ACKNOWLEDGEMENTS = wordSet("success ok message msg");
const OUTCOME_FIELDS = new Set([...ACKNOWLEDGEMENTS, ...wordSet("status code detail error errors requestid")]);

/** Fields of a reply that is a record or a job, or that may wrap one. */
const RECORD_SIGNS = wordSet("status state data");

/** Fields that answer a question with yes or no. */
const VERDICT = /^(is_?)?(\w*valid|allowed|authorized|permitted|available|compatible|eligible|exists|match(es|ed)?)$/i;

/** Fields that only a page of results has. A count alone may be that of the things that were changed. */
const PAGE_FIELDS = wordSet(`hits cursor nextcursor nextpage nextpagetoken hasmore pagination paging pageinfo
  totalpages`);

/** A reply's field that identifies work which the call has started. */
const JOB_FIELD = /^(job|task|operation|execution|run)_?(uu?)?id$/i;

/** Inputs that only a call with an effect needs: a key against repeats, and an address for a later result. */
const EFFECT_INPUTS = wordSet("idempotencykey callbackurl callbackuri webhookurl webhook notifyurl");

/** Inputs that turn a write into a trial. What a document says of such a trial is not true of the call. */
const TRIAL_SWITCHES = wordSet("dryrun validateonly preview persist save commit");

/** The inputs of a saved search or view, which has paging fields too. */
const STORED_FIELDS = wordSet("id name title description");

/** Inputs that carry the content to work on, where a stored thing would have an id. */
const CONTENT_INPUTS = wordSet(
  "text texts html image img file files audio sentence sentences content contents input inputs",
);

/** Kinds of content, which can be worked on without being stored, unlike a lead, a quote or a balance. */
const FORMATS =
  wordSet(`pdf html image audio photo text string json csv xml yaml markdown png jpg docx xlsx format formats
  coordinates query queries expression`);

/** Verbs that make a file, and do not say that it is stored or sent. */
const MAKES_FILE = wordSet("generate create make build render convert synthesize");

/** Verbs that edit a file. They do no harm only if the request itself carries that file. */
const EDITS_FILE = wordSet(`merge concatenate split combine add write remove resize crop rotate flip compress reverse
  watermark`);

/** Files that a server can make from the input alone. A label or an invoice is recorded, and often paid for. */
const PRODUCTS = wordSet("pdf pdfs image qr qrcode barcode chart thumbnail screenshot speech");
const RECORDED_FILES =
  wordSet(`label labels invoice order ticket payment shipment receipt avatar profile logo user account
  token secret otp totp mfa 2fa factor login captcha session upload store stored save saved send sent`);

const FILE_MEDIA = /\b(image|audio)\/|application\/pdf/;
const DOWNLOAD_MEDIA = /\b(csv|pdf|zip|octet-stream|spreadsheetml|ms-excel)\b/;

const EMPTY_REPLY = /\b(empty (response|body|reply)|no (content|response body))\b/i;

const NOTHING_STORED =
  /\b(without|(does|will) not|doesn't|won't) (actually )?(sav|stor|persist)(e|ing)? (it|them|any|the result)|\bnothing is (saved|stored|persisted)|\bno side[- ]effects|\b(read-only|stateless) (operation|request|endpoint|call|retrieval|check)/i;

const normalise = (name: string) => name.toLowerCase().replace(/[^a-z\d]/g, "");
export const carriesContent = (input: string) =>
  CONTENT_INPUTS.has(splitWords(input).at(-1) ?? "") || /base64/i.test(input);
export const namesStoredThing = (input: string) => /^(id|ids|uuid|arn)$/.test(splitWords(input).at(-1) ?? "");

/** Whether any of the names is one of the words, whatever its case and punctuation. */
export const hasField = (names: string[] | undefined, words: ReadonlySet<string>): boolean =>
  !!names?.some((name) => words.has(normalise(name)));

/** Whether it answers 201 or 202. Some generators list a 201 beside every 200, so there it says nothing. */
export const createsOrAccepts = ({ statuses = [] }: Described): boolean =>
  statuses.includes("202") || (statuses.includes("201") && !statuses.includes("200"));

/** Google's long-running operations have `done` and `metadata`. Others give a job's id that they were not asked about. */
export function startsJob({ inputs = [], reply, path }: Described): boolean {
  const fields = reply?.fields ?? [];
  if (hasField(inputs, EFFECT_INPUTS) || (fields.includes("done") && fields.includes("metadata"))) return true;
  const asksAboutJob = [path, ...inputs].some((name) => /job|task|operation|execution|run/i.test(name));
  // A record with many fields may just refer to a task.
  return !asksAboutJob && fields.length <= 8 && fields.some((field) => JOB_FIELD.test(field));
}

/** Whether it takes two parts of a query, such as a filter and an order, and nothing to store. */
export function takesQuery({ inputs = [] }: Described): boolean {
  if (hasField(inputs, STORED_FIELDS)) return false;
  const names = inputs.map((input) => QUERY_ENDING.exec(input)?.[0] ?? input);
  return QUERY_PARTS.filter((part) => hasField(names, part)).length >= 2;
}

/** Whether it takes a query, and either the size and the position of a page or replies with a page. */
export function describesQuery(operation: Described): boolean {
  const { inputs, reply, siblingGet } = operation;
  // Some generators copy the paging parameters of a collection's GET to the POST that adds to it.
  if (siblingGet || !takesQuery(operation)) return false;
  return (hasField(inputs, PAGE_SIZES) && hasField(inputs, PAGE_POSITIONS)) || hasField(reply?.fields, PAGE_FIELDS);
}

/** Whether it is a reading GET in another form, with the same summary and the same inputs, as EPA's services are. */
export function isTwinOfGet({ summary, inputs = [], siblingGet: get }: Described): boolean {
  if (!summary || summary !== get?.summary || !get.inputs?.length) return false;
  if ([...inputs].sort().join() !== [...get.inputs].sort().join()) return false;
  const wording = new Wording(get);
  const { effect, maybe } = guessGet(wording);
  return effect === "read" && !maybe && wording.summary.others.every(onlyReads);
}

export function saysNothingIsStored({ summary = "", description = "", inputs }: Described): boolean {
  return NOTHING_STORED.test(`${summary} ${description.slice(0, 600)}`) && !hasField(inputs, TRIAL_SWITCHES);
}

export const answersWithId = ({ reply }: Described): boolean => !!reply?.fields?.some((field) => /^id$/i.test(field));

const answerFields = ({ reply }: Described) =>
  reply?.fields?.filter((field) => !hasField([field], OUTCOME_FIELDS)) ?? [];

/** Whether its reply says more than how the call went, and names no record that it may have made or changed. */
export function answersWithResult(operation: Described): boolean {
  const fields = operation.reply?.fields ?? [];
  return answerFields(operation).length > 0 && !fields.some(namesStoredThing) && !hasField(fields, RECORD_SIGNS);
}

export const answersWithVerdict = (operation: Described): boolean =>
  !answersWithId(operation) && answerFields(operation).some((field) => VERDICT.test(field));

/** Whether its reply is empty, or only says that the call succeeded. A lone `status` may be what was asked for. */
export function onlyAcknowledges(operation: Described): boolean {
  const { statuses = [], reply } = operation;
  if (statuses.includes("204") && !statuses.includes("200")) return true;
  if (!reply?.mediaType && EMPTY_REPLY.test(reply?.description ?? "")) return true;
  return hasField(reply?.fields, ACKNOWLEDGEMENTS) && !answerFields(operation).length;
}

/** Whether the request carries anything but the ids of stored things. */
export const carriesData = (operation: Described): boolean =>
  operation.inputs?.length ? countData(operation) > 0 : operation.hasBody !== false;

/** How many of its inputs are not ids. */
export const countData = ({ inputs = [] }: Described): number => inputs.filter((one) => !namesStoredThing(one)).length;

/** Whether its reply is a file to download, and not a record of one that is being made. */
export const answersWithFile = ({ reply }: Described): boolean =>
  DOWNLOAD_MEDIA.test(reply?.mediaType ?? "") && !reply?.fields?.length && !reply?.mediaType?.includes("json");

/** Whether it replies with a page, or with a list where there is no collection that it could add to. */
export const answersWithList = ({ reply, siblingGet, hasItems }: Described): boolean =>
  hasField(reply?.fields, PAGE_FIELDS) || (!!reply?.isList && !siblingGet && !hasItems);

/** Whether its path names a conversion between two formats: `/xmltojson`, `/html-to-pdf`. */
export function namesConversion({ path }: Wording): boolean {
  const [, from = "", to = ""] = /^(.+?)(?:to|2)(.+)$/.exec(path.words.join("")) ?? [];
  return FORMATS.has(from) && FORMATS.has(to);
}

/** Whether it works on content that the request carries, such as a text or an image. */
export function takesContent({ path, id, summary, followsParameter }: Wording, operation: Described): boolean {
  const { inputs = [] } = operation;
  // A reply with an id of its own suggests that the content or the result was stored.
  if (answersWithId(operation)) return false;
  if (!followsParameter && carriesData(operation) && mentions([path, id, summary], FORMATS)) return true;
  return inputs.some(carriesContent) && !inputs.some(namesStoredThing);
}

/** Whether it makes a file from its input and replies with that file, as QuickChart and PDF Blocks do. */
export function returnsItsProduct(wording: Wording, operation: Described): boolean {
  const { inputs = [], reply = {} } = operation;
  const { mediaType = "", fields = [] } = reply;
  const isFile = FILE_MEDIA.test(mediaType) || fields.some((field) => /base64/i.test(field));
  if (!isFile || wording.hasParameter || createsOrAccepts(operation)) return false;
  if (!inputs.length || [...inputs, ...fields].some(namesStoredThing)) return false;
  const phrases = [...wording.titles, wording.description[0]];
  const sentence = mainSentence(wording);
  const verb = sentence.verb?.word ?? sentence.words[0] ?? "";
  const makesFile = MAKES_FILE.has(verb) || (EDITS_FILE.has(verb) && inputs.some(carriesContent));
  return makesFile && mentions(phrases, PRODUCTS) && !mentions(phrases, RECORDED_FILES);
}
