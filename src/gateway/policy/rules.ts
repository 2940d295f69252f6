import { decode } from "../../base/url.ts";
import type { Route } from "../../catalog/routes.ts";

/** Each rule is a pattern of command names (`issue get *`), or a method and a pattern of paths (`GET /bins/*`). */
export interface RuleTexts {
  allow: string[];
  deny: string[];
}

export interface Rules {
  /** Whether its name lets a command run. With no `allow` at all, every read may. */
  allowsCommand(route: Route): boolean;
  deniesCommand(route: Route): boolean;
  allowsPath(method: string, path: string): boolean;
  deniesPath(method: string, path: string): boolean;
}

const PATH_RULE = /^([a-z]+|\*) +(\/[^\s?#]*)$/i;

export const isPathRule = (rule: string): boolean => PATH_RULE.test(rule);

const literal = (text: string) => text.replace(/\W/g, "\\$&");

export const namePattern = (rule: string): RegExp =>
  new RegExp(`^${rule.trim().replace(/\s+/g, " ").split(/\*+/).map(literal).join(".*")}$`);

/** `*` and `{name}` stand for text inside one segment, and `**` for any. */
function pathPattern(rule: string, flags: string): RegExp {
  const [, method = "", path = ""] = PATH_RULE.exec(rule) ?? [];
  const source = path
    .replace(/\/$/, "")
    .split(/(\*+|\{[^}]*\})/)
    .map((part, index) => (index % 2 ? (part.startsWith("**") ? ".*" : "[^/]+") : literal(decode(part))));
  const methods = { "*": "\\S+", GET: "(GET|HEAD)" }[method.toUpperCase()] ?? method.toUpperCase();
  return new RegExp(`^${methods} ${source.join("")}/?$`, flags);
}

/** A path decoded, but for the slashes inside its segments. */
const lineOf = (method: string, path: string) => `${method} ${decode(path.replace(/%2f/gi, "%252F"))}`;

export function compileRules({ allow, deny }: RuleTexts): Rules {
  const byName = (rules: string[]) => {
    const patterns = rules.filter((rule) => !isPathRule(rule)).map(namePattern);
    return ({ command = "" }: Route) => patterns.some((pattern) => pattern.test(command));
  };
  const byPath = (rules: string[], flags: string) => {
    const patterns = rules.filter(isPathRule).map((rule) => pathPattern(rule, flags));
    return (method: string, path: string) => patterns.some((pattern) => pattern.test(lineOf(method, path)));
  };
  return {
    allowsCommand: allow.length ? byName(allow) : ({ effect }) => effect === "read",
    deniesCommand: byName(deny),
    allowsPath: byPath(allow, "s"),
    // Many servers ignore case, so a denial does too.
    deniesPath: byPath(deny, "si"),
  };
}
