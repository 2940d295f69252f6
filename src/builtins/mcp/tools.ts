import { findCommand } from "../../app/commands.ts";
import type { Call, RunnableCommand, Session } from "../../app/types.ts";
import { globalName, isWord, tokenise } from "../../argv/tokens.ts";
import { type ErrorReport, InternalError, PolicyError } from "../../base/errors.ts";
import { type JsonObject, stringifyJson } from "../../base/json.ts";
import { runEmbedded } from "../../cli/embedded.ts";
import { invoke } from "../../exec/invoke.ts";
import { valuesByName } from "../../input/binding.ts";
import type { Schema } from "../../model/command.ts";
import type { GlobalFlagName } from "../../model/global-flags.ts";
import type { Notice } from "../../model/notice.ts";
import { commands as describe } from "../describe.ts";
import { commands as search } from "../search.ts";

export type ToolReply = { ok: true; json: string; notice?: Notice } | { ok: false; error: ErrorReport };

export interface Tool {
  name: string;
  /** Every conversation pays for these words. `APP` stands for the app's name. */
  description: string;
  input: { properties: Record<string, Schema>; required?: string[] };
  readsOnly: boolean;
  /** What to do about a reply that was too large. */
  whenCut: string;
  /** `args` have been checked against `input`. */
  run(call: Call, args: JsonObject): Promise<ToolReply>;
}

const string = { type: "string" };
const argv = { type: "array", items: string, minItems: 1 };

export const TOOLS: Tool[] = [
  {
    name: "search",
    description: "Find APP commands by what they do. Start here: a hit's usage is often enough to call it.",
    input: { properties: { query: string, limit: { type: "integer", minimum: 1 } }, required: ["query"] },
    readsOnly: true,
    whenCut: "Lower the limit.",
    run: (call, { query, limit }) => lookUp(call, search, { words: [query], limit }),
  },
  {
    name: "describe",
    description: "Show a command's inputs and reply fields, or list the commands under its first words.",
    input: { properties: { command: string, at: string, full: { type: "boolean" } } },
    readsOnly: true,
    whenCut: 'Give more words of a command, open one part with "at", or use search.',
    async run(call, { command = "", at, full }) {
      const words = await withoutBin(call.session, `${command}`.split(" ").filter(Boolean));
      return lookUp(call, describe, { words, at, full });
    },
  },
  {
    name: "read",
    description:
      'Run a command that only reads. argv: ["word",…,"--flag","value"]. Keep replies small with --pick a,b.c or --jq EXPR; --all-pages gets a whole list.',
    input: { properties: { argv }, required: ["argv"] },
    readsOnly: true,
    whenCut: "Ask again for less: --pick a,b.c keeps some fields, and --jq '.[20:40]' slices, filters or counts.",
    run: (call, args) => runLine(call, args.argv as string[], { readOnly: true }),
  },
  {
    name: "write",
    description: "Run a command that changes something. argv as for read. yes stands for --yes; --dry-run previews.",
    input: { properties: { argv, yes: { type: "boolean" } }, required: ["argv"] },
    readsOnly: false,
    whenCut: "The command succeeded, so do not repeat it. Use read with --pick a,b.c to see more.",
    run: (call, args) => runLine(call, args.argv as string[], { yes: args.yes === true }),
  },
];

/** Runs a built-in itself and not by its name, which the app may have given to a command of its own. */
async function lookUp({ session }: Call, [command]: RunnableCommand[], named: JsonObject): Promise<ToolReply> {
  if (!command) throw new InternalError({ message: "The built-in is missing." });
  const { result } = await invoke(session, command, valuesByName(session, command, named));
  return { ok: true, json: stringifyJson((await result()).data) };
}

/** A `usage` starts with the program's name, and an agent may copy that too. */
async function withoutBin(session: Session, words: string[]): Promise<string[]> {
  const bin = session.app.bin.split(" ");
  const rest = words.slice(bin.length);
  if (!bin.every((word, index) => words[index] === word)) return words;
  return !(await findCommand(session, words)) && (await findCommand(session, rest)) ? rest : words;
}

const refuses = (command: RunnableCommand) =>
  command.kind === "builtin" && !command.overMcp
    ? `"${command.name}" cannot run inside mcp. Ask the user to run it.`
    : undefined;

/** Why a global flag may not be in `argv`. Those that name a file are stopped where the file would be opened. */
const REFUSED_FLAGS: Partial<Record<GlobalFlagName | "no-envelope", string>> = {
  yes: 'Leave it out, and call write with "yes": true.',
  profile: "The profile is chosen when the server is started.",
  "max-bytes": "It would write a local file. Use --pick or --jq.",
};

/** So that a stream with no end cannot hold a call for ever. */
const MAX_SECONDS = 120;

async function runLine(
  { session, options }: Call,
  typed: string[],
  { readOnly = false, yes = false },
): Promise<ToolReply> {
  for (const token of tokenise(typed, () => false)) {
    const flag = isWord(token) ? undefined : globalName(session.app, token.name);
    // With the tool's own consent, the `--yes` that a usage ends with is harmless.
    const hint = flag && !(flag === "yes" && yes) && REFUSED_FLAGS[flag];
    if (hint) throw new PolicyError({ subtype: "not_embeddable", message: `--${flag} is not allowed in argv.`, hint });
  }
  const { header, trace, dryRun, maxTime = MAX_SECONDS, context, signal } = options;
  const flags = { yes, header, trace, dryRun, maxTime };
  const embedding = { by: "mcp", allowsFiles: false, readOnly, refuses, flags, context, signal };
  const answer = await runEmbedded(session, await withoutBin(session, typed), embedding);
  if (answer.ok) return answer;
  const { error } = answer;
  if (error.type === "confirmation") error.hint = 'If that is what the user wants, call write with "yes": true.';
  if (error.subtype === "read_only" && !session.readOnly) error.hint = "Use the write tool.";
  return answer;
}
