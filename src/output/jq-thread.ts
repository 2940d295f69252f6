/** jq, as a worker thread. */
import { loadJq } from "jq-wasm";
import { answerQuestions } from "../host/thread.ts";

export interface JqJob {
  program: string;
  json: string;
}

/** The engine comes from the main thread, so that the program holds only one copy of it. */
export type JqQuestion = JqJob & { wasmBinary: Uint8Array };

let engine: ReturnType<typeof loadJq> | undefined;

answerQuestions(async ({ program, json, wasmBinary }: JqQuestion) => {
  engine ??= loadJq({ wasmBinary });
  return (await engine).raw(json, program, ["-c"]);
});
