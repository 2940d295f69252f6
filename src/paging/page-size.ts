/** The largest page that a document allows. */
import type { PageInput } from "./page-input.ts";

/** A larger page would be slow to come and costly to hold. */
const MAX_PAGE_SIZE = 10_000;

/** A maximum this high is only the limit of the number's type. */
const NO_LIMIT = 1_000_000;

const NUMBER = String.raw`(\d{1,3}(?:,\d{3})+|\d+)(?!\.?\d)`;
const FILLER = "(?:[ :=]|is|of|can be|allowed|allowable|acceptable|value|limit|page[ _]?size|size|per page)*";

/** How documents state a maximum in prose. */
const STATED_MAXIMUM = [
  // "max 100", "The maximum allowed value is 500", "up to a maximum of 50"
  String.raw`\bmax(?:imum)?\.?${FILLER}${NUMBER}`,
  // "between 1 and 100", "from 1 to 20", "1-100", "[1, 100]"
  String.raw`(?<![\d.,])\b[01] ?(?:and|to|-|–|\.\.|, ) ?${NUMBER}`,
  // "up to 100", "cannot exceed 500", "no more than 1000", "<= 100"
  `(?:up to|(?:cannot|not) (?:exceed|be (?:set )?(?:greater|larger|higher|more) than)|no more than|less than or equal to|<=) ${NUMBER}`,
  // "(200 max)"
  `${NUMBER} max(?![a-z])`,
].map((pattern) => new RegExp(pattern, "gi"));

export function largestPageSize({ schema, description = "" }: PageInput): number | undefined {
  const choices = schema?.enum?.map(Number).filter(Number.isInteger);
  const exclusive = schema?.exclusiveMaximum === undefined ? undefined : Number(schema.exclusiveMaximum) - 1;
  const declared = Number(choices?.length ? Math.max(...choices) : (schema?.maximum ?? exclusive));
  const largest = declared < NO_LIMIT ? declared : statedMaximum(description);
  if (largest === undefined || largest < 2) return undefined;
  return choices?.length ? largest : Math.min(Math.floor(largest), MAX_PAGE_SIZE);
}

/** Where prose gives several limits, the lowest is the one that always holds. */
function statedMaximum(description: string): number | undefined {
  const text = description.slice(0, 2000).replace(/<\/?\w+>|[`*"]/g, "");
  const limits = STATED_MAXIMUM.flatMap((pattern) => [...text.matchAll(pattern)])
    .map(([, digits = ""]) => Number(digits.replaceAll(",", "")))
    .filter((limit) => limit > 1);
  return limits.length ? Math.min(...limits) : undefined;
}
