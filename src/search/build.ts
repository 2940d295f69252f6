import { ACTIONS, type Action } from "../english/verbs.ts";
import { singular } from "../english/words.ts";
import { writes } from "../model/command.ts";
import { plainAction } from "./actions.ts";
import type { SearchEntry } from "./entry.ts";
import { encodePostings, KEY, NAMES_PER_BLOCK, PLURAL, packPosting, WRITES } from "./layout.ts";
import { FILLER, stemOf, wordsOf } from "./terms.ts";

interface Field {
  weight: number;
  /** A longer field is worth less a word. This is fixed, and no average, so that separate indexes score alike. */
  usualLength: number;
  /** The field only mentions things, where the title fields say what a command is. */
  mention: boolean;
}

const titleField = (weight: number): Field => ({ weight, usualLength: 8, mention: false });

const FIELD = {
  summary: titleField(1),
  detail: titleField(0.7),
  leaf: titleField(0.5),
  parents: titleField(0.4),
  id: titleField(0.3),
  tags: titleField(0.3),
  name: titleField(0.2),
  description: { weight: 0.22, usualLength: 20, mention: true },
  names: { weight: 0.15, usualLength: 10, mention: true },
};

/** The weight at which a stem has half its full strength. */
const SATURATION = 0.6;
/** What a mention adds to a stem's frequency, where a title adds 1. */
const MENTION_FREQUENCY = 0.3;
/** What a parent's word counts for in a path, where a word of the last segment counts 1. */
const PARENT_SHARE = 0.55;
const COST_PER_SEGMENT = 0.05;
const DEPRECATED = 0.8;
/** Later prose is about permissions and limits more than about what the command does. */
const DESCRIPTION_CHARACTERS = 240;

interface Term {
  frequency: number;
  postings: number[];
  /** The rest describes the term in the entry that is being read. */
  id: number;
  weight: number;
  share: number;
  place: number;
  /** The last field that added to the weight: a field counts a stem once. */
  field: number;
}

interface Word {
  text: string;
  term: Term;
  filler: boolean;
  titles: number;
}

/** An entry's summary and path, as words. */
interface Title {
  summary: Word[];
  /** The summary's plain verb, which some APIs put last: "Volume Create". */
  verb?: Word;
  /** The path's last literal segment, and those before it. */
  leaf: Word[];
  parents: Word[];
  depth: number;
}

type Read = (text: string) => Word[];

/** Builds the index that `rank` searches, as pairs for a key-value store. */
export function buildIndex(entries: SearchEntry[]): Map<string, Uint8Array> {
  const terms = memo<Term>(() => ({ frequency: 0, postings: [], id: -1, weight: 0, share: 0, place: 0, field: 0 }));
  const words = memo<Word>((text) => ({ text, term: terms.get(stemOf(text)), filler: FILLER.has(text), titles: 0 }));
  const texts = memo((text) => wordsOf(text).map(words.get));
  const content = memo((text) => texts.get(text).filter(({ filler }) => !filler));
  const kinds = Uint8Array.from(entries, (entry, id) => {
    const title = titleOf(entry, texts.get, content.get);
    post(entry, id, title, content.get);
    return ACTIONS.indexOf(actionOf(entry, title)) | (writes(entry) ? WRITES : 0);
  });

  const index = new Map<string, Uint8Array>([
    [KEY.kinds, kinds],
    [KEY.vocabulary, Buffer.from(vocabularyOf([...words.made.values()]))],
  ]);
  for (const [stem, { frequency, postings }] of terms.made) {
    if (postings.length) index.set(KEY.postings(stem), encodePostings(frequency, postings));
  }
  for (let id = 0; id < entries.length; id += NAMES_PER_BLOCK) {
    const names = entries.slice(id, id + NAMES_PER_BLOCK).map(({ name }) => name);
    index.set(KEY.names(id), Buffer.from(JSON.stringify(names)));
  }
  return index;
}

function memo<T>(make: (key: string) => T): { made: Map<string, T>; get: (key: string) => T } {
  const made = new Map<string, T>();
  const get = (key: string): T => {
    let value = made.get(key);
    if (value === undefined) {
      value = make(key);
      made.set(key, value);
    }
    return value;
  };
  return { made, get };
}

const actionIn = (word: Word | undefined): Action | undefined =>
  word && (plainAction(singular(word.text)) ?? plainAction(word.text));

/** Text without markup and addresses, whose words are not the author's. */
const prose = (text = ""): string =>
  text
    .slice(0, 2 * DESCRIPTION_CHARACTERS)
    .replace(/\]\([^)]*\)|https?:\S+|<[^>]*>|\n/g, " ")
    .slice(0, DESCRIPTION_CHARACTERS);

function titleOf(entry: SearchEntry, readAll: Read, read: Read): Title {
  const summary = read(prose(entry.summary));
  const segments = (entry.path ?? entry.name)
    .replace(/\{[^}]*\}|\.json$|\bv?\d+\b/g, "")
    .split(/[/ ]/)
    .map(readAll)
    .filter((segment) => segment.length);
  const depth = segments.length;
  const leaf = segments.pop() ?? [];
  return { summary, verb: [summary[0], summary.at(-1)].find(actionIn), leaf, parents: segments.flat(), depth };
}

function actionOf({ name, method, effect }: SearchEntry, { verb, leaf }: Title): Action {
  if (effect === "read") return "read";
  if (method === "delete") return "delete";
  const stated = actionIn(verb) ?? name.split(" ").map(plainAction).findLast(Boolean);
  // Most POSTs are named `create`, but one to a singular word, such as /restart, makes nothing.
  const acts = !verb && method === "post" && stated === "create" && !leaf.at(-1)?.text.endsWith("s");
  return acts ? "act" : (stated ?? "act");
}

/** An entry's words by field, the title fields first. */
function fieldsOf(entry: SearchEntry, { summary, leaf, parents }: Title, read: Read): [Field, Word[]][] {
  const detail = read(prose(entry.detail?.summary)).filter(({ term }) => !summary.some((word) => word.term === term));
  return [
    [FIELD.summary, summary],
    [FIELD.detail, detail],
    [FIELD.leaf, leaf],
    [FIELD.parents, parents],
    [FIELD.id, read(entry.operationId ?? "")],
    [FIELD.tags, readEach(entry.tags ?? [], read)],
    [FIELD.name, readEach(entry.name.split(" "), read)],
    [FIELD.description, readEach([prose(entry.description), prose(entry.detail?.description)], read)],
    [FIELD.names, readEach(entry.inputs, read)],
    [FIELD.names, readEach(entry.choices, read)],
    [FIELD.names, readEach(entry.replyFields, read)],
  ];
}

/** Adds the entry's postings to its words' terms. */
function post(entry: SearchEntry, id: number, title: Title, read: Read): void {
  const terms: Term[] = [];
  fieldsOf(entry, title, read).forEach(([{ weight, usualLength, mention }, words], field) => {
    const each = weight * Math.min(1, Math.sqrt(usualLength / words.length));
    for (const word of words) {
      const { term } = word;
      if (term.id !== id) {
        term.id = id;
        term.weight = term.share = term.place = 0;
        term.frequency += mention ? MENTION_FREQUENCY : 1;
        terms.push(term);
      } else if (term.field === field) continue;
      term.field = field;
      term.weight += each;
      if (!mention) word.titles++;
    }
  });
  title.summary.slice(0, PLURAL - 1).forEach(({ term, text }, at) => {
    term.place ||= (at + 1) | (singular(text) === text ? 0 : PLURAL);
  });
  addShares(title);

  const standing = (entry.deprecated ? DEPRECATED : 1) / (1 + COST_PER_SEGMENT * title.depth);
  for (const { postings, place, share, weight } of terms)
    postings.push(packPosting(id, place, 255 * share, (255 * standing * weight) / (weight + SATURATION)));
}

// `flatMap` is several times slower, and this runs for every name of every entry.
function readEach(texts: string[], read: Read): Word[] {
  const words: Word[] = [];
  for (const text of texts) for (const word of read(text)) words.push(word);
  return words;
}

/** Divides 1 among the words that a question would have to use to account for the whole title. */
function addShares({ summary, verb, leaf, parents }: Title): void {
  const said = new Map<Term, number>();
  for (const word of summary) if (word !== verb) said.set(word.term, 1);
  const path = new Map<Term, number>();
  for (const { text, term } of parents) if (!plainAction(text)) path.set(term, PARENT_SHARE);
  for (const { text, term } of leaf) if (!plainAction(text)) path.set(term, 1);

  const halves = [said, path].filter(({ size }) => size);
  for (const half of halves) {
    let total = 0;
    for (const part of half.values()) total += part;
    half.forEach((part, term) => {
      term.share += part / total / halves.length;
    });
  }
}

function vocabularyOf(words: Word[]): string {
  const titled = words.filter(({ titles }) => titles).sort((a, b) => b.titles - a.titles);
  return ` ${[...new Set(titled.flatMap(({ text }) => [text, singular(text)]))].join(" ")} `;
}
