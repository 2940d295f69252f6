import { cellsOf, cellText, columnsOf, wrappedList } from "./rows.ts";

/** A list becomes the rows only if no other data would be lost with its wrapper. */
const ABOUT_A_LIST =
  /total|count|pag|next|prev|cursor|more|limit|offset|link|meta|results|odata|^(ok|success|object|kind|url|etag)$/i;

function field(value: unknown): string {
  // A spreadsheet would run text that starts like a formula. Numbers are left as they are.
  const text = typeof value === "string" && /^(\s*[=+\-@＝＋－＠]|[\t\r])/.test(value) ? `'${value}` : cellText(value);
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export function toCsv(data: unknown): string {
  const [name, items] = wrappedList(data) ?? [];
  const isOnlyList = items && Object.keys(Object(data)).every((key) => key === name || ABOUT_A_LIST.test(key));
  const rows = (isOnlyList ? items : [data].flat()).map((item) => cellsOf(item));
  const columns = columnsOf(rows);
  const lines = columns.length ? [columns, ...rows.map((row) => columns.map((name) => row.get(name)))] : [];
  // A blank line would be skipped by most readers.
  return lines.map((line) => `${line.map(field).join(",") || '""'}\n`).join("");
}
