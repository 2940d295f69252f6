/** OpenAPI has no field for the text that precedes a key in its header, so documents say it in prose. */
import type { SecurityScheme } from "../model/operation.ts";

const QUOTE = "[\"'`]";

/** `<key>`, `{{key}}`, `[key]`, `$KEY`, `API_KEY`, `your-key` or `sk_xxxx`. */
const PLACEHOLDER = String.raw`(?:&lt;|[<{[$]|[A-Z]+_[A-Z]|[Yy]our|YOUR|(?:[a-z]+_)*[Xx]{3}|(?:APIKEY|KEY|TOKEN)\b)`;

/** A word, perhaps a parameter's name, and where the key goes: `SSWS {key}`, `Token token="<key>"`. */
const FORMAT = String.raw`(?<word>[A-Za-z][\w-]*) +(?:(?<parameter>[\w-]+=)(?<quote>"?))?${PLACEHOLDER}`;

/** The ways to describe an `Authorization` header, the most exact first. */
const DESCRIPTIONS = [
  // PagerDuty: in the format `Token token=<KEY>`
  new RegExp(`(?:^|[\\s:(*])${QUOTE}(?!(?:Enter|Paste|Use) )${FORMAT}`),
  // Django REST framework: with required prefix "Token"
  new RegExp(`(?:prefix|prepend|preced)[^"'\`.]{0,30}${QUOTE}(?<word>[a-z][\\w-]*(?<![_-])) ?${QUOTE}`, "i"),
  // SoundCloud: The string "OAuth" followed by the token
  new RegExp(`${QUOTE}(?<word>[a-z][\\w-]*(?<![_-])) ?${QUOTE} (?:prefix|followed by)`, "i"),
  // Okta: prefixed with SSWS
  /(?:[Pp]refixed|[Pp]repended) (?:with|by) (?<word>[A-Z][\w-]*)/,
  // VMware: API Key - NetworkInsight {token}
  /(?:[:-]|\bformat|\bas) +(?<word>[A-Z][\w-]*) [<{][\w -]+[>}]/,
];

/** The text that goes before and after the key of a header's scheme, if its name or its description gives any. */
export function readKeyFormat(header: string, prose: string): Pick<SecurityScheme, "prefix" | "suffix"> {
  const isAuthorization = header.toLowerCase() === "authorization";
  // Any header may be shown whole: `Authorization: SSWS {key}`.
  const shownWhole = prose.split(new RegExp(`${header.replace(/[^\w-]/g, ".")}: *`, "i")).slice(1);
  const matches = [
    ...shownWhole.map((text) => new RegExp(`^${QUOTE}?${FORMAT}`).exec(text)),
    ...(isAuthorization ? DESCRIPTIONS.map((pattern) => pattern.exec(prose)) : []),
  ];
  const { word, parameter = "", quote = "" } = matches.find((match) => match)?.groups ?? {};
  if (word) return { prefix: `${word} ${parameter}${quote}`, suffix: quote || undefined };
  return isAuthorization && /bearer/i.test(prose) ? { prefix: "Bearer " } : {};
}
