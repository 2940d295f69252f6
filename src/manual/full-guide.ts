import { EXIT_CODES } from "../base/errors.ts";
import { kebab, stripControlChars, variableName } from "../base/text.ts";
import { beforeModule, joinWithin, type Manual, takesPaths } from "./manual.ts";
import { paragraphs, prose } from "./markdown.ts";

/** A heading and its lines. A line that is not true of the app is `false`, and a section with none is left out. */
type Section = [heading: string, ...lines: (string | false)[]];

/** All that an agent needs to know to drive an app. It is the text of `agents --full`. */
export function fullGuide(manual: Manual, introduction?: string): string {
  const title = `# ${manual.name}${manual.version ? ` ${prose(manual.version, 20)}` : ""}`;
  const shown = [finding, calling, reading, shrinking, authenticating].flatMap((section) => {
    const [heading, ...lines] = section(manual);
    return lines.some(Boolean) ? [[`## ${heading}`, ...lines.filter(Boolean)].join("\n")] : [];
  });
  return stripControlChars(paragraphs(title, introduction, ...shown));
}

function finding({ bin, generated, builtins }: Manual): Section {
  const returns = generated
    ? ", and `returns`, the reply's fields (untyped ones are strings; `=a` is shaped like `a`)"
    : "";
  // An app's own command may have taken a built-in's word.
  const steps = [
    builtins.includes("search")
      ? `\`${bin} search WORDS\`: the best five, each with a \`usage\` that is often all you need. Only the first lists its optional flags.`
      : `\`${bin} --help\` lists the commands.`,
    builtins.includes("describe")
      ? `\`describe COMMAND\`: every input${returns}. \`describe PREFIX\` lists commands. Never guess a name or a flag.`
      : "`COMMAND --help`: every input. Never guess a name or a flag.",
    builtins.includes("search") &&
      "Look up several steps at once with `search 'a; b; c'`. A hit's `needs` names the commands that supply its ids.",
  ];
  return ["Find the command", ...steps.filter(Boolean).map((step, at) => `${at + 1}. ${step}`)];
}

function calling(manual: Manual): Section {
  const { bin, envPrefix, generated, readOnly, context } = manual;
  const verbs = readOnly ? "get" : "get|create|update|delete";
  const contexts = joinWithin(
    context.map((name) => `\`--${kebab(name)}\` or ${envPrefix}_${variableName(name)}`),
    200,
    "; ",
  ).text;
  return [
    "Call it",
    `\`${generated ? `${beforeModule(manual)} MODULE ${verbs} RESOURCE` : `${bin} COMMAND`} [ARGS] [--flags]\``,
    `- ${generated ? "Path parameters are positional. Other parameters and body fields" : "Inputs"} are \`--kebab-case\` flags. Repeat a flag for an array, give objects as JSON, and booleans as \`--x\` or \`--no-x\`.`,
    generated &&
      manual.takesBodies &&
      "- Whole body: `--json-body JSON` or `--body-file FILE` (JSON or YAML). A nested field: `--a.b x`. Where a field takes several types, `5` is the number and `'\"5\"'` the text. One field from a file: `--from-file FIELD=PATH` (or `--from-file-base64`).",
    takesPaths(manual) &&
      `- If you know the path: \`${bin} GET /orders/7\` runs that operation, with the same flags and checks.`,
    manual.builtins.includes("request") &&
      "- For what has no command, such as a download link in a reply: `request METHOD PATH|URL`.",
    readOnly ? "- This app is read-only: writes are refused." : guards(manual),
    contexts && `- Set context on each call, not with \`context set\`, which other runs share: ${contexts}.`,
  ];
}

const CONFIRMATIONS = {
  destructive: "Destructive calls need `--yes`. ",
  declared: "A `usage` shows if `--yes` is needed. ",
  none: "",
};

const guards = ({ confirms, readOnlyVariable }: Manual) =>
  `- Input is checked before anything is sent. \`--dry-run\` previews. ${CONFIRMATIONS[confirms]}${readOnlyVariable}=1 refuses every write.`;

function reading(manual: Manual): Section {
  const { generated, callsApi, readOnly } = manual;
  const bare = callsApi ? ": the API's reply as it is" : "";
  const format = manual.prefersText ? "With `--json`, stdout is JSON" : "stdout is JSON (`--json` forces it)";
  return [
    "Read the result",
    `- ${format}${manual.envelope ? ': `{"ok":true,"data":…,"meta":…}`' : bare}.`,
    generated && "- A reply that is not JSON comes byte for byte, and an empty one prints nothing.",
    '- A failure prints `{"ok":false,"error":{"type","subtype","message","hint"}}` on stderr. Follow `hint`; `body` has the server\'s reason.',
    `- Exit codes: ${exitCodes(manual)}.`,
    callsApi && !readOnly && '- `"outcome":"unknown"` means that a write may have happened: check before repeating it.',
  ];
}

const shrinking = ({ callsApi, envelope, generated, builtins }: Manual): Section => [
  "Keep it small",
  "- `--output brief` keeps what identifies each item and its state, and `--pick id,user.login` only those fields. `--jq EXPR` filters and counts.",
  callsApi &&
    `- ${envelope ? "`meta.pagination`" : "A `notice` on stderr"} says if a list may not be whole. ${generated ? "A list is one page; `--all-pages` gets all of it as one array. " : ""}\`--max-items N\` stops early.`,
  "- Save every download with `--out FILE`. `--max-bytes N` moves a larger result to a file.",
  callsApi &&
    "- One command for many items: `--for-each FILE|-` reads a JSON array, NDJSON or lines, and `{.}` or `{.a.b}` as a whole argument or value takes each item's. `--concurrency N` runs several at once, and `--only-failures` prints just those and a count.",
  callsApi &&
    "- `--wait-until JQ` repeats a read until that holds, every 2 s or `--wait-every N`, for ten minutes or `--max-time N`.",
  builtins.includes("batch") &&
    '- Different calls: `batch --input-file -` reads one `{"argv":["word",…]}` a line, and answers each in order. Any command can be a line, and flags such as `--pick` apply to all. If it exits 0, every line succeeded.',
];

function authenticating({ credentials, callsApi, login, builtins }: Manual): Section {
  const variables = joinWithin(
    credentials.map((names) => names.join(" + ")),
    240,
    ", or ",
  ).text;
  const status = builtins.includes("auth") ? " `auth status` shows what is used." : "";
  return [
    "Credentials",
    callsApi &&
      variables &&
      `Set ${variables} in the environment or \`.env\`; never put one on a command line.${status}`,
    login && "To log in, run `auth login --no-wait`, show the user the link, then run `auth login --resume`.",
  ];
}

const MEANINGS: Partial<Record<keyof typeof EXIT_CODES, string>> = {
  api: "API error, even in a 2xx reply",
  validation: "wrong input, nothing changed",
  authentication: "credentials or set-up",
  network: "network",
  internal: "bug",
  policy: "refused by policy",
  confirmation: "needs `--yes`",
};

const exitCodes = ({ exitCodes }: Manual) =>
  Object.entries(MEANINGS)
    .map(
      ([type, meaning]) =>
        `${exitCodes?.[type as keyof typeof EXIT_CODES] ?? EXIT_CODES[type as keyof typeof EXIT_CODES]} ${meaning}`,
    )
    .join("; ");
