/** `app METHOD /path`: the command line of the operation that a method and a real path name. */
import { findOperation, findOrRefresh, requireOperation } from "../app/commands.ts";
import type { OperationCommand, Session } from "../app/types.ts";
import { ValidationError } from "../base/errors.ts";
import { shellLine } from "../base/text.ts";
import { isAbsoluteUrl, pathUnder, splitUrl } from "../base/url.ts";
import { readPathValues } from "../catalog/path-values.ts";
import { bestRoutes, fixedQuery, type Route } from "../catalog/routes.ts";
import { operationKey } from "../model/operation.ts";
import { inputsOf } from "../schema/inputs.ts";
import { type Line, readLine } from "./line.ts";

/** A placeholder as a document writes it. Those of `--for-each` start with a dot. */
const NAMED_PLACEHOLDER = /\{[^.{}][^{}]*\}/;

/** A path below the base URL that a route matches. */
interface Located {
  route: Route;
  path: string;
  query: string;
}

/** The path's values become the operation's arguments, and its query becomes flags, so all are checked as usual. */
export async function readLineByPath(
  session: Session,
  method: string,
  target: string,
  rest: string[],
): Promise<{ command: OperationCommand; line: Line }> {
  const read = (command: OperationCommand, flags: string[] = []) =>
    readLine(session.app, command, ["call", operationKey(command.operation)], [...flags, ...rest]);
  if (NAMED_PLACEHOLDER.test(splitUrl(target).path)) {
    const command = await requireOperation(session, `${method} ${target}`);
    return { command, line: read(command) };
  }

  const located = await findOrRefresh(session, () => locate(session, method, target));
  const command = located && (await findOperation(session, `${method} ${located.route.path}`));
  if (!located || !command) {
    const { unknownRoute } = await import("../app/unknown-route.ts");
    throw await unknownRoute(session, method, (await readings(session, target)).at(-1) ?? target);
  }
  const { words, flags } = pathInputs(command, located);
  const line = read(command, [...flags, ...queryFlags(located)]);
  return { command, line: { ...line, words: [...words, ...line.words] } };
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
  if (found.length < 2) return found[0];
  throw new ValidationError({
    subtype: "ambiguous_operation",
    message: `${keys.length} operations have that path: ${keys.slice(0, 5).join(", ")}${keys.length > 5 ? ", …" : "."}`,
    hint: `${session.app.bin} call ${shellLine(keys.slice(0, 1))}`,
  });
}

/** A path parameter that the context fills is a flag, and any other is an argument. */
function pathInputs(command: OperationCommand, { route, path }: Located): { words: string[]; flags: string[] } {
  const given = inputsOf(command)
    .filter(({ parameter }) => parameter?.in === "path")
    .map(({ name, flag }) => ({ flag, value: readPathValues(route.path, path, name)?.[0] ?? "" }));
  return {
    words: given.flatMap(({ flag, value }) => (flag ? [] : [value])),
    flags: given.flatMap(({ flag, value }) => (flag ? [`--${flag}=${value}`] : [])),
  };
}

function queryFlags({ route, query }: Located): string[] {
  const toFlag = ([name, value]: [string, string]) => `--query.${name}=${value}`;
  const fixed = fixedQuery(route).map(toFlag);
  return [...new URLSearchParams(query)].map(toFlag).filter((flag) => !fixed.includes(flag));
}
