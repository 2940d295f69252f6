import { parseLinks } from "../http/paging/items.ts";
import { readPage, saysMore } from "../http/paging/page.ts";
import type { Pager, Turn } from "../http/paging/pager.ts";
import type { Position } from "../http/paging/walk.ts";
import { linkTarget } from "../http/redirect.ts";
import type { HttpRequest, Reply } from "../model/http.ts";
import { textOf } from "../model/json.ts";
import { pathUnder } from "../model/path.ts";
import type { Meta, Output, Pagination } from "../model/result.ts";
import { exactFlag, inputsOf } from "../schema/inputs.ts";
import { type Call, commandLine } from "./call.ts";
import { type Intent, sendFor } from "./client.ts";
import { wantsPages } from "./input/flags.ts";
import { argvOf, targetOf } from "./input/line.ts";

/** Sends a command's request. A list is followed if a flag asks for that, and otherwise says if it may not be whole. */
export async function replyOrList(
  call: Call,
  request: HttpRequest,
  pager: () => Pager,
  intent: Intent,
): Promise<Output> {
  if (wantsPages(call.line.flags) && request.method !== "DELETE") {
    return (await import("./walk.ts")).walkPages(call, request, pager(), intent);
  }
  const reply = await sendFor(call, request, intent);

  function inspect(value: unknown, outlined: boolean): Meta | undefined {
    const page = readPage({ request, reply, value, outlined }, pager());
    if (!page) return unjoined(call, request, reply);
    const { more, next, guessed, items } = page;
    const count = outlined ? undefined : items.length;
    if (more === "no" || more === "unlikely" || (more === "maybe" && !pager().mayProbe))
      return { count, pagination: { complete: true } };
    if (!next && !outlined) return { count, pagination: { complete: false, unknown: more === "maybe" || undefined } };
    const isExact = more === "yes" && next && !guessed;
    const pagination = incomplete(call, request, isExact ? { turn: next, skip: 0, index: items.length } : undefined);
    return { count, pagination: more === "yes" ? pagination : { ...pagination, unknown: true } };
  }
  return { reply, inspect };
}

/** What can be said of a reply that could not be read as a list. It goes on only where a `Link` leads. */
export function unjoined(call: Call, request: HttpRequest, reply: Reply): Meta | undefined {
  if (!saysMore({ request, reply })) return undefined;
  const link = request.method === "GET" ? parseLinks(reply.headers.link).get("next") : undefined;
  const url = link === undefined ? undefined : linkTarget(link, reply.url);
  return { pagination: url ? incomplete(call, request, { turn: { url }, skip: 0, index: 0 }) : { complete: false } };
}

/** A list that goes on at `position`, or at a place that only walking it from the start can find. */
export function incomplete(call: Call, request: HttpRequest, position?: Position): Pagination {
  const turn = position?.skip ? undefined : position?.turn;
  const token = turn && "input" in turn && !turn.input.isNumber ? textOf(turn.value) : undefined;
  return {
    complete: false,
    next: call.session.secrets.redact(continuation(call, request, position)),
    next_token: token,
  };
}

const flag = (name: string, value: string) => ({
  raw: value.startsWith("-") ? [`--${name}=${value}`] : [`--${name}`, value],
});
const INPUT_FLAGS = /^(params|params-file|json-body|body-file|from-file)/;

/** The command that goes on from a position: by its own flags if it can, else by the link, else by counting. */
export function continuation(call: Call, request: HttpRequest, position?: Position): string {
  const { line, session, command } = call;
  const globals = line.globalTokens.filter(({ name }) => !/^(skip-items|out|idempotency-key)$/.test(name));
  const again = (tokens: { raw: string[] }[], skip = 0, words = line) => {
    // --skip-items alone asks for every page.
    const stillWalks = wantsPages({ ...line.flags, "skip-items": undefined }) || skip > 0;
    const walks = !stillWalks && (!position || wantsPages(line.flags)) ? [{ raw: ["--all-pages"] }] : [];
    return commandLine(call, argvOf(words, [...tokens, ...(skip ? [flag("skip-items", `${skip}`)] : []), ...walks]));
  };
  const { turn, skip = 0, index = 0 } = position ?? {};
  const changes = turn && command.operation ? flagChanges(call, request, turn) : undefined;
  if (changes) {
    const kept = line.ownTokens.filter(({ name }) => !changes.has(targetOf(command, name)?.input.flag ?? ""));
    return again([...kept, ...[...changes].map(([name, value]) => flag(name, value)), ...globals], skip);
  }
  const base = session.knownEndpoint();
  const path = turn && "url" in turn && base && command.dryRun === "request" && pathUnder(base.url, turn.url);
  const hasOwnHeaders = line.ownTokens.some(({ name }) =>
    /^(header|cookie)$/.test(targetOf(command, name)?.input.parameter?.in ?? ""),
  );
  if (path && request.method === "GET" && !hasOwnHeaders && session.secrets.redact(path) === path) {
    return again(
      globals.filter(({ name }) => !INPUT_FLAGS.test(name)),
      skip,
      { ...line, head: ["request"], words: ["GET", path] },
    );
  }
  return again([...line.ownTokens, ...globals], index);
}

/** The flags that would make the command ask for that page, if it has them. */
function flagChanges({ command, session }: Call, request: HttpRequest, turn: Turn): Map<string, string> | undefined {
  let wanted: [place: string, name: string, value: string][];
  if ("input" in turn) wanted = [[turn.input.in, turn.input.name, textOf(turn.value)]];
  else {
    const [from, to] = [new URL(request.url), new URL(turn.url)];
    if (from.origin + from.pathname !== to.origin + to.pathname) return undefined;
    // A link may repeat a credential, which the next call will add by itself.
    wanted = [...to.searchParams]
      .filter(
        ([name, value]) => !from.searchParams.getAll(name).includes(value) && session.secrets.redact(value) === value,
      )
      .map(([name, value]) => ["query", name, value]);
  }
  const changes = new Map<string, string>();
  for (const [place, name, value] of wanted) {
    const exact = `${place}.${name}`;
    const known =
      inputsOf(command).find((input) => exactFlag(input) === exact)?.flag ?? (place === "body" ? exact : undefined);
    if (!known || changes.has(known)) return undefined;
    changes.set(known, value);
  }
  return changes.size ? changes : undefined;
}
