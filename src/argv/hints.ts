/** The command that goes on with a list, and the hint for a list that cannot be followed. */

import { textOf } from "../base/json.ts";
import { clip } from "../base/text.ts";
import { pathUnder, splitUrl } from "../base/url.ts";
import { type Call, commandLine } from "../exec/call.ts";
import { findTarget } from "../input/targets.ts";
import type { HttpRequest } from "../model/http.ts";
import type { Doubt } from "../paging/next.ts";
import { queryOf, type Step } from "../paging/step.ts";
import type { Position } from "../paging/walk.ts";
import { exactFlag, inputsOf } from "../schema/inputs.ts";
import { wantsPages } from "./flags.ts";
import { type Line, toArgv } from "./line.ts";

type Token = { raw: string[] };

const flagToken = (name: string, value: string): Token => ({
  raw: value.startsWith("-") ? [`--${name}=${value}`] : [`--${name}`, value],
});

const NOT_REPEATED = /^(skip-items|out|idempotency-key)$/;
const INPUT_FLAGS = /^(params|params-file|json-body|body-file|from-file)/;

/**
 * The command that goes on from a position: by its own flags if it can, else by the link, else by counting. With no
 * position, it is the command that gets the whole list.
 */
export function resumeCommand(call: Call, request: HttpRequest, position?: Position): string {
  const { line, command } = call;
  const globals = line.globalTokens.filter(({ name }) => !NOT_REPEATED.test(name));
  function again(words: Pick<Line, "head" | "words">, tokens: Token[], skip: number): string {
    // --skip-items alone asks for every page.
    const stillWalks = wantsPages({ ...line.flags, "skip-items": undefined }) || skip > 0;
    const walks = !stillWalks && (!position || wantsPages(line.flags)) ? [{ raw: ["--all-pages"] }] : [];
    const skips = skip ? [flagToken("skip-items", `${skip}`)] : [];
    return call.session.secrets.redact(commandLine(call, toArgv(words, [...tokens, ...skips, ...walks])));
  }

  const { step, size, skip = 0, index = 0 } = position ?? {};
  const changes = step && command.operation && flagChanges(call, request, size ? [size, step] : [step]);
  if (changes) {
    const kept = line.ownTokens.filter(({ name }) => !changes.has(flagName(call, name)));
    return again(line, [...kept, ...[...changes].map(([name, value]) => flagToken(name, value)), ...globals], skip);
  }
  const path = step && requestPath(call, request, step);
  if (!path) return again(line, [...line.ownTokens, ...globals], index);
  const shaping = globals.filter(({ name }) => !INPUT_FLAGS.test(name));
  return again({ head: ["request"], words: ["GET", path] }, shaping, skip);
}

/** The name by which `flagChanges` knows what a typed flag fills. */
function flagName({ command }: Call, typed: string): string {
  const target = findTarget(command, typed);
  return target?.path && target.path.length > 1 ? `body.${target.path.join(".")}` : (target?.input.flag ?? "");
}

/** A link's path, where the `request` command can ask for it just as this command would. */
function requestPath({ session, command, line }: Call, request: HttpRequest, step: Step): string | undefined {
  const base = session.knownEndpoint();
  if (!("url" in step) || !base || command.dryRun !== "request" || request.method !== "GET") return undefined;
  const setsHeader = (name: string) => /^(header|cookie)$/.test(findTarget(command, name)?.input.parameter?.in ?? "");
  if (line.ownTokens.some(({ name }) => setsHeader(name))) return undefined;
  const path = pathUnder(base.url, step.url);
  return path && session.secrets.redact(path) === path ? path : undefined;
}

/** The flags that would make the command take those steps, if it has them. */
function flagChanges(call: Call, request: HttpRequest, steps: Step[]): Map<string, string> | undefined {
  const changes = new Map<string, string>();
  for (const step of steps) {
    const values =
      "input" in step
        ? [[`${step.input.in}.${step.input.name}`, textOf(step.value)] as const]
        : linkValues(call, request, step);
    if (!values.length || new Map(values).size < values.length) return undefined;
    for (const [exact, value] of values) {
      const own = inputsOf(call.command).find((input) => exactFlag(input) === exact)?.flag;
      const flag = own ?? (exact.startsWith("body.") ? exact : undefined);
      if (!flag) return undefined;
      changes.set(flag, value);
    }
  }
  return changes;
}

/** The query values by which a link to the same list differs from the request. */
function linkValues(
  { session }: Call,
  request: HttpRequest,
  step: Step,
): (readonly [exactFlag: string, value: string])[] {
  if (!("url" in step) || step.method || step.body || splitUrl(step.url).path !== splitUrl(request.url).path) return [];
  const sent = queryOf(request.url);
  // A link may repeat a credential, which the next call will add by itself.
  return [...queryOf(step.url)]
    .filter(([name, value]) => !sent.getAll(name).includes(value) && session.secrets.redact(value) === value)
    .map(([name, value]) => [`query.${name}`, value] as const);
}

/** Says what raised a doubt, and shows how to declare the scheme. */
export function declareHint({ command }: Call, doubt?: Doubt): string {
  const name = doubt && JSON.stringify(clip(doubt.name, 60));
  const param = doubt?.isInput ? name : "PARAMETER";
  const next = doubt && !doubt.isInput ? name : "FIELD";
  const scheme = `{style: cursor, param: ${param}, next: ${next}}`;
  const kind = doubt?.isInput ? "input" : "reply's";
  const why = doubt ? `Reins cannot follow the ${kind} ${name}. ` : "";
  const where = command.operation
    ? `in an overlay, as x-reins-paging: ${scheme}`
    : `as ${scheme}, in x-reins-paging or the last argument of ctx.paginate`;
  return `${why}Declare the scheme ${where}. The other styles are link, url, last-id, page, offset and none.`;
}
