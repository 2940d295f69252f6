/** The ways in which reply headers write a moment or a wait. */

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/** RFC 850's form and asctime's. `Date.parse` misreads the century of the first, and takes the second as local time. */
const OBSOLETE_DATES = [
  /^[a-z]+, (?<day>\d\d)-(?<month>[a-z]{3})-(?<year>\d\d|\d{4}) (?<time>\d\d:\d\d:\d\d) GMT$/i,
  /^[a-z]{3} (?<month>[a-z]{3}) +(?<day>\d\d?) (?<time>\d\d:\d\d:\d\d) (?<year>\d{4})$/i,
];

/** RFC 9110's preferred form, also with the other zones that mail dates and Java's formatters write. */
const MAIL_DATE = /^([a-z]{3}, )?\d\d? [a-z]{3} \d{4} \d\d:\d\d:\d\d (GMT|UTC?|[+-]\d{4})$/i;
const ISO_DATE = /^\d{4}-\d\d-\d\d(?<time>[T ]\d\d:\d\d(:\d\d(\.\d+)?)?)?(?<zone>Z|[+-]\d\d:?\d\d)?$/i;

/** A date as milliseconds since the epoch. Text of any other form is refused, since `Date.parse` finds dates in anything. */
export function parseDate(text: string, now: number): number | undefined {
  const moment = Date.parse(toStandardDate(text.trim(), now) ?? "");
  return Number.isNaN(moment) ? undefined : moment;
}

function toStandardDate(text: string, now: number): string | undefined {
  if (MAIL_DATE.test(text)) return text;
  const iso = ISO_DATE.exec(text)?.groups;
  if (iso) return iso.time && !iso.zone ? `${text}Z` : text;
  const parts = OBSOLETE_DATES.map((form) => form.exec(text)?.groups).find(Boolean);
  const { day, month = "", year = "", time } = parts ?? {};
  if (!MONTHS.includes(month.toLowerCase())) return undefined;
  return `${day} ${month} ${year.length === 2 ? expandYear(Number(year), now) : year} ${time} GMT`;
}

/** RFC 9110 takes a two-digit year as the latest one that is at most 50 years ahead. */
function expandYear(digits: number, now: number): number {
  const latest = new Date(now).getUTCFullYear() + 50;
  return latest - ((latest - digits) % 100);
}

/** No wait lasts 31 years, so a number from here on counts from the epoch. */
const EPOCH_SECONDS = 1e9;
const EPOCH_MILLISECONDS = 1e12;

const SECONDS_PER_UNIT: Record<string, number> = { h: 3600, m: 60, s: 1, ms: 1e-3, us: 1e-6, ns: 1e-9 };
const DURATION_PART = /(\d+(?:\.\d+)?)(ms|us|ns|h|m|s)/g;

/** Seconds from `now` to what the text names: a number of seconds, an epoch time, a Go duration or a date. */
export function parseWait(text: string, now: number): number | undefined {
  const value = text.trim();
  const seconds = /^\d{1,16}(\.\d+)?$/.test(value) ? numberToWait(Number(value), now) : parseDuration(value);
  if (seconds !== undefined) return Math.max(seconds, 0);
  const moment = parseDate(value, now);
  return moment === undefined ? undefined : Math.max(Math.ceil((moment - now) / 1000), 0);
}

function numberToWait(number: number, now: number): number {
  if (number < EPOCH_SECONDS) return number;
  const moment = number < EPOCH_MILLISECONDS ? number * 1000 : number;
  return Math.ceil((moment - now) / 1000);
}

/** A duration as Go prints it, such as `6m0s` or `20ms`. */
function parseDuration(text: string): number | undefined {
  if (!text || text.length > 64 || text.replace(DURATION_PART, "")) return undefined;
  let seconds = 0;
  for (const [, count, unit = ""] of text.matchAll(DURATION_PART))
    seconds += Number(count) * (SECONDS_PER_UNIT[unit] ?? 0);
  return Math.round(seconds * 1000) / 1000;
}
