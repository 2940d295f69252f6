/** Puts the engine on the main thread or in a worker, and stops one that does not stop by itself. */
import { needsThread, runUntil, withoutOptimising } from "../host/wasm.ts";
import type { EngineSetup, ScriptAnswer, ScriptStep } from "./protocol.ts";

export interface Sandbox {
  start(): Promise<ScriptStep>;
  resume(answers: ScriptAnswer[]): Promise<ScriptStep>;
  close(): void;
}

/** The engine watches the deadline and knows the line, but not inside a built-in function such as `sort`. */
const GRACE_MS = 500;

const TIMED_OUT: ScriptStep = { requests: [], logs: [], fault: { subtype: "script_timeout", message: "" } };

export async function openSandbox(code: string, deadline: number, signal?: AbortSignal): Promise<Sandbox> {
  const wasm = (await import("quickjs-wasi/quickjs.wasm?base64")).default;
  const snapshot = (await import("./snapshot.ts?built")).default;
  const setup = { code, deadline, wasm, snapshot };
  return needsThread(signal) ? openInThread(setup, signal) : openOnMainThread(setup);
}

async function openOnMainThread(setup: EngineSetup): Promise<Sandbox> {
  const { Engine } = await import("./engine.ts");
  const timedOut = new Error("It did not end within the time limit");
  const engine = new Engine(setup, (work) => runUntil(setup.deadline + GRACE_MS, timedOut, work));
  await withoutOptimising(() => engine.load());
  const explain = (error: unknown) => (error === timedOut ? TIMED_OUT : Promise.reject(error));
  return {
    start: () => engine.start().catch(explain),
    resume: (answers) => engine.resume(answers).catch(explain),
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
