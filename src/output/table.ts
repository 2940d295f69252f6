import stringWidth from "string-width";
import { isObject } from "../base/json.ts";
import { stripControlChars } from "../base/text.ts";
import { cellsOf, cellText, columnsOf, wrappedList } from "./rows.ts";
import { BOLD, DIM, paint, type Style } from "./style.ts";

const GAP = "  ";
const NARROWEST = 12;

/** Data as a person reads it: a table for a list, names and values for an object. */
export function toTable(data: unknown, style: Style): string {
  if (Array.isArray(data)) return data.length ? table(data, style) : "(no items)";
  if (!isObject(data)) return stripControlChars(cellText(data));
  const [listName, items] = wrappedList(data) ?? [];
  const cells = [...cellsOf(data)]
    .filter(([name]) => name !== listName)
    .map(([name, value]) => [oneLine(name), stripControlChars(cellText(value))]);
  const width = cells.reduce((widest, [name = ""]) => Math.max(widest, stringWidth(name)), 0);
  const pairs = cells.map(([name = "", text = ""]) =>
    `${paint(pad(name, width), BOLD, style)}${GAP}${text.replaceAll("\n", `\n${" ".repeat(width)}${GAP}`)}`.trimEnd(),
  );
  return [pairs.join("\n"), items && table(items, style)].filter(Boolean).join("\n\n");
}

function table(items: unknown[], style: Style): string {
  const cells = items.map((item) => cellsOf(item));
  const names = columnsOf(cells).sort((a, b) => Number(a.includes(".")) - Number(b.includes(".")));
  const rows = [names.map(oneLine), ...cells.map((row) => names.map((name) => oneLine(cellText(row.get(name)))))];
  const natural = names.map((_, at) => rows.reduce((widest, row) => Math.max(widest, stringWidth(row[at] ?? "")), 1));
  const widths = widthsWithin(natural, style.columns ?? Infinity);
  const [head = "", ...body] = rows.map((row) =>
    widths
      .map((width, at) => pad(row[at] ?? "", width))
      .join(GAP)
      .trimEnd(),
  );
  const hidden = names.length - widths.length;
  const note = hidden
    ? [paint(pad(`${hidden} more columns: see --pick or --json`, style.columns ?? 0).trimEnd(), DIM, style)]
    : [];
  return [paint(head, BOLD, style), ...body, ...note].join("\n");
}

/** Widths within `total`: the last columns go if they must, and then the widest ones shrink. */
function widthsWithin(natural: number[], total: number): number[] {
  const span = (widths: number[], cap: number) =>
    widths.reduce((sum, width) => sum + Math.min(width, cap) + GAP.length, -GAP.length);
  const widths = [...natural];
  while (widths.length > 1 && span(widths, NARROWEST * 2) > total) widths.pop();
  let cap = Math.min(Math.max(...widths), total);
  while (cap > 1 && span(widths, cap) > total) cap--;
  return widths.map((width) => Math.min(width, cap));
}

const oneLine = (text: string) => stripControlChars(text).replace(/\s+/g, " ");

function pad(text: string, width: number): string {
  let shown = text;
  if (stringWidth(text) > width) {
    const characters = [...text.slice(0, width * 4)].slice(0, width);
    while (characters.length && stringWidth(characters.join("")) >= width) characters.pop();
    shown = `${characters.join("")}…`;
  }
  return shown + " ".repeat(Math.max(0, width - stringWidth(shown)));
}
