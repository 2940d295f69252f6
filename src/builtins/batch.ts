import { encodingOf } from "../host/text.ts";
import { type ReinsError, ValidationError } from "../model/errors.ts";
import { isNumber, isObject, parseJson, stringifyJson, whyNotJson } from "../model/json.ts";
import { linesOf } from "../model/lines.ts";
import { gathering } from "../output/gathering.ts";
import type { Embedding } from "../run/call.ts";
import { type Answer, failed, runEmbedded } from "../run/embedded.ts";
import { openInput } from "../run/input/files.ts";
import { badFlag } from "../run/input/tokens.ts";
import { builtin, integer, requiredText } from "./builtin.ts";

/** These would mean the wrong thing if every line shared them. */
const PER_LINE = ["out", "idempotency-key", "params-file", "body-file"] as const;

const batch = builtin({
  name: "batch",
  summary: "Run many commands in one process",
  description:
    'Reads one {"argv":[…]} a line, and prints {"line","ok","data"|"error"} for each, in order. A sound line that failed ' +
    "is printed with its argv, so it can be fed in again. Global flags apply to every line, but each needs its own --yes.",
  standalone: true,
  inputs: {
    "input-file": requiredText("A file of lines, or - for stdin"),
    concurrency: integer("How many lines run at once", { default: 1, minimum: 1, maximum: 64 }),
  },
  async run(call, { "input-file": file, concurrency }) {
    const { yes, ...shared } = call.line.flags;
    const misplaced = PER_LINE.find((name) => name in shared);
    if (misplaced) throw badFlag(misplaced, "belongs in a line's own argv.");
    const { session } = call;
    const out = gathering(session.host.stdout);
    const context = call.line.ownTokens
      .filter(({ name }) => name !== "input-file" && name !== "concurrency")
      .flatMap(({ raw }) => raw);
    let [number, lastRead, exitCode] = [0, 0, 0];

    // Whoever goes on after a kill must know of every write that was sent, so from the first one nothing is held back.
    let hasWritten = false;
    const embedding: Embedding = {
      by: "batch",
      localFiles: true,
      beforeWrite() {
        hasWritten = true;
        return out.flush();
      },
    };
    const run = (argv: string[] | ReinsError) =>
      Array.isArray(argv) ? runEmbedded(session, [...context, ...argv], embedding, shared) : failed(argv, session);

    async function print(line: number, running: Answer | Promise<Answer>, before?: Promise<void>): Promise<void> {
      if (before) await before;
      const answer = await running;
      if (!answer.ok) exitCode ||= answer.exitCode;
      const added = out.add(`${lineFor(line, answer)}\n`);
      await (hasWritten || line === lastRead ? out.flush() : added);
    }

    // Each line prints once it and all before it have ended. The queue bounds both the work and the memory.
    const queue: Promise<void>[] = [];
    for await (const lines of linesOf(openInput(call, file, "--input-file"), encodingOf)) {
      lastRead = number + lines.length;
      for (const text of lines) {
        const line = ++number;
        if (!text.trim()) continue;
        if (queue.length >= concurrency) await queue.shift();
        const printed = print(line, run(argvIn(text)), queue.at(-1));
        printed.catch(() => {}); // It is awaited in its turn.
        queue.push(printed);
      }
    }
    await queue.at(-1);
    await out.flush();
    return { exitCode };
  },
});

/** A line's arguments, or what is wrong with it. */
function argvIn(text: string): string[] | ReinsError {
  let value: unknown;
  try {
    value = parseJson(text);
  } catch (thrown) {
    return badLine(whyNotJson(thrown));
  }
  const argv = isObject(value) && value.argv;
  if (!Array.isArray(argv) || !argv.length) return badLine('it has no "argv" list');
  const isText = argv.every((word) => typeof word === "string" || isNumber(word));
  return isText ? argv.map(String) : badLine('"argv" may hold only strings');
}

const badLine = (why: string) =>
  new ValidationError({
    subtype: "invalid_line",
    message: `The line must be JSON like {"argv":["word","--flag","value"]}: ${why}.`,
  });

function lineFor(line: number, answer: Answer): string {
  if (!answer.ok) return stringifyJson({ line, ok: false, error: answer.error, argv: answer.argv });
  return `{"line":${line},"ok":true,"data":${answer.json}${answer.notice ? `,"notice":${stringifyJson(answer.notice)}` : ""}}`;
}

export const commands = [batch];
