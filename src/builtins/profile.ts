import { contextStore } from "../app/context.ts";
import type { Call } from "../app/types.ts";
import { withEntry } from "../auth/oauth/store.ts";
import { splitCommand } from "../auth/token-command.ts";
import { own } from "../base/json.ts";
import { checkStorable, checkTypedUrl } from "../config/endpoint.ts";
import { PROFILE_NAME, type Profile, profileStore } from "../config/profiles.ts";
import { remove as removePath } from "../host/fs/files.ts";
import { originOf } from "../model/http.ts";
import { builtin, text, word } from "./builtin.ts";

/** A command's arguments may hold a secret, so only its program is shown. */
const shown = (name: string, { baseUrl, tokenCommand }: Profile) => ({
  name,
  base_url: baseUrl,
  token_command: tokenCommand?.argv[0],
  sent_to: tokenCommand?.origin,
});

const list = builtin({
  name: "profile list",
  summary: "List the profiles",
  async run({ session }) {
    const { profiles = {} } = (await profileStore(session.folders.state).read()) ?? {};
    return {
      data: Object.entries(profiles).map(([name, one]) => ({
        ...shown(name, one),
        active: name === session.profile?.name,
      })),
    };
  },
});

/** Where a profile with no base URL of its own sends its calls. */
async function usualOrigin({ session }: Call): Promise<string> {
  const endpoint = await session.endpoint();
  const usual = endpoint.source === "profile" ? (session.app.endpoint ?? endpoint) : endpoint;
  checkStorable(usual, session.variables);
  return originOf(usual.url);
}

const set = builtin({
  name: "profile set",
  summary: "Make or change a profile: another server or account, chosen with --profile",
  description: "A setting that is not given stays, except that a token command does not follow to another origin.",
  effect: "write",
  // It names a program to run, which is more than a caller without a shell may do.
  standalone: true,
  inputs: {
    name: word("What to call it: lower-case letters, digits, - and _", { pattern: PROFILE_NAME }),
    "base-url": text("Where its API is"),
    "token-command": text("A command that prints its token. It is run without a shell"),
  },
  async run(call, { name, "base-url": url, "token-command": command }) {
    const { folders, host } = call.session;
    const typedUrl = url === undefined ? undefined : checkTypedUrl(url, "--base-url");
    const argv = command === undefined ? undefined : splitCommand(command);
    async function changed(profiles: Record<string, Profile> = {}): Promise<Profile> {
      const old = own(profiles, name);
      const baseUrl = typedUrl ?? old?.baseUrl;
      if (argv)
        return {
          baseUrl,
          tokenCommand: { argv, folder: host.cwd, origin: baseUrl ? originOf(baseUrl) : await usualOrigin(call) },
        };
      const hasMoved = typedUrl && originOf(typedUrl) !== old?.tokenCommand?.origin;
      return { baseUrl, tokenCommand: hasMoved ? undefined : old?.tokenCommand };
    }
    const store = profileStore(folders.state);
    if (call.options.dryRun)
      return { data: { dry_run: true, ...shown(name, await changed((await store.read())?.profiles)) } };
    const { profiles } = await store.update(async (before) => ({
      profiles: withEntry(before?.profiles, name, await changed(before?.profiles)),
    }));
    return { data: shown(name, profiles[name] ?? {}) };
  },
});

const remove = builtin({
  name: "profile remove",
  summary: "Remove a profile, with its stored login and context",
  effect: "write",
  changesFiles: true,
  inputs: { name: word("The profile") },
  async run({ session }, { name }) {
    const its = await session.withProfile(name);
    for (const path of [...Object.values(its.credentials.setting.files), contextStore(its).path]) removePath(path);
    await profileStore(session.folders.state).update((before) => ({ profiles: withEntry(before?.profiles, name) }));
    return { data: { removed: name } };
  },
});

export const commands = [list, set, remove];
