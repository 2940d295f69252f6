/** Writes a diff as release notes, in Markdown. */
import { stripControlChars } from "../../base/text.ts";
import type { Diff, Difference } from "./compare.ts";

const SECTIONS = { breaking: "Breaking changes", added: "Added", changed: "Changed" } as const;

const oneLine = (text: string) => stripControlChars(text).replace(/\s+/g, " ");

/** GitHub also turns `@name`, `#12` and `:smile:` into something else, and a backslash does not stop that. */
const escapeText = (text: string) =>
  oneLine(text)
    .replace(/[\\`*_[\]<>&|~$]/g, "\\$&")
    .replace(/[@#:](?=[\w/])/g, "$&<!-- -->");

/** A code span needs more backticks around it than any run inside it. */
function codeSpan(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  const fence = "`".repeat(longest + 1);
  const padding = longest ? " " : "";
  return `${fence}${padding}${oneLine(text)}${padding}${fence}`;
}

function listItem({ command, where, message }: Difference): string {
  const text =
    where && message.startsWith(where)
      ? codeSpan(where) + escapeText(message.slice(where.length))
      : escapeText(message);
  return `- ${codeSpan(command)}: ${text}`;
}

export function releaseNotes(diff: Diff): string {
  const sections = (["breaking", "added", "changed"] as const)
    .filter((category) => diff[category].length)
    .map((category) => `## ${SECTIONS[category]}\n\n${diff[category].map(listItem).join("\n")}\n`);
  return sections.join("\n") || "No command has changed.\n";
}
