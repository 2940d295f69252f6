import { requireOperationForCode } from "../app/commands.ts";
import type { Call, CallOptions, RunnableCommand, Session } from "../app/types.ts";
import { APIError, InternalError, ValidationError } from "../base/errors.ts";
import { isObject, type JsonObject, stringifyJson, tryParseJson, valueAt, withPlainNumbers } from "../base/json.ts";
import { stripControlChars } from "../base/text.ts";
import { discard } from "../http/reply.ts";
import { readData } from "../http/reply-data.ts";
import { type Values, valuesByName } from "../input/binding.ts";
import { parseInput, readText } from "../input/files.ts";
import type { Flags } from "../model/global-flags.ts";
import type { Reply } from "../model/http.ts";
import type { ApiResponse, Ctx, Log, Pages, RequestOptions, Untyped } from "../model/plugin.ts";
import type { Result } from "../model/result.ts";
import { concatenate } from "../output/render.ts";
import { createPager } from "../paging/pager.ts";
import { sendFor } from "./client.ts";
import { requestFor } from "./ctx-request.ts";
import type { Outcome } from "./outcome.ts";
import type { WalkOutput } from "./walk.ts";

type Invoke = (session: Session, command: RunnableCommand, values: Values, options: CallOptions) => Promise<Outcome>;

/** The call with a `ctx` for its command and its plugins. `invoke` is passed in, since it loads this file. */
export async function withCtx(bare: Call, invoke: Invoke): Promise<Call> {
  const request = async (options: RequestOptions) =>
    toResponse(await sendFor(call, await requestFor(call.session, options)));
  const withBody = (method: string) => (path: string, body?: unknown) => request({ method, path, body });
  let piped: Promise<unknown> | undefined;
  const ctx: Ctx = {
    command: bare.command.name,
    get: (path, query) => request({ path, query }),
    post: withBody("POST"),
    put: withBody("PUT"),
    patch: withBody("PATCH"),
    delete: (path) => request({ method: "DELETE", path }),
    request,
    paginate: (target, query, paging) =>
      paginate(call, typeof target === "string" ? { path: target, query } : { query, ...target }, paging),
    call: (operationId, params = {}, body) => callOperation(call, invoke, operationId, params, body),
    pipe(): Promise<Untyped> {
      piped ??= readPipe(call).then(withPlainNumbers);
      return piped;
    },
    state: {},
    context: await bare.context(),
    log: createLog(bare),
  };
  const call: Call = { ...bare, ctx };
  return call;
}

/** The command's own policy decides about confirmation, and its own code about paging. */
async function callOperation(
  parent: Call,
  invoke: Invoke,
  id: string,
  params: JsonObject,
  body: unknown,
): Promise<ApiResponse> {
  const { session } = parent;
  const command = await requireOperationForCode(session, id, parent.command.name);
  const onePage = { allPages: false, maxItems: undefined, maxPages: undefined, skipItems: undefined };
  const options = { ...parent.options, ...onePage, parent, yes: true, beforeRun: undefined };
  const { output } = await invoke(session, command, valuesByName(session, command, params, body, options), options);
  if (!("reply" in output)) throw new InternalError({ message: `${id} gave no reply.` });
  return toResponse(output.reply);
}

const toResponse = async (reply: Reply): Promise<ApiResponse> => ({
  status: reply.status,
  data: withPlainNumbers(await readData(reply)),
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
    const output = await start({ ...call.options, output: undefined });
    const data = (await concatenate(output.flat())).map(withPlainNumbers);
    const meta = output.meta?.();
    if (meta?.pagination?.complete === false) call.log.partial = meta.pagination;
    return { data, meta };
  }
  return {
    // biome-ignore lint/suspicious/noThenProperty: it is meant to be awaited, and starts only then
    then: (resolve, reject) => whole().then(resolve, reject),
    // A loop is the command's own logic, which a limit on what is printed must not cut short.
    async *[Symbol.asyncIterator]() {
      const { flat, meta } = await start({ output: "ndjson", pageConcurrency: 1 });
      for await (const batch of flat()) yield* batch.map(withPlainNumbers);
      const { pagination } = meta?.() ?? {};
      if (pagination?.complete === false && !pagination.unknown && !pagination.count_mismatch) {
        throw new APIError({
          subtype: "pagination_incomplete",
          message: `The list at ${options.path} did not come to an end.`,
        });
      }
      if (pagination?.complete === false) call.log.partial = pagination;
    },
  };
}

async function readPipe(call: Call): Promise<unknown> {
  const text = call.session.host.stdin.isTerminal ? "" : await readText(call.files, "-", "The command");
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
  if (valueAt(value, ["meta", "pagination", "complete"]) === false) call.log.partial = { complete: false };
  return value.data;
}

function createLog({ session: { host, secrets }, options }: Call): Log {
  const at = (level: string) => (message: string, details?: unknown) => {
    if (!options.trace && (!options.ownsTerminal || level === "debug" || !host.stderr.isTerminal)) return;
    const entry = secrets.redact({ log: level, message, details });
    const text = options.trace
      ? stringifyJson(entry)
      : stripControlChars(`${entry.message} ${details === undefined ? "" : stringifyJson(entry.details)}`.trim());
    host.stderr.write(`${text}\n`)?.catch(() => {});
  };
  return Object.assign(at("info"), { debug: at("debug"), info: at("info"), warn: at("warn"), error: at("error") });
}
