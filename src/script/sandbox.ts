/** Puts the engine on the main thread or in a worker, and stops one that does not stop by itself. */
import wasm from "quickjs-wasi/quickjs.wasm?base64";
import { needsThread, runUntil, withoutOptimising } from "../host/wasm.ts";
import guest from "./guest.ts?source";
import type { EngineSetup, ScriptAnswer, ScriptStep } from "./protocol.ts";

export interface Sandbox {
  start(): Promise<ScriptStep>;
  resume(answers: ScriptAnswer[]): Promise<ScriptStep>;
  close(): void;
}

/** The engine watches the deadline and knows the line, but not inside a built-in function such as `sort`. */
const GRACE_MS = 500;

const TIMED_OUT: ScriptStep = { requests: [], logs: [], fault: { subtype: "script_timeout", message: "" } };

export function openSandbox(code: string, deadline: number, signal?: AbortSignal): Promise<Sandbox> {
  const setup = { code, deadline, guest, wasm: Buffer.from(wasm, "base64") };
  return needsThread(signal) ? openInThread(setup, signal) : openOnMainThread(setup);
}

async function openOnMainThread(setup: EngineSetup): Promise<Sandbox> {
  const { Engine } = await import("./engine.ts");
  const timedOut = new Error("It did not end within the time limit");
  const engine = new Engine(setup, (work) => runUntil(setup.deadline + GRACE_MS, timedOut, work));
  await withoutOptimising(() => engine.load());
  async function step(work: () => ScriptStep | Promise<ScriptStep>): Promise<ScriptStep> {
    try {
      return await work();
    } catch (error) {
      if (error === timedOut) return TIMED_OUT;
      throw error;
    }
  }
  return {
    start: () => step(() => engine.start()),
    resume: (answers) => step(() => engine.resume(answers)),
    close() {},
  };
}

async function openInThread(setup: EngineSetup, signal?: AbortSignal): Promise<Sandbox> {
  const { openThread } = await import("../host/thread.ts");
  const thread = openThread<EngineSetup | ScriptAnswer[], ScriptStep>(
    (await import("./engine-thread.ts?source")).default,
  );
  const ask = async (question: EngineSetup | ScriptAnswer[]) =>
    (await thread.ask(question, setup.deadline + GRACE_MS, signal)) ?? TIMED_OUT;
  return { start: () => ask(setup), resume: ask, close: thread.release };
}
