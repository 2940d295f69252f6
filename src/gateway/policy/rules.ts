/** The syntax of a token's rules, and the patterns that they compile to. */
import { ValidationError } from "../../base/errors.ts";
import { escapePattern } from "../../base/text.ts";
import { decode } from "../../base/url.ts";

export const RULE_KINDS = ["allow", "ask", "deny"] as const;
export type RuleKind = (typeof RULE_KINDS)[number];

/**
 * Each rule is a pattern of command names with optional arguments (`issue get * owner=acme`), or a method and a pattern
 * of paths (`GET /bins/*`).
 */
export type RuleTexts = Record<RuleKind, string[]>;

/** One `name=pattern` of a rule. */
export interface ArgumentPattern {
  name: string;
  pattern: string;
}

export interface CommandRule {
  /** The pattern of command names. */
  commands: string;
  args: ArgumentPattern[];
}

export interface Rules {
  /** A token with no `allow` rule may run every read. */
  allowsEveryRead: boolean;
  /** Returns the rules of one kind whose pattern of names matches a command. */
  forCommand(kind: RuleKind, command: string): CommandRule[];
  /** True if an `allow` or an `ask` rule names the path in this exact spelling. */
  grantsPath(method: string, path: string): boolean;
  /** True if an `allow` or an `ask` rule names some path that fits a document's template. */
  grantsSomePath(method: string, template: string): boolean;
  /** True if a rule of this kind names the path in any letter case, because many servers ignore case. */
  restrictsPath(kind: "ask" | "deny", method: string, path: string): boolean;
}

const PATH_RULE = /^([a-z]+|\*) +(\/[^\s?#]*)$/i;
const ARGUMENT = /\s+([^\s="]+)=(?:"([^"]*)"|([^\s"]+))(?=\s|$)/gy;

export const isPathRule = (rule: string): boolean => PATH_RULE.test(rule);

export const bindsArguments = (rule: string): boolean => !isPathRule(rule) && rule.includes("=");

/** Throws if the arguments are malformed, so that no part of a rule is ever ignored. */
export function parseCommandRule(rule: string): CommandRule {
  const text = ` ${rule.trim()}`;
  const start = text.search(/\s\S*=/);
  const names = start < 0 ? text : text.slice(0, start);
  const rest = text.slice(names.length);
  const matches = [...rest.matchAll(ARGUMENT)];
  if (matches.map(([whole]) => whole).join("") !== rest) {
    throw new ValidationError({
      subtype: "invalid_rule",
      message: `The rule '${rule}' has a malformed argument.`,
      hint: `Write the command's name, and then each argument as name=value or name="two words".`,
    });
  }
  return {
    commands: names.trim().replace(/\s+/g, " "),
    args: matches.map(([, name = "", quoted, plain = ""]) => ({ name, pattern: quoted ?? plain })),
  };
}

/** In the pattern, `*` stands for any text. Clients choose the text, so this avoids a backtracking expression. */
export function matchesWildcard(pattern: string, text: string): boolean {
  const [first = "", ...middle] = pattern.split("*");
  const last = middle.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let position = first.length;
  for (const part of middle) {
    const found = text.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return text.slice(position).endsWith(last);
}

/** `*` and `{name}` stand for text inside one segment, and `**` for any text. */
function compilePathRule(rule: string, flags: string): RegExp {
  const [, method = "", path = ""] = PATH_RULE.exec(rule) ?? [];
  const source = path
    .replace(/\/$/, "")
    .split(/(\*+|\{[^}]*\})/)
    .map((part, index) => {
      if (index % 2 === 0) return escapePattern(decode(part));
      return part.startsWith("**") ? ".*" : "[^/]+";
    });
  const methods = { "*": "\\S+", GET: "(GET|HEAD)" }[method.toUpperCase()] ?? method.toUpperCase();
  return new RegExp(`^${methods} ${source.join("")}/?$`, flags);
}

function compilePathRules(rules: string[], flags: string): (method: string, path: string) => boolean {
  const patterns = rules.filter(isPathRule).map((rule) => compilePathRule(rule, flags));
  // The path is decoded, except for the slashes inside its segments.
  return (method, path) => patterns.some((one) => one.test(`${method} ${decode(path.replace(/%2f/gi, "%252F"))}`));
}

/** Fills each placeholder of a template with the text that a path rule has in the same segment. */
function fillTemplate(template: string, rule: string): string {
  const [, , path = ""] = PATH_RULE.exec(rule) ?? [];
  const segments = path.split("/");
  return template
    .split("/")
    .map((segment, index) => {
      const wanted = segments[index];
      return segment.includes("{") && wanted && !wanted.includes("**") ? wanted : segment;
    })
    .join("/");
}

const parseCommandRules = (rules: string[]) => rules.filter((rule) => !isPathRule(rule)).map(parseCommandRule);

export function compileRules({ allow, ask, deny }: RuleTexts): Rules {
  const byCommand = { allow: parseCommandRules(allow), ask: parseCommandRules(ask), deny: parseCommandRules(deny) };
  const restricted = { ask: compilePathRules(ask, "si"), deny: compilePathRules(deny, "si") };
  const grantsPath = compilePathRules([...allow, ...ask], "s");
  return {
    allowsEveryRead: !allow.length,
    forCommand: (kind, command) => byCommand[kind].filter(({ commands }) => matchesWildcard(commands, command)),
    grantsPath,
    grantsSomePath: (method, template) =>
      [...allow, ...ask].filter(isPathRule).some((rule) => grantsPath(method, fillTemplate(template, rule))),
    restrictsPath: (kind, method, path) => restricted[kind](method, path),
  };
}
