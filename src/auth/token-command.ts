import { AuthenticationError, messageOf, ValidationError } from "../base/errors.ts";
import { isStoredFor } from "../config/endpoint.ts";
import type { TokenCommand } from "../config/profiles.ts";
import { statOf } from "../host/fs/files.ts";
import { runForOutput } from "../host/process/program.ts";
import { type AuthContext, type CredentialSource, checkedToken } from "./sources.ts";

const TIME_LIMIT_MS = 60_000;

/** Splits a command into words. Quotes group them, and no other character means anything. */
export function splitCommand(text: string): string[] {
  const word = /(?:[^\s'"]|'[^']*'|"[^"]*")+/g;
  const words = text.match(word)?.map((one) => one.replace(/'([^']*)'|"([^"]*)"/g, "$1$2"));
  if (words?.[0] && !text.replace(word, "").trim()) return words;
  throw new ValidationError({
    message: "--token-command needs a program's name, and each quote in it must be closed.",
  });
}

/** The profile's token command, if the endpoint is the one that it was set up for. It runs once, and after a 401. */
export function fromCommand(setting: AuthContext): CredentialSource | undefined {
  const command = setting.profile?.tokenCommand;
  if (!command || !isStoredFor(command.origin, setting.endpoint())) return undefined;
  let latest: Promise<string> | undefined;
  const value = () => {
    latest ??= runTokenCommand(setting, command).catch((thrown) => {
      latest = undefined;
      throw thrown;
    });
    return latest;
  };
  return {
    kind: "either",
    source: "token_command",
    account: `profile ${setting.profile?.name}`,
    value,
    async renew(rejected) {
      const asked = latest;
      if ((await asked) === rejected && latest === asked) latest = undefined;
      return value();
    },
  };
}

/** The first line that the command prints, as password managers put the secret there. */
async function runTokenCommand({ host, secrets, profile, bin }: AuthContext, command: TokenCommand): Promise<string> {
  // Not in the working folder, where a relative name could find someone else's program.
  const cwd = statOf(command.folder) ? command.folder : host.home;
  try {
    const output = await runForOutput(command.argv, { cwd, env: host.env, timeout: TIME_LIMIT_MS });
    return checkedToken(output.trim().split("\n", 1)[0] ?? "", "its output", secrets);
  } catch (thrown) {
    throw new AuthenticationError({
      subtype: "token_command_failed",
      message: `The token command of profile "${profile?.name}" (${command.argv[0]}) failed: ${messageOf(thrown)}`,
      hint: `Run it yourself to see why, or replace it: ${bin} profile set ${profile?.name} --token-command COMMAND`,
      cause: thrown,
    });
  }
}
