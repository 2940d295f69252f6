/** Lists the signs that the learned weights are for: a POST's words by their place, its kinds of verb, and its shape. */
import { stemmer } from "stemmer";
import { splitWords } from "../base/text.ts";
import { endsInPlural, lastVerb, type Phrase } from "./phrases.ts";
import * as shape from "./post-shape.ts";
import { type Described, Wording } from "./wording.ts";

/** The signs of one group, and how much each of them counts. */
export interface SignGroup {
  group: string;
  signs: string[];
  share: number;
}

/** How many words of a sentence, and how many names of a list, are read. */
const MAX_WORDS = 40;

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

export function listSigns(operation: Described, wording = new Wording(operation)): SignGroup[] {
  const { path, parent, id, summary, description } = wording;
  const { inputs = [], reply = {}, statuses = [] } = operation;
  const [first] = description;
  const phrases = Object.entries({ path, parent, id, summary, description: first });
  const leads = [path, id, summary, first].flatMap((phrase) => phrase?.words[0] ?? []);
  const prose = [summary, ...description].flatMap(({ words }) => words.slice(0, MAX_WORDS));
  return [
    whole("path", stems(path.words)),
    whole("parent", stems(parent.words)),
    whole("lead", stems(leads)),
    whole("idLead", stems(id.words.slice(0, 1))),
    diluted("title", stems([...path.words, ...id.words, ...summary.words.slice(0, 12)])),
    diluted("prose", stems(prose)),
    diluted("input", stems(inputs.slice(0, MAX_WORDS).flatMap(splitWords))),
    diluted("field", stems(reply.fields?.slice(0, MAX_WORDS).flatMap(splitWords) ?? [])),
    diluted("reply", stems(splitWords(reply.description?.slice(0, 120) ?? ""))),
    whole("status", statuses.filter(isTellingStatus)),
    whole("verb", phrases.flatMap(listVerbSigns)),
    whole("shape", listShapeSigns(operation, wording)),
  ];
}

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
