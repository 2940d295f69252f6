import { join } from "node:path";
import { ConfigError } from "../base/errors.ts";
import { isObject, own, valueAt } from "../base/json.ts";
import { joinNames } from "../base/nearest.ts";
import { type Stored, stored } from "../host/fs/stored.ts";

/** A profile's name is part of file names, and some file systems ignore case. */
export const PROFILE_NAME = "^[a-z0-9][a-z0-9_-]{0,47}$";

export interface TokenCommand {
  argv: string[];
  /** Where it runs: the folder in which it was set. */
  folder: string;
  /** The only origin that gets its token. */
  origin: string;
}

/** The absolute paths of PEM files. Without `key`, the key is in the certificate's file. */
export interface ClientCertificate {
  cert: string;
  key?: string;
  /** The only origin that is shown it. */
  origin: string;
}

export interface Profile {
  baseUrl?: string;
  tokenCommand?: TokenCommand;
  clientCertificate?: ClientCertificate;
  /** The absolute path of a private authority's PEM file. */
  caCert?: string;
}

export type NamedProfile = Profile & { name: string };

const isProfile = (value: unknown) =>
  isObject(value) &&
  (!value.tokenCommand || Array.isArray(valueAt(value, ["tokenCommand", "argv"]))) &&
  (!value.clientCertificate || typeof valueAt(value, ["clientCertificate", "cert"]) === "string") &&
  typeof (value.caCert ?? "") === "string";

export const profileStore = (state: string): Stored<{ profiles: Record<string, Profile> }> =>
  stored(
    join(state, "profiles.json"),
    1,
    ({ profiles }) => isObject(profiles) && Object.values(profiles).every(isProfile),
  );

export async function findProfile(state: string, name: string, hint: string): Promise<NamedProfile> {
  const { profiles = {} } = (await profileStore(state).read()) ?? {};
  const profile = own(profiles, name);
  if (profile) return { ...profile, name };
  const names = Object.keys(profiles);
  throw new ConfigError({
    subtype: "unknown_profile",
    message: `There is no profile "${name}".${names.length ? ` The profiles are: ${joinNames(names)}.` : ""}`,
    hint,
  });
}
