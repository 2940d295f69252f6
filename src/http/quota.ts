/** How servers report a rate limit. */
import { parseDate, parseWait } from "./time.ts";

type Headers = Record<string, string>;

/** One allowance. A reply may report several, such as requests and tokens. */
interface Quota {
  remaining?: number;
  limit?: number;
  /** When it is restored, as the server wrote it. */
  reset?: string;
}

/** Families of headers. In a name, `remaining` stands where its siblings have `limit` and `reset`. */
const QUOTA_HEADERS = [
  { api: "GitHub, Discord, Jira", name: /^x-ratelimit-remaining$/ },
  { api: "X, Okta", name: /^x-rate-limit-remaining$/ },
  { api: "the IETF draft up to 06, GitLab, DigitalOcean", name: /^ratelimit-remaining$/ },
  { api: "OpenAI (requests, tokens), Kong (second, minute)", name: /^x-ratelimit-remaining-[\w-]+$/ },
  { api: "Anthropic, RapidAPI", name: /^(x|anthropic)-ratelimit-[\w-]+-remaining$/ },
];

/** The keys in the single `RateLimit` field. */
const QUOTA_FIELDS = [
  { api: "the IETF draft 07: limit=100, remaining=0, reset=5", isList: false, remaining: "remaining", reset: "reset" },
  { api: 'the IETF draft from 08: "day";r=0;t=5, "hour";r=9', isList: true, remaining: "r", reset: "t" },
];

/** Refusals that are rate limits by their words alone, though their status is not 429. */
const LIMIT_WORDS = [
  { api: "GitHub", statuses: [403, 200], words: /secondary rate limit|rate limit exceeded|"RATE_LIMITED"/i },
  { api: "Google", statuses: [403], words: /"((user)?RateLimitExceeded|dailyLimitExceeded|quotaExceeded)"/i },
  { api: "AWS", statuses: [400, 503], words: /[">#](Throttling(Exception)?|RequestLimitExceeded|SlowDown)["<]/ },
  { api: "Slack, Shopify's GraphQL", statuses: [200], words: /"(ratelimited|THROTTLED)"/ },
];

/** A 429 that no wait will end. */
const OUT_OF_CREDIT = [{ api: "OpenAI", words: /"insufficient_quota"/ }];

/** A clock that differs by less than this cannot be told from a `Date` that was rounded down and took time to arrive. */
const MAX_CLOCK_NOISE_MS = 3000;

const parseCount = (text?: string) => {
  const count = Number.parseFloat(text ?? "");
  return Number.isNaN(count) ? undefined : count;
};

function readQuotas(headers: Headers): Quota[] {
  const names = Object.keys(headers).map((name) => name.replace(/reset(-after)?/, "remaining"));
  const families = [...new Set(names)].filter((name) => QUOTA_HEADERS.some((row) => row.name.test(name)));
  const separate = families.map((name) => {
    const sibling = (word: string) => headers[name.replace("remaining", word)];
    // Discord's `reset-after` is a wait, and so does not depend on the clock.
    const reset = sibling("reset-after") ?? sibling("reset");
    return { remaining: parseCount(headers[name]), limit: parseCount(sibling("limit")), reset };
  });
  return [...separate, ...readQuotaField(headers)];
}

function readQuotaField({ ratelimit: field, "ratelimit-policy": policies = "" }: Headers): Quota[] {
  if (!field) return [];
  const splitList = (list: string): string[] => list.match(/(?:"[^"]*"|[^,"])+/g) ?? [];
  const policyName = (item: string) => item.split(";", 1)[0]?.trim();
  const read = (item: string, key: string) =>
    new RegExp(`(?:^|[;,])\\s*${key}=([\\d.]+)`).exec(item.replace(/"[^"]*"/g, ""))?.[1];
  return QUOTA_FIELDS.flatMap(({ isList, remaining, reset }) =>
    (isList ? splitList(field) : [field]).flatMap((item) => {
      const left = parseCount(read(item, remaining));
      if (left === undefined) return [];
      const policy = splitList(policies).find((one) => policyName(one) === policyName(item)) ?? "";
      return [
        { remaining: left, limit: parseCount(read(item, "limit") ?? read(policy, "q")), reset: read(item, reset) },
      ];
    }),
  );
}

// Azure OpenAI sends -1 for a quota that it does not count.
const isSpent = ({ remaining }: Quota) => remaining !== undefined && remaining >= 0 && remaining < 1;

/** True where at most a tenth of a quota is left, or at most 10 calls of a quota whose size is not given. */
export const isNearlySpent = (headers: Headers): boolean =>
  readQuotas(headers).some(({ remaining = -1, limit = 100 }) => remaining >= 0 && remaining <= Math.max(limit / 10, 1));

/** The time by the server's clock, which its reset times follow. */
function serverNow({ date = "" }: Headers): number {
  const now = Date.now();
  const stated = parseDate(date, now) ?? now;
  return Math.abs(stated - now) > MAX_CLOCK_NOISE_MS ? stated : now;
}

/** The seconds that `Retry-After` asks for. Azure gives them more exactly in a header of its own. */
export function retryAfter(headers: Headers): number | undefined {
  const milliseconds = parseCount(headers["retry-after-ms"]);
  if (milliseconds !== undefined && milliseconds >= 0) return milliseconds / 1000;
  return parseWait(headers["retry-after"] ?? "", serverNow(headers));
}

export interface RateLimit {
  /** Seconds until the call may be sent again, if the server says. */
  wait?: number;
  /** Waiting will not help. */
  isFinal: boolean;
}

/** The rate limit that a failed reply reports, if it reports one. `text` is its body. */
export function findRateLimit(status: number, headers: Headers, text: string): RateLimit | undefined {
  const quotas = readQuotas(headers);
  const spent = quotas.filter(isSpent);
  const asked = retryAfter(headers);
  // The call that takes the last of a quota reports it spent too, so a 404 with none remaining is still a 404.
  const isLimit =
    status === 429 ||
    (status === 403 && (spent.length > 0 || asked !== undefined)) ||
    LIMIT_WORDS.some(({ statuses, words }) => statuses.includes(status) && words.test(text));
  if (!isLimit) return undefined;

  const blocking = spent.length ? spent : quotas.filter(({ remaining }) => remaining === undefined);
  const resets = blocking.flatMap(({ reset = "" }) => parseWait(reset, serverNow(headers)) ?? []);
  return {
    // The IETF draft gives `Retry-After` precedence over a reset.
    wait: asked ?? (resets.length ? Math.max(...resets) : undefined),
    isFinal: OUT_OF_CREDIT.some(({ words }) => words.test(text)),
  };
}
