/** Errors and notices as JSON, without secrets. */
import type { ErrorReport, ReinsError } from "../base/errors.ts";
import { textOf } from "../base/json.ts";
import type { Secrets } from "../base/secrets.ts";
import type { Notice } from "../model/notice.ts";
import { jsonFor } from "./render-value.ts";
import type { Style } from "./style.ts";

const MAX_BODY = 4096;

/** An error as it may be shown. The body is cut after redaction, so that the cut cannot leave half a secret. */
export function toErrorReport(error: ErrorReport, secrets: Secrets): ErrorReport & { body_truncated?: true } {
  const { type, subtype, message, hint, suggestions, status, url } = error;
  const { retryable, retry_after, params, outcome, line, writes } = error;
  const body = secrets.redactQuoted(error.body);
  const details = secrets.redact({
    message,
    hint,
    suggestions,
    status,
    url,
    body,
    retryable,
    retry_after,
    params,
    outcome,
    line,
    writes,
  });
  const report = { type, subtype, ...details };
  const bytes = Buffer.from(body === undefined ? "" : textOf(body));
  if (bytes.length <= MAX_BODY) return report;
  let cut = bytes.toString("utf8", 0, MAX_BODY);
  while (Buffer.byteLength(JSON.stringify(cut)) > MAX_BODY) cut = cut.slice(0, Math.floor(cut.length * 0.95));
  return { ...report, body: `${cut.toWellFormed()}… (cut from ${bytes.length} bytes)`, body_truncated: true };
}

/** For `--trace`: where a bug happened, as one line of JSON. It is empty for any other error. */
export function stackTrace(error: ReinsError, secrets: Secrets): string {
  const { stack } = error.cause instanceof Error ? error.cause : error;
  if (error.type !== "internal" || !stack) return "";
  return `${jsonFor({ trace: "stack", stack: secrets.redact(stack).split("\n") }, { terminal: true })}\n`;
}

type ReportStyle = Pick<Style, "format" | "terminal">;

export const errorText = (report: ErrorReport, style: ReportStyle): string =>
  `${jsonFor({ ok: false, error: report }, style, style.format === "pretty" ? 2 : undefined)}\n`;

/** Several notices share the one line that stderr may hold. */
export const mergeNotices = ([first, ...also]: Notice[]): (Notice & { also?: Notice[] }) | undefined =>
  first && also.length ? { ...first, also } : first;

export const noticeText = (notices: Notice[], style: ReportStyle): string =>
  `${jsonFor({ notice: mergeNotices(notices) }, style)}\n`;
