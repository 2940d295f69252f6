/** `--for-each`: runs one command for each item of a list, once every item has been checked. */
import type { LocalFiles, Session } from "../app/types.ts";
import { createHints } from "../argv/hints.ts";
import { type Line, toArgv } from "../argv/line.ts";
import { fillLine, hasPlaceholder, type Item } from "../argv/placeholders.ts";
import type { Routed } from "../argv/route.ts";
import { type ErrorReport, ReinsError, toError } from "../base/errors.ts";
import { isObject, tryParseJson } from "../base/json.ts";
import { createCall } from "../exec/call.ts";
import { confirm } from "../exec/confirm.ts";
import { parseInput, readText } from "../input/files.ts";
import { badFlag } from "../input/problems.ts";
import { type Embedding, runRouted } from "./embedded.ts";
import { createJobRunner, endRun } from "./runner.ts";

const FLAG = "--for-each";
const OWN_FLAGS = ["for-each", "concurrency", "only-failures"];
const EMBEDDING: Embedding = { by: FLAG, allowsFiles: true, flags: {} };

/** Resolves to the exit code. */
export async function runForEach(
  session: Session,
  { command, line }: Routed,
  path: string,
  files: LocalFiles,
): Promise<number> {
  const { forEach, concurrency, onlyFailures, ...flags } = line.flags;
  const template: Line = {
    ...line,
    flags,
    globalTokens: line.globalTokens.filter(({ name }) => !OWN_FLAGS.includes(name)),
  };
  checkTemplate(template);
  const items = parseItems(await readText(files, path, FLAG));
  const run = (filled: Line, more: Partial<Embedding>) =>
    runRouted(session, { command, line: filled }, toArgv(filled, [...filled.ownTokens, ...filled.globalTokens]), {
      ...EMBEDDING,
      ...more,
    });

  const questions: string[] = [];
  for (const item of items) {
    const filled = atItem(item, () => fillLine(template, item, command));
    const answer = await run(
      { ...filled, flags: { ...filled.flags, yes: flags.yes || flags.dryRun } },
      { checkOnly: true },
    );
    if (answer.ok) continue;
    if (answer.error.type !== "confirmation") throw itemError(item, answer.error);
    questions.push(answer.error.message.replace(/^This will |, so it needs --yes\.$/g, ""));
  }
  if (questions.length) {
    const call = createCall(session, command, {
      files,
      ownsTerminal: true,
      hints: createHints({ session, command, line }),
    });
    const count = questions.length === items.length ? `${items.length}` : `${questions.length} of ${items.length}`;
    await confirm(
      call,
      `run "${command.name}" for ${count} ${items.length === 1 ? "item" : "items"}. The first will ${questions[0]}`,
    );
    template.flags.yes = true;
  }

  const runner = createJobRunner(session, { concurrency, onlyFailures });
  let started = 0;
  for (const item of items) {
    const job = {
      line: item.line,
      run: (beforeWrite: () => Promise<void>) => run(fillLine(template, item, command), { beforeWrite }),
    };
    if (!(await runner.start(job, started === items.length - 1))) break;
    started++;
  }
  await runner.finish();
  const any = started < items.length;
  return endRun(runner.progress, { any, mayWrite: async () => any && command.effect !== "read" }, flags.dryRun);
}

function checkTemplate(template: Line): void {
  if (!hasPlaceholder(template)) {
    const hint = "Write {.} or {.a.b} as a whole argument or value. Build any longer text in the items first.";
    throw badFlag(
      "for-each",
      "would run the same command for every item, since nothing in it stands for the item.",
      hint,
    );
  }
  const shared = template.globalTokens.find(
    ({ name, value }) => /^(out|idempotency-key)$/.test(name) && !value?.startsWith("{."),
  );
  if (shared) throw badFlag(shared.name, "must differ for each item, so give it a placeholder such as {.id}.");
}

/** The items of a JSON array, an envelope that holds one, NDJSON, or plain lines. */
function parseItems(text: string): Item[] {
  const whole = tryParseJson(text);
  const data = isObject(whole) && whole.ok === true && "source" in whole ? whole.data : whole;
  if (Array.isArray(data)) return data.map((value, index) => ({ line: index + 1, value }));
  if (isObject(data)) return [{ line: 1, value: data }];

  const lines = text.split(/\r\n|\r|\n/).flatMap((value, index) => (value.trim() ? [{ line: index + 1, value }] : []));
  const first = lines[0]?.value ?? "";
  if (!/^\s*([[{]|".*"\s*$)/.test(first)) return lines.map((item) => ({ ...item, isTyped: true }));
  // A JSON array that is broken or cut off must not be taken for lines.
  if (tryParseJson(first) === undefined) parseInput(text, FLAG);
  return lines.map(({ line, value }) => ({ line, value: parseInput(value, `${FLAG}: line ${line}`) }));
}

function atItem<T>(item: Item, work: () => T): T {
  try {
    return work();
  } catch (thrown) {
    throw itemError(item, toError(thrown));
  }
}

const itemError = ({ line }: Item, { type, subtype, message, hint, params }: ErrorReport) =>
  new ReinsError(type, subtype, { message: `Item ${line}: ${message} Nothing was sent.`, hint, params, line });
