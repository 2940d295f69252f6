/** Where servers put the message of a failure. */
import { isObject } from "../base/json.ts";
import type { Secrets } from "../base/secrets.ts";
import { clip } from "../base/text.ts";

/** Fields that hold a message, or an object or a list that does. The best come first. */
const MESSAGE_FIELDS = [
  { field: "errordescription", api: "OAuth 2.0" },
  { field: "message", api: "GitHub, Kubernetes, AWS" },
  { field: "errormessage", api: "Google Maps" },
  { field: "errormessages", api: "Jira" },
  { field: "errormsg", api: "VK" },
  { field: "errmsg", api: "WeChat" },
  { field: "errorsummary", api: "Okta, Dropbox" },
  { field: "detail", api: "RFC 9457, JSON:API, FastAPI" },
  { field: "exceptiondetail", api: "Prefect" },
  { field: "exceptionmessage", api: "Prefect" },
  { field: "msg", api: "FastAPI's items, Binance" },
  { field: "description", api: "Telegram" },
  { field: "reason", api: "Elasticsearch, CouchDB" },
  { field: "error", api: "Stripe, Google, Slack" },
  { field: "errors", api: "GraphQL, JSON:API, Cloudflare" },
  { field: "nonfielderrors", api: "Django REST framework" },
  { field: "errorcodes", api: "reCAPTCHA" },
  { field: "developermessage", api: "CallFire" },
  { field: "title", api: "RFC 9457" },
  { field: "details", api: "Paccurate" },
  { field: "reasons", api: "Zuora" },
  { field: "text", api: "the Berlin Group's banking APIs" },
  { field: "meta", api: "Wowza, Tumblr", nestedOnly: true },
  { field: "err", api: "InfluxDB" },
  { field: "status", api: "Qdrant", nestedOnly: true },
];

/** Messages in bodies that are not JSON. */
const MESSAGE_ELEMENTS = [
  { api: "S3, EC2, Azure Storage", element: /<message>([^<]+)</i },
  { api: "SOAP 1.1", element: /<faultstring>([^<]+)</ },
  { api: "the error pages of proxies", element: /<title>([^<]+)</i },
];

const ENTITIES: Record<string, string> = { lt: "<", gt: ">", amp: "&", quot: '"', apos: "'", "#39": "'" };

const MAX_LENGTH = 300;
const MAX_ITEMS = 3;
const MAX_DEPTH = 4;

/** A field's name without its style, so that `errorMessage`, `error_message` and `ErrorMessage` are one. */
export const plainFieldName = (name: string): string => name.toLowerCase().replace(/[-_]/g, "");

/** The server's own message on one line. It is redacted before it is cut, so that the cut cannot leave half a secret. */
export function quoteServer(body: unknown, secrets: Secrets): string | undefined {
  const message = typeof body === "string" ? findInText(secrets.redactQuoted(body)) : findInValue(body, 0);
  return (message && clip(secrets.redactQuoted(message), MAX_LENGTH)) || undefined;
}

function findInText(text: string): string | undefined {
  // Plain text often goes on with a stack trace. JSON that did not parse has no first line worth quoting.
  if (!/^\s*</.test(text)) return /^\s*[[{]/.test(text) ? undefined : text.trim().split("\n", 1)[0];
  const found = MESSAGE_ELEMENTS.map(({ element }) => element.exec(text)?.[1]).find(Boolean);
  return found?.replace(/&(lt|gt|amp|quot|apos|#39);/g, (entity, name) => ENTITIES[name] ?? entity);
}

function findInValue(value: unknown, depth: number): string | undefined {
  if (typeof value === "string") return value.trim() || undefined;
  if (depth > MAX_DEPTH) return undefined;
  if (Array.isArray(value)) return joinMessages(value, (item) => findInValue(item, depth + 1));
  if (!isObject(value)) return undefined;

  const fields = new Map(Object.entries(value).map(([name, field]) => [plainFieldName(name), field]));
  for (const { field, nestedOnly } of MESSAGE_FIELDS) {
    const inner = fields.get(field);
    if (nestedOnly && !isObject(inner)) continue;
    const message = findInValue(inner, depth + 1);
    // FastAPI's "Field required" means nothing without the place that it gives in `loc`.
    if (message) return Array.isArray(value.loc) ? `${value.loc.join(".")}: ${message}` : message;
  }
  return findByInput(fields.get("errors") ?? fields.get("message"), depth);
}

/** Rails, GitLab and Jira list the faults by the name of the input: `{ "errors": { "name": ["is taken"] } }`. */
function findByInput(faults: unknown, depth: number): string | undefined {
  if (!isObject(faults)) return undefined;
  return joinMessages(Object.entries(faults), ([name, fault]) => {
    const message = findInValue(fault, depth + 1);
    return message && `${name}: ${message}`;
  });
}

function joinMessages<Item>(items: Item[], find: (item: Item) => string | undefined): string | undefined {
  const messages = [...new Set(items.slice(0, MAX_ITEMS).flatMap((item) => find(item) ?? []))];
  if (!messages.length) return undefined;
  return messages.join("; ") + (items.length > MAX_ITEMS ? ` (and ${items.length - MAX_ITEMS} more)` : "");
}
