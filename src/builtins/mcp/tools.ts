/** The four tools. They know nothing of MCP's SDK or of a transport. */
import type { CallOptions, RunnableCommand } from "../../app/types.ts";
import { globalName, isWord, tokenise } from "../../argv/tokens.ts";
import { type ErrorReport, PolicyError, toError, ValidationError } from "../../base/errors.ts";
import { type JsonObject, stringifyJson } from "../../base/json.ts";
import { briefSubject } from "../../cli/brief.ts";
import { runEmbedded } from "../../cli/embedded.ts";
import type { GlobalFlagName } from "../../model/global-flags.ts";
import type { Notice } from "../../model/notice.ts";
import type { Schema } from "../../model/schema.ts";
import type { BriefSubject } from "../../output/brief-fields.ts";
import { toErrorReport } from "../../output/report.ts";
import type { BuiltinAnswer } from "../run-builtin.ts";
import type { ServedApps } from "./apps.ts";

export interface ToolCall {
  apps: ServedApps;
  options: CallOptions;
  /** What a script has logged. A client does not show the server's stderr to the agent. */
  logs: string[];
}

export interface ToolResult {
  ok: true;
  json: string;
  notices?: Notice[];
  /** What its brief form is chosen by. A result that has none, or whose fields flags chose, is only ever cut. */
  briefSubject?(): Promise<BriefSubject>;
  /** It is what a script returned, so flags cannot make it smaller. */
  isFromScript?: boolean;
}

type ToolReply = ToolResult | { ok: false; error: ErrorReport };

export interface Tool {
  name: string;
  /** Every conversation pays for these words. `APP` stands for the app's name. */
  description: string;
  input: { properties: Record<string, Schema>; required?: string[] };
  readsOnly: boolean;
  /** What to do about a result that was too large. */
  whenCut: string;
  /** `args` have been checked against `input`. */
  run(call: ToolCall, args: JsonObject): Promise<ToolReply>;
}

const string = { type: "string" };
const boolean = { type: "boolean" };
const argv = { type: "array", items: string, minItems: 1 };

const toResult = ({ data, notices }: BuiltinAnswer): ToolResult => ({ ok: true, json: stringifyJson(data), notices });

export const TOOLS: Tool[] = [
  {
    name: "search",
    description: "Find APP commands by what they do. Start here: a hit's usage is often enough to call it.",
    input: { properties: { query: string, limit: { type: "integer", minimum: 1 } }, required: ["query"] },
    readsOnly: true,
    whenCut: "Lower the limit.",
    run: async ({ apps }, { query, limit }) => toResult(await apps.search(`${query}`, limit as number | undefined)),
  },
  {
    name: "describe",
    description: "Show a command's inputs and reply fields, or list the commands under its first words.",
    input: { properties: { command: string, at: string, full: boolean } },
    readsOnly: true,
    whenCut: 'Give more words of a command, open one part with "at", or use search.',
    async run({ apps }, { command = "", at, full }) {
      const part = { at, full } as Parameters<ServedApps["describe"]>[1];
      return toResult(await apps.describe(`${command}`.split(" ").filter(Boolean), part));
    },
  },
  {
    name: "read",
    description:
      'Run a command that only reads. argv: ["word",…,"--flag","value"]. Keep replies small with --pick a,b.c or --jq EXPR; --all-pages gets a whole list. ' +
      'For many calls give code instead: JavaScript with await call("command words", {exact_name: value}, {allPages}) and return.',
    input: { properties: { argv, code: string } },
    readsOnly: true,
    whenCut: "Ask again for less: --pick a,b.c keeps some fields, and --jq '.[20:40]' slices, filters or counts.",
    run: (call, args) => runCommands(call, args, { readOnly: true, yes: false }),
  },
  {
    name: "write",
    description:
      "Run a command that changes something. argv or code as for read. yes stands for --yes; in code, a call also needs {yes:true}. dry_run previews.",
    input: { properties: { argv, code: string, yes: boolean, dry_run: boolean } },
    readsOnly: false,
    whenCut: "The command succeeded, so do not repeat it. Use read with --pick a,b.c to see more.",
    run: (call, args) => runCommands(call, args, { readOnly: false, yes: args.yes === true }),
  },
];

/** So that a stream with no end cannot hold a call for ever. */
const MAX_SECONDS = 120;

/** Runs the command line or the script of `read` or `write`. */
async function runCommands(
  call: ToolCall,
  args: JsonObject,
  consent: { readOnly: boolean; yes: boolean },
): Promise<ToolReply> {
  if ((args.argv === undefined) === (args.code === undefined)) {
    throw new ValidationError({ message: "Give either argv or code." });
  }
  const { header, trace, dryRun, maxTime = MAX_SECONDS, context, signal, onProgress } = call.options;
  const shared = { header, trace, maxTime, context, signal, onProgress };
  const options = { ...shared, ...consent, dryRun: args.dry_run === true || dryRun };
  const isScript = typeof args.code === "string";
  const reply = await (isScript
    ? runCode(call, `${args.code}`, options)
    : runLine(call, args.argv as string[], options));
  if (reply.ok) return reply;

  const { error } = reply;
  if (error.subtype === "confirmation_required") {
    const also = isScript ? ", and give that call { yes: true }" : "";
    const warning = error.writes?.length ? " Leave out the writes that are listed, which were made." : "";
    error.hint = `If that is what the user wants, call write with "yes": true${also}.${warning}`;
  }
  return reply;
}

/** The `read` tool's own refusal is lifted by the other tool, and an app's read-only mode is not. */
function adviseWriteTool(error: ErrorReport, { readOnly }: CallOptions, isAppReadOnly: boolean): ErrorReport {
  const isToolsRefusal = error.subtype === "read_only" && readOnly && !isAppReadOnly;
  return isToolsRefusal ? { ...error, hint: "Use the write tool." } : error;
}

async function runCode({ apps, logs }: ToolCall, code: string, options: CallOptions): Promise<ToolReply> {
  const { runScript } = await import("../../script/run.ts");
  try {
    const log = (text: string) => void logs.push(text);
    const { data, notices } = await runScript(code, { locate: apps.locate, options, log });
    return {
      ...toResult({ data, notices }),
      isFromScript: true,
      briefSubject: async () => ({ resolve: () => undefined }),
    };
  } catch (thrown) {
    return { ok: false, error: adviseWriteTool(toErrorReport(toError(thrown), apps.secrets), options, apps.readOnly) };
  }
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

async function runLine({ apps }: ToolCall, typed: string[], options: CallOptions): Promise<ToolReply> {
  const { session, words } = await apps.locate(typed);
  const { context, signal, onProgress, readOnly, ...flags } = options;
  for (const token of tokenise(words, () => false)) {
    const flag = isWord(token) ? undefined : globalName(session.app, token.name);
    // With the tool's own consent, the `--yes` that a usage ends with is harmless.
    const hint = flag && !(flag === "yes" && flags.yes) && REFUSED_FLAGS[flag];
    if (hint) throw new PolicyError({ subtype: "not_embeddable", message: `--${flag} is not allowed in argv.`, hint });
  }
  const embedding = { by: "mcp", allowsFiles: false, readOnly, refuses, flags, context, signal, onProgress };
  const answer = await runEmbedded(session, words, embedding);
  if (!answer.ok) return { ok: false, error: adviseWriteTool(answer.error, options, session.readOnly) };
  const { json, notice, unshapedBy: command } = answer;
  const findSubject = command && (() => briefSubject({ session, command }));
  return { ok: true, json, notices: notice && [notice], briefSubject: findSubject };
}
