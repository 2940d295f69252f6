/** The command lines that errors and notices suggest. */
import type { Hints, RunnableCommand, Session } from "../app/types.ts";
import { textOf } from "../base/json.ts";
import { shellLine } from "../base/text.ts";
import { pathUnder, splitUrl } from "../base/url.ts";
import { takesAnyInput } from "../input/binding.ts";
import { findTarget } from "../input/targets.ts";
import { wantsPages } from "../model/global-flags.ts";
import type { HttpRequest } from "../model/http.ts";
import { queryOf, type Step } from "../paging/step.ts";
import type { Position } from "../paging/walk.ts";
import { exactFlag, inputsOf } from "../schema/inputs.ts";
import { flagToken } from "./flags.ts";
import { type Line, toArgv } from "./line.ts";

/** A command line that is being run. */
interface Typed {
  session: Session;
  command: RunnableCommand;
  line: Line;
}

type Token = { raw: string[] };

export function createHints(typed: Typed): Hints {
  const { line } = typed;
  return {
    typed: [...line.head, ...line.words].join(" "),
    repeat({ add, remove }) {
      const kept = [...line.ownTokens, ...line.globalTokens].filter(({ name }) => name !== add && name !== remove);
      return commandLine(typed, toArgv(line, add ? [...kept, { raw: [`--${add}`] }] : kept));
    },
    resume: (request, position) => resumeCommand(typed, request, position),
  };
}

/** Arguments as a command that can be pasted into a shell. */
const commandLine = ({ session }: Typed, argv: string[]) =>
  `${session.app.bin} ${shellLine(session.secrets.redactArgv(argv))}`;

const NOT_REPEATED = /^(skip-items|out|idempotency-key)$/;
const INPUT_FLAGS = /^(params|params-file|json-body|body-file|from-file)/;

/**
 * The command that goes on from a position: by its own flags if it can, else by the link, else by counting. With no
 * position, it is the command that gets the whole list.
 */
function resumeCommand(typed: Typed, request: HttpRequest, position?: Position): string {
  const { line, command } = typed;
  const globals = line.globalTokens.filter(({ name }) => !NOT_REPEATED.test(name));
  function again(words: Pick<Line, "head" | "words">, tokens: Token[], skip: number): string {
    // --skip-items alone asks for every page.
    const stillWalks = wantsPages({ ...line.flags, skipItems: undefined }) || skip > 0;
    const walks = !stillWalks && (!position || wantsPages(line.flags)) ? [{ raw: ["--all-pages"] }] : [];
    const skips = skip ? [flagToken("skip-items", `${skip}`)] : [];
    return commandLine(typed, toArgv(words, [...tokens, ...skips, ...walks]));
  }

  const { step, size, skip = 0, index = 0 } = position ?? {};
  const changes = step && command.operation && flagChanges(typed, request, size ? [size, step] : [step]);
  if (changes) {
    const kept = line.ownTokens.filter(({ name }) => !changes.has(flagName(typed, name)));
    return again(line, [...kept, ...[...changes].map(([name, value]) => flagToken(name, value)), ...globals], skip);
  }
  const path = step && requestPath(typed, request, step);
  if (!path) return again(line, [...line.ownTokens, ...globals], index);
  const shaping = globals.filter(({ name }) => !INPUT_FLAGS.test(name));
  return again({ head: ["request"], words: ["GET", path] }, shaping, skip);
}

/** The name by which `flagChanges` knows what a typed flag fills. */
function flagName({ command }: Typed, name: string): string {
  const target = findTarget(command, name);
  return target?.path && target.path.length > 1 ? `body.${target.path.join(".")}` : (target?.input.flag ?? "");
}

/** A link's path, where the `request` command can ask for it just as this command would. */
function requestPath({ session, command, line }: Typed, request: HttpRequest, step: Step): string | undefined {
  const base = session.knownEndpoint();
  if (!("url" in step) || !base || !(command.operation || takesAnyInput(command)) || request.method !== "GET")
    return undefined;
  const setsHeader = (name: string) => /^(header|cookie)$/.test(findTarget(command, name)?.input.parameter?.in ?? "");
  if (line.ownTokens.some(({ name }) => setsHeader(name))) return undefined;
  const path = pathUnder(base.url, step.url);
  return path && !session.secrets.isIn(path) ? path : undefined;
}

/** The flags that would make the command take those steps, if it has them. */
function flagChanges(typed: Typed, request: HttpRequest, steps: Step[]): Map<string, string> | undefined {
  const changes = new Map<string, string>();
  for (const step of steps) {
    const values =
      "input" in step
        ? [[`${step.input.in}.${step.input.name}`, textOf(step.value)] as const]
        : linkValues(typed, request, step);
    if (!values.length || new Map(values).size < values.length) return undefined;
    for (const [exact, value] of values) {
      const own = inputsOf(typed.command).find((input) => exactFlag(input) === exact)?.flag;
      const flag = own ?? (exact.startsWith("body.") ? exact : undefined);
      if (!flag) return undefined;
      changes.set(flag, value);
    }
  }
  return changes;
}

/** The query values by which a link to the same list differs from the request. */
function linkValues(
  { session }: Typed,
  request: HttpRequest,
  step: Step,
): (readonly [exactFlag: string, value: string])[] {
  if (!("url" in step) || step.method || step.body || splitUrl(step.url).path !== splitUrl(request.url).path) return [];
  const sent = queryOf(request.url);
  // A link may repeat a credential, which the next call will add by itself.
  return [...queryOf(step.url)]
    .filter(([name, value]) => !sent.getAll(name).includes(value) && !session.secrets.isIn(`${name}=${value}`))
    .map(([name, value]) => [`query.${name}`, value] as const);
}
