/** What the headers of a successful reply tell the user. */

import type { Secrets } from "../base/secrets.ts";
import { clip } from "../base/text.ts";
import type { Reply } from "../model/http.ts";
import type { Notice } from "../model/notice.ts";
import { parseLinks } from "./link-header.ts";
import { linkTarget } from "./redirect.ts";
import { parseDate } from "./time.ts";

const MAX_LENGTH = 500;

/** Where a reply with no body says that its result is. */
const LOCATION_HEADERS = [
  { header: "location", api: "RFC 9110" },
  { header: "operation-location", api: "Azure's data services" },
  { header: "azure-asyncoperation", api: "Azure Resource Manager" },
];

/** `299 agent "text" "date"`, of which a header may have several (RFC 7234). */
const WARNING = /(?:^|,)\s*\d{3} [^\s"]+ "((?:[^"\\]|\\.)*)"(?: "[^"]*")?/g;

/** Node.js hands over a header's bytes one to a character. */
const decodeHeader = (value: string) => Buffer.from(value, "latin1").toString();

export function readHeaderNotices(reply: Reply, secrets: Secrets): Notice[] {
  const warnings = parseWarnings(decodeHeader(reply.headers.warning ?? "")).map(
    (text): Notice => ({
      type: "server_warning",
      message: `The server warns: ${clip(secrets.redactQuoted(text), MAX_LENGTH)}`,
    }),
  );
  return [...warnings, readDeprecation(reply), readLocation(reply)].filter((notice) => notice !== undefined);
}

function parseWarnings(header: string): string[] {
  const texts = [...header.matchAll(WARNING)].map(([, text = ""]) => text.replace(/\\(.)/g, "$1"));
  // Some servers send the bare text.
  return (texts.length ? texts : [header]).filter((text) => text.trim());
}

/** `Deprecation` is `@` and epoch seconds (RFC 9745), or in that RFC's drafts an HTTP date or `true`. */
function readDeprecation({ headers, url }: Reply): Notice | undefined {
  const { deprecation = "false", sunset: ending } = headers;
  const isDeprecated = !/^(false|\?0|)$/i.test(deprecation);
  if (!isDeprecated && !ending) return undefined;

  const since = toIsoDate(deprecation);
  const sunset = toIsoDate(ending ?? "");
  const links = parseLinks(headers.link);
  const link = links.get("deprecation") ?? links.get("sunset") ?? links.get("successor-version");
  const page = link && linkTarget(link.url, url);
  const sentences = [
    isDeprecated && `This operation is deprecated${since ? ` as of ${since}` : ""}.`,
    ending && `The server will stop answering this call${sunset ? ` at ${sunset}` : ""}.`,
    page && `See ${page}`,
  ];
  return { type: "deprecated", message: sentences.filter(Boolean).join(" "), sunset };
}

function toIsoDate(text: string): string | undefined {
  const moment = /^@-?\d{1,11}$/.test(text) ? Number(text.slice(1)) * 1000 : parseDate(text, Date.now());
  return moment === undefined ? undefined : new Date(moment).toISOString().replace(".000Z", "Z");
}

function readLocation({ status, headers, url, head, rest }: Reply): Notice | undefined {
  const isEmpty = !rest && head.length < 16 && /^\s*(null|\{\s*\}|"")?\s*$/.test(head.toString());
  const given = LOCATION_HEADERS.map(({ header }) => headers[header]).find(Boolean);
  if (!given || !isEmpty || (status !== 201 && status !== 202)) return undefined;
  const location = linkTarget(decodeHeader(given), url) ?? decodeHeader(given);
  const message = status === 201 ? `Created at ${location}` : `Accepted, and not yet done. Follow it at ${location}`;
  return { type: "location", message, location };
}
