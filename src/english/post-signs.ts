/** Lists the signs that the learned weights are for: a POST's words by their place, its shape, and what the rules found. */
import { stemmer } from "stemmer";
import { splitWords } from "../base/text.ts";
import { endsInPlural, lastVerb, type Phrase } from "./phrases.ts";
import { type Evidence, gatherEvidence } from "./post-evidence.ts";
import * as shape from "./post-shape.ts";
import { hasReadingWord, titlesAgree } from "./post-votes.ts";
import { type Described, type Outline, Wording } from "./wording.ts";

/** The signs of one group, and how much each of them counts. */
export interface SignGroup {
  group: string;
  signs: string[];
  share: number;
}

/** How many words of a sentence, and how many names of a list, are read. */
const MAX_WORDS = 40;

/** How many words open a sentence. They have weights of their own. */
const OPENING_WORDS = 12;

/** The tests of shape that the rules use too. Each is a sign under its own name. */
const SHAPES = {
  createsOrAccepts: shape.createsOrAccepts,
  startsJob: shape.startsJob,
  takesQuery: shape.takesQuery,
  describesQuery: shape.describesQuery,
  isTwinOfGet: shape.isTwinOfGet,
  saysNothingIsStored: shape.saysNothingIsStored,
  answersWithId: shape.answersWithId,
  answersWithResult: shape.answersWithResult,
  answersWithVerdict: shape.answersWithVerdict,
  answersWithFile: shape.answersWithFile,
  answersWithList: shape.answersWithList,
  onlyAcknowledges: shape.onlyAcknowledges,
  carriesData: shape.carriesData,
};

export function listSigns(
  operation: Described,
  wording = new Wording(operation),
  evidence = gatherEvidence(wording, operation),
): SignGroup[] {
  const { path, parent, id, summary, description } = wording;
  const phrases = { path, parent, id, summary, description: description[0] };
  const shapes = listShapeSigns(operation, wording);
  const effects = Object.values(phrases).flatMap((phrase) =>
    phrase?.words.length ? (phrase.verb?.effect ?? "none") : [],
  );
  return [
    ...listWordGroups(operation, wording),
    ...listSchemaGroups(operation),
    whole("verb", Object.entries(phrases).flatMap(listVerbSigns)),
    whole("shape", shapes),
    // A shape means one thing beside a verb of reading, and another beside a verb of change.
    diluted(
      "verbShape",
      effects.flatMap((effect) => shapes.map((shape) => `${effect}-${shape}`)),
    ),
    whole("rule", listRuleSigns(evidence)),
  ];
}

function listWordGroups({ path: address }: Described, { path, id, summary, description }: Wording): SignGroup[] {
  const [first] = description;
  const wordsAt = (at: number, phrases: (Phrase | undefined)[]) => phrases.flatMap((one) => one?.words.at(at) ?? []);
  const prose = [summary, ...description].flatMap(({ words }) => words.slice(0, MAX_WORDS));
  return [
    whole("path", stems(path.words)),
    whole("lead", stems(wordsAt(0, [path, id, summary, first]))),
    whole("summaryLead", stems(wordsAt(0, [summary]))),
    whole("last", stems(wordsAt(-1, [path, id, summary]))),
    diluted("address", stemsOf([address.replace(/\{[^}]*\}/g, " ")])),
    diluted("title", stems([...path.words, ...id.words, ...summary.words.slice(0, OPENING_WORDS)])),
    diluted("opening", stems(first?.words.slice(0, OPENING_WORDS) ?? [])),
    diluted("prose", stems(prose)),
  ];
}

function listSchemaGroups({ inputs, reply = {}, statuses = [], outlines }: Described): SignGroup[] {
  const listTypes = ([place, { type, fieldTypes }]: [string, Outline]) => [
    ...(type ? [`${place}-is-${type}`] : []),
    ...fieldTypes.map((fieldType) => `${place}-has-${fieldType}`),
  ];
  return [
    diluted("input", stemsOf(inputs)),
    diluted("field", stemsOf(reply.fields)),
    diluted("innerField", stemsOf(outlines?.reply.innerFields)),
    diluted("reply", stemsOf([reply.description?.slice(0, 120) ?? ""])),
    diluted("bodyName", stemsOf([outlines?.body.name ?? ""])),
    diluted("replyName", stemsOf([outlines?.reply.name ?? ""])),
    whole("type", Object.entries(outlines ?? {}).flatMap(listTypes)),
    whole("status", statuses.filter(isTellingStatus)),
  ];
}

const listRuleSigns = ({ votes, change, objections }: Evidence): string[] => [
  `votes-${votes.length}`,
  ...votes.map(({ verb, isStrong, source }) => `${isStrong ? "strong" : "weak"}-${verb.effect}-${source}`),
  ...(change ? [`${change}-change`] : []),
  ...objections.map(({ name }) => name),
];

const stemsOf = (names: string[] = []) => stems(names.slice(0, MAX_WORDS).flatMap(splitWords));

const stems = (words: string[]) => words.filter((word) => /^[a-z]+$/.test(word)).map(stemmer);

/** Errors say little about an effect, except a conflict. */
const isTellingStatus = (status: string) => /^([23]\d\d|409)$/.test(status);

const whole = (group: string, signs: string[]): SignGroup => ({ group, signs: [...new Set(signs)], share: 1 });

/** Each word of a long text counts for less, so that length alone proves little. */
function diluted(group: string, words: string[]): SignGroup {
  const { signs } = whole(group, words);
  return { group, signs, share: Math.max(signs.length, 1) ** -0.25 };
}

/** What the table of verbs says of a phrase. It carries over to the verbs that few documents use. */
function listVerbSigns([place, phrase]: [string, Phrase | undefined]): string[] {
  if (!phrase?.words.length) return [];
  const { verb, others } = phrase;
  const last = place === "description" ? undefined : lastVerb(phrase);
  return [
    ...(verb ? [verb.effect, `${verb.effect}-${verb.isVerb}`] : ["none"]),
    ...(last ? [`last-${last.effect}`] : []),
    ...others.map(({ effect }) => `and-${effect}`),
  ].map((sign) => `${place}-${sign}`);
}

function listShapeSigns(operation: Described, wording: Wording): string[] {
  const { inputs, reply, hasItems, hasBody, siblingGet } = operation;
  const { hasParameter, followsParameter, endsInParameter } = wording;
  const facts = {
    hasItems,
    hasParameter,
    followsParameter,
    endsInParameter,
    hasReadingWord: hasReadingWord(wording, operation),
    titlesAgree: titlesAgree(wording),
    hasGet: siblingGet,
    hasNoBody: !hasBody,
    endsInPlural: endsInPlural(wording.path),
    takesId: inputs?.some(shape.namesStoredThing),
    takesContent: shape.takesContent(wording, operation),
    namesConversion: shape.namesConversion(wording),
    repliesWithArray: reply?.isList,
    repliesWithNoField: !reply?.fields?.length,
    repliesWithOtherMedia: reply?.mediaType && !/json|\*/.test(reply.mediaType),
  };
  const shapes = Object.entries(SHAPES).filter(([, holds]) => holds(operation));
  return [...Object.entries(facts).filter(([, fact]) => fact), ...shapes].map(([name]) => name);
}
