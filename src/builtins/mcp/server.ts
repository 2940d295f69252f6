/** The tools as an MCP server, for any transport. */
import {
  type CallToolResult,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerContext,
} from "@modelcontextprotocol/server";
import type { CallOptions } from "../../app/types.ts";
import { toError, ValidationError } from "../../base/errors.ts";
import { type JsonObject, stringifyJson } from "../../base/json.ts";
import { clip, stripControlChars } from "../../base/text.ts";
import { mergeNotices, toErrorReport } from "../../output/report.ts";
import { validate } from "../../schema/validate.ts";
import type { ServedApps } from "./apps.ts";
import { fitError, fitResult } from "./shorten.ts";
import { TOOLS, type Tool, type ToolCall } from "./tools.ts";

/** About 5,000 tokens. */
const REPLY_BYTES = 20_000;
const PROGRESS_INTERVAL_MS = 200;

/**
 * A server for one connection or one request. `options` apply to every tool call, and `onCall` is given the answer of
 * each as it starts.
 */
export function createMcpServer(
  apps: ServedApps,
  options: CallOptions = {},
  onCall?: (answer: Promise<unknown>) => void,
): Server {
  const { name, version, description, readOnly } = apps;
  const tools = TOOLS.filter((tool) => tool.readsOnly || !readOnly);
  const instructions = clip(stripControlChars(description), 200) || undefined;
  const server = new Server({ name, version }, { capabilities: { tools: {} }, instructions });
  server.setRequestHandler("tools/list", () => ({
    tools: tools.map((tool) => ({
      name: tool.name,
      description: tool.description.replace("APP", apps.subject ?? name),
      inputSchema: { type: "object" as const, ...(tool.input as object) },
      annotations: { readOnlyHint: tool.readsOnly },
    })),
  }));
  server.setRequestHandler("tools/call", ({ params }, { mcpReq: request }) => {
    const tool = tools.find((one) => one.name === params.name);
    if (!tool) throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no tool "${params.name}".`);
    const signal = options.signal ? AbortSignal.any([options.signal, request.signal]) : request.signal;
    const call = { apps, options: { ...options, signal, onProgress: createProgressReporter(request) }, logs: [] };
    const answer = callTool(call, tool, params.arguments ?? {});
    onCall?.(answer);
    return answer;
  });
  return server;
}

/** A client gets progress only if it asked for it with a token. */
function createProgressReporter({ _meta, notify }: ServerContext["mcpReq"]): CallOptions["onProgress"] {
  const progressToken = _meta?.progressToken;
  if (progressToken === undefined) return undefined;
  let progress = 0;
  let due = 0;
  return (message) => {
    progress++;
    if (Date.now() < due) return;
    due = Date.now() + PROGRESS_INTERVAL_MS;
    // A client that has gone needs no progress.
    notify({ method: "notifications/progress", params: { progressToken, progress, message } }).catch(() => {});
  };
}

/** The first text is the result or the error. A second one holds a notice and a script's log, if there are any. */
async function callTool(call: ToolCall, tool: Tool, args: JsonObject): Promise<CallToolResult> {
  const budget = call.options.maxBytes ?? REPLY_BYTES;
  const reply = await runTool(call, tool, args);
  const { json, notices = [] } = reply.ok
    ? await fitResult(reply, budget, tool.whenCut)
    : fitError(reply.error, budget);
  const log = call.logs.length ? clip(call.apps.secrets.redact(call.logs.join("\n")), budget / 5) : undefined;
  const beside = notices.length || log ? [stringifyJson({ notice: mergeNotices(notices), log })] : [];
  const content = [json, ...beside].map((text) => ({ type: "text" as const, text }));
  return reply.ok ? { content } : { isError: true, content };
}

async function runTool(call: ToolCall, tool: Tool, args: JsonObject): ReturnType<Tool["run"]> {
  try {
    const faults = validate(args, tool.input, () => undefined);
    if (!faults.length) return await tool.run(call, args);
    throw new ValidationError({ message: faults.map(({ path, message }) => `${path.join(".")} ${message}`).join(" ") });
  } catch (thrown) {
    return { ok: false, error: toErrorReport(toError(thrown), call.apps.secrets) };
  }
}
