/** Builds the index that `rank` searches. The weights are listed in docs/search.md. */
import { ACTIONS, type Action } from "../english/verbs.ts";
import { singular } from "../english/words.ts";
import { writes } from "../model/command.ts";
import { plainAction } from "./actions.ts";
import type { SearchEntry } from "./entry.ts";
import {
  ENTRIES_PER_BLOCK,
  encodePostings,
  INDEX_KEYS,
  KIND_BITS,
  PLURAL_BIT,
  packPosting,
  type StoredEntry,
} from "./layout.ts";
import { createNeedsFinder } from "./needs.ts";
import { cacheByText, FILLER_WORDS, stemWord, tokenize } from "./terms.ts";

interface Field {
  weight: number;
  /** Beyond this length, each word of a field counts less. It is a constant, so that separate indexes score alike. */
  usualLength: number;
  /** What a stem adds to its frequency if this is the first field that has it. */
  frequency: number;
  /** A title field says what a command is. The other fields only mention things. */
  isTitle: boolean;
}

const titleField = (weight: number): Field => ({ weight, usualLength: 8, frequency: 1, isTitle: true });

const mentionField = (weight: number, usualLength: number, frequency: number): Field => ({
  weight,
  usualLength,
  frequency,
  isTitle: false,
});

const FIELDS = {
  summary: titleField(1),
  detail: titleField(0.7),
  leaf: titleField(0.5),
  parents: titleField(0.4),
  id: titleField(0.3),
  tags: titleField(0.3),
  name: titleField(0.2),
  description: mentionField(0.22, 20, 0.3),
  names: mentionField(0.15, 10, 0.3),
  laterDescription: mentionField(0.08, 30, 0.1),
  inputDescriptions: mentionField(0.08, 30, 0.1),
  nestedNames: mentionField(0.06, 20, 0.1),
};

/** The weight at which a stem has half its full strength. */
const SATURATION = 0.6;
/** What a parent's word counts for in a path, where a word of the last segment counts 1. */
const PARENT_SHARE = 0.55;
const COST_PER_SEGMENT = 0.05;
/** A summary with more content words than this is prose. */
const MAX_TITLE_WORDS = 5;
const DEPRECATED_FACTOR = 0.8;
/** After its opening, a description is more about permissions and limits than about what the command does. */
const OPENING_LENGTH = 240;
const DESCRIPTION_LENGTH = 1200;
const INPUT_DESCRIPTION_LENGTH = 160;

/** A stem with less weight than this is only mentioned in passing. That says little once many commands do so. */
const FAINT = { weight: 0.12, maxPostings: 150 };

interface Term {
  frequency: number;
  postings: number[];
  /** The postings of passing mentions. They are collected up to one past the limit. */
  faintPostings: number[];
  /** The last entry that had the term, the term's weight in it, and the last field that added to it, as a field counts once. */
  entryId: number;
  weight: number;
  field?: Word[];
}

interface Word {
  text: string;
  term: Term;
  isFiller: boolean;
  /** How many title fields have it. */
  titleCount: number;
}

/** Turns text into words. A document repeats its texts many times, so each is read once. */
interface Reader {
  all(text: string): Word[];
  /** The words that are not filler. */
  content(text: string): Word[];
  /** The content words of the start of an input's description. */
  note(text: string): Word[];
}

/** An entry's summary and path, as words. */
interface Title {
  summary: Word[];
  /** The summary's plain verb, which some APIs put last: "Volume Create". */
  verb?: Word;
  /** The operation id's words. */
  id: Word[];
  /** The summary is too long to be a title, as when it is a description's first sentence. The id then counts as one too. */
  isProse: boolean;
  /** The path's last literal segment. */
  leaf: Word[];
  parents: Word[];
  depth: number;
}

/** Returns the index as pairs for a key-value store. */
export function buildIndex(entries: SearchEntry[]): Map<string, Uint8Array> {
  const terms = new Map<string, Term>();
  const words = new Map<string, Word>();
  const reader = createReader(terms, words);
  const kinds = Uint8Array.from(entries, (entry, id) => {
    const title = readTitle(entry, reader);
    addPostings(entry, id, title, reader);
    return packKind(entry, title);
  });

  const index = new Map<string, Uint8Array>([
    [INDEX_KEYS.kinds, kinds],
    [INDEX_KEYS.vocabulary, Buffer.from(listVocabulary([...words.values()]))],
  ]);
  for (const [stem, { frequency, postings, faintPostings }] of terms) {
    const keepsFaint = faintPostings.length <= FAINT.maxPostings || postings.length === 0;
    const kept = keepsFaint ? [...postings, ...faintPostings] : postings;
    if (kept.length) index.set(INDEX_KEYS.postings(stem), encodePostings(frequency, kept));
  }
  const findNeeds = createNeedsFinder(entries);
  for (let id = 0; id < entries.length; id += ENTRIES_PER_BLOCK) {
    const block = entries.slice(id, id + ENTRIES_PER_BLOCK);
    const stored = block.map((entry): StoredEntry => [entry.name, ...findNeeds(entry)]);
    index.set(INDEX_KEYS.block(id), Buffer.from(JSON.stringify(stored)));
  }
  return index;
}

/** The reader adds each new stem to `terms`, and each new word to `words`. */
function createReader(terms: Map<string, Term>, words: Map<string, Word>): Reader {
  const toTerm = cacheByText(
    (): Term => ({ frequency: 0, postings: [], faintPostings: [], entryId: -1, weight: 0, field: undefined }),
    terms,
  );
  const toWord = cacheByText(
    (text): Word => ({ text, term: toTerm(stemWord(text)), isFiller: FILLER_WORDS.has(text), titleCount: 0 }),
    words,
  );
  const all = (text: string) => tokenize(text).map(toWord);
  const content = (text: string) => all(text).filter(({ isFiller }) => !isFiller);
  const note = (text: string) => content(toProse(text, INPUT_DESCRIPTION_LENGTH));
  return { all: cacheByText(all), content: cacheByText(content), note: cacheByText(note) };
}

/** The start of a text, without markup and addresses, whose words are not the author's. */
const toProse = (text = "", length = OPENING_LENGTH): string =>
  text
    .slice(0, 2 * length)
    .replace(/\]\([^)]*\)|https?:\S+|<[^>]*>|\n/g, " ")
    .slice(0, length);

const wordAction = (word: Word | undefined): Action | undefined =>
  word && (plainAction(singular(word.text)) ?? plainAction(word.text));

function readTitle(entry: SearchEntry, reader: Reader): Title {
  const summary = reader.content(toProse(entry.summary));
  const segments = (entry.path ?? entry.name)
    // Of `/#X-Amz-Target=Service_2012.ListTables`, only the last part differs between commands.
    .replace(/[?#][\w-]+=([\w.]*\.)?/, "/")
    .replace(/\{[^}]*\}|\.json$|\bv?\d+\b/g, "")
    .split(/[/ ]/)
    .map(reader.all)
    .filter((segment) => segment.length);
  return {
    summary,
    verb: [summary[0], summary.at(-1)].find(wordAction),
    id: reader.content(entry.operationId ?? ""),
    isProse: entry.operationId !== undefined && summary.length > MAX_TITLE_WORDS,
    leaf: segments.at(-1) ?? [],
    parents: segments.slice(0, -1).flat(),
    depth: segments.length,
  };
}

function packKind(entry: SearchEntry, title: Title): number {
  const namesMany = title.summary.some((word) => word !== title.verb && singular(word.text) !== word.text);
  const readsOneItem = entry.effect === "read" && !entry.detail && /\}\/?$/.test(entry.path ?? "") && !namesMany;
  return (
    ACTIONS.indexOf(findAction(entry, title)) |
    (writes(entry) ? KIND_BITS.writes : 0) |
    (entry.featured ? KIND_BITS.featured : 0) |
    (readsOneItem ? KIND_BITS.readsOneItem : 0)
  );
}

function findAction({ name, method, effect }: SearchEntry, { verb, leaf }: Title): Action {
  if (effect === "read") return "read";
  if (method === "delete") return "delete";
  const stated = wordAction(verb) ?? name.split(" ").map(plainAction).findLast(Boolean);
  // Most POSTs are named `create`, but one to a singular word, such as /restart, creates nothing.
  const onlyActs = !verb && method === "post" && stated === "create" && !leaf.at(-1)?.text.endsWith("s");
  return onlyActs ? "act" : (stated ?? "act");
}

/** An entry's words by field, the title fields first. */
function readFields(entry: SearchEntry, { summary, id, leaf, parents }: Title, reader: Reader): [Field, Word[]][] {
  const readEach = (texts: string[] = [], read = reader.content) => ([] as Word[]).concat(...texts.map(read));
  const detail = reader.content(toProse(entry.detail?.summary));
  const descriptions = [entry.description, entry.detail?.description].map((text) => toProse(text, DESCRIPTION_LENGTH));
  const openingEnd = (text: string) => text.indexOf(" ", OPENING_LENGTH) + 1 || text.length;
  // Documents repeat their later sentences from one operation to the next, and the reader reads each only once.
  const laterSentences = descriptions.flatMap((text) => text.slice(openingEnd(text)).split(". "));
  return [
    [FIELDS.summary, summary],
    [FIELDS.detail, detail.filter(({ term }) => !summary.some((word) => word.term === term))],
    [FIELDS.leaf, leaf],
    [FIELDS.parents, parents],
    [FIELDS.id, id],
    [FIELDS.tags, readEach(entry.tags)],
    [FIELDS.name, readEach(entry.name.split(" "))],
    [FIELDS.description, readEach(descriptions.map((text) => text.slice(0, openingEnd(text))))],
    [FIELDS.names, readEach(entry.inputs)],
    [FIELDS.names, readEach(entry.choices)],
    [FIELDS.names, readEach(entry.replyFields)],
    [FIELDS.laterDescription, readEach(laterSentences)],
    [FIELDS.inputDescriptions, readEach(entry.inputDescriptions, reader.note)],
    [FIELDS.nestedNames, readEach(entry.nestedFields)],
  ];
}

/**
 * Returns an entry's terms, each with its `weight` summed over the entry's fields. The sums are kept on the terms,
 * because a large document has millions of them. Also counts the entry in the frequencies of its terms and words.
 */
function weighTerms(entryId: number, fields: [Field, Word[]][]): Term[] {
  const terms: Term[] = [];
  for (const [field, words] of fields) {
    const weight = field.weight * Math.min(1, Math.sqrt(field.usualLength / words.length));
    for (const word of words) {
      const { term } = word;
      if (term.entryId !== entryId) {
        term.entryId = entryId;
        term.weight = 0;
        term.frequency += field.frequency;
        terms.push(term);
      } else if (term.field === words) continue;
      term.field = words;
      term.weight += weight;
      word.titleCount += Number(field.isTitle);
    }
  }
  return terms;
}

function addPostings(entry: SearchEntry, id: number, title: Title, reader: Reader): void {
  const places = new Map<Term, number>();
  for (const [at, { term, text }] of title.summary.slice(0, PLURAL_BIT - 1).entries()) {
    if (!places.has(term)) places.set(term, (at + 1) | (singular(text) === text ? 0 : PLURAL_BIT));
  }
  const shares = divideTitle(title);
  const standing = (entry.deprecated ? DEPRECATED_FACTOR : 1) / (1 + COST_PER_SEGMENT * title.depth);
  for (const term of weighTerms(id, readFields(entry, title, reader))) {
    const isFaint = term.weight < FAINT.weight;
    if (isFaint && term.faintPostings.length > FAINT.maxPostings) continue;
    const strength = (standing * term.weight) / (term.weight + SATURATION);
    const postings = isFaint ? term.faintPostings : term.postings;
    postings.push(packPosting({ id, place: places.get(term) ?? 0, share: shares.get(term) ?? 0, strength }));
  }
}

/** Divides 1 among the terms that a question would have to use to account for the whole title. */
function divideTitle({ summary, verb, id, isProse, leaf, parents }: Title): Map<Term, number> {
  const weigh = (words: Word[], weight: number) => words.map(({ term }) => [term, weight] as const);
  const isSubject = ({ text }: Word) => !plainAction(text);
  const subjects = summary.filter((word) => word !== verb);
  const parts = [
    new Map(weigh(subjects, 1)),
    new Map(weigh(isProse ? id.filter(isSubject) : [], 1)),
    new Map([...weigh(parents.filter(isSubject), PARENT_SHARE), ...weigh(leaf.filter(isSubject), 1)]),
  ].filter(({ size }) => size);

  const shares = new Map<Term, number>();
  for (const part of parts) {
    const total = [...part.values()].reduce((sum, weight) => sum + weight, 0);
    for (const [term, weight] of part) shares.set(term, (shares.get(term) ?? 0) + weight / total / parts.length);
  }
  return shares;
}

function listVocabulary(words: Word[]): string {
  const inTitles = words.filter(({ titleCount }) => titleCount).sort((a, b) => b.titleCount - a.titleCount);
  return ` ${[...new Set(inTitles.flatMap(({ text }) => [text, singular(text)]))].join(" ")} `;
}
