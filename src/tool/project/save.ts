/** `reins add --save`. */
import { dirname, relative, sep } from "node:path";
import { schemeSlots } from "../../auth/schemes.ts";
import { ValidationError } from "../../base/errors.ts";
import { isAbsoluteUrl } from "../../base/url.ts";
import { holdsCredential } from "../../config/endpoint.ts";
import { isInside } from "../../host/fs/text-file.ts";
import type { Notice } from "../../model/notice.ts";
import type { DraftApp } from "../add-options.ts";
import { listLoginOrigins } from "./exposure.ts";
import { checkEntry, ENTRY_FIELDS, findManifest, type ManifestEntry, readManifest, writeEntry } from "./manifest.ts";

export interface PreparedEntry {
  path: string;
  notice?: Notice;
  write(): Promise<void>;
}

/** Makes every check before the app is registered, so that a refusal changes nothing. */
export async function prepareEntry(draft: DraftApp): Promise<PreparedEntry> {
  const { session, asked, registration, rebuilt } = draft;
  const { name } = session.app;
  const path = findManifest(session.host);
  readManifest(path);

  const root = dirname(path);
  const toPortable = (where: string) => (isAbsoluteUrl(where) ? where : relative(root, where).replaceAll(sep, "/"));
  const places = [asked.source, asked.overlay].filter((where) => where !== undefined);
  const loginOrigins = listLoginOrigins(session, rebuilt.catalog.meta.api.schemes);
  const entry: ManifestEntry = {
    ...asked,
    source: toPortable(asked.source),
    overlay: asked.overlay && toPortable(asked.overlay),
    // `reins install` must be able to show where the API is without a download.
    baseUrl: places.some(isAbsoluteUrl) ? registration.baseUrl : asked.baseUrl,
    context: asked.context.length ? asked.context : undefined,
    loginOrigins: loginOrigins.length ? loginOrigins : undefined,
  };
  await refuseSecrets(draft, entry);
  checkEntry(path, name, entry);

  const outside = places.find((where) => !isAbsoluteUrl(where) && !isInside(root, where));
  const message = `${outside} is outside the project, so a teammate may not have it.`;
  return {
    path,
    notice: outside ? { type: "outside_project", message, hint: "Copy it in, and add the app again." } : undefined,
    write: () => writeEntry(path, name, entry),
  };
}

async function refuseSecrets({ session, rebuilt }: DraftApp, entry: ManifestEntry): Promise<void> {
  // This reads the app's variables, and so makes their values known as secrets.
  await session.credentials.account();
  const keyNames = schemeSlots(rebuilt.catalog.meta.api).flatMap((slot) => (slot.in === "query" ? slot.name : []));
  function holdsSecret(value: unknown): boolean {
    if (session.secrets.redact(value) !== value) return true;
    if (typeof value !== "string" || !isAbsoluteUrl(value)) return false;
    const { search, hash } = new URL(value);
    const pairs = `?${search.slice(1)}&${hash.slice(1)}`;
    return holdsCredential(pairs) || keyNames.some((key) => new URLSearchParams(pairs).has(key));
  }
  const field = ENTRY_FIELDS.find((name) => holdsSecret(entry[name]));
  if (!field) return;
  throw new ValidationError({
    subtype: "secret_in_manifest",
    message: `The app's ${field} holds a secret, and reins.json is shared. Nothing was changed.`,
    hint: "Give the secret in a variable, or download the document into the project. Or add the app without --save.",
  });
}
