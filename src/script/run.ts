/** Runs a script: its steps in the sandbox, and between them the calls and sleeps that it asks for. */
import { abandoned, type ErrorReport, ReinsError, toError, ValidationError } from "../base/errors.ts";
import { parseJson, stringifyJson } from "../base/json.ts";
import { clip } from "../base/text.ts";
import { millisecondsUntil } from "../host/wasm.ts";
import type { Notice } from "../model/notice.ts";
import { type CallEnding, type CallSettings, makeCall, type ScriptWrite } from "./call.ts";
import { LIMITS, type ScriptAnswer, type ScriptFault, type ScriptRequest, type ScriptStep } from "./protocol.ts";
import { openSandbox } from "./sandbox.ts";

export interface ScriptSettings extends CallSettings {
  maxCalls?: number;
  /** Receives what the script gives to `console.log`. */
  log(text: string): void | Promise<void>;
}

export interface ScriptResult {
  /** The returned value, or the write at which a dry run stopped. */
  data: unknown;
  isPreview: boolean;
  hasWritten: boolean;
  notices: Notice[];
}

const MAX_NOTICES = 10;
const MAX_MESSAGE = 2000;

/** Only an integer of 16 digits or more can be too large for a number. */
const LONG_INTEGER = /[[:,]-?\d{16}|^-?\d{16}/;

const NO_SUCH_GLOBAL = /\b(fetch|require|process|setTimeout|URL\w*|Intl|Buffer|Text\w+coder|crypto) is not defined/;

/**
 * Resolves to the script's result, or throws a typed error with its `line` and `writes`. `options.maxTime` limits the
 * whole script. With `options.signal`, the script runs in a worker thread.
 */
export async function runScript(code: string, settings: ScriptSettings): Promise<ScriptResult> {
  const run = new ScriptRun(settings);
  const sandbox = await openSandbox(code, run.deadline, settings.options.signal);
  try {
    let step = await sandbox.start();
    for (;;) {
      const result = (await run.takeStep(step)) ?? (await run.waitForAnswers());
      if (!Array.isArray(result)) return result;
      step = await sandbox.resume(result);
    }
  } catch (thrown) {
    await run.stop();
    throw withWrites(toError(thrown), run.writes);
  } finally {
    sandbox.close();
    await run.stop();
  }
}

/** A script that has written must not be run again blindly. */
function withWrites(error: ReinsError, writes: ScriptWrite[]): ReinsError {
  if (!writes.length) return Object.assign(error, { writes });
  const hint = `The script had already made the writes that are listed, so do not repeat them. ${error.hint ?? ""}`;
  return Object.assign(error, { writes, retryable: undefined, hint: hint.trim() });
}

interface RunningCall {
  line?: number;
  controller: AbortController;
  isWriting: boolean;
  ended?: Promise<void>;
}

class ScriptRun {
  readonly deadline: number;
  readonly writes: ScriptWrite[] = [];
  readonly #settings: ScriptSettings;
  readonly #seconds: number;
  readonly #queue: ScriptRequest[] = [];
  readonly #running = new Set<RunningCall>();
  readonly #sleeps = new Map<NodeJS.Timeout, number | undefined>();
  readonly #answers: ScriptAnswer[] = [];
  readonly #failures = new Map<number, ErrorReport>();
  readonly #notices = new Map<string, Notice>();
  #preview?: object;
  #callsAsked = 0;
  #callsEnded = 0;
  #isStopped = false;
  #wake = () => {};

  constructor(settings: ScriptSettings) {
    this.#settings = settings;
    this.#seconds = settings.options.maxTime ?? LIMITS.seconds;
    this.deadline = Date.now() + this.#seconds * 1000;
    settings.options.signal?.addEventListener("abort", this.#cancel);
  }

  /** Starts what a step asks for, unless the script has ended. */
  async takeStep({ logs, requests, result, fault }: ScriptStep): Promise<ScriptResult | undefined> {
    if (logs.length) await this.#settings.log(logs.join("\n"));
    if (fault) throw this.#toError(fault);
    if (result !== undefined) return this.#toResult(readResult(result));
    for (const request of requests) {
      if (request.kind === "sleep") this.#sleep(request);
      else this.#enqueue(request);
    }
    this.#startCalls();
    return undefined;
  }

  /** Resolves to the answers that are ready as soon as there is one, or to the end of a dry run. */
  async waitForAnswers(): Promise<ScriptAnswer[] | ScriptResult> {
    const { signal } = this.#settings.options;
    if (!this.#answers.length && !this.#preview && !signal?.aborted) {
      const timer = setTimeout(() => this.#wake(), millisecondsUntil(this.deadline));
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
      clearTimeout(timer);
    }
    if (signal?.aborted) throw abandoned();
    if (this.#preview) return this.#toResult(this.#preview);
    if (this.#answers.length && Date.now() < this.deadline) return this.#answers.splice(0);
    throw this.#timedOutWaiting();
  }

  /** Starts nothing more, and abandons reads. A write that is under way is awaited, so that its outcome is known. */
  async stop(): Promise<void> {
    this.#isStopped = true;
    for (const timer of this.#sleeps.keys()) clearTimeout(timer);
    const running = [...this.#running];
    for (const { controller, isWriting } of running) if (!isWriting) controller.abort();
    await Promise.all(running.filter(({ isWriting }) => isWriting).map(({ ended }) => ended));
    this.#settings.options.signal?.removeEventListener("abort", this.#cancel);
  }

  readonly #cancel = (): void => {
    this.#isStopped = true;
    for (const { controller } of this.#running) controller.abort();
    this.#wake();
  };

  #answer(answer: ScriptAnswer): void {
    this.#answers.push(answer);
    this.#wake();
  }

  #sleep({ id, text, line }: ScriptRequest): void {
    const timer = setTimeout(
      () => {
        this.#sleeps.delete(timer);
        this.#answer({ id, form: "value", text: "null" });
      },
      millisecondsUntil(Date.now() + Number(text)),
    );
    this.#sleeps.set(timer, line);
  }

  #enqueue(request: ScriptRequest): void {
    const { maxCalls = LIMITS.calls } = this.#settings;
    this.#queue.push(request);
    if (++this.#callsAsked <= maxCalls) return;
    throw new ValidationError({
      subtype: "limit_exceeded",
      message: `The script asked for more than ${maxCalls} calls, which is the limit.`,
      hint: "Split the work, or allow more with run-script --max-calls N. A list with { allPages: true } is one call.",
      line: request.line,
    });
  }

  #startCalls(): void {
    // The script hears of a failure before anything else is started, since that may end it.
    if (this.#preview || this.#answers.some(({ form }) => form === "error")) return;
    // In a dry run the calls take turns, so that the write that stops it is the first that the script asked for.
    const bound = this.#settings.options.dryRun ? 1 : LIMITS.parallelCalls;
    while (!this.#isStopped && this.#running.size < bound && Date.now() < this.deadline) {
      const request = this.#queue.shift();
      if (!request) return;
      const call: RunningCall = { line: request.line, controller: new AbortController(), isWriting: false };
      this.#running.add(call);
      call.ended = this.#makeCall(request, call);
    }
  }

  async #makeCall(request: ScriptRequest, call: RunningCall): Promise<void> {
    const { locate, options } = this.#settings;
    const beforeWrite = async () => {
      await options.beforeWrite?.();
      if (call.controller.signal.aborted) throw abandoned();
      call.isWriting = true;
    };
    const maxTime = millisecondsUntil(this.deadline) / 1000;
    const own = { ...options, maxTime, signal: call.controller.signal, beforeWrite };
    const ending = await makeCall(request.text, { locate, options: own });
    this.#running.delete(call);
    this.#record(request, ending);
    if (!this.#isStopped) options.onProgress?.(`${++this.#callsEnded} of ${this.#callsAsked} calls`);
  }

  #record({ id, line }: ScriptRequest, { json = "null", error, preview, notices = [], write }: CallEnding): void {
    if (write) this.writes.push({ line, ...write });
    for (const notice of notices) {
      const key = `${notice.type} ${line}`;
      if (this.#notices.size >= MAX_NOTICES || this.#notices.has(key)) continue;
      this.#notices.set(key, { ...notice, message: `Line ${line}: ${notice.message}` });
    }
    if (preview) this.#preview ??= { ...preview, line };
    if (error) {
      this.#failures.set(id, { ...error, line });
      this.#answer({ id, form: "error", text: stringifyJson(error) });
    } else this.#answer({ id, form: LONG_INTEGER.test(json) ? "exact" : "value", text: json });
  }

  #toResult(data: unknown): ScriptResult {
    return {
      data,
      isPreview: !!this.#preview,
      hasWritten: this.writes.length > 0,
      notices: [...this.#notices.values()],
    };
  }

  #toError({ subtype, message, line, call = 0 }: ScriptFault): ReinsError {
    const failure = this.#failures.get(call);
    if (failure) return fromReport(failure);
    if (subtype === "script_timeout") return new ValidationError({ ...this.#timeLimit(), subtype, line });
    const hint = NO_SUCH_GLOBAL.test(message) ? "A script has only call, sleep, console and the language." : undefined;
    return new ValidationError({ subtype, message: clip(message, MAX_MESSAGE), hint, line });
  }

  /** It is the network's fault if a call is what the script was waiting for. */
  #timedOutWaiting(): ReinsError {
    const failure = this.#failures.get(this.#answers[0]?.id ?? 0);
    const [call = failure] = this.#running;
    if (call) return new ReinsError("network", "timeout", { ...this.#timeLimit(), line: call.line });
    const [line] = this.#sleeps.values();
    return this.#toError({ subtype: "script_timeout", message: "", line });
  }

  #timeLimit() {
    return {
      message: `The script did not end within its time limit of ${this.#seconds} s.`,
      hint: "Check that it ends, or allow more time with --max-time SECONDS.",
    };
  }
}

const fromReport = ({ type, subtype, ...details }: ErrorReport) => new ReinsError(type, subtype, details);

function readResult(json: string): unknown {
  try {
    return parseJson(json);
  } catch (error) {
    const message = `The script's result cannot be read: ${toError(error).message}.`;
    throw new ValidationError({ subtype: "script_error", message, cause: error });
  }
}
