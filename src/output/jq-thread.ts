/** jq, as a worker thread. */
import { loadJq } from "jq-wasm";
import { answerQuestions } from "../host/thread.ts";

export interface JqJob {
  program: string;
  json: string;
}

/** The engine comes from the main thread, so that the program holds only one copy of it. */
export type JqQuestion = JqJob & { wasmBinary: Uint8Array; maxBytes: number };

let engine: ReturnType<typeof loadJq> | undefined;

let limit = 0;

// The types of Node.js 20 leave WebAssembly out.
declare const WebAssembly: { Memory: { prototype: { buffer: ArrayBuffer; grow(pages: number): number } } };

// jq-wasm has no option for a memory limit. Nothing else runs in this thread, so every request to grow is jq's.
const PAGE = 65_536;
const { grow } = WebAssembly.Memory.prototype;
WebAssembly.Memory.prototype.grow = function (pages: number) {
  if (this.buffer.byteLength + pages * PAGE > limit) throw new RangeError("Out of memory");
  return grow.call(this, pages);
};

answerQuestions(async ({ program, json, wasmBinary, maxBytes }: JqQuestion) => {
  limit = maxBytes;
  engine ??= loadJq({ wasmBinary });
  return (await engine).raw(json, program, ["-c"]);
});
