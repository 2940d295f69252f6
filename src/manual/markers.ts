/** The generated part of a Markdown file stands between two comments. The rest of the file is its author's. */
import { createHash } from "node:crypto";
import { ValidationError } from "../base/errors.ts";

const MARKER = /^[ \t]*<!-- reins:(begin|end)\b.*/gm;
const BEGIN = /^\s*<!-- reins:begin v1 app=(\S+)(?: description=(\w+))? .*-->\s*$/;
const END = "<!-- reins:end -->";
const FRONT_MATTER = /^---\r?\n(?:.*?\n)?---(?=\r?\n|$)/s;
/** The `description` field, with any indented lines that continue it. */
const DESCRIPTION = /^description:.*(\r?\n[ \t].*)*/m;

export const digestOf = (content: string | Uint8Array): string =>
  createHash("sha256").update(content).digest("hex").slice(0, 16);

export const findFrontMatter = (text: string): string => FRONT_MATTER.exec(text)?.[0] ?? "";

const findDescription = (text: string) => DESCRIPTION.exec(findFrontMatter(text))?.[0];

/**
 * Wraps generated text in markers. Front matter must come first, so it is outside them. The marker records a digest of
 * its description, which later shows whether the author has edited it.
 */
export function addMarkers(app: string, body: string, frontMatter = ""): string {
  const description = findDescription(frontMatter);
  const facts = `v1 app=${app}${description ? ` description=${digestOf(description)}` : ""}`;
  const block = `<!-- reins:begin ${facts} (generated: write outside the markers) -->\n${body}\n\n${END}\n`;
  return frontMatter ? `${frontMatter}\n\n${block}` : block;
}

interface Parts {
  before: string;
  block: string;
  after: string;
  app: string;
  /** The digest of the description as it was generated. */
  description?: string;
}

/** Splits a file at its markers, or returns `undefined` if it has none. `file` names it in an error. */
export function splitAtMarkers(text: string, file: string): Parts | undefined {
  const [begin, end, ...extra] = text.matchAll(MARKER);
  if (!begin) return undefined;
  const [, app, description] = BEGIN.exec(begin[0]) ?? [];
  if (!app || end?.[0].trim() !== END || extra.length) {
    throw new ValidationError({
      subtype: "broken_markers",
      message: `${file} must have one "reins:begin v1" marker, as it was written, and then one ${END}.`,
      hint: "Fix the markers, or delete them with the text between them.",
    });
  }
  const stop = end.index + end[0].length;
  return {
    before: text.slice(0, begin.index),
    block: text.slice(begin.index, stop),
    after: text.slice(stop),
    app,
    description,
  };
}

/** Replaces a file's generated part with that of `fresh`. If the file has no markers, the part is appended. */
export function mergeGenerated(present: string, fresh: string, file: string): string {
  const next = splitAtMarkers(present.includes("\r\n") ? fresh.replaceAll("\n", "\r\n") : fresh, file);
  if (!next) return present;
  const newline = next.after;
  const old = splitAtMarkers(present, file) ?? {
    ...next,
    before: present && present.trimEnd() + newline + newline,
    description: undefined,
  };
  if (old.app !== next.app) {
    throw new ValidationError({
      subtype: "foreign_file",
      message: `${file} was generated for ${old.app}, not for ${next.app}.`,
      hint: "Choose another folder with --dir, or delete the file.",
    });
  }
  return mergeFrontMatter(old, next) + next.block + old.after;
}

/** Returns the text before the markers. Its description is updated, unless the author has edited it. */
function mergeFrontMatter(old: Parts, next: Parts): string {
  if (!FRONT_MATTER.test(old.before)) return next.before + old.before;
  const description = findDescription(old.before);
  const isUnedited = description !== undefined && digestOf(description) === old.description;
  const updated = isUnedited && findDescription(next.before);
  return updated ? old.before.replace(DESCRIPTION, () => updated) : old.before;
}

/** Removes the generated part of a file that `app` no longer generates. Returns `undefined` if nothing is left. */
export function withoutGenerated(present: string, app: string, file: string): string | undefined {
  const parts = splitAtMarkers(present, file);
  if (parts?.app !== app) return present;
  const rest = parts.before + parts.after;
  return rest.trim() ? rest : undefined;
}
