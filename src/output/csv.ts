import { cellsOf, cellText, columnsOf, wrappedList } from "./rows.ts";

function field(value: unknown): string {
  // A spreadsheet would run text that starts like a formula. Numbers are left as they are.
  const text = typeof value === "string" && /^(\s*[=+\-@＝＋－＠]|[\t\r])/.test(value) ? `'${value}` : cellText(value);
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export function toCsv(data: unknown): string {
  const rows = (wrappedList(data)?.[1] ?? [data].flat()).map((item) => cellsOf(item));
  const columns = columnsOf(rows);
  const lines = columns.length ? [columns, ...rows.map((row) => columns.map((name) => row.get(name)))] : [];
  // A blank line would be skipped by most readers.
  return lines.map((line) => `${line.map(field).join(",") || '""'}\n`).join("");
}
