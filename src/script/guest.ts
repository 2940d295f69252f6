/**
 * The globals that a script has. This file runs inside the sandbox, before the script, and talks to the engine only in
 * text. A script can tamper with it, so no check or limit may rest on it.
 */
import type { Guest, Send } from "./protocol.ts";

declare const send: Send;
declare const random: () => number;

const { parse, stringify, rawJSON } = JSON as JSON & { rawJSON(text: string): unknown };

interface Waiting {
  resolve(value: unknown): void;
  reject(error: Error): void;
  /** Made where the request was, so that its stack has that line. */
  error: Error;
}

const waiting = new Map<number, Waiting>();
/** The errors that calls threw, with the id of each call. */
const failedCalls = new WeakMap<object, number>();
let lastId = 0;

function request(kind: "call" | "sleep", toText: () => string): Promise<unknown> {
  const error = new Error();
  return new Promise((resolve, reject) => {
    const text = toText();
    const id = ++lastId;
    waiting.set(id, { resolve, reject, error });
    send(kind, id, text, error.stack);
  });
}

/** JSON would turn these into `{}` or leave them out, and say nothing. */
function toPlain(_key: string, value: unknown): unknown {
  if (value instanceof Promise) throw new TypeError("A promise was used as a value. Add await, or Promise.all.");
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof Set) return [...value];
  return value instanceof Error ? { ...value, message: value.message } : value;
}

function toInput(key: string, value: unknown): unknown {
  if (typeof value === "function") throw new TypeError(`The input "${key}" is a function.`);
  if (typeof value !== "number") return toPlain(key, value);
  if (!Number.isFinite(value)) throw new TypeError(`The input "${key}" is ${value}.`);
  // From 1e21 on, a number is written with an exponent and does not pass for an exact integer.
  if (Math.abs(value) > Number.MAX_SAFE_INTEGER && Math.abs(value) < 1e21) {
    throw new RangeError(`The input "${key}" is too large for a number to hold exactly. Use a BigInt, such as 1n.`);
  }
  return value;
}

const call = (command: unknown, inputs: unknown = {}, options: unknown = {}) =>
  request("call", () => {
    const unset = Object.entries(inputs ?? {}).flatMap(([name, value]) => (value === undefined ? [name] : []));
    return stringify({ command, inputs: inputs ?? {}, options, unset }, toInput);
  });

const sleep = (milliseconds: unknown) =>
  request("sleep", () => {
    if (typeof milliseconds === "number" && milliseconds >= 0) return `${milliseconds}`;
    throw new TypeError("sleep takes a number of milliseconds.");
  });

function show(value: unknown): string {
  if (typeof value !== "object" || value instanceof Error) return String(value);
  try {
    return stringify(value, toPlain);
  } catch {
    return String(value);
  }
}

const log = (...values: unknown[]) => send("log", 0, values.map(show).join(" "));

function toExactInteger(_key: string, value: unknown, { source = "" }: { source?: string } = {}): unknown {
  const isRounded = typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(source);
  return isRounded ? BigInt(source) : value;
}

function toResult(value: unknown): string {
  if (typeof value === "function") throw new TypeError("The script returned a function. Return what it gives.");
  return stringify(value, toPlain) ?? "null";
}

export const guest: Guest = {
  start(script) {
    script()
      .then((value) => send("return", 0, toResult(value)))
      .catch(guest.fail);
  },
  settle(id, form, text) {
    const { resolve, reject, error } = waiting.get(id) as Waiting;
    waiting.delete(id);
    if (form === "value") return resolve(parse(text));
    const value = parse(text, toExactInteger);
    if (form === "exact") return resolve(value);
    failedCalls.set(error, id);
    reject(Object.assign(error, value));
  },
  fail(thrown) {
    const stack = thrown instanceof Error ? thrown.stack : undefined;
    send("throw", failedCalls.get(thrown as object) ?? 0, show(thrown), stack);
  },
};

// This also lets a script's own JSON.stringify write a BigInt, where it would otherwise throw.
Object.defineProperty(BigInt.prototype, "toJSON", {
  value(this: bigint) {
    return rawJSON(`${this}`);
  },
});
// QuickJS's own generator would start from the snapshot's seed in every script.
Math.random = random;
Object.assign(globalThis, { call, sleep, console: { log, info: log, warn: log, error: log, debug: log } });
