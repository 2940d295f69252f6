/** Shows a waiting request to a person. An agent wrote it, so nothing in it may act on a terminal or stay unseen. */
import { isUtf8 } from "node:buffer";
import { isObject, stringifyJson, tryParseJson } from "../../base/json.ts";
import { mediaKind } from "../../model/http.ts";
import type { Approval, HeldRequest } from "./store.ts";

export interface ListedApproval {
  id: string;
  subject: string;
  command: string | null;
  method: string;
  url: string;
  headers: Record<string, string>;
  /** A JSON value, or text. It is null for a request with no body. */
  body: unknown;
  /** The exact bytes of a body that is not UTF-8. */
  body_base64?: string;
  token_id: string;
  requested_at: string;
  expires_at: string;
}

/** Control characters, and characters that are invisible or reorder text. Tabs and line ends are not included. */
const HIDDEN = /(?![\t\n]|\r\n)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

const revealText = (text: string) => text.replace(HIDDEN, (hidden) => `\\u{${hidden.codePointAt(0)?.toString(16)}}`);

/** Spells out each hidden character in a value's strings and keys, as in `\u{1b}`. */
function reveal(value: unknown): unknown {
  if (typeof value === "string") return revealText(value);
  if (Array.isArray(value)) return value.map(reveal);
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [revealText(key), reveal(field)]));
}

/** Counts the keys in a JSON text, as the colons outside its strings. */
const countKeys = (json: string) =>
  json
    .replace(/\\./g, "")
    .replace(/"[^"]*"/g, "")
    .split(":").length - 1;

function showBody(bytes: Buffer, contentType?: string): Pick<ListedApproval, "body" | "body_base64"> {
  const text = bytes.toString();
  if (!isUtf8(bytes)) return { body: revealText(text), body_base64: bytes.toString("base64") };
  const value = mediaKind(contentType) === "json" ? reveal(tryParseJson(text)) : undefined;
  // Parsing keeps only one of two equal keys, and the API may keep the other. Such a body is shown as text.
  const isFaithful = typeof value === "object" && value !== null && countKeys(stringifyJson(value)) === countKeys(text);
  return { body: isFaithful ? value : revealText(text) };
}

export function showApproval(approval: Approval, { url, headers, body }: HeldRequest): ListedApproval {
  return {
    id: approval.id,
    subject: revealText(approval.subject),
    command: approval.command,
    method: approval.method,
    url,
    headers: Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, revealText(value)])),
    ...(body ? showBody(Buffer.from(body, "base64"), headers["content-type"]) : { body: null }),
    token_id: approval.token.id,
    requested_at: new Date(approval.requested).toISOString(),
    expires_at: new Date(approval.expires).toISOString(),
  };
}

/** Formats a request for a terminal. Each of the agent's lines starts with a bar, so that none can pass for ours. */
export function formatApproval({ id, subject, command, method, url, headers, body }: ListedApproval): string {
  const bodyText = typeof body === "string" ? body : stringifyJson(body, 2);
  const lines = [
    `${method} ${url}`,
    ...Object.entries(headers).map(([name, value]) => `${name}: ${value}`),
    ...(body === null ? [] : ["", ...bodyText.split(/\r?\n/)]),
  ];
  const heading = `${id}: ${subject} asks to run ${command ?? "an undocumented request"}`;
  return `\n${heading}\n${lines.map((line) => `  | ${line}\n`).join("")}`;
}
