import type { Call } from "../app/types.ts";
import { ValidationError } from "../base/errors.ts";
import { kebab, stripControlChars } from "../base/text.ts";
import { addNotice } from "../exec/call.ts";
import { readText } from "../input/files.ts";
import { badFlag } from "../input/problems.ts";
import type { Locate } from "../script/call.ts";
import { LIMITS } from "../script/protocol.ts";
import { builtin, integer, optionalWord, text } from "./builtin.ts";

/** These would mean the wrong thing if every call shared them. */
const PER_CALL = ["allPages", "maxItems", "maxPages", "skipItems", "idempotencyKey"] as const;

/** The `run-script` command. `locateIn` says which app each call of a script goes to. */
export const scriptCommand = (locateIn: (call: Call) => Locate) =>
  builtin({
    name: "run-script",
    summary: "Run JavaScript or TypeScript that makes many calls, in a sandbox",
    description:
      'The script has top-level await and return, and await call("command words", { name: value }, { allPages, maxItems, yes }), ' +
      "sleep(ms) and console.log. What it returns is the result. Large integers are BigInt. A delete needs its own yes. " +
      `--dry-run lets reads through and stops at the first write. It has ${LIMITS.seconds} seconds, or --max-time.`,
    standalone: true,
    inputs: {
      file: optionalWord("The script's file, or - for stdin"),
      eval: text("The script itself, in place of a file"),
      "max-calls": integer("The most calls that it may make", { default: LIMITS.calls, minimum: 1, maximum: 100_000 }),
    },
    async run(call, { file, eval: inline, "max-calls": maxCalls }) {
      const misplaced = PER_CALL.find((name) => call.options[name] !== undefined);
      if (misplaced)
        throw badFlag(kebab(misplaced), "does not apply to a whole script. Give each call its own options.");
      const code = await readCode(call, file, inline);
      const { header, trace, dryRun, maxTime, context, noValidate, pageConcurrency, readOnly, signal } = call.options;
      const options = { header, trace, dryRun, maxTime, context, noValidate, pageConcurrency, readOnly, signal };
      const { runScript } = await import("../script/run.ts");
      const { data, isPreview, notices, hasWritten } = await runScript(code, {
        locate: locateIn(call),
        // As in a batch, each call confirms itself.
        options: { ...options, yes: true },
        maxCalls,
        log: (line) => writeLog(call, line),
      });
      for (const notice of notices) addNotice(call, notice);
      call.log.wrote = hasWritten;
      if (isPreview) call.log.preview = Object(data);
      return { data };
    },
  });

async function readCode({ files, session }: Call, file?: string, inline?: string): Promise<string> {
  const hint = `${session.app.bin} run-script --help`;
  if ((file === undefined) === (inline === undefined)) {
    throw new ValidationError({
      message: "Give the script in one way: as a file, as - for stdin, or with --eval.",
      hint,
    });
  }
  const code = inline ?? (await readText(files, `${file}`, "<file>"));
  if (!code.trim()) throw new ValidationError({ subtype: "empty_input", message: "The script is empty.", hint });
  return code;
}

/** A log that nobody reads any more does not stop the script. */
async function writeLog({ session: { host, secrets } }: Call, line: string): Promise<void> {
  const shown = secrets.redact(line);
  await Promise.resolve(host.stderr.write(`${host.stderr.isTerminal ? stripControlChars(shown) : shown}\n`)).catch(
    () => {},
  );
}

export const commands = [
  scriptCommand(({ session }) => async (words) => ({ session, words })),
];
