import { stemmer } from "stemmer";
import { writes } from "../model/command.ts";
import { ACTIONS, type Action, plainAction } from "./actions.ts";
import type { SearchEntry } from "./entry.ts";
import { encodePostings, KEY, NAMES_PER_BLOCK, type Posting, WRITES } from "./layout.ts";
import { FILLER, singular, wordsOf } from "./terms.ts";

/** What a word is worth in each field. The title fields say what a command is; the others only mention things. */
const TITLE = { summary: 1, detail: 0.7, leaf: 0.5, parents: 0.4, id: 0.3, tags: 0.3, name: 0.2 };
const MENTION = { description: 0.22, inputs: 0.15, choices: 0.15, reply: 0.15 };
/** A field with more words than this is worth less a word. Fixed, so that separate indexes score alike. */
const USUAL_LENGTH = { title: 8, description: 20, names: 10 };
/** The weight at which a stem has half its full strength. */
const SATURATION = 0.6;
/** What a mention adds to a stem's frequency, where a title adds 1. */
const MENTION_FREQUENCY = 0.3;
/** What a parent's word counts for in a path, where a word of the last segment counts 1. */
const PARENT_SHARE = 0.55;
const COST_PER_SEGMENT = 0.03;
const DEPRECATED = 0.8;
/** Later prose is about permissions and limits more than about what the command does. */
const DESCRIPTION_CHARACTERS = 300;
/** A stem keeps only its strongest postings, so that a search takes no longer on a huge API. */
const MOST_POSTINGS = 1000;

interface Term {
  frequency: number;
  postings: Draft[];
}

interface Draft extends Posting {
  weight: number;
  /** The last field that added to the weight: a field counts a stem once. */
  field?: Word[];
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
  const terms = memo<Term>(() => ({ frequency: 0, postings: [] }));
  const words = memo<Word>((text) => ({ text, term: terms.get(stemmer(text)), filler: FILLER.has(text), titles: 0 }));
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
    if (postings.length > MOST_POSTINGS) postings.sort((a, b) => b.strength + b.share - a.strength - a.share);
    if (postings.length) index.set(KEY.postings(stem), encodePostings(frequency, postings.slice(0, MOST_POSTINGS)));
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

const actionIn = (word: Word | undefined): Action | undefined => word && plainAction(singular(word.text));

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

/** Adds the entry's postings to its words' terms. */
function post(entry: SearchEntry, id: number, title: Title, read: Read): void {
  const drafts: Draft[] = [];
  const draftOf = ({ term }: Word, frequency = 1): Draft => {
    const last = term.postings[term.postings.length - 1];
    if (last?.id === id) return last;
    const draft = { id, strength: 0, share: 0, place: 0, weight: 0, field: undefined };
    term.frequency += frequency;
    term.postings.push(draft);
    drafts.push(draft);
    return draft;
  };
  const add = (field: Word[], weight: number, usual: number, frequency: number): void => {
    const each = weight * Math.min(1, Math.sqrt(usual / field.length));
    for (const word of field) {
      const draft = draftOf(word, frequency);
      if (draft.field !== field) draft.weight += each;
      draft.field = field;
      if (frequency === 1) word.titles++;
    }
  };
  const addTitle = (field: Word[], weight: number) => add([...field], weight, USUAL_LENGTH.title, 1);
  const addNames = (names: string[], weight: number) =>
    add(readEach(names, read), weight, USUAL_LENGTH.names, MENTION_FREQUENCY);

  const { summary, leaf, parents, depth } = title;
  const detail = read(prose(entry.detail?.summary)).filter(({ term }) => !summary.some((word) => word.term === term));
  addTitle(summary, TITLE.summary);
  addTitle(detail, TITLE.detail);
  addTitle(leaf, TITLE.leaf);
  addTitle(parents, TITLE.parents);
  addTitle(read(entry.operationId ?? ""), TITLE.id);
  addTitle(readEach(entry.tags ?? [], read), TITLE.tags);
  addTitle(readEach(entry.name.split(" "), read), TITLE.name);
  const description = readEach([prose(entry.description), prose(entry.detail?.description)], read);
  add(description, MENTION.description, USUAL_LENGTH.description, MENTION_FREQUENCY);
  addNames(entry.inputs, MENTION.inputs);
  addNames(entry.choices, MENTION.choices);
  addNames(entry.replyFields, MENTION.reply);

  summary.forEach((word, at) => {
    draftOf(word).place ||= at + 1;
  });
  for (const [word, share] of sharesOf(title)) draftOf(word).share += 255 * share;
  const standing = (entry.deprecated ? DEPRECATED : 1) / (1 + COST_PER_SEGMENT * depth);
  for (const draft of drafts) draft.strength = (255 * standing * draft.weight) / (draft.weight + SATURATION);
}

// `flatMap` is several times slower, and this runs for every name of every entry.
function readEach(texts: string[], read: Read): Word[] {
  const words: Word[] = [];
  for (const text of texts) for (const word of read(text)) words.push(word);
  return words;
}

/** Divides 1 among the words that a question would have to use to account for the whole title. */
function sharesOf({ summary, verb, leaf, parents }: Title): [Word, number][] {
  const said = new Map<Word, number>();
  for (const word of summary) if (word !== verb) said.set(word, 1);
  const path = new Map<Word, number>();
  for (const word of parents) if (!plainAction(word.text)) path.set(word, PARENT_SHARE);
  for (const word of leaf) if (!plainAction(word.text)) path.set(word, 1);

  const halves = [said, path].filter(({ size }) => size);
  const shares: [Word, number][] = [];
  for (const half of halves) {
    let total = 0;
    for (const part of half.values()) total += part;
    for (const [word, part] of half) shares.push([word, part / total / halves.length]);
  }
  return shares;
}

function vocabularyOf(words: Word[]): string {
  const titled = words.filter(({ titles }) => titles).sort((a, b) => b.titles - a.titles);
  return ` ${[...new Set(titled.flatMap(({ text }) => [text, singular(text)]))].join(" ")} `;
}
