/** The engine, as a worker thread. It is given a setup, which starts a script, and then that script's answers. */
import { answerQuestions } from "../host/thread.ts";
import { Engine } from "./engine.ts";
import type { EngineSetup, ScriptAnswer } from "./protocol.ts";

let engine: Engine;

answerQuestions(async (question: EngineSetup | ScriptAnswer[]) => {
  if (Array.isArray(question)) return engine.resume(question);
  engine = new Engine(question);
  await engine.load();
  return engine.start();
});
