// Learns src/english/post-weights.json from the labelled POSTs. See docs/effects.md.
//   node bench/effects/train.mjs --raw FOLDER [--validate [--misses]]
// --validate writes nothing. It guesses each provider's POSTs with weights that were learned from the others.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { ROOT } from "../documents.mjs";
import { labelsFile, locateDocuments, printMisses, readLabels, summarise } from "./labels.mjs";
import { learnWeights } from "./regression.mjs";
import { describeOperations, importSource } from "./source.mjs";

const FOLDS = 10;

const options = { raw: { type: "string" }, validate: { type: "boolean" }, misses: { type: "boolean" } };
const { values } = parseArgs({ options });

const { guessEffect } = await importSource("english/effect.ts");
const { createScorer } = await importSource("english/post-score.ts");
const { listSigns } = await importSource("english/post-signs.ts");

async function collectExamples() {
  const documents = ["tuning", "tuning-posts"].flatMap((name) => readLabels(labelsFile(name)));
  const examples = [];
  for (const { spec, provider, file, labels } of locateDocuments(documents, values.raw)) {
    const operations = await describeOperations(file);
    for (const { operation, effect } of labels.filter((label) => label.operation.startsWith("POST "))) {
      const described = operations.get(operation);
      if (!described) throw new Error(`${spec} has no ${operation}.`);
      const groups = listSigns(described);
      examples.push({ spec, operation, described, groups, provider, isRead: effect === "read" });
    }
  }
  const counts = new Map();
  for (const { provider } of examples) counts.set(provider, (counts.get(provider) ?? 0) + 1);
  // A large API repeats its habits, so each of its operations teaches less.
  return examples.map((one) => ({ ...one, importance: Math.sqrt(Math.min(1, 8 / counts.get(one.provider))) }));
}

/** These labels do not tell writes from destructive calls. */
function judge({ spec, operation, described, isRead }, scorer) {
  const got = guessEffect(described, scorer).effect === "read" ? "read" : "write";
  return { spec, operation, effect: isRead ? "read" : "write", got };
}

function validate(examples) {
  const providers = [...new Set(examples.map(({ provider }) => provider))].sort();
  const folds = new Map(providers.map((provider, at) => [provider, at % FOLDS]));
  const scorers = Array.from({ length: FOLDS }, (_, fold) =>
    createScorer(learnWeights(examples.filter(({ provider }) => folds.get(provider) !== fold))),
  );
  const scored = examples.map((example) => judge(example, scorers[folds.get(example.provider)]));
  if (values.misses) printMisses(scored);
  const sets = { "The rules alone": examples.map((example) => judge(example)), "With the score": scored };
  for (const [name, rows] of Object.entries(sets)) {
    const figures = Object.entries(summarise(rows)).filter(([figure]) => figure.includes("POSTs"));
    console.log(name);
    console.table(Object.fromEntries(figures));
  }
}

const examples = await collectExamples();
if (values.validate) validate(examples);
else writeFileSync(join(ROOT, "src/english/post-weights.json"), `${JSON.stringify(learnWeights(examples), null, 2)}\n`);
