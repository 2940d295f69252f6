/**
 * The words by which a command line shows what code it will run. The first row that fits wins, and a line that fits none
 * is a plain call. A word that is only some argument's value gives the wrong kind, and so a slightly slower start.
 */
const KINDS: [kind: string, words: string][] = [
  ["help", "--help -h help agents completion"],
  ["search", "search"],
  ["describe", "describe"],
  ["script", "run-script"],
  ["many", "batch mcp gateway --for-each --wait-until"],
  ["setup", "add auth build context diff docs doctor import init install link profile refresh remove skills types"],
  ["pages", "--all-pages --max-items --max-pages"],
  ["jq", "--jq"],
  ["write", "create update delete POST PUT PATCH DELETE --json-body --body-file"],
  ["shaped", "--pick --output --envelope --out --dry-run --trace"],
];

export const runKind = (argv: string[]): string =>
  KINDS.find(([, words]) => words.split(" ").some((word) => argv.includes(word)))?.[0] ?? "call";
