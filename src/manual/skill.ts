import { clip, kebab, stripControlChars } from "../base/text.ts";
import { textBefore } from "../base/url.ts";
import { lastWord } from "../model/command.ts";
import { guide } from "./guide.ts";
import { joinWithin, type Manual, sizeOf } from "./manual.ts";
import { code, paragraphs, prose } from "./markdown.ts";
import { briefEntry, buildPages, type Chapter, fullEntry, pageName } from "./reference.ts";

export const SKILL_FILE = "SKILL.md";
export const REFERENCES = "references";

/** 5 KB, less the markers. */
const SKILL_BYTES = 4900;
/** The part of SKILL.md that featured commands may take, and more of them than can fit there. */
const FEATURED_BYTES = 1800;
const MAX_FEATURED = 60;
/** About 6,000 tokens. */
const REFERENCE_BYTES = 24_000;
/** A module with more commands than this gets a line for each, and not a section. */
const FEW_COMMANDS = 12;

/** The rule of the Agent Skills specification. */
export const isSkillName = (name: string): boolean => /^[a-z\d]+(-[a-z\d]+)*$/.test(name) && name.length <= 64;

export const toSkillName = (app: string): string => kebab(app).slice(0, 64).replace(/-$/, "") || "cli";

const largestFirst = ({ modules }: Manual) => modules.toSorted((a, b) => b.commands - a.commands);

/** Shortens text to at most `bytes` of UTF-8. */
const clipBytes = (text: string, bytes: number): string =>
  sizeOf(text) <= bytes ? text : clipBytes(clip(text, Math.min(bytes, text.length - 8)), bytes);

/** An agent chooses a skill by this alone, so it says what the app is, and names the things that it works on. */
function writeDescription(manual: Manual): string {
  const { name, bin, description, about = "", readOnly, callsApi, generated, featured } = manual;
  const opening = about.replace(/\[([^\]]*)\]\([^)]*\)|<[^>]*>/g, "$1").split(/(?<=\.)\s|(?<=。)/, 1)[0] ?? "";
  const subject = [description || name, opening === description ? "" : opening]
    .map((text) => clipBytes(clip(text, 200), 200).replace(/[.。]$/, ""))
    .filter(Boolean);
  const own = featured.map(({ summary }) => clip(summary, 60).replace(/\.$/, ""));
  const areas = generated ? [...new Set(largestFirst(manual).map((module) => lastWord(module.name)))] : [];
  const tasks = joinWithin(own, areas.length ? 120 : 260, "; ").text;
  const topics = joinWithin(areas, 260 - sizeOf(tasks), ", ").text;
  return [
    ...subject,
    callsApi
      ? `Use when a task needs to ${readOnly ? "read" : "read or change"} data in ${name}, and run \`${bin}\` rather than raw HTTP`
      : `Use when a task calls for the \`${bin}\` command`,
    tasks && `Tasks: ${tasks}`,
    topics && `Covers: ${topics}`,
  ]
    .filter(Boolean)
    .join(". ");
}

/**
 * The line of front matter that holds the description. A JSON string is valid YAML. Some loaders end the front matter
 * at any `---`, and some refuse a description that holds a tag.
 */
function descriptionLine(manual: Manual): string {
  const text = stripControlChars(writeDescription(manual))
    .replace(/[<>\ufffe\uffff]/g, " ")
    .replace(/-{3,}/g, "—")
    .toWellFormed();
  return `description: ${JSON.stringify(clip(text, 1000))}`;
}

export const frontMatter = (manual: Manual, name = toSkillName(manual.name)): string =>
  // YAML would read a bare `404` or `null` as something other than text.
  `---\nname: ${/^(\d|(null|true|false|yes|no|on|off)$)/.test(name) ? `"${name}"` : name}\n${descriptionLine(manual)}\n---`;

/** Among generated commands, those that an author has chosen lead. Their examples are the first thing to be left out. */
function listFeatured({ bin, generated, featured }: Manual): string | undefined {
  if (!generated || !featured.length) return undefined;
  const entries = featured.slice(0, MAX_FEATURED).map((command) => briefEntry(bin, command).text);
  const lines = sizeOf(entries.join("\n")) < FEATURED_BYTES ? entries : entries.map((text) => textBefore(text, "\n"));
  const { text, left } = joinWithin(lines, FEATURED_BYTES, "\n");
  const more = left + featured.length - entries.length;
  return paragraphs("The main commands:", text, more > 0 && `The modules below have ${more} more.`, "All others:");
}

/** The body of SKILL.md: the guide, and as much about the modules as there is room for. */
export function buildSkillBody(manual: Manual, name: string): string {
  const { bin, modules } = manual;
  const mounted = manual.mount
    ? `, or \`${REFERENCES}/${pageName(`${manual.mount} MODULE`)}\` for one under \`${manual.mount}\``
    : "";
  const start = `${guide(manual, listFeatured(manual))}\n\n## Modules\nTo see all of a module's commands, read \`${REFERENCES}/MODULE.md\`${mounted}.`;
  const room = SKILL_BYTES - sizeOf(frontMatter(manual, name) + start + bin) - 60;
  const lines = modules.map(({ name: module, description = "" }) =>
    [`- [${prose(module)}](${REFERENCES}/${pageName(module)})`, prose(description, 80)].filter(Boolean).join(": "),
  );
  if (sizeOf(lines.join("\n")) <= room) return [start, ...lines].join("\n");
  const { text, left } = joinWithin(
    largestFirst(manual).map((module) => prose(module.name)),
    Math.min(room, 1200),
    ", ",
  );
  return paragraphs(start, left ? `${text}, and ${left} more: ${code(`${bin} describe`)} lists them all.` : text);
}

/** A module's reference pages, by file name. */
export function buildReferences({ bin }: Manual, chapter: Chapter): [file: string, text: string][] {
  const { commands } = chapter;
  const layout = { separator: "\n\n", bytes: REFERENCE_BYTES };
  const pages = (formatEntry: typeof fullEntry, more?: object) =>
    buildPages(
      chapter,
      commands.map((command) => formatEntry(bin, command)),
      { ...layout, ...more },
    );
  const full = commands.length <= FEW_COMMANDS ? pages(fullEntry) : [];
  if (full.length === 1) return full;
  const intro = `${code(`${bin} describe COMMAND`)} shows each input's type and choices, and the reply's fields.`;
  return pages(briefEntry, { intro, separator: "\n" });
}
