/** Gathers all that a build holds, whether it becomes a package or an executable. Nothing is written here. */
import { join } from "node:path";
import { isRemote } from "../../app/document.ts";
import type { App } from "../../app/types.ts";
import { ValidationError } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import { type DocumentSettings, nameMapAt } from "../../catalog/source.ts";
import { holdsCredential } from "../../config/endpoint.ts";
import { readBytes } from "../../host/fs/files.ts";
import type { Tree } from "../../host/fs/tree.ts";
import type { Host } from "../../host/host.ts";
import { digestOf } from "../../manual/markers.ts";
import type { Compiled } from "../../openapi/compile.ts";
import { requireRegistration } from "../apps.ts";
import { snapshotText, takeSnapshot } from "../diff/snapshot.ts";
import { isEntry, readEntry } from "../entry.ts";
import { registeredApp } from "../registry.ts";
import type { Bundle } from "./bundle.ts";
import { checkCuration } from "./checks.ts";
import { buildSkills, checkUsage, compileApp, namesText } from "./contents.ts";
import { type File, treeOf } from "./files.ts";
import { type SortedOperations, shippedEffects, sortOperations, withoutDropped } from "./hidden.ts";
import { type About, describeApp, runtimeFiles } from "./package.ts";
import { type Manifest, SHIPPED } from "./shipped.ts";

/** An app to build. One that was registered has a `registration`, and one that was declared has a `bundle` and a `root`. */
export interface Subject {
  app: App;
  registration?: Manifest["registration"];
  bundle?: Bundle;
  /** Its project's folder. */
  root?: string;
  /** Its project's package.json. */
  project: JsonObject;
}

interface BuiltDocument {
  /** The document as its author sees it, with its hidden operations and its problems. */
  compiled: Compiled;
  operations: SortedOperations;
  /** The catalog that is shipped. */
  catalog: Catalog;
  settings: NonNullable<Manifest["document"]>;
  files: File[];
}

export interface Build extends Subject {
  about: About;
  manifest: Manifest;
  document?: BuiltDocument;
  snapshot: string;
  /** The files that the app needs to run. */
  tree: Tree;
}

/** `source` is a registered app's name or an entry's path. `out` may hold an earlier build. */
export async function gatherBuild(host: Host, source: string, out: string): Promise<Build> {
  const subject: Subject = isEntry(source) ? await readEntry(source, host) : await readRegistered(host, source, out);
  const { bundle, registration, project } = subject;
  const document = subject.app.document && (await buildDocument(host, subject, subject.app.document));
  const stated = subject.app.effects;
  const effects = document && stated ? shippedEffects(stated, document.operations) : stated;
  const app = { ...subject.app, effects };
  await checkUsage(app, host, document?.catalog);
  const about = describeApp(app, project, document?.catalog.meta.api);
  const chunk = bundle && `app-${digestOf(bundle.code)}.cjs`;
  const snapshot = snapshotText(takeSnapshot(app, document?.catalog, about.version));
  const files: File[] = [...runtimeFiles(), ...(document?.files ?? []), [SHIPPED.snapshot, snapshot]];
  if (bundle) files.push([`lib/${chunk}`, bundle.code]);
  const manifest = {
    name: app.name,
    builtAt: Date.now(),
    program: chunk && `./${chunk}`,
    registration: registration && { ...registration, effects },
    document: document?.settings,
  };
  const tree = new Map([...treeOf(files), ...(await buildSkills(app, host, document?.catalog))]);
  return { ...subject, about, manifest, document, snapshot, tree };
}

async function readRegistered(host: Host, name: string, out: string): Promise<Subject> {
  const { source, overlay, ...registration } = await requireRegistration(host, name);
  if ([registration.baseUrl, registration.tokenUrl, registration.gateway].some(holdsCredential)) {
    const message = `One of the URLs of ${name} has a credential in its query, which a build would hand to everyone.`;
    throw new ValidationError({ subtype: "holds_credential", message, hint: `Add ${name} again without it.` });
  }
  const app = registeredApp(name, { source, overlay, ...registration }, { bin: name });
  // The names of an earlier build are those that its users know.
  return { app: { ...app, document: { ...app.document, names: join(out, SHIPPED.names) } }, registration, project: {} };
}

async function buildDocument(host: Host, { app, bundle }: Subject, given: DocumentSettings): Promise<BuiltDocument> {
  const known = given.names ? (await nameMapAt(given.names).read())?.names : undefined;
  const { compiled, catalog, names } = await compileApp(app, host, {
    portable: true,
    revise(whole) {
      checkCuration(app, whole, known);
      return withoutDropped(whole, sortOperations(whole, bundle?.code), !!shippedSettings(given, whole).source);
    },
  });
  const settings = shippedSettings(given, compiled);
  const files: File[] = [
    [SHIPPED.catalog, catalog.file.read(0, catalog.file.size)],
    [SHIPPED.names, namesText(names)],
  ];
  if (settings.shipsOverlay && given.overlay) files.push([SHIPPED.overlay, readBytes(given.overlay)]);
  return { compiled, operations: sortOperations(compiled, bundle?.code), catalog, settings, files };
}

/**
 * A built app refreshes its document only if anyone may know where that is, and may read its overlay. An overlay that
 * hides operations names them.
 */
function shippedSettings({ source, overlay }: DocumentSettings, { hidden }: Compiled): BuiltDocument["settings"] {
  if (!isRemote(source) || [source, overlay].some(holdsCredential)) return {};
  if (!overlay || isRemote(overlay)) return { source, overlay };
  return hidden.length ? {} : { source, shipsOverlay: true };
}
