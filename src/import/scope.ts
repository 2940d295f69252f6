/** Chooses the one API that the document describes, and the requests that belong to it. */
import { isAbsoluteUrl } from "../base/url.ts";
import { isIdSegment } from "./paths.ts";
import { badImport, countIn, type Gathered, parseAddress, rankCounts, type Sample } from "./sample.ts";
import type { Sensitive } from "./sensitive.ts";

export interface ApiScope {
  /** Absent where the files name it only by a variable that has no value. */
  server?: string;
  /** The API's calls, with their paths from the server's on. */
  calls: Sample[];
  /** The requests that were left out. */
  others: Sample[];
  /** The origins of the calls that were left out, and how many each has. */
  otherOrigins: Map<string, number>;
}

const METHODS = new Set(["get", "put", "post", "delete", "options", "head", "patch", "trace"]);
const MAX_CANDIDATES = 10;

/** The segments that belong to a base URL, where every path starts with them. */
const PREFIX_SEGMENT = /^(api|rest|v\d+(\.\d+)*)$/i;

const startsWith = (segments: string[], prefix: string[]) => prefix.every((part, index) => segments[index] === part);

function groupByOrigin(samples: Sample[]): [string, Sample[]][] {
  const groups = new Map<string, Sample[]>();
  for (const sample of samples) {
    if (!groups.has(sample.origin)) groups.set(sample.origin, []);
    groups.get(sample.origin)?.push(sample);
  }
  return [...groups].sort((a, b) => b[1].length - a[1].length);
}

/** The start that all paths share, as far as it is a variable's value or a prefix such as `/api/v1`. */
function findPrefix(samples: Sample[], sensitive: Sensitive): string[] {
  const { segments = [], rootLength = 0 } = samples[0] ?? {};
  const end = segments.findIndex(
    (segment, index) =>
      !(index < rootLength || PREFIX_SEGMENT.test(segment)) ||
      segment.includes("{{") ||
      isIdSegment(segments, index) ||
      sensitive.isIn(segment) ||
      samples.some((sample) => sample.segments[index] !== segment),
  );
  return end < 0 ? segments : segments.slice(0, end);
}

const joinServer = (origin: string, prefix: string[]) => [origin, ...prefix.map(encodeURI)].join("/");

function listCandidates(groups: [string, Sample[]][], sensitive: Sensitive): string {
  const shown = groups.slice(0, MAX_CANDIDATES).map(([origin, samples]) => {
    const count = `${samples.length} ${samples.length === 1 ? "call" : "calls"}`;
    return `${joinServer(origin, findPrefix(samples, sensitive))} (${count})`;
  });
  const more = groups.length - shown.length;
  return shown.join(", ") + (more ? `, and ${more} more` : "");
}

function separateCalls({ samples: all, leftOut }: Gathered): { samples: Sample[]; others: Sample[] } {
  const samples: Sample[] = [];
  const others: Sample[] = [];
  for (const sample of all) {
    const reason = sample.leftOutAs ?? (METHODS.has(sample.method) ? undefined : "other_methods");
    if (reason) countIn(leftOut, reason);
    (reason ? others : samples).push(sample);
  }
  return { samples, others };
}

export function chooseScope(gathered: Gathered, files: string, sensitive: Sensitive, baseUrl?: string): ApiScope {
  const { samples, others } = separateCalls(gathered);
  const groups = groupByOrigin(samples);
  const [first] = groups;
  if (!first) {
    const counts = rankCounts(gathered.leftOut).map(([reason, count]) => `${reason.replace("_", " ")}: ${count}`);
    throw badImport(`There is no API call in ${files}${counts.length ? `. Left out were ${counts.join(", ")}` : ""}.`, {
      subtype: "no_api_calls",
      hint: "In a browser, open the network panel first, then do the work, and save all as HAR.",
    });
  }
  if (baseUrl) {
    const scope = keepUnder(baseUrl, groups, gathered, sensitive);
    return { ...scope, others: [...others, ...scope.others] };
  }
  const [origin, own] = first;
  const prefix = findPrefix(own, sensitive);
  const server = isAbsoluteUrl(origin) ? joinServer(origin, prefix) : undefined;
  if (groups.length > 1) {
    throw badImport(`There are calls to several APIs in ${files}: ${listCandidates(groups, sensitive)}.`, {
      subtype: "several_apis",
      hint: `Choose one with --base-url ${server ?? "URL"}`,
    });
  }
  const calls = server ? own.map((call) => dropPrefix(call, prefix.length)) : own;
  return { server, calls, others, otherOrigins: new Map() };
}

/** Removes the server's segments from a sample's path, in place. */
function dropPrefix(sample: Sample, length: number): Sample {
  sample.segments.splice(0, length);
  return sample;
}

/**
 * A written request may name its server by a variable, or name another copy of the API. The base URL then stands in for
 * that origin, unless the files call the base URL's own origin more often.
 */
function findReplacedOrigin(origin: string, groups: [string, Sample[]][]): string | undefined {
  const named = groups.findIndex(([other]) => other === origin);
  const unknown = groups.findIndex(([other]) => !isAbsoluteUrl(other));
  if (unknown >= 0 && (named < 0 || unknown < named)) return groups[unknown]?.[0];
  const [only, samples = []] = groups[0] ?? [];
  return named < 0 && groups.length === 1 && samples.every(({ source }) => source !== "har") ? only : undefined;
}

function keepUnder(baseUrl: string, groups: [string, Sample[]][], gathered: Gathered, sensitive: Sensitive): ApiScope {
  const { origin = "", segments = [] } = parseAddress(baseUrl) ?? {};
  const prefix = segments.filter(Boolean);
  // A credential in the base URL's path becomes a parameter, with all that follows it.
  const secretAt = prefix.findIndex(sensitive.isIn);
  const kept = secretAt < 0 ? prefix : prefix.slice(0, secretAt);
  const replaced = findReplacedOrigin(origin, groups);
  if (replaced && isAbsoluteUrl(replaced)) gathered.warnings.add(`The calls to ${replaced} were moved to ${origin}.`);

  /** How many of a request's segments the server has, if the request is the API's. */
  function measureBase(sample: Sample): number | undefined {
    const length = startsWith(sample.segments, prefix) ? kept.length : undefined;
    // The base URL takes the place of a variable's whole value, path included.
    if (sample.origin === replaced) return Math.max(length ?? 0, sample.rootLength);
    return sample.origin === origin ? length : undefined;
  }

  const calls: Sample[] = [];
  const others: Sample[] = [];
  for (const sample of groups.flatMap(([, samples]) => samples)) {
    const length = measureBase(sample);
    if (length === undefined) others.push(sample);
    else calls.push(dropPrefix(sample, length));
  }
  const otherOrigins = new Map<string, number>();
  for (const sample of others) {
    if (sample.origin === origin) countIn(gathered.leftOut, "outside_base_url");
    else countIn(otherOrigins, sample.origin);
  }
  const server = joinServer(origin, kept);
  if (calls.length) return { server, calls, others, otherOrigins };
  throw badImport(`No API call is under ${server}. There are calls to ${listCandidates(groups, sensitive)}.`, {
    subtype: "no_api_calls",
    hint: "Give one of those as --base-url.",
  });
}
