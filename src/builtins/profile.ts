import { resolve } from "node:path";
import { contextStore } from "../app/context.ts";
import type { Call } from "../app/types.ts";
import { withEntry } from "../auth/oauth/store.ts";
import { readAuthority, readIdentity } from "../auth/pem.ts";
import { splitCommand } from "../auth/token-command.ts";
import { own } from "../base/json.ts";
import { checkStorable, checkTypedUrl } from "../config/endpoint.ts";
import { type ClientCertificate, PROFILE_NAME, type Profile, profileStore } from "../config/profiles.ts";
import { remove as removePath } from "../host/fs/files.ts";
import { originOf } from "../model/http.ts";
import { builtin, text, word } from "./builtin.ts";

/** A command's arguments may hold a secret, so only its program is shown. */
const showProfile = (name: string, { baseUrl, tokenCommand, clientCertificate, caCert }: Profile) => ({
  name,
  base_url: baseUrl,
  token_command: tokenCommand?.argv[0],
  client_cert: clientCertificate?.cert,
  client_key: clientCertificate?.key,
  ca_cert: caCert,
  sent_to: (tokenCommand ?? clientCertificate)?.origin,
});

const list = builtin({
  name: "profile list",
  summary: "List the profiles",
  async run({ session }) {
    const { profiles = {} } = (await profileStore(session.folders.state).read()) ?? {};
    return {
      data: Object.entries(profiles).map(([name, one]) => ({
        ...showProfile(name, one),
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

/** A flag that is absent keeps its stored value, and one that is empty clears it. */
type ProfileFlags = Partial<Record<"base-url" | "token-command" | "client-cert" | "client-key" | "ca-cert", string>>;

/** The absolute path that a flag gives, or else the stored one. */
function choosePath({ session }: Call, given: string | undefined, stored: string | undefined): string | undefined {
  if (given === undefined) return stored;
  return given ? resolve(session.host.cwd, given) : undefined;
}

async function changeCertificate(
  call: Call,
  flags: ProfileFlags,
  old: ClientCertificate | undefined,
  findOrigin: () => Promise<string>,
): Promise<ClientCertificate | undefined> {
  if (flags["client-cert"] === undefined && flags["client-key"] === undefined) return old;
  if (flags["client-cert"] === "") return undefined;
  const cert = choosePath(call, flags["client-cert"], old?.cert);
  const key = choosePath(call, flags["client-key"], old?.key);
  readIdentity({ setting: "--client-cert", path: cert }, { setting: "--client-key", path: key });
  return cert ? { cert, key, origin: await findOrigin() } : undefined;
}

async function changeProfile(call: Call, flags: ProfileFlags, old: Profile = {}): Promise<Profile> {
  const { "base-url": url, "token-command": command } = flags;
  const baseUrl = url === undefined ? old.baseUrl : checkTypedUrl(url, "--base-url");
  const findOrigin = async () => (baseUrl ? originOf(baseUrl) : usualOrigin(call));
  const unlessMoved = <T extends { origin: string }>(credential?: T) =>
    baseUrl && originOf(baseUrl) !== credential?.origin ? undefined : credential;

  let tokenCommand = command === undefined ? unlessMoved(old.tokenCommand) : undefined;
  if (command)
    tokenCommand = { argv: splitCommand(command), folder: call.session.host.cwd, origin: await findOrigin() };
  const clientCertificate = await changeCertificate(call, flags, unlessMoved(old.clientCertificate), findOrigin);
  const caCert = choosePath(call, flags["ca-cert"], old.caCert);
  if (flags["ca-cert"]) readAuthority({ setting: "--ca-cert", path: caCert });
  return { baseUrl, tokenCommand, clientCertificate, caCert };
}

const set = builtin({
  name: "profile set",
  summary: "Make or change a profile: another server or account, chosen with --profile",
  description:
    "A setting that is not given stays, and an empty value clears a command or a file. A token command and a client certificate do not follow the profile to another origin.",
  effect: "write",
  // It names a program to run, which is more than a caller without a shell may do.
  standalone: true,
  inputs: {
    name: word("What to call it: lower-case letters, digits, - and _", { pattern: PROFILE_NAME }),
    "base-url": text("Where its API is"),
    "token-command": text("A command that prints its token. It is run without a shell"),
    "client-cert": text("The PEM file of its client certificate"),
    "client-key": text("The PEM file of that certificate's key"),
    "ca-cert": text("The PEM file of a private authority that signed the API's certificate"),
  },
  async run(call, { name, ...flags }) {
    const store = profileStore(call.session.folders.state);
    const change = (profiles?: Record<string, Profile>) => changeProfile(call, flags, own(profiles, name));
    if (call.options.dryRun)
      return { data: { dry_run: true, ...showProfile(name, await change((await store.read())?.profiles)) } };
    const { profiles } = await store.update(async (before) => ({
      profiles: withEntry(before?.profiles, name, await change(before?.profiles)),
    }));
    return { data: showProfile(name, profiles[name] ?? {}) };
  },
});

const remove = builtin({
  name: "profile remove",
  summary: "Remove a profile, with its stored login and context",
  effect: "write",
  changesFiles: true,
  inputs: { name: word("The profile") },
  async run({ session }, { name }) {
    const removed = await session.withProfile(name);
    for (const path of [...Object.values(removed.credentials.setting.files), contextStore(removed).path])
      removePath(path);
    await profileStore(session.folders.state).update((before) => ({ profiles: withEntry(before?.profiles, name) }));
    return { data: { removed: name } };
  },
});

export const commands = [list, set, remove];
