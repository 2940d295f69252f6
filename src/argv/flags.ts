import { memoize } from "../base/memoize.ts";
import { didYouMean } from "../base/nearest.ts";
import { setHeader } from "../http/build.ts";
import { badFlag } from "../input/problems.ts";
import { type Flags, FORMATS, type Format, type GlobalFlagName, globalFlag } from "../model/global-flags.ts";
import { type FlagToken, NEEDS_VALUE } from "./tokens.ts";

const text = (value: string) => value;

function filled(value: string, name: string): string {
  if (value.trim()) return value;
  throw badFlag(name, "may not be empty.");
}

function truth(value: string, name: string): boolean {
  if (value === "true" || value === "false") return value === "true";
  throw badFlag(name, "takes no value, or =true or =false.");
}

const atLeast = (least: number) => (value: string, name: string) => {
  if (/^\d+$/.test(value) && Number(value) >= least) return Number(value);
  throw badFlag(name, `must be a whole number, ${least} or more.`);
};

const upTo = (most: number) => (value: string, name: string) => {
  if (/^\d+$/.test(value) && Number(value) >= 1 && Number(value) <= most) return Number(value);
  throw badFlag(name, `must be a whole number from 1 to ${most}.`);
};

function seconds(value: string, name: string): number {
  if (Number(value) > 0 && Number(value) < 2e6) return Number(value);
  throw badFlag(name, "must be a number of seconds, more than 0.");
}

function format(value: string, name: string): Format | "json" {
  const known = [...FORMATS, "json" as const].find((one) => one === value.toLowerCase());
  if (known) return known;
  throw badFlag(
    name,
    `must be one of ${FORMATS.join(", ")}.${didYouMean(value, FORMATS)}`,
    "To save to a file, use --out FILE.",
  );
}

function names(value: string, name: string, earlier: string[] = []): string[] {
  const fields = value
    .replaceAll("[]", "")
    .split(",")
    .map((field) => field.trim().replace(/^\./, ""))
    .filter(Boolean);
  if (fields.length) return [...earlier, ...fields];
  throw badFlag(name, "needs a field's name.");
}

function header(value: string, name: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, key = "", content = ""] = /^([^:]+):(.*)$/s.exec(value) ?? [];
  if (!key) throw badFlag(name, "must look like 'Name: value'.");
  // Another Host would take the credentials to another site behind the same address.
  if (/^(host|content-length|transfer-encoding)$/i.test(key.trim())) throw badFlag(name, `cannot set ${key}.`);
  const headers = { ...earlier };
  const before = Object.hasOwn(earlier, key.toLowerCase())
    ? `${earlier[key.toLowerCase()]}${/^cookie$/i.test(key) ? ";" : ","} `
    : "";
  setHeader(headers, key, before + content.replace(/^[ \t]+|[ \t]+$/g, ""));
  return headers;
}

function fieldFile(value: string, name: string, earlier: [field: string, path: string][] = []): [string, string][] {
  const [, field, path] = /^([^=]+)=(.+)$/s.exec(value) ?? [];
  if (field && path) return [...earlier, [field, path]];
  throw badFlag(name, "must look like FIELD=PATH.");
}

/** Each takes a flag's text, its name, and what its earlier uses gave. */
const READERS = {
  pick: names,
  jq: filled,
  output: format,
  json: truth,
  envelope: truth,
  out: filled,
  "max-bytes": atLeast(1),
  "all-pages": truth,
  "max-items": atLeast(1),
  "max-pages": atLeast(1),
  "skip-items": atLeast(0),
  "page-concurrency": upTo(16),
  "for-each": filled,
  concurrency: upTo(64),
  "only-failures": truth,
  "wait-until": filled,
  "wait-every": seconds,
  params: text,
  "params-file": filled,
  "json-body": text,
  "body-file": filled,
  "from-file": fieldFile,
  "from-file-base64": fieldFile,
  "no-validate": truth,
  "dry-run": truth,
  yes: truth,
  "idempotency-key": filled,
  header,
  "max-time": seconds,
  profile: filled,
  trace: truth,
  help: truth,
} satisfies Record<GlobalFlagName, unknown>;

/** The field of `Flags` that holds a flag's value. */
const fieldFor = (name: GlobalFlagName) => name.replace(/-(\w)/g, (_, letter) => letter.toUpperCase()) as keyof Flags;

/** The last of two would silently drop the first one's data. */
const ONCE = ["params", "params-file", "json-body", "body-file", "for-each", "wait-until"];

/** The value of a flag's text. `earlier` is what its earlier uses gave. */
export function readFlag<Name extends GlobalFlagName>(
  name: Name,
  value: string,
  earlier?: unknown,
): ReturnType<(typeof READERS)[Name]> {
  const read: (value: string, name: string, earlier: never) => unknown = READERS[name];
  return read(value, name, earlier as never) as ReturnType<(typeof READERS)[Name]>;
}

/** Adds one global flag to those read so far. */
export function addFlag(flags: Flags, name: GlobalFlagName | "no-envelope", { value }: FlagToken): void {
  if (name === "no-envelope") {
    flags.envelope = !truth(value ?? "true", name);
    return;
  }
  const field = fieldFor(name);
  if (value === undefined && globalFlag(name)?.value) throw badFlag(name, NEEDS_VALUE);
  if (field in flags && ONCE.includes(name)) throw badFlag(name, "was given twice.");
  Object.assign(flags, { [field]: readFlag(name, value ?? "true", flags[field]) });
}

/** A line's own flags over those of the batch or the server that runs it. Headers add up, and a dry run stays one. */
export function inheritFlags(outer: Flags, own: Flags): Flags {
  const header = (outer.header ?? own.header) && { ...outer.header, ...own.header };
  return { ...outer, ...own, header, dryRun: outer.dryRun || own.dryRun };
}

/** Each global flag's name and field. A batch needs them for every line. */
const listFields = memoize((readers: typeof READERS) =>
  (Object.keys(readers) as GlobalFlagName[]).map((name) => [name, fieldFor(name)] as const),
);

/** Flags as arguments that would give them again. */
export function flagsToTokens(flags: Flags): FlagToken[] {
  const given = listFields(READERS).filter(([, field]) => field in flags);
  return given.flatMap(([name, field]) => {
    const value = flags[field];
    if (value === undefined) return [];
    if (typeof value === "boolean") return [{ name, raw: [value ? `--${name}` : `--${name}=false`] }];
    return flagTexts(value).map((text) => flagToken(name, text));
  });
}

function flagTexts(value: NonNullable<Flags[keyof Flags]>): string[] {
  if (Array.isArray(value)) return value.map((item) => [item].flat().join("="));
  return typeof value === "object" ? Object.entries(value).map((pair) => pair.join(": ")) : [`${value}`];
}

export const flagToken = (name: string, value: string): FlagToken => ({
  name,
  value,
  raw: value.startsWith("-") ? [`--${name}=${value}`] : [`--${name}`, value],
});

/** The global flags among a call's options. */
export function toFlags(options: Flags): Flags {
  const fields = new Set<string>(listFields(READERS).map(([, field]) => field));
  return Object.fromEntries(
    Object.entries(options).filter(([field, value]) => fields.has(field) && value !== undefined),
  );
}
