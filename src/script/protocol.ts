/** What passes between a script, the engine that runs it, and the code that makes its calls. */

export const LIMITS = {
  seconds: 120,
  memoryBytes: 128 * 2 ** 20,
  calls: 1000,
  parallelCalls: 8,
  /** Calls and sleeps that have begun and not ended. */
  waiting: 10_000,
  /** The JSON text of one call's result, or of all the inputs that are waiting. */
  textBytes: 32 * 2 ** 20,
  logBytes: 2 ** 20,
};

/** How the guest tells the engine of something. The `id` of a `throw` is that of the call whose error it is, or 0. */
export type Send = (
  kind: "call" | "sleep" | "log" | "return" | "throw",
  id: number,
  text: string,
  stack?: string,
) => void;

/** What the engine may call in the guest. */
export interface Guest {
  start(script: () => Promise<unknown>): void;
  settle(id: number, form: ScriptAnswer["form"], text: string): void;
  fail(thrown: unknown): void;
}

export interface ScriptRequest {
  kind: "call" | "sleep";
  id: number;
  /** The call's arguments, or the milliseconds, as JSON. */
  text: string;
  line?: number;
}

export interface ScriptAnswer {
  id: number;
  /** An `exact` value may hold an integer that needs a BigInt, and is slower to parse. */
  form: "value" | "exact" | "error";
  text: string;
}

export interface ScriptFault {
  subtype: "script_syntax" | "script_error" | "script_timeout" | "limit_exceeded";
  message: string;
  line?: number;
  /** The id of the call whose error the script did not catch. */
  call?: number;
}

/** What a script did before it had to wait. It has ended if there is a `result` or a `fault`. */
export interface ScriptStep {
  requests: ScriptRequest[];
  logs: string[];
  /** The returned value, as JSON. */
  result?: string;
  fault?: ScriptFault;
}

export interface EngineSetup {
  code: string;
  deadline: number;
  wasm: Uint8Array<ArrayBuffer>;
  snapshot: Uint8Array;
}
