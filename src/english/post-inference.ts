/** Recognises a call to a model, which stores nothing even where its document says "Create a completion". */
import { mentions } from "./phrases.ts";
import { createsOrAccepts, hasField, startsJob } from "./post-shape.ts";
import { changesData } from "./verbs.ts";
import type { Described, Wording } from "./wording.ts";
import { wordSet } from "./words.ts";

/** The ends of paths that seldom mean anything else. */
const MODEL_CALLS = wordSet(`embed embedding embeddings rerank reranking tokenize detokenize completion completions
  moderation moderations`);

const IMAGE_CALLS = wordSet("generations edits variations inpainting upscale");

/** The ends of paths that other APIs use for things that they store. */
const POSSIBLE_CALLS = wordSet(`chat message messages generate generation generations content classification
  classifications transcriptions translations speech tts ocr inference complete`);

/** The verbs of change that documents use for a call to a model. */
const CALLING_VERBS = wordSet("create send post complete");

const MODELS = wordSet("model modelid modelname");
const MODEL_IN_PATH = /\{(model|engine|inference)/i;
const PROMPTS = wordSet(
  "prompt messages input inputs text texts content contents document documents file image tokens",
);
const OUTPUTS = wordSet(`usage usageinfo usagemetadata choices embedding embeddings tokens text response completion
  finishreason donereason generations results`);

/** Inputs that name the result, or that add it to something that is kept. */
const KEPT = wordSet(`name title conversation conversationid threadid sessionid chatid collection collectionid
  collectionname index namespace`);

/** A model whose tools run on the server may do anything. */
const RUNS_TOOLS = wordSet("mcp execution executes");

/** Fields of a reply that is still to be worked out. */
const PENDING = wordSet("status state progress");

export function callsModel({ path, parent, summary }: Wording, operation: Described): boolean {
  const end = path.words.at(-1) ?? "";
  const isClear =
    MODEL_CALLS.has(end) || end.endsWith("embeddings") || (parent.words[0] === "images" && IMAGE_CALLS.has(end));
  if (!isClear && !POSSIBLE_CALLS.has(end)) return false;
  const { inputs, reply, hasItems } = operation;
  const changes = [path.verb, summary.verb, ...summary.others].filter(changesData);
  if (changes.some((verb) => !CALLING_VERBS.has(verb?.word ?? ""))) return false;
  // OpenAI keeps a chat completion only on request, and has paths for those that it has kept.
  if (hasItems && parent.words[0] !== "chat") return false;
  if (mentions([summary], RUNS_TOOLS) || createsOrAccepts(operation) || startsJob(operation)) return false;
  if (hasField(inputs, KEPT) || hasField(reply?.fields, PENDING)) return false;
  const hasModel = hasField(inputs, MODELS) || MODEL_IN_PATH.test(operation.path);
  const signs = [isClear, hasModel, hasField(inputs, PROMPTS), hasField(reply?.fields, OUTPUTS)];
  return signs.filter(Boolean).length >= 3;
}
