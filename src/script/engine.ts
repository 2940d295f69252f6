/** Runs a script in QuickJS, one step at a time. It does no I/O, and runs on the main thread or in a worker. */
import { type JSValueHandle, QuickJS } from "quickjs-wasi";
import {
  type EngineSetup,
  type Guest,
  LIMITS,
  type ScriptAnswer,
  type ScriptFault,
  type ScriptStep,
} from "./protocol.ts";
import { unpackSnapshot } from "./snapshot-file.ts";

/** Surrounds each stretch of synchronous work, so that it can be interrupted from outside. */
export type Guard = <T>(work: () => T) => Promise<T>;

const FILE = "script.js";

/** `call<Bin>("…")` is also valid JavaScript, as two comparisons. No other TypeScript is. */
const MAY_HAVE_TYPE_ARGUMENTS = /(?<!=)>\s*[(`]/;

/** Other sandboxes take a script in this form. Here it would do nothing, and seem to succeed. */
const UNCALLED_FUNCTION = /^\s*async\s*\(\s*\)\s*=>/;

/** Nothing is added before the first line, so that line numbers are the script's own. */
const asFunction = (code: string) => `(async () => { "use strict"; ${code.replace(/^#!/, "//")}\n})`;

function findLine(stack = ""): number | undefined {
  const line = /script\.js:(\d+)/.exec(stack)?.[1];
  return line === undefined ? undefined : Number(line);
}

const megabytes = (bytes: number) => `${bytes / 2 ** 20} MB`;

export class Engine {
  readonly #setup: EngineSetup;
  readonly #guard: Guard;
  #vm!: QuickJS;
  #guest!: JSValueHandle;
  #step: ScriptStep = { requests: [], logs: [] };
  #result?: string;
  /** The size of each request that has no answer yet, by its id. */
  readonly #waiting = new Map<number, number>();
  #waitingBytes = 0;
  #logBytes = 0;
  /** The reason of each rejected promise that has no handler, by the promise's identity. */
  readonly #unhandled = new Map<number, { promise: JSValueHandle; reason: JSValueHandle }>();

  constructor(setup: EngineSetup, guard: Guard = async (work) => work()) {
    this.#setup = setup;
    this.#guard = guard;
  }

  async load(): Promise<void> {
    const { wasm, deadline } = this.#setup;
    const { snapshot, guest } = unpackSnapshot(this.#setup.snapshot);
    const vm = await QuickJS.restore(snapshot, {
      wasm,
      memoryLimit: LIMITS.memoryBytes,
      timezoneOffset: 0,
      interruptHandler: () => !!this.#step.fault || Date.now() > deadline,
      onUnhandledRejection: this.#trackRejection.bind(this),
    });
    // A handle that a callback returns is still the host's to free.
    let random: JSValueHandle | undefined;
    vm.registerHostCallback("random", () => {
      random?.dispose();
      random = vm.newNumber(Math.random());
      return random;
    });
    vm.registerHostCallback("send", (...args) => {
      const [kind = "", id, text = "", stack] = args.map(String);
      this.#receive(kind, Number(id), text, findLine(stack));
      return vm.undefined;
    });
    this.#guest = vm.importHandle(guest);
    this.#vm = vm;
  }

  async start(): Promise<ScriptStep> {
    const { code, deadline } = this.#setup;
    if (UNCALLED_FUNCTION.test(code)) {
      const message = "The script is a function that nothing calls. Give only its body.";
      return { ...this.#step, fault: { subtype: "script_syntax", message, line: 1 } };
    }
    let script: JSValueHandle;
    try {
      script = await this.#compile(asFunction(code));
    } catch (error) {
      if (Date.now() > deadline) return { ...this.#step, fault: { subtype: "script_timeout", message: "" } };
      return { ...this.#step, fault: explainSyntax(error, code) };
    }
    return this.#run(() => this.#callGuest("start", script));
  }

  resume(answers: ScriptAnswer[]): Promise<ScriptStep> {
    return this.#run(() => {
      for (const { id, form, text } of answers) {
        this.#waitingBytes -= this.#waiting.get(id) ?? 0;
        this.#waiting.delete(id);
        this.#callGuest("settle", ...[id, form, text].map((value) => this.#vm.hostToHandle(value)));
      }
    });
  }

  /** Stripping types takes longer than the rest of a short script, so JavaScript is spared it. */
  async #compile(source: string): Promise<JSValueHandle> {
    const evaluate = (code: string) => this.#guard(() => this.#vm.evalCode(code, FILE));
    if (!MAY_HAVE_TYPE_ARGUMENTS.test(source)) {
      try {
        return await evaluate(source);
      } catch {} // It may be TypeScript.
    }
    // Its ES modules start faster in a bundle than the CommonJS that it exports.
    const { transform } = await import("sucrase/dist/esm/index.js");
    const options = { transforms: ["typescript" as const], disableESTransforms: true, keepUnusedImports: true };
    return evaluate(await this.#guard(() => transform(source, options).code));
  }

  #callGuest(name: keyof Guest, ...args: JSValueHandle[]): void {
    this.#guest.getProp(name).consume((method) => this.#vm.callFunction(method, this.#vm.undefined, ...args).dispose());
    for (const arg of args) arg.dispose();
  }

  async #run(work: () => void): Promise<ScriptStep> {
    const step: ScriptStep = { requests: [], logs: [] };
    this.#step = step;
    await this.#guard(() => {
      try {
        work();
        while (!step.fault && this.#vm.executePendingJob());
        if (!step.fault && !this.#waiting.size) this.#finish();
      } catch (error) {
        const { message, stack } = Object(error);
        step.fault ??= this.#explainAbort(`${message}`, findLine(stack));
      }
    });
    return step;
  }

  /** As in Node.js, a script ends when nothing is left to wait for, and a rejection that nothing handled fails it. */
  #finish(): void {
    const [rejection] = this.#unhandled.values();
    if (rejection) this.#callGuest("fail", rejection.reason);
    else if (this.#result !== undefined) this.#step.result = this.#result;
    else this.#step.fault = { subtype: "script_error", message: "The script awaits a promise that nothing settles." };
  }

  /** Describes a failure that the script could not catch. */
  #explainAbort(message: string, line?: number): ScriptFault {
    if (Date.now() > this.#setup.deadline) return { subtype: "script_timeout", message, line };
    if (!/out of memory/.test(message)) return { subtype: "script_error", message, line };
    const limit = `The script needed more than ${megabytes(LIMITS.memoryBytes)} of memory, which is the limit.`;
    return { subtype: "limit_exceeded", message: limit, line };
  }

  #trackRejection(promise: JSValueHandle, reason: JSValueHandle, isHandled: boolean): void {
    const { identity } = promise;
    // The promise is held, so that no other can take its identity.
    if (!isHandled) this.#unhandled.set(identity, { promise: promise.dup(), reason: reason.dup() });
    else {
      for (const handle of Object.values(this.#unhandled.get(identity) ?? {})) handle.dispose();
      this.#unhandled.delete(identity);
    }
  }

  #receive(kind: string, id: number, text: string, line?: number): void {
    const step = this.#step;
    if (step.fault) return;
    if (kind === "log") this.#log(text);
    else if (kind === "return") this.#result = text;
    else if (kind === "throw") step.fault = { subtype: "script_error", message: text, line, call: id };
    else {
      step.requests.push({ kind: kind === "call" ? kind : "sleep", id, text, line });
      this.#waiting.set(id, text.length);
      this.#waitingBytes += text.length;
      if (this.#waiting.size <= LIMITS.waiting && this.#waitingBytes <= LIMITS.textBytes) return;
      const limits = `${LIMITS.waiting} calls and sleeps, with ${megabytes(LIMITS.textBytes)} of input`;
      step.fault = { subtype: "limit_exceeded", message: `At most ${limits}, may wait at once.`, line };
    }
  }

  #log(text: string): void {
    const room = LIMITS.logBytes - this.#logBytes;
    if (room < 0) return;
    this.#logBytes += text.length + 1;
    this.#step.logs.push(text.slice(0, room));
    if (text.length >= room)
      this.#step.logs.push(`The log is over ${megabytes(LIMITS.logBytes)}, so the rest is left out.`);
  }
}

/** `error` is Sucrase's, which has a location, or QuickJS's, which has a stack. */
function explainSyntax(error: unknown, code: string): ScriptFault {
  const { message, loc, stack } = Object(error);
  const lines = code.trimEnd().split("\n");
  // An unclosed bracket is noticed only in the text that is put around the script.
  const line = Math.min(loc?.line ?? findLine(stack) ?? 1, lines.length);
  const advice = /^\s*(import|export)\b/.test(lines[line - 1] ?? "") ? " A script cannot import or export." : "";
  const problem = `${message}`.replace(/ \(\d+:\d+\)$/, "");
  return { subtype: "script_syntax", message: `The script has a syntax error: ${problem}.${advice}`, line };
}
