/** The operation that a method and a real path name, as in `GET /bins/7?view=full`. */
import { ValidationError } from "../base/errors.ts";
import { own } from "../base/json.ts";
import { joinNames } from "../base/nearest.ts";
import { shellLine } from "../base/text.ts";
import { isAbsoluteUrl, pathUnder, splitUrl } from "../base/url.ts";
import { readPathValues } from "../catalog/path-values.ts";
import { bestRoutes, fixedQuery, type Route } from "../catalog/routes.ts";
import { findCommand, findOperation, findOrRefresh } from "./commands.ts";
import type { OperationCommand, Session } from "./types.ts";

export interface MethodAndPath {
  method: string;
  /** A path or a URL, with any query. */
  target: string;
}

const METHOD = /^(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS|QUERY)$/;

/** `GET /bins/7` is a form of `call`. It yields to an app's own command, and `get bins` is only a guess at one. */
export async function readMethodAndPath(session: Session, words: string[]): Promise<MethodAndPath | undefined> {
  const [first = "", target = ""] = words;
  const method = target.startsWith("/") ? first.toUpperCase() : first;
  if (!target || !METHOD.test(method) || (await findCommand(session, words))) return undefined;
  const { builtins, commands } = session.app;
  return own(builtins, "call") && !commands.has("call") ? { method, target } : undefined;
}

/** An operation, with the decoded values that were written into its path and its query. */
export interface CallByPath {
  command: OperationCommand;
  path: Map<string, string>;
  query: [name: string, value: string][];
}

/** A placeholder as a document writes it. Those of `--for-each` start with a dot. */
const NAMED_PLACEHOLDER = /\{[^.{}][^{}]*\}/;

/** A path that has the document's kind of placeholders gives no values. They are then given as for `call`. */
export async function findByPath(session: Session, { method, target }: MethodAndPath): Promise<CallByPath | undefined> {
  if (NAMED_PLACEHOLDER.test(splitUrl(target).path)) {
    const command = await findOperation(session, `${method} ${target}`);
    return command && { command, path: new Map(), query: [] };
  }
  // `readPathValues` would give a NUL back as a slash.
  if (/%00|\0/.test(splitUrl(target).path))
    throw new ValidationError({ subtype: "invalid_path", message: "A path may not hold a NUL character." });
  const located = await locate(session, method, target);
  const command = located && (await findOperation(session, `${method} ${located.route.path}`));
  if (!located || !command) return undefined;
  const { route, path, query } = located;
  const names = command.parameters.filter((parameter) => parameter.in === "path").map(({ name }) => name);
  const fixed = new URLSearchParams(fixedQuery(route));
  return {
    command,
    path: new Map(names.map((name) => [name, readPathValues(route.path, path, name)?.[0] ?? ""])),
    query: [...new URLSearchParams(query)].filter(([name, value]) => !fixed.getAll(name).includes(value)),
  };
}

/** Like `findByPath`, but refreshes the document once on a miss. Throws with the nearest commands. */
export async function requireByPath(session: Session, given: MethodAndPath): Promise<CallByPath> {
  const found = await findOrRefresh(session, () => findByPath(session, given));
  if (found) return found;
  const { unknownRoute } = await import("./unknown-route.ts");
  throw await unknownRoute(session, given.method, (await readings(session, given.target)).at(-1) ?? given.target);
}

/** A path below the base URL that a route matches. */
interface Located {
  route: Route;
  path: string;
  query: string;
}

/** What a target may mean below the base URL. An API's docs often write the base URL's own path too, so the last is without it. */
async function readings(session: Session, target: string): Promise<string[]> {
  const base = (await session.endpoint()).url;
  if (isAbsoluteUrl(target)) {
    // Parsing a URL encodes the braces of a placeholder.
    const under = URL.canParse(target) && pathUnder(base, target)?.replace(/%7B(\.[^/]*?)%7D/g, "{$1}");
    if (under) return [under];
    const message = `The URL is not under this app's base URL, ${splitUrl(base).path}.`;
    throw new ValidationError({ subtype: "invalid_path", message, hint: "Give a path." });
  }
  const path = target.startsWith("/") ? target : `/${target}`;
  const prefix = new URL(base).pathname.replace(/\/+$/, "");
  return prefix && path.startsWith(`${prefix}/`) ? [path, path.slice(prefix.length)] : [path];
}

async function locate(session: Session, method: string, target: string): Promise<Located | undefined> {
  const catalog = await session.catalog();
  const found = (await readings(session, target)).flatMap((reading) =>
    bestRoutes(catalog?.match(method, reading) ?? [], reading).map((route) => ({ route, ...splitUrl(reading) })),
  );
  const keys = found.flatMap(({ route }) => (route.command ? [`${method} ${route.path}`] : []));
  // A hidden operation has no command. Its path must not fall through to another operation.
  if (keys.length < found.length) return undefined;
  // A document tells variants of one operation apart by a fragment, as in `/chat#stream`. A path names the plain one.
  const plain = found.filter(({ route }) => !found.some((other) => route.path.startsWith(`${other.route.path}#`)));
  if (plain.length < 2) return plain[0];
  throw new ValidationError({
    subtype: "ambiguous_operation",
    message: `${keys.length} operations have that path: ${joinNames(keys, 5)}.`,
    hint: `${session.app.bin} call ${shellLine(keys.slice(0, 1))}`,
  });
}
