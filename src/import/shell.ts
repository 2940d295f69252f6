/** Finds the curl commands in a script or a page of docs, and splits each into words. Nothing is run. */
import { type Command, forEachChild, parse, type SyntaxNode, type Word, type WordPart } from "unbash";
import { CURL_COMMAND } from "../openapi/other-formats.ts";
import type { VariableValues } from "./sample.ts";

export interface ShellCommand {
  /** The file and the line. */
  where: string;
  /** The words after `curl`. A shell variable is written as `{{NAME}}`. */
  words: string[];
  /** A here-document or a here-string. */
  stdin?: string;
  /** The comment or the heading above it. */
  title?: string;
  /** It stands in backticks within a sentence, where it may be only the mention of an option. */
  isInline: boolean;
  /** It ends in the middle, or inside a quote. */
  isCutOff: boolean;
}

interface Split {
  words: string[];
  stdin?: string;
  /** How much of the text the command takes up, at least. */
  length: number;
  isCutOff: boolean;
}

/** No command goes past a code fence or the next one, so a quote that is left open cannot swallow other commands. */
const COMMAND_LIMIT = /\n[ \t]*(```|~~~|(\$ )?curl(\.exe)? )/;

/** `text` has LF line ends. */
export function findCommands(text: string, file: string): ShellCommand[] {
  const starts = [...text.matchAll(CURL_COMMAND)].map((match) => match.index + match[0].search(/curl(\.exe)?\s+$/i));
  const commands: ShellCommand[] = [];
  let line = 1;
  let previous = 0;
  let end = 0;
  for (const start of starts) {
    const before = text.slice(previous, start);
    const isComment = /^\s*(#|::|rem\s)/i.test(before.slice(before.lastIndexOf("\n") + 1));
    if (start < end || isComment) continue;
    line += before.split("\n").length - 1;
    const where = `${file}, line ${line}`;
    const isInline = text[start - 1] === "`";
    const rest = text.slice(start);
    const { length, ...split } = splitCommand(cutAt(rest, isInline ? /`/ : COMMAND_LIMIT));
    commands.push({ ...split, where, title: findTitle(before), isInline });
    previous = start;
    end = start + length;
  }
  return commands;
}

/** A last line that is continued into nothing is harmless, unless the file ends there. */
function cutAt(text: string, pattern: RegExp): string {
  const end = text.search(pattern);
  return end < 0
    ? text
    : text
        .slice(0, end)
        .trimEnd()
        .replace(/ [\\^]$/, "");
}

/** The last comment or heading, if it is a short phrase. Others hold output, or a command that is commented out. */
function findTitle(before: string): string | undefined {
  const last = before.match(/^[ \t]*#+ .*$/gm)?.at(-1) ?? "";
  const title = /^\s*#+ +(?:\d+[.)] *)?(\p{L}[\p{L}\p{N} ,.'’()/-]{2,100}):?\s*$/u.exec(last)?.[1]?.trim();
  return title && !/\bcurl\b|^(example|sample|request|response|usage)s?\b/i.test(title) ? title : undefined;
}

/** Carets before quotes or line ends, and doubled quotes in JSON, are what browsers write for cmd.exe. */
const FOR_CMD = /^[^\n']*((^\S+| -[\w-]+) \^"[^\s]| \^ *\n|"\{"")/;

const splitCommand = (text: string): Split => (FOR_CMD.test(text) ? splitForCmd(text) : splitForBash(text));

/** Stands for an `&` of a URL while bash's syntax is parsed. */
const AMPERSAND = "\ue000";

/** What docs and word processors do to a command that was meant for bash. */
const REPAIRS: [RegExp, string][] = [
  [/\u00a0/g, " "],
  [/(?<=\s)[–—](?=[a-z]{2})/g, "--"],
  [/(?<=\s)[–—](?=[A-Za-z]\s)/g, "-"],
  // Spaces or a comment after a backslash, PowerShell's backtick, and the prompt of a continued line.
  [/(?:\\|(?<= )`)(?:[ \t]+#.*|[ \t]*)\n(?:[ \t]*> )?/g, "\\\n"],
  // A backslash that is missing before the next option, or blank lines after one.
  [/(?<![\\\s])[ \t]*\n(?=\s*(?:-[A-Za-z]|--[a-z][a-z-]+) )/g, " \\\n"],
  [/\\\n(?:[ \t]*\n)*(?=[ \t]*-)/g, " \\\n"],
  // A placeholder and an unquoted query, which bash would take for redirections and a background job.
  [/(?<!<)<([A-Za-z][\w. -]*)>/g, "{{$1}}"],
  [/(?<=[^\s&\\])&(?=[\w.%[\]-]+=)/g, AMPERSAND],
];

function repairForBash(text: string): string {
  const hasCurlyQuotes = /(curl|\s-[\w-]+) +[“‘]|\s[“‘]https?:/.test(text);
  const straight = hasCurlyQuotes ? text.replace(/[“”]/g, '"').replace(/[‘’]/g, "'") : text;
  return REPAIRS.reduce((repaired, [pattern, replacement]) => repaired.replace(pattern, replacement), straight);
}

function findFirstCommand(node: SyntaxNode): Command | undefined {
  if (node.type === "Command") return node;
  let found: Command | undefined;
  forEachChild(node, (child) => {
    found ??= findFirstCommand(child);
  });
  return found;
}

function splitForBash(text: string): Split {
  const source = repairForBash(text);
  const script = parse(source);
  const command = findFirstCommand(script);
  if (!command) return { words: [], length: 0, isCutOff: true };
  const restore = (word: string) => word.replaceAll(AMPERSAND, "&");
  const words = command.args.map((word) => restore(word.type === "Word" ? readWord(word) : word.text));
  let stdin: string | undefined;
  let isCutOff = /^\s*\\\s*$/.test(source.slice(command.end)) || words.at(-1) === "\\";
  for (const redirect of command.redirects) {
    if (redirect.type === "HereString") stdin = redirect.target && readWord(redirect.target);
    if (redirect.type !== "HereDoc") continue;
    stdin = redirect.body.parts?.map(readPart).join("") ?? redirect.body.text;
    isCutOff ||= !redirect.closing;
  }
  isCutOff ||= !!script.errors?.some(({ pos }) => pos < command.end);
  // Repairs change the length, so the lines are counted.
  const lineCount = source.slice(0, command.end).split("\n").length;
  const length = text.split("\n", lineCount - 1).join("\n").length;
  return { words, stdin: stdin && restore(stdin), length, isCutOff };
}

const readWord = (word: Word): string => word.parts?.map(readPart).join("") ?? word.value;

function readPart(part: WordPart): string {
  switch (part.type) {
    case "DoubleQuoted":
    case "LocaleString":
      return part.parts.map(readPart).join("");
    case "SimpleExpansion":
      return `{{${part.text.slice(1)}}}`;
    case "ParameterExpansion":
      return `{{${part.parameter}}}`;
    case "CommandExpansion":
    case "ArithmeticExpansion":
    case "ProcessSubstitution":
      return "{{value}}";
    default:
      return "value" in part ? part.value : part.text;
  }
}

/** A quoted run, a continued line, an escaped character, or any other that does not end the command. */
const CMD_TOKEN = /"[^"\n]*"?|\^ *\n\n?|\^.|[^"^\n&|]/gy;

/** cmd.exe removes carets, and then the C runtime splits what is left at the spaces outside quotes. */
function splitForCmd(text: string): Split {
  const tokens = text.match(CMD_TOKEN) ?? [];
  const length = tokens.join("").length;
  const line = tokens.map((token) => (token.startsWith("^") ? token.replace(/^\^( *\n)?/, "") : token)).join("");
  const { words, isQuoted } = splitArguments(line);
  return {
    words: words.slice(1).map((word) => word.replace(/%([A-Z][A-Z_]{2,})%/g, "{{$1}}")),
    length,
    isCutOff: isQuoted || /\^\s*$/.test(text.slice(0, length + 1)),
  };
}

/** Backslashes before a quote are halved, and an odd one makes the quote a character. So does doubling it. */
function readQuotes(slashes: number, quotes: number, wasQuoted: boolean): { text: string; isQuoted: boolean } {
  const escaped = slashes % 2;
  const isCharacter = escaped === 1 || (wasQuoted && quotes === 2);
  const toggles = (quotes - escaped) % 2 === 1;
  return { text: "\\".repeat((slashes - escaped) / 2) + (isCharacter ? '"' : ""), isQuoted: wasQuoted !== toggles };
}

function splitArguments(line: string): { words: string[]; isQuoted: boolean } {
  const words: string[] = [];
  let word: string | undefined;
  let isQuoted = false;
  for (const [token, slashes = "", quotes] of line.matchAll(/(\\*)(""?)|\\+|\s|[^\\"\s]+/g)) {
    if (quotes) {
      const read = readQuotes(slashes.length, quotes.length, isQuoted);
      word = (word ?? "") + read.text;
      isQuoted = read.isQuoted;
    } else if (isQuoted || /\S/.test(token)) {
      word = (word ?? "") + token;
    } else if (word !== undefined) {
      words.push(word);
      word = undefined;
    }
  }
  return { words: word === undefined ? words : [...words, word], isQuoted };
}

/** The variables that the text sets on lines of their own. */
export function findAssignments(text: string): VariableValues {
  const variables = new Map<string, string>();
  for (const [, line = ""] of text.matchAll(/^[ \t]*(?:\$ )?(?:export |readonly |local |set )?(\w+=.*)$/gm)) {
    const [assignment] = findFirstCommand(parse(line))?.prefix ?? [];
    if (assignment?.type !== "Assignment" || assignment.value.type !== "Word") continue;
    const fallback = /^"?\$\{\w+:?[-=]([^}]*)\}"?$/.exec(assignment.value.text)?.[1];
    variables.set(assignment.name, fallback ?? readWord(assignment.value));
  }
  return variables;
}
