/** What a POST's inputs, its reply and the rest of its document show, apart from its verbs. */
import { splitWords } from "../base/text.ts";
import { guessGet } from "./get.ts";
import { mentions } from "./phrases.ts";
import { onlyReads } from "./verbs.ts";
import { type Described, mainSentence, Wording } from "./wording.ts";
import { wordSet } from "./words.ts";

const PAGE_SIZES = wordSet("limit pagesize perpage maxresults");
const PAGE_POSITIONS = wordSet("offset cursor page pagenumber pagetoken nexttoken startindex skip");

/** The inputs of a saved search or view, which has paging fields too. */
const STORED_FIELDS = wordSet("id name title description");

/** Inputs that carry the content to work on, where a stored thing would have an id. */
const CONTENT_INPUTS = wordSet("text texts html image file files audio sentence sentences");

/** Kinds of content, which can be worked on without being stored, unlike a lead, a quote or a balance. */
const FORMATS = wordSet(`pdf html image photo text string json csv xml yaml markdown png jpg docx xlsx format formats
  coordinates`);

/** Verbs that make a file, and do not say that it is stored or sent. */
const MAKES_FILE = wordSet("generate create make build render convert");

/** Verbs that edit a file. They do no harm only if the request itself carries that file. */
const EDITS_FILE = wordSet(`merge concatenate split combine add write remove resize crop rotate flip compress reverse
  watermark`);

/** Files that a server can make from the input alone. A label or an invoice is recorded, and often paid for. */
const PRODUCTS = wordSet("pdf pdfs image qr qrcode barcode chart thumbnail screenshot speech");
const RECORDED_FILES =
  wordSet(`label labels invoice order ticket payment shipment receipt avatar profile logo user account
  token secret otp totp mfa 2fa factor login captcha session upload store stored save saved send sent`);

const FILE_MEDIA = /\b(image|audio)\/|application\/pdf/;

const NOTHING_STORED =
  /\b(without|(does|will) not|doesn't|won't) (actually )?(sav|stor|persist)(e|ing)? (it|them|any|the result)|\bno side[- ]effects|\bread-only (operation|request|endpoint|call|retrieval)/i;

const normalise = (name: string) => name.toLowerCase().replace(/[^a-z\d]/g, "");
const carriesContent = (input: string) => CONTENT_INPUTS.has(splitWords(input).at(-1) ?? "") || /base64/i.test(input);
const namesStoredThing = (input: string) => /^(id|ids|uuid|arn)$/.test(splitWords(input).at(-1) ?? "");

/** Whether it answers 201 or 202. Some generators list a 201 beside every 200, so there it says nothing. */
export const createsOrAccepts = ({ statuses = [] }: Described): boolean =>
  statuses.includes("202") || (statuses.includes("201") && !statuses.includes("200"));

/** Whether it takes the size and the position of a page, and nothing to store. */
export function describesQuery({ inputs = [], siblingGet }: Described): boolean {
  // Some generators copy the paging parameters of a collection's GET to the POST that adds to it.
  if (siblingGet) return false;
  const names = inputs.map(normalise);
  const takesAny = (words: ReadonlySet<string>) => names.some((name) => words.has(name));
  return takesAny(PAGE_SIZES) && takesAny(PAGE_POSITIONS) && !takesAny(STORED_FIELDS);
}

/** Whether it is a reading GET in another form, with the same summary and the same inputs, as EPA's services are. */
export function isTwinOfGet({ summary, inputs = [], siblingGet: get }: Described): boolean {
  if (!summary || summary !== get?.summary || !get.inputs?.length) return false;
  if ([...inputs].sort().join() !== [...get.inputs].sort().join()) return false;
  const wording = new Wording(get);
  const { effect, maybe } = guessGet(wording);
  return effect === "read" && !maybe && wording.summary.others.every(onlyReads);
}

export const saysNothingIsStored = ({ summary = "", description = "" }: Described): boolean =>
  NOTHING_STORED.test(`${summary} ${description.slice(0, 600)}`);

/** Whether it replies with a list, where there is no collection that it could add to. */
export const answersWithList = ({ hasParameter }: Wording, { reply, siblingGet }: Described): boolean =>
  !!reply?.isList && !hasParameter && !siblingGet;

/** Whether its path names a conversion between two formats: `/xmltojson`, `/html-to-pdf`. */
export function namesConversion({ path }: Wording): boolean {
  const [, from = "", to = ""] = /^(.+?)(?:to|2)(.+)$/.exec(path.words.join("")) ?? [];
  return FORMATS.has(from) && FORMATS.has(to);
}

/** Whether it works on content that the request carries, such as a text or an image. */
export function takesContent({ path, id, summary, followsParameter }: Wording, operation: Described): boolean {
  const { inputs = [], reply } = operation;
  // A reply with an id of its own suggests that the content or the result was stored.
  if (followsParameter || reply?.fields?.includes("id")) return false;
  if (mentions([path, id, summary], FORMATS)) return true;
  return inputs.some(carriesContent) && !inputs.some(namesStoredThing);
}

/** Whether it makes a file from its input and replies with that file, as QuickChart and PDF Blocks do. */
export function returnsItsProduct(wording: Wording, operation: Described): boolean {
  const { inputs = [], reply = {} } = operation;
  const { mediaType = "", fields = [] } = reply;
  const isFile = FILE_MEDIA.test(mediaType) || fields.some((field) => /base64/i.test(field));
  if (!isFile || wording.hasParameter || createsOrAccepts(operation)) return false;
  if (!inputs.length || [...inputs, ...fields].some(namesStoredThing)) return false;
  const { path, parent, id, summary, description } = wording;
  const phrases = [path, parent, id, summary, description[0]];
  const sentence = mainSentence(wording);
  const verb = sentence.verb?.word ?? sentence.words[0] ?? "";
  const makesFile = MAKES_FILE.has(verb) || (EDITS_FILE.has(verb) && inputs.some(carriesContent));
  return makesFile && mentions(phrases, PRODUCTS) && !mentions(phrases, RECORDED_FILES);
}
