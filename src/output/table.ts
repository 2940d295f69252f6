/** Data as a person reads it: a table for a list, and names and values for an object. */
import stringWidth from "string-width";
import { isObject, type JsonObject } from "../base/json.ts";
import { stripControlChars } from "../base/text.ts";
import { chooseListFields, findList } from "./brief.ts";
import { chooseFields, type FieldPath } from "./brief-fields.ts";
import { cellsOf, cellText, columnsOf } from "./rows.ts";
import { BOLD, DIM, paint, type Style } from "./style.ts";

const GAP = "  ";
const NARROWEST = 12;
/** An item with no more fields than this is shown whole. */
const FEW_FIELDS = 6;

export function toTable(data: unknown, style: Style): string {
  if (Array.isArray(data)) return data.length ? table(data, style) : "(no items)";
  if (!isObject(data)) return stripControlChars(cellText(data));
  const [name] = findList(data) ?? [];
  const list = name === undefined ? undefined : data[name];
  if (list === undefined || (Array.isArray(list) && !list.length)) return record(data, style);
  const others = Object.fromEntries(Object.entries(data).filter(([key]) => key !== name));
  return [
    toTable(list, style),
    pairs(
      [...cellsOf(others)].filter(([, value]) => !isBlank(value)),
      style,
    ),
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** What the user picked or shaped is shown as it is. */
const subjectFor = ({ subject, pick, isBrief }: Style) => (pick || isBrief ? undefined : subject);

const valuesAt = (value: unknown, [key, ...rest]: FieldPath): unknown[] =>
  [value].flat().flatMap((one) => {
    if (key === undefined) return [one];
    return isObject(one) ? valuesAt(one[key], rest) : [];
  });

const cellAt = (item: unknown, path: FieldPath) => valuesAt(item, path).map(cellText).join(", ");

const isBlank = (value: unknown) => value === null || value === "" || /^(\[\]|\{\})$/.test(cellText(value));

/** One object: what matters first, then its other plain fields. Links, empty fields and nested records are only counted. */
function record(data: JsonObject, style: Style): string {
  const all = [...cellsOf(data)];
  const subject = subjectFor(style);
  if (!subject || all.length <= 2 * FEW_FIELDS) return pairs(all, style);
  const first = chooseFields([data], subject).map((path): [string, unknown] => [path.join("."), cellAt(data, path)]);
  const isWorthShowing = ([name, value]: [string, unknown]) =>
    !first.some(([shown]) => shown === name) &&
    !isBlank(value) &&
    name.split(".").length <= (/^(spec|status|metadata|attributes|fields|data)\./.test(name) ? 3 : 1) &&
    !(Array.isArray(value) && value.some(isObject)) &&
    (!/^\w+:\/\//.test(`${value}`) || /^(html_url|web_url|website)$/.test(name));
  const isLong = ([, value]: [string, unknown]) =>
    Number(cellText(value).length > 80 || cellText(value).includes("\n"));
  const rest = all.filter(isWorthShowing).sort((a, b) => isLong(a) - isLong(b));
  const hidden = all.length - first.length - rest.length;
  const shown = pairs([...first, ...rest], style);
  return hidden > 0 ? `${shown}\n${footnote(`${hidden} more fields: see --pick or --json`, style)}` : shown;
}

function pairs(entries: [string, unknown][], style: Style): string {
  const cells = entries.map(([name, value]) => ({ name: oneLine(name), text: stripControlChars(cellText(value)) }));
  const width = cells.reduce((widest, { name }) => Math.max(widest, stringWidth(name)), 0);
  const indent = `\n${" ".repeat(width)}${GAP}`;
  return cells
    .map(({ name, text }) => `${paint(pad(name, width), BOLD, style)}${GAP}${text.replaceAll("\n", indent)}`.trimEnd())
    .join("\n");
}

const footnote = (text: string, style: Style) => paint(pad(text, style.columns ?? text.length).trimEnd(), DIM, style);

function table(items: unknown[], style: Style): string {
  const cells = items.map((item) => cellsOf(item));
  const all = columnsOf(cells).sort((a, b) => Number(a.includes(".")) - Number(b.includes(".")));
  const subject = subjectFor(style);
  const chosen = subject && (subject.columns || all.length > FEW_FIELDS) ? chooseListFields(items, subject) : [];
  const names = chosen.length ? chosen.map((path) => path.join(".")) : all;
  const texts = chosen.length
    ? items.map((item) => chosen.map((path) => cellAt(item, path)))
    : cells.map((row) => all.map((name) => cellText(row.get(name))));
  const rows = [names, ...texts].map((row) => row.map(oneLine));
  const natural = names.map((_, at) => rows.reduce((widest, row) => Math.max(widest, stringWidth(row[at] ?? "")), 1));
  const widths = widthsWithin(natural, style.columns ?? Infinity);
  const [head = "", ...body] = rows.map((row) =>
    widths
      .map((width, at) => pad(row[at] ?? "", width))
      .join(GAP)
      .trimEnd(),
  );
  const hidden = all.length - widths.length;
  const note = hidden > 0 ? [footnote(`${hidden} more columns: see --pick or --json`, style)] : [];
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
