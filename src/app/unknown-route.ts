/** The error for a method and a path that no operation has. */
import { ValidationError } from "../base/errors.ts";
import { clip, kebab, shellLine } from "../base/text.ts";
import { pathSegments, splitUrl } from "../base/url.ts";
import { bestRoutes } from "../catalog/routes.ts";
import { isSafeForGuess, readGuess } from "../search/guess.ts";
import { findOperation, isVisible, summarise } from "./commands.ts";
import { openSearchSource } from "./search.ts";
import type { Command, Session } from "./types.ts";
import { findGuessed, toSuggestions } from "./unknown-command.ts";

/** The verb that each method suggests to a search, and the methods that it is often mistaken for. */
const METHODS: Record<string, { verb?: string; mistakenFor: string[] }> = {
  GET: { verb: "get", mistakenFor: ["POST"] },
  POST: { mistakenFor: ["PUT", "PATCH", "GET"] },
  PUT: { verb: "update", mistakenFor: ["PATCH", "POST"] },
  PATCH: { verb: "update", mistakenFor: ["PUT", "POST"] },
  DELETE: { verb: "delete", mistakenFor: [] },
};

/** Ids and versions have digits, and the placeholders of `--for-each` have braces. */
const isResource = (segment: string) => /^[\p{L}_.:-]+$/u.test(segment);

/** `target` is a path below the base URL. */
export async function unknownRoute(session: Session, method: string, target: string): Promise<ValidationError> {
  const { verb, mistakenFor = [] } = METHODS[method] ?? {};
  const { path } = splitUrl(target);
  const segments = pathSegments(path);
  const resources = segments.filter(isResource).map(kebab);
  const isList = method === "GET" && /[a-z]s$/i.test(segments.at(-1) ?? "");
  const guess = readGuess([isList ? "list" : (verb ?? ""), ...resources.slice(-4)].filter(Boolean));
  const source = await openSearchSource(session);
  const samePath = (await Promise.all(mistakenFor.map((other) => commandsAt(session, other, path))))
    .flat()
    .filter((command) => isVisible(session, command) && isSafeForGuess(summarise(command), guess))
    // A POST that creates is no answer to a GET, and a read is none to a write.
    .filter(({ effect }) => method === "POST" || (effect === "read") === (method === "GET"));
  const found = guess.nouns.length ? (await findGuessed([source], guess)).map(({ command }) => command) : [];
  const commands = new Map([...samePath, ...found].map((command) => [command.name, { source, command }]));
  return new ValidationError({
    subtype: "unknown_command",
    message: `The API's document has no ${method} ${clip(path, 200)}.`,
    hint: `${session.app.bin} search ${shellLine(guess.words)}`,
    suggestions: toSuggestions([...commands.values()]),
  });
}

async function commandsAt(session: Session, method: string, path: string): Promise<Command[]> {
  const [route] = bestRoutes((await session.catalog())?.match(method, path) ?? [], path);
  const command = route?.command && (await findOperation(session, `${method} ${route.path}`));
  return command ? [command] : [];
}
