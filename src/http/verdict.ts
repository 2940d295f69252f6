/** Whether the value of a 2xx reply says that the call failed. */
import { isNumber, isObject, type JsonObject, stringifyJson, textOf, valueAt } from "../base/json.ts";
import type { Success } from "../model/success.ts";
import { plainFieldName } from "./server-message.ts";

export interface Verdict {
  /** False for a weaker sign, which leaves the reply a result. */
  failed: boolean;
  /** The sign, as a clause: `"ok" is false`. */
  sign: string;
}

export interface Circumstances {
  success?: Success;
  /** The request only read, so its reply may well describe something that failed earlier. */
  isRead?: boolean;
  /** The request asked for errors, as `GET /imports/7/errors` does. */
  asksForErrors?: boolean;
}

/** A reply's top-level fields that hold something, by their plain names. */
type Fields = Map<string, unknown>;

const ERROR = /^(err(or)?s?(code|message|msg|description|type)?s?|exception)$/;
/** These explain a flag that is false. Alone they mean nothing. */
const EXPLANATION = /^(messages?|msg|reasons?|description|details?|code)$/;
/** These travel with a failure, so they are not data. */
const METADATA =
  /^(ok|success|extensions|meta(data)?|jsonapi|links|warnings?|status(code)?|time(stamp)?|path|title|type|(api)?version|documentationurl|(request|trace|correlation)id)$/;

const OWN_ID = /^(id|uu?id|guid)$/;
const NAMED_ID = /[a-z](_id|Id|ID)$/;
const TRACING_ID = /request|req_|trace|correlation|log|error|process|session|transaction/i;

const isFalse = (value: unknown) => value === false || value === "false";
const isTrue = (value: unknown) => value === true || value === "true";
const findFalseFlag = (fields: Fields) => ["ok", "success"].find((name) => isFalse(fields.get(name)));
const hasTrueFlag = (fields: Fields) => isTrue(fields.get("ok")) || isTrue(fields.get("success"));

/** False for what servers send in place of nothing: `null`, `""`, `[]`, or an object of those. */
function holdsSomething(value: unknown): boolean {
  if (Array.isArray(value)) return value.length > 0;
  if (isObject(value)) return Object.values(value).some(holdsSomething);
  return value !== undefined && value !== null && value !== "";
}

/** False also for the ways to say "no error": `false`, `0`, `"OK"`, `{ "code": 0 }`. A fraction is a measurement. */
function isError(value: unknown): boolean {
  if (isObject(value))
    return "code" in value && holdsSomething(value.code) ? isError(value.code) : holdsSomething(value);
  if (isNumber(value)) return Number.isInteger(Number(value)) && Number(value) !== 0;
  if (typeof value === "string") return !/^(0*|false|ok|none|success|no[ _]?error)$/i.test(value.trim());
  return value !== false && holdsSomething(value);
}

const hasField = (fields: Fields, name: RegExp, test: (value: unknown) => boolean) =>
  [...fields].some(([key, value]) => name.test(key) && test(value));

/** A number is a count in a report, and not a list of errors. */
const listsErrors = (fields: Fields) => !isNumber(fields.get("errors")) && isError(fields.get("errors"));

const hasData = (fields: Fields) =>
  [...fields.keys()].some((name) => !ERROR.test(name) && !EXPLANATION.test(name) && !METADATA.test(name));

const FAILED_STATUS = /^(error|fail(ed|ure)?|request_denied|invalid_request|over_query_limit)$/i;

interface Sign extends Verdict {
  api: string;
  shows(fields: Fields): boolean;
}

/** The first row that shows decides. */
const SIGNS: Sign[] = [
  {
    api: "Slack, Telegram, Cloudflare",
    sign: "its success flag is false",
    failed: true,
    shows: (fields) =>
      !!findFalseFlag(fields) && (hasField(fields, ERROR, isError) || hasField(fields, EXPLANATION, holdsSomething)),
  },
  {
    api: "GraphQL",
    sign: "it has errors and no data",
    failed: true,
    shows: (fields) => listsErrors(fields) && !hasData(fields) && !hasTrueFlag(fields),
  },
  {
    api: "GraphQL, Elasticsearch's bulk calls",
    sign: "it has errors beside its data",
    failed: false,
    shows: listsErrors,
  },
  { api: "reCAPTCHA", sign: "its success flag is false", failed: false, shows: (fields) => !!findFalseFlag(fields) },
  {
    api: "VK, Last.fm, WeChat",
    sign: "it has an error",
    failed: false,
    shows: (fields) => !hasTrueFlag(fields) && hasField(fields, /^err(or)?(code)?$/, isError),
  },
  {
    api: "JSend, Flickr, Google Maps",
    sign: "its status is that of a failure",
    failed: false,
    shows: (fields) =>
      hasField(fields, /^stat(us)?$/, (status) => typeof status === "string" && FAILED_STATUS.test(status)) &&
      (hasField(fields, ERROR, isError) || fields.has("message")),
  },
];

/** What a reply's value says against its 2xx status, if anything. */
export function judgeValue(value: unknown, circumstances: Circumstances = {}): Verdict | undefined {
  const { success } = circumstances;
  if (success === false || !isObject(value)) return undefined;
  if (!success) return judgeBySigns(value, circumstances);

  const found = valueAt(value, success.field.split("."));
  if (meets(found, success.equals)) return undefined;
  const field = `"${success.field}"`;
  if (found === undefined) {
    const guess = judgeBySigns(value, circumstances);
    return guess ?? { failed: false, sign: `it lacks ${field}, which marks success` };
  }
  // The value is left to `body`, where it is redacted before it is cut.
  const shown = isNumber(found) || typeof found === "boolean" ? `${found}, and ` : "";
  return { failed: true, sign: `${field} is ${shown}not ${stringifyJson(success.equals)}` };
}

/** True where the value of a 2xx reply plainly says that the call failed. */
export const saysItFailed = (value: unknown, success?: Success): boolean => !!judgeValue(value, { success })?.failed;

/** One API writes the same code as `0` here and as `"0"` there, and an overlay in YAML may do either. */
function meets(found: unknown, wanted: unknown): boolean {
  if (found === undefined || found === null || wanted === null) return (found ?? null) === wanted;
  return isNumber(found) && isNumber(wanted) ? Number(found) === Number(wanted) : textOf(found) === textOf(wanted);
}

function judgeBySigns(value: JsonObject, { isRead, asksForErrors }: Circumstances): Verdict | undefined {
  const entries = Object.entries(value).filter(([, field]) => holdsSomething(field));
  const fields: Fields = new Map(entries.map(([name, field]) => [plainFieldName(name), field]));
  // In JSON-RPC the id is the request's, and not a record's.
  if (fields.has("jsonrpc") && fields.has("error")) return { failed: true, sign: "it is a JSON-RPC error" };
  if (hasField(fields, OWN_ID, holdsSomething)) return undefined;
  if (asksForErrors && !findFalseFlag(fields)) return undefined;

  const row = SIGNS.find(({ shows }) => shows(fields));
  if (!row) return undefined;
  // `job_id` may name the record that was read, or only repeat an input of a call that failed.
  const mayBeRecord = isRead && entries.some(([name]) => NAMED_ID.test(name) && !TRACING_ID.test(name));
  return { failed: row.failed && !mayBeRecord, sign: row.sign };
}
