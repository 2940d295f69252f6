/** Worker threads that answer questions, for work that must not hold up the main thread. */
import { once } from "node:events";
import { parentPort, Worker } from "node:worker_threads";
import { abandoned } from "../base/errors.ts";
import { millisecondsUntil } from "./wasm.ts";

export interface Thread<Question, Answer> {
  /** Takes one question at a time, and gives `undefined` at the deadline. A thread that gives no answer is ended. */
  ask(question: Question, deadline: number, signal?: AbortSignal): Promise<Answer | undefined>;
  /** Gives the thread up. It may be kept for the next job, which saves starting one. */
  release(): void;
}

/** How long a thread that has no job is kept, with all the memory that it has taken. */
const SPARE_MS = 10_000;

const END = "end";

const spares = new Map<string, { worker: Worker; timer: NodeJS.Timeout }>();

/** `source` is a bundled module that calls `answerQuestions`. */
export function openThread<Question, Answer>(source: string): Thread<Question, Answer> {
  const worker = takeSpare(source) ?? new Worker(source, { eval: true, env: {}, execArgv: [] });
  let isEnded = false;
  return {
    async ask(question, deadline, signal) {
      const giveUp = new AbortController();
      const abort = () => giveUp.abort();
      const timer = setTimeout(abort, millisecondsUntil(deadline));
      signal?.addEventListener("abort", abort);
      try {
        signal?.throwIfAborted();
        worker.postMessage(question);
        const [answer] = await once(worker, "message", { signal: giveUp.signal });
        return answer;
      } catch (error) {
        isEnded = true;
        end(worker);
        if (signal?.aborted) throw abandoned();
        if (giveUp.signal.aborted) return undefined;
        throw error;
      } finally {
        clearTimeout(timer);
        signal?.removeEventListener("abort", abort);
      }
    },
    release() {
      if (!isEnded) keepSpare(source, worker);
    },
  };
}

function end(worker: Worker): void {
  // A failure that was on its way has nobody left to hear it.
  worker.on("error", () => {});
  // Bun cannot stop a loop inside WebAssembly, and would wait for it at the exit, so there the thread ends when it is free.
  if (process.versions.bun) worker.postMessage(END);
  else void worker.terminate();
  worker.unref();
}

function takeSpare(source: string): Worker | undefined {
  const spare = spares.get(source);
  spares.delete(source);
  clearTimeout(spare?.timer);
  spare?.worker.ref();
  return spare?.worker;
}

function keepSpare(source: string, worker: Worker): void {
  const older = takeSpare(source);
  if (older) end(older);
  const timer = setTimeout(() => end(takeSpare(source) ?? worker), SPARE_MS);
  timer.unref();
  worker.unref();
  spares.set(source, { worker, timer });
}

/** The thread's side. If `answer` fails, so does the thread, and `ask` throws the error. */
export function answerQuestions<Question, Answer>(answer: (question: Question) => Promise<Answer>): void {
  parentPort?.on("message", async (question) => {
    if (question === END) process.exit();
    parentPort?.postMessage(await answer(question));
  });
}
