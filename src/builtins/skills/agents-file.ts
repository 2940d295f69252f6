/** The lines of a project's AGENTS.md that name its apps. An agent always reads that file, and may never load a skill. */
import { join } from "node:path";
import type { App } from "../../app/types.ts";
import { isReinsError, ValidationError } from "../../base/errors.ts";
import {
  checkProjectFile,
  editProjectFile,
  findInFolder,
  readTextFile,
  type TextFile,
} from "../../host/fs/text-file.ts";
import { code } from "../../manual/markdown.ts";
import type { SyncOutcome } from "./install.ts";

const FILE = "AGENTS.md";
const BEGIN = "<!-- reins:skills:begin (generated: write outside the markers) -->";
const END = "<!-- reins:skills:end -->";
const MARKER = /^[ \t]*<!-- reins:skills:(begin|end)\b.*?-->/gm;
const NEWLINE = /\r\n?|\n/;
const INTRODUCTION = "Use these commands in place of raw HTTP. Search first, and then run the `usage` of a hit.";

export const describeForAgents = ({ name, bin }: App): string =>
  `- ${name}: ${code(`${bin} search WORDS`)} finds a command, and ${code(`${bin} agents`)} prints the guide.`;

/** Sets an app's line in the folder's AGENTS.md, or with no `line` removes it. The other apps' lines stay. */
export async function updateAgentsFile(folder: string, app: string, line?: string): Promise<SyncOutcome[]> {
  const found = findInFolder(folder, FILE);
  if (!found && !line) return [];
  const path = found ?? join(folder, FILE);
  const where = { skill: app, target: FILE, path };
  try {
    checkProjectFile(path);
    const hadLine = splitAtBlock(readTextFile(path).text).lines.some((one) => isLineOf(app, one));
    if (!hadLine && !line) return [];
    const hasChanged = await editProjectFile(path, (file) => withLine(file, app, line));
    if (!line) return [{ ...where, status: "removed" }];
    if (!hadLine) return [{ ...where, status: "installed" }];
    return [{ ...where, status: hasChanged ? "updated" : "unchanged" }];
  } catch (error) {
    if (!isReinsError(error)) throw error;
    return [{ ...where, status: "skipped", reason: error.message }];
  }
}

const isLineOf = (app: string, line: string) => line.startsWith(`- ${app}: `);

/** `after` is absent if the text has no markers. */
function splitAtBlock(text: string): { before: string; lines: string[]; after?: string } {
  const [begin, end, ...extra] = text.matchAll(MARKER);
  if (!begin) return { before: text, lines: [] };
  if (begin[1] !== "begin" || end?.[1] !== "end" || extra.length) {
    const message = `${FILE} must have one "reins:skills:begin" marker, and then one "reins:skills:end".`;
    throw new ValidationError({ subtype: "broken_markers", message });
  }
  const inside = text.slice(begin.index, end.index).split(NEWLINE);
  return {
    before: text.slice(0, begin.index),
    lines: inside.filter((line) => line.startsWith("- ")),
    after: text.slice(end.index + end[0].length),
  };
}

function withLine({ text, newline }: TextFile, app: string, line?: string): string {
  const { before, lines, after } = splitAtBlock(text);
  const wanted = [...lines.filter((one) => !isLineOf(app, one)), ...(line ? [line] : [])].sort();
  if (!wanted.length) return joinWithoutBlock(before, after ?? "", newline);
  const block = [BEGIN, INTRODUCTION, "", ...wanted, END].join(newline);
  if (after !== undefined) return before + block + after;
  if (!text) return block + newline;
  // The file goes on ending as it did, with a line end or without one.
  return /[\r\n]$/.test(text) ? text + newline + block + newline : text + newline + newline + block;
}

/** Also takes away the line ends that were added with the block. */
function joinWithoutBlock(before: string, after: string, newline: string): string {
  const dropLast = (text: string) => (text.endsWith(newline) ? text.slice(0, -newline.length) : text);
  const start = /[\r\n]$/.test(dropLast(before)) ? dropLast(before) : before;
  return after ? start + after.replace(/^(\r\n?|\n)/, "") : dropLast(start);
}
