import { requireOperation } from "../app/commands.ts";
import { bindValues } from "../argv/bind.ts";
import type { Flags } from "../argv/flags.ts";
import { APIError, ValidationError } from "../base/errors.ts";
import { isObject, stringifyJson, tryParseJson, valueAt } from "../base/json.ts";
import { stripControlChars } from "../base/text.ts";
import { discard, readData } from "../http/reply.ts";
import { parseInput, readText } from "../input/files.ts";
import type { Reply } from "../model/http.ts";
import type { ApiResponse, Ctx, Log, Pages, RequestOptions, Untyped } from "../model/plugin.ts";
import type { Result } from "../model/result.ts";
import { concatenate } from "../output/render.ts";
import { createPager } from "../paging/pager.ts";
import type { Call } from "./call.ts";
import { sendFor } from "./client.ts";
import { requestFor } from "./ctx-request.ts";
import { buildOperationRequest } from "./operation.ts";
import type { WalkOutput } from "./walk.ts";

export async function createCtx(call: Call): Promise<Ctx> {
  const request = async (options: RequestOptions) =>
    responseOf(await sendFor(call, await requestFor(call.session, options)));
  const withBody = (method: string) => (path: string, body?: unknown) => request({ method, path, body });
  let piped: Promise<unknown> | undefined;
  return {
    command: call.command.name,
    get: (path, query) => request({ path, query }),
    post: withBody("POST"),
    put: withBody("PUT"),
    patch: withBody("PATCH"),
    delete: (path) => request({ method: "DELETE", path }),
    request,
    paginate: (target, query, paging) =>
      paginate(call, typeof target === "string" ? { path: target, query } : { query, ...target }, paging),
    async call(operationId, params = {}, body) {
      const command = await requireOperation(call.session, operationId);
      const built = await buildOperationRequest(call.session, command, await bindValues(call, command, params, body));
      return responseOf(await sendFor(call, built, { operation: command.operation, idempotent: command.idempotent }));
    },
    pipe: (): Promise<Untyped> => (piped ??= readPipe(call)),
    state: {},
    context: await call.context(),
    log: logFor(call),
  };
}

const responseOf = async (reply: Reply): Promise<ApiResponse> => ({
  status: reply.status,
  data: await readData(reply),
  headers: reply.headers,
});

function paginate(call: Call, options: RequestOptions, paging?: Parameters<Ctx["paginate"]>[2]): Pages<Untyped> {
  async function start(flags: Flags): Promise<WalkOutput> {
    const request = await requestFor(call.session, options);
    const parameters = [...new URL(request.url).searchParams.keys()].map((name) => ({
      name,
      in: "query" as const,
      schema: {},
    }));
    const { walkPages } = await import("./walk.ts");
    const output = await walkPages(
      call,
      request,
      createPager({ parameters, resolve: () => undefined }, paging, true),
      {},
      flags,
    );
    if ("flat" in output) return output;
    if ("reply" in output) await discard(output.reply);
    throw new ValidationError({ subtype: "not_a_list", message: `The reply from ${options.path} holds no list.` });
  }
  async function whole(): Promise<Result<Untyped[]>> {
    const output = await start({ ...call.line.flags, output: undefined });
    const data = await concatenate(output.flat());
    const meta = output.meta?.();
    if (meta?.pagination?.complete === false) call.partial = meta.pagination;
    return { data, meta };
  }
  return {
    // biome-ignore lint/suspicious/noThenProperty: it is meant to be awaited, and starts only then
    then: (resolve, reject) => whole().then(resolve, reject),
    // A loop is the command's own logic, which a limit on what is printed must not cut short.
    async *[Symbol.asyncIterator]() {
      const { flat, meta } = await start({ output: "ndjson", "page-concurrency": 1 });
      for await (const batch of flat()) yield* batch;
      const { pagination } = meta?.() ?? {};
      if (pagination?.next) {
        throw new APIError({
          subtype: "pagination_incomplete",
          message: `The list at ${options.path} did not come to an end.`,
        });
      }
      if (pagination?.complete === false) call.partial = pagination;
    },
  };
}

async function readPipe(call: Call): Promise<unknown> {
  const text = call.session.host.stdin.isTerminal ? "" : await readText(call, "-", "The command");
  if (!text.trim()) {
    const hint = "Pipe another command's output into this one. If you did, that command failed.";
    throw new ValidationError({ subtype: "empty_input", message: "There is nothing on stdin.", hint });
  }
  const lines = text.split("\n").filter((line) => line.trim());
  const whole = tryParseJson(text);
  const isLines = whole === undefined && tryParseJson(lines[0] ?? "") !== undefined;
  const value = isLines
    ? lines.map((line, index) => parseInput(line, `Line ${index + 1} of stdin`))
    : (whole ?? parseInput(text, "stdin"));
  if (isObject(value) && value.ok === false && isObject(value.error)) {
    throw new ValidationError({
      subtype: "failed_input",
      message: `The command before this one failed: ${value.error.message}`,
    });
  }
  if (isObject(value) && value.truncated === true && "preview" in value) {
    throw new ValidationError({
      subtype: "failed_input",
      message: `The command before this one cut its result short. All of it is in ${value.path}.`,
    });
  }
  if (!isObject(value) || value.ok !== true || !("data" in value && "source" in value)) return value;
  if (valueAt(value, ["meta", "pagination", "complete"]) === false) call.partial = { complete: false };
  return value.data;
}

function logFor({ session: { host, secrets }, line, embedding }: Call): Log {
  const at = (level: string) => (message: string, details?: unknown) => {
    if (!line.flags.trace && (embedding || level === "debug" || !host.stderr.isTerminal)) return;
    const entry = secrets.redact({ log: level, message, details });
    const text = line.flags.trace
      ? stringifyJson(entry)
      : stripControlChars(`${entry.message} ${details === undefined ? "" : stringifyJson(entry.details)}`.trim());
    host.stderr.write(`${text}\n`)?.catch(() => {});
  };
  return Object.assign(at("info"), { debug: at("debug"), info: at("info"), warn: at("warn"), error: at("error") });
}
