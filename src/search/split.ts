/** Splits what was typed into questions, and a question that describes several steps into those steps. */
import { verbs } from "../english/verbs.ts";
import { wordSet } from "../english/words.ts";
import { withoutPreamble } from "./question.ts";
import { FILLER_WORDS, tokenize } from "./terms.ts";

export interface QuestionStep {
  text: string;
  /** The words of an earlier step that a pronoun in this one may stand for. */
  context?: string;
}

/** A shorter sentence is one step, unless it says "then". */
const MIN_WORDS_TO_SPLIT = 7;

/** What may stand between two steps. The group keeps it in the result of `split`. */
const JOINT = /((?:[,.]? (?:and then|and|then|after that|finally)\b,?|[,.])+ )/i;
const PRONOUNS = wordSet("it its them their those each there");
const DETERMINERS = wordSet("a an the all every any my our this that these one some");

/** Each question as its steps. Semicolons and line breaks separate questions. */
export function splitQuestions(query: string): QuestionStep[][] {
  const questions = query.split(/[;；\n]/).map((question) => question.replace(/\s+/g, " ").trim());
  return [...new Set(questions)].filter(Boolean).map(splitSteps);
}

/** Whether a clause opens with a verb and its object. Many nouns are verbs too: "issues and pull requests". */
function opensWithVerb(clause: string): boolean {
  const [first = "", second = ""] = tokenize(clause);
  const verb = verbs().get(first);
  if (!second || FILLER_WORDS.has(first)) return false;
  if (DETERMINERS.has(second) || PRONOUNS.has(second)) return verb !== undefined || !/(s|ing|ed|ly)$/.test(first);
  return verb !== undefined && (verb.isVerb === "always" || verb.isVerb === "usually");
}

function splitSteps(question: string): QuestionStep[] {
  const [first = "", ...rest] = question.split(JOINT);
  const isLong = question.split(" ").length >= MIN_WORDS_TO_SPLIT;
  const clauses: string[] = [];
  let clause = first;
  for (let at = 0; at < rest.length; at += 2) {
    const [joint = "", next = ""] = rest.slice(at, at + 2);
    // In "create and start a container", the first verb has no object of its own.
    const hasObject = withoutPreamble(clause).includes(" ") && !/^\S+(, \S+)+$/.test(clause);
    const startsStep = /then/i.test(joint) || (isLong && opensWithVerb(next));
    if (hasObject && startsStep && next) {
      clauses.push(clause);
      clause = next;
    } else clause += joint + next;
  }
  return addContexts([...clauses, clause]);
}

/** Gives each step that has a pronoun the object of the nearest earlier step that has none. */
function addContexts(clauses: string[]): QuestionStep[] {
  let context: string | undefined;
  return clauses.map((text) => {
    const words = tokenize(withoutPreamble(text));
    if (context && words.some((word) => PRONOUNS.has(word))) return { text, context };
    context = words.slice(1).join(" ");
    return { text };
  });
}
