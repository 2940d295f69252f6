import type { App } from "../app/types.ts";
import { ValidationError } from "../base/errors.ts";
import { COMPLETE, completionScript, SHELLS } from "../manual/shells.ts";
import type { TextOutput } from "../model/result.ts";
import { builtin, rest, word } from "./builtin.ts";
import { candidatesFor } from "./completion/candidates.ts";

const about = {
  name: "completion",
  summary: "Print a script that completes commands, flags and choices",
  description:
    'Load it when the shell starts. bash, and zsh after compinit: eval "$(APP completion SHELL)". ' +
    "fish: APP completion fish | source",
};

const candidates = builtin({
  ...about,
  standalone: true,
  inputs: { words: rest("The words typed so far, ending with the one to complete") },
  async run({ session }, { words }) {
    // An error would land in the middle of the line that is being typed.
    const lines = await candidatesFor(session, words).catch(() => []);
    if (lines.length) await session.host.stdout.write(`${lines.join("\n")}\n`);
    return { exitCode: 0 };
  },
});

function script(app: App, typed: string): TextOutput {
  const shell = SHELLS.find((known) => known === typed);
  if (shell) return { text: completionScript(shell, app) };
  throw new ValidationError({ message: `<shell> must be one of ${SHELLS.join(", ")}.` });
}

const completion = builtin({
  ...about,
  inputs: { shell: word("The shell", { enum: [...SHELLS] }) },
  // This keeps the scripts' own form out of help, and its words out of `shell`.
  forward: async ({ app }, first) =>
    first === COMPLETE ? candidates : builtin({ ...about, run: () => script(app, first) }),
  run: ({ session }, { shell }) => script(session.app, shell),
});

export const commands = [completion];
