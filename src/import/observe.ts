/** Gathers what the samples show about each operation. Every body is read once. */
import { mediaKind } from "../model/http.ts";
import {
  assignTemplates,
  createCrowdMarker,
  isNamingKey,
  isPersonKey,
  isRouteWord,
  markIds,
  type PathGroup,
} from "./paths.ts";
import {
  type Field,
  parseLooseJson,
  type Sample,
  type SampleBody,
  type SampleInputs,
  type SampleReply,
  startsAsJson,
} from "./sample.ts";
import { isCredentialName, type Sensitive } from "./sensitive.ts";
import { addValue, createShape, fieldShape, mergeShape, type Shape, type TextListener } from "./shapes.ts";

/** The shapes of bodies, by media type. */
export type Contents = Map<string, Shape>;

export interface Observed {
  method: string;
  /** Of recorded requests that send the same headers and parameters, only the first is kept. */
  samples: Sample[];
  query: Shape;
  bodies: Contents;
  replies: Map<number, Contents>;
}

export interface Observations {
  /** The operations of each path template. */
  paths: Map<string, Observed[]>;
  /** True for a word that a body gives as a person's name. */
  isPerson(word: string): boolean;
  /** True for a word that a body gives as the name or the id of anything. */
  isName(word: string): boolean;
}

const MAX_SEGMENTS = 64;
const MAX_NAME_LENGTH = 64;
const MAX_REMEMBERED = 100_000;

/** What a key says about its values. */
interface KeyRole {
  isCredential: boolean;
  isPerson: boolean;
  isNaming: boolean;
}

function findRole(key: string, known: Map<string, KeyRole>): KeyRole {
  if (known.size >= MAX_REMEMBERED) known.clear();
  const create = () => ({
    isCredential: isCredentialName(key),
    isPerson: isPersonKey(key),
    isNaming: isNamingKey(key),
  });
  return ensure(known, key, create);
}

function ensure<Key, Value>(map: Map<Key, Value>, key: Key, create: () => Value): Value {
  const known = map.get(key);
  if (known) return known;
  const value = create();
  map.set(key, value);
  return value;
}

const createObserved = (method: string): Observed => ({
  method,
  samples: [],
  query: createShape(),
  bodies: new Map(),
  replies: new Map(),
});

/** The JSON type that a text of a query or a form spells. A leading zero marks a code, and not a number. */
function spellType(text: string): string {
  if (/^(true|false)$/.test(text)) return "boolean";
  return /^-?(0|[1-9]\d{0,14})(\.\d+)?$/.test(text) ? "number" : "string";
}

function addTextFields(shape: Shape, fields: Field[], onText: TextListener): void {
  shape.types.add("object");
  const counts = new Map<string, number>();
  for (const { name, isDisabled } of fields) if (!isDisabled) counts.set(name, (counts.get(name) ?? 0) + 1);
  for (const { name, value, description, isFile } of fields) {
    onText(name, value);
    const field = fieldShape(shape, name);
    field.description ??= description;
    const isList = name.endsWith("[]") || (counts.get(name) ?? 0) > 1;
    if (isList) {
      field.types.add("array");
      field.items ??= createShape();
    }
    const item = (isList && field.items) || field;
    item.types.add(isFile ? "string" : spellType(value));
    if (isFile) item.format = "binary";
  }
}

function addBody(bodies: Contents, { mediaType, json, fields }: SampleBody, onText: TextListener): void {
  const shape = ensure(bodies, mediaType, createShape);
  if (fields) addTextFields(shape, fields, onText);
  if (json !== undefined) addValue(shape, json, onText);
}

/** A key that is a UUID or a hash. */
const HEX_KEY = /"[\da-f-]{24,64}":/g;
const SNIFFED_LENGTH = 500;

function parseReply(text: string): unknown {
  const hasIdKeys = text.slice(0, SNIFFED_LENGTH).search(HEX_KEY) >= 0;
  let count = 0;
  try {
    // The engine interns every key, which is slow for millions of ids. Numbers are not interned, and are data too.
    return JSON.parse(hasIdKeys ? text.replace(HEX_KEY, () => `"${count++}":`) : text);
  } catch {
    return parseLooseJson(text);
  }
}

function addReply({ replies }: Observed, { status, mediaType, text }: SampleReply, onText: TextListener): void {
  if (status < 200 || status > 599 || status === 304) return;
  const contents = ensure(replies, status, (): Contents => new Map());
  const json = startsAsJson(text) ? parseReply(text) : undefined;
  // Servers send JSON as `text/html` or `text/plain` too.
  const type = json === undefined || mediaKind(mediaType) === "json" ? mediaType : "application/json";
  if (type && status !== 204) addBody(contents, { mediaType: type, json }, onText);
}

function addSample(observed: Observed, sample: Sample, sensitive: Sensitive, onText: TextListener): void {
  if (sample.user) sensitive.addUser(sample.user);
  for (const { name, value } of sample.pathFields ?? []) sensitive.addNamed(name, value);
  const inputs: SampleInputs[] = [sample, ...(sample.variants ?? [])];
  for (const { query, headers, body } of inputs) {
    sensitive.addHeaders(headers);
    addTextFields(observed.query, query, sensitive.addNamed);
    if (body) addBody(observed.bodies, body, onText);
  }
  for (const reply of sample.replies) addReply(observed, reply, onText);
}

/** Makes the credentials of a request known, though the request is left out of the document. */
export function noteSecrets(sample: Sample, sensitive: Sensitive): void {
  addSample(createObserved(sample.method), sample, sensitive, sensitive.addNamed);
}

function mergeObserved(into: Observed, from: Observed): void {
  const mergeContents = (target: Contents, source: Contents) => {
    for (const [type, shape] of source) mergeShape(ensure(target, type, createShape), shape);
  };
  for (const sample of from.samples) into.samples.push(sample);
  mergeShape(into.query, from.query);
  mergeContents(into.bodies, from.bodies);
  for (const [status, contents] of from.replies)
    mergeContents(
      ensure(into.replies, status, (): Contents => new Map()),
      contents,
    );
}

function outlineReply({ method, replies }: Observed): string | undefined {
  const fields = [...(replies.get(200)?.values().next().value?.fields?.keys() ?? [])];
  // An envelope such as `{data, meta}` is the same for every operation, so only an item's own fields count.
  return fields.some(isNamingKey) ? `${method} ${fields.sort()}` : undefined;
}

/** The values of these decide a security scheme or a constant. Those of others, such as request ids, decide nothing. */
const DECIDING_NAME = /authorization|cookie|version|key|appid|requested-with/i;
const COMPARED_SAMPLES = 8;

/** True for a recorded request that adds nothing to the latest ones, apart from its bodies. */
function isRepeat(sample: Sample, earlier: Sample[]): boolean {
  const isSame = (a: Field, b?: Field) => a.name === b?.name && (a.value === b.value || !DECIDING_NAME.test(a.name));
  const areSame = (a: Field[], b: Field[]) => a.length === b.length && a.every((field, at) => isSame(field, b[at]));
  const matches = ({ headers, query, user }: Sample) =>
    user === sample.user && areSame(headers, sample.headers) && areSame(query, sample.query);
  return sample.source === "har" && earlier.slice(-COMPARED_SAMPLES).some(matches);
}

export function observe(calls: Sample[], sensitive: Sensitive): Observations {
  const routes = new Map<string, PathGroup & Observed>();
  const markCrowded = createCrowdMarker();
  const routed = calls.map((sample) => {
    const { method, source } = sample;
    const isWritten = source === "postman";
    const marked = markIds(sample.segments.slice(0, MAX_SEGMENTS));
    const segments = isWritten ? marked : markCrowded(marked);
    const create = () => ({ ...createObserved(method), segments, isWritten, echoed: new Set<string>() });
    return { sample, route: ensure(routes, `${method} ${segments.join("\n")}`, create) };
  });
  const words = [...routes.values()].flatMap(({ segments }) =>
    segments.flatMap((one) => [one, one.replace(/\.\w+$/, "")]),
  );
  const keysByWord = new Map(words.map((word) => [word, new Set<string>()]));
  const people = new Set<string>();
  const names = new Set<string>();
  const roles = new Map<string, KeyRole>();

  function noteText(route: PathGroup, key: string, text: string): void {
    const role = findRole(key, roles);
    if (role.isCredential) sensitive.add(text);
    if (text.length > MAX_NAME_LENGTH) return;
    if (role.isPerson) people.add(text);
    if (role.isNaming && names.size < MAX_REMEMBERED) names.add(text);
    const isSegment = keysByWord.get(text)?.add(key);
    if (isSegment && role.isNaming && route.segments.includes(text)) route.echoed.add(text);
  }

  for (const { sample, route } of routed) {
    if (!isRepeat(sample, route.samples)) route.samples.push(sample);
    addSample(route, sample, sensitive, (key, text) => noteText(route, key, text));
  }
  for (const route of routes.values()) route.outline = outlineReply(route);

  const keysOf = (word: string) => [
    ...(keysByWord.get(word) ?? []),
    ...(sensitive.isWeakSecret(word) ? ["password"] : []),
  ];
  const templates = assignTemplates([...routes.values()], { keysOf, isSecret: sensitive.isIn });
  const paths = new Map<string, Observed[]>();
  for (const route of routes.values()) {
    const operations = ensure(paths, templates.get(route) ?? "/", (): Observed[] => []);
    const same = operations.find(({ method }) => method === route.method);
    if (same) mergeObserved(same, route);
    else operations.push(route);
  }
  return { paths, isPerson: (word) => people.has(word) && !isRouteWord(word), isName: (word) => names.has(word) };
}
