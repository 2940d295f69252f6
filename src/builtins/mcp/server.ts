import { Readable, Writable } from "node:stream";
import { finished } from "node:stream/promises";
import { setImmediate as nextTurn } from "node:timers/promises";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import {
  CallToolRequestSchema,
  type CallToolResult,
  ErrorCode,
  ListToolsRequestSchema,
  McpError,
} from "@modelcontextprotocol/sdk/types.js";
import { buildManual } from "../../app/manual.ts";
import type { Call } from "../../app/types.ts";
import { type ErrorReport, toError, ValidationError } from "../../base/errors.ts";
import { type JsonObject, parseJson, stringifyJson } from "../../base/json.ts";
import { clip, stripControlChars } from "../../base/text.ts";
import { VERSION } from "../../base/version.ts";
import { toErrorReport } from "../../output/report.ts";
import { validate } from "../../schema/validate.ts";
import { shortened } from "./shorten.ts";
import { TOOLS, type Tool, type ToolReply } from "./tools.ts";

/** About 5,000 tokens. */
const REPLY_BYTES = 20_000;

/** Serves the app until the client closes stdin. */
export async function serveMcp(call: Call): Promise<void> {
  const { session } = call;
  const { name, description } = await buildManual(session);
  const tools = TOOLS.filter((tool) => tool.readsOnly || !session.readOnly);
  let answered = Promise.resolve();
  const server = new Server(
    { name, version: session.app.version ?? VERSION },
    { capabilities: { tools: {} }, instructions: clip(stripControlChars(description), 200) || undefined },
  );
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: tools.map((tool) => ({
      name: tool.name,
      description: tool.description.replace("APP", name),
      inputSchema: { type: "object" as const, ...tool.input },
      annotations: { readOnlyHint: tool.readsOnly },
    })),
  }));
  server.setRequestHandler(CallToolRequestSchema, ({ params }, { signal }) => {
    const tool = tools.find((one) => one.name === params.name);
    if (!tool) throw new McpError(ErrorCode.InvalidParams, `There is no tool "${params.name}".`);
    const answer = callTool({ ...call, options: { ...call.options, signal } }, tool, params.arguments ?? {});
    answered = Promise.all([answered, answer]).then(() => {});
    return answer;
  });

  const { stdin, stdout } = session.host;
  const input = Readable.from(stdin.read());
  const output = new Writable({
    write: (chunk, _, done) => void Promise.resolve(stdout.write(chunk)).then(() => done(), done),
  });
  await server.connect(new StdioServerTransport(input, output));
  await Promise.race([finished(input), finished(output)]);
  // Calls that are under way still get their answers. The SDK takes a turn of the event loop to start one, and to send it.
  await nextTurn();
  await answered;
  await nextTurn();
  await finished(output.end());
}

async function callTool(call: Call, tool: Tool, args: JsonObject): Promise<CallToolResult> {
  const reply = await replyOf(call, tool, args).catch(
    (thrown): ToolReply => ({ ok: false, error: toErrorReport(toError(thrown), call.session.secrets) }),
  );
  const asText = (text: string) => ({ type: "text" as const, text });
  const budget = call.options.maxBytes ?? REPLY_BYTES;
  if (!reply.ok)
    return { isError: true, content: [asText(stringifyJson({ ok: false, error: shortenError(reply.error, budget) }))] };
  const result = shortened(reply.json, budget, tool.whenCut);
  return { content: [result, ...(reply.notice ? [stringifyJson({ notice: reply.notice })] : [])].map(asText) };
}

/** The only part of an error that has no bound of its own is what a stream gave before it failed. */
function shortenError(error: ErrorReport, budget: number): object {
  if (!("received" in error) || error.received === undefined) return error;
  const hint = "Ask for less with --pick a,b.c or --max-items N.";
  return { ...error, received: parseJson(shortened(stringifyJson(error.received), budget, hint)) };
}

async function replyOf(call: Call, tool: Tool, args: JsonObject): Promise<ToolReply> {
  const faults = validate(args, tool.input, () => undefined);
  if (!faults.length) return tool.run(call, args);
  throw new ValidationError({ message: faults.map(({ path, message }) => `${path.join(".")} ${message}`).join(" ") });
}
