import { encodingOf } from "../host/text.ts";
import { exitCodeOf, messageOf, ValidationError } from "../model/errors.ts";
import { isNumber, isObject, parseJson, stringifyJson } from "../model/json.ts";
import { linesOf } from "../model/lines.ts";
import { reportOf } from "../output/report.ts";
import type { Call } from "../run/call.ts";
import { type Answer, runEmbedded } from "../run/embedded.ts";
import { openInput } from "../run/input/files.ts";
import type { Flags } from "../run/input/flags.ts";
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
    const { stdout } = call.session.host;
    let [number, exitCode] = [0, 0];

    // Each line prints once it and all before it have ended. The queue bounds both the work and the memory.
    const queue: Promise<void>[] = [];
    let printed: Promise<void> = Promise.resolve();
    for await (const lines of linesOf(openInput(call, file, "--input-file"), encodingOf)) {
      for (const text of lines) {
        const line = ++number;
        if (!text.trim()) continue;
        if (queue.length >= concurrency) await queue.shift();
        const running = runLine(call, text, shared);
        printed = printed.then(async () => {
          const answer = await running;
          if (!answer.ok) exitCode ||= answer.exitCode;
          await stdout.write(`${lineFor(line, answer)}\n`);
        });
        printed.catch(() => {}); // It is awaited in its turn.
        queue.push(printed);
      }
    }
    await printed;
    return { exitCode };
  },
});

async function runLine({ session, line }: Call, text: string, shared: Flags): Promise<Answer> {
  let argv: string[];
  try {
    argv = argvIn(text);
  } catch (thrown) {
    const message = `The line must be JSON like {"argv":["word","--flag","value"]}: ${messageOf(thrown).replace(/, (\.\.\.)?".*/s, "")}.`;
    const error = new ValidationError({ subtype: "invalid_line", message });
    return {
      ok: false,
      error: reportOf(error, session.secrets),
      exitCode: exitCodeOf(error, session.app.exitCodes),
    };
  }
  const context = line.ownTokens
    .filter(({ name }) => name !== "input-file" && name !== "concurrency")
    .flatMap(({ raw }) => raw);
  return runEmbedded(session, [...context, ...argv], { by: "batch", localFiles: true }, shared);
}

function argvIn(text: string): string[] {
  const value = parseJson(text);
  const argv = isObject(value) && value.argv;
  if (!Array.isArray(argv) || !argv.length) throw new Error('it has no "argv" list');
  if (!argv.every((word) => typeof word === "string" || isNumber(word)))
    throw new Error('"argv" may hold only strings');
  return argv.map(String);
}

function lineFor(line: number, answer: Answer): string {
  if (!answer.ok) return stringifyJson({ line, ok: false, error: answer.error, argv: answer.argv });
  return `{"line":${line},"ok":true,"data":${answer.json}${answer.notice ? `,"notice":${stringifyJson(answer.notice)}` : ""}}`;
}

export const commands = [batch];
