import { messageOf, ValidationError } from "../base/errors.ts";
import { didYouMean } from "../base/nearest.ts";
import { builtin, word } from "../builtins/builtin.ts";
import { hideCredentialsIn } from "../config/endpoint.ts";
import { listFolder, remove as removePath, statOf } from "../host/fs/files.ts";
import type { Host } from "../host/host.ts";
import { appsFolder, foldersOf, isAppName, type Registration, registrationStore } from "./registry.ts";

export const appNames = (host: Host): string[] =>
  listFolder(appsFolder(host)).filter((name) => isAppName(name) && statOf(registrationStore(host, name).path));

export const unknownApp = (host: Host, name: string): ValidationError =>
  new ValidationError({
    subtype: "unknown_app",
    message: `No app is registered as "${name}".${didYouMean(name, appNames(host))}`,
    hint: "reins list",
  });

export async function requireRegistration(host: Host, name: string): Promise<Registration> {
  const registration = isAppName(name) ? await registrationStore(host, name).read() : undefined;
  if (!registration) throw unknownApp(host, name);
  return registration;
}

export const listCommand = builtin({
  name: "list",
  summary: "List the registered apps",
  async run({ session: { host, secrets } }) {
    const entryFor = (name: string) =>
      requireRegistration(host, name).then(
        ({ baseUrl, source, gateway }) => {
          hideCredentialsIn([baseUrl, gateway, source], secrets);
          return { name, ...secrets.redact({ base_url: baseUrl, gateway, source }) };
        },
        (error) => ({ name, error: messageOf(error) }),
      );
    return { data: await Promise.all(appNames(host).map(entryFor)) };
  },
});

export const removeCommand = builtin({
  name: "remove",
  summary: "Remove a registered app, with its context, profiles, logins, launchers and skills",
  effect: "write",
  changesFiles: true,
  inputs: { name: word("The app") },
  async run({ session: { host } }, { name }) {
    if (!appNames(host).includes(name)) throw unknownApp(host, name);
    // The registration goes last, so that the command can be run again if a file could not be removed.
    const uninstalled = await (await import("./uninstall.ts")).uninstall(host, name);
    for (const folder of Object.values(foldersOf(host, name))) removePath(folder);
    return { data: { removed: name, ...uninstalled } };
  },
});
