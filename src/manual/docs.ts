import { GLOBAL_FLAGS, globalFlag } from "../model/global-flags.ts";
import { guide } from "./guide.ts";
import type { Manual } from "./manual.ts";
import { code, paragraphs, prose, table } from "./markdown.ts";
import { buildPages, type Chapter, fullEntry, pageName } from "./reference.ts";

export const COMMAND_PAGES = "commands";

/** Well below the size at which code hosts stop rendering Markdown. */
const PAGE_BYTES = 250_000;

/** Builds the Markdown reference, by path: a front page, and one for each module and each family of built-ins. */
export function buildDocs(manual: Manual, modules: Chapter[], builtins: Chapter[]): Map<string, string> {
  const contents = (title: string, chapters: Chapter[]) =>
    chapters.length > 0 &&
    paragraphs(
      `## ${title}`,
      table(
        ["First word", "Commands", "About"],
        chapters.map(({ name, description, commands }) => [
          `[${prose(name)}](${COMMAND_PAGES}/${pageName(name)})`,
          `${commands.length}`,
          prose(description ?? commands.map(({ summary }) => summary).join("; "), 120),
        ]),
      ),
    );
  const flags = Object.entries(GLOBAL_FLAGS).map(([name, { help }]) => [
    code(`--${name} ${globalFlag(name)?.value ?? ""}`),
    prose(help),
  ]);
  const front = paragraphs(
    guide(manual, paragraphs(prose(manual.description), prose(manual.about ?? ""))),
    contents("Commands", modules),
    contents("Built-ins", builtins),
    "## Global flags",
    table(["Flag", "Meaning"], flags),
  );
  const pages = [...modules, ...builtins].flatMap((chapter) =>
    buildPages(
      chapter,
      chapter.commands.map((command) => fullEntry(manual.bin, command)),
      { separator: "\n\n", bytes: PAGE_BYTES },
    ),
  );
  return new Map([["README.md", front], ...pages.map(([file, text]) => [`${COMMAND_PAGES}/${file}`, text] as const)]);
}
