import { EXIT_CODES } from "../model/errors.ts";
import { inert, kebab, variableName } from "../model/words.ts";
import { fitting, type Manual } from "./manual.ts";
import { paragraphs, prose } from "./markdown.ts";

/** How to drive an app, for an agent. It is the text of `agents`, and the core of the app's skill. */
export function guide(manual: Manual, introduction?: string): string {
  const { bin, envPrefix, generated, callsApi, readOnly, context } = manual;
  const title = `# ${manual.name}${manual.version ? ` ${prose(manual.version, 20)}` : ""}`;
  const credentials = fitting(
    manual.credentials.map((names) => names.join(" + ")),
    240,
    ", or ",
  ).text;
  const contexts = fitting(
    context.map((name) => `\`--${kebab(name)}\` or ${envPrefix}_${variableName(name)}`),
    200,
    "; ",
  ).text;

  const sections: [heading: string, ...lines: (string | false)[]][] = [
    [
      "Find the command",
      `1. \`${bin} search WORDS\`: the best five, each with a \`usage\` that is often all you need. Only the first lists its optional flags.`,
      `2. \`describe COMMAND\`: every input${generated ? ", and `returns`, the reply's fields (untyped ones are strings; `=a` is shaped like `a`)" : ""}. \`describe PREFIX\` lists commands. Never guess a name or a flag.`,
      manual.builtins.includes("batch") &&
        '3. With several things to do, look them all up in one call: pipe one `{"argv":["search","WORDS"]}` a line into `batch --input-file - --pick usage`.',
    ],
    [
      "Call it",
      `\`${bin} ${generated ? `MODULE ${readOnly ? "get" : "get|create|update|delete"} RESOURCE` : "COMMAND"} [ARGS] [--flags]\``,
      `- ${generated ? "Path parameters are positional. Other parameters and body fields" : "Inputs"} are \`--kebab-case\` flags. Repeat a flag for an array, give objects as JSON, and booleans as \`--x\` or \`--no-x\`.`,
      generated &&
        !readOnly &&
        "- Whole body: `--json-body JSON` or `--body-file FILE`. One field from a file: `--from-file FIELD=PATH` (or `--from-file-base64`).",
      manual.builtins.includes("request") &&
        "- For what has no command, such as a download link in a reply: `request METHOD PATH|URL`.",
      readOnly
        ? "- This app is read-only: writes are refused."
        : `- Input is checked before anything is sent. \`--dry-run\` previews. ${manual.confirms ? "What is destructive needs `--yes`. " : ""}${envPrefix}_READ_ONLY=1 refuses every write.`,
      contexts && `- Set context on each call, not with \`context set\`, which other runs share: ${contexts}.`,
    ],
    [
      "Read the result",
      `- stdout is JSON (\`--json\` forces it)${manual.envelope ? ': `{"ok":true,"data":…,"meta":…}`' : callsApi ? ": the API's reply as it is" : ""}.`,
      generated && "- A reply that is not JSON comes byte for byte, and an empty one prints nothing.",
      '- A failure prints `{"ok":false,"error":{"type","subtype","message","hint"}}` on stderr. Follow `hint`; `body` has the server\'s reason.',
      `- Exit codes: ${exitCodes(manual)}.`,
      callsApi &&
        !readOnly &&
        '- `"outcome":"unknown"` means that a write may have happened: check before repeating it.',
    ],
    [
      "Keep it small",
      "- `--pick id,user.login` keeps only those fields. Use it on every call that returns objects, writes too. `--jq EXPR` filters and counts.",
      callsApi &&
        `- ${manual.envelope ? "`meta.pagination`" : "A `notice` on stderr"} says if a list may not be whole. ${generated ? "A list is one page; `--all-pages` gets all of it as one array. " : ""}\`--max-items N\` stops early.`,
      "- Save every download with `--out FILE`. `--max-bytes N` moves a larger result to a file.",
      manual.builtins.includes("batch") &&
        '- Many calls: `batch --input-file -` reads one `{"argv":["word",…]}` a line, and answers each in order. Any command can be a line, and flags such as `--pick` apply to all. If it exits 0, every line succeeded.',
    ],
    [
      "Credentials",
      callsApi &&
        `Set ${credentials} in the environment or \`.env\`; never put one on a command line. \`auth status\` shows what is used.`,
      manual.login && "To log in, run `auth login --no-wait`, show the user the link, then run `auth login --resume`.",
    ],
  ];
  const shown = sections.flatMap(([heading, ...lines]) =>
    lines.some(Boolean) ? [[`## ${heading}`, ...lines.filter(Boolean)].join("\n")] : [],
  );
  return inert(paragraphs(title, introduction, ...shown));
}

const MEANINGS: Partial<Record<keyof typeof EXIT_CODES, string>> = {
  api: "API error",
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
