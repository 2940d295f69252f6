/** Reads a snapshot from whatever `reins diff` is given: a document, an app or an earlier build. */
import { join, resolve } from "node:path";
import { gunzipSync } from "node:zlib";
import { unzipSync } from "fflate";
import type { App } from "../../app/types.ts";
import { decodeText } from "../../base/encoding.ts";
import { ConfigError, messageOf, ValidationError } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import { isAbsoluteUrl } from "../../base/url.ts";
import { nameMap } from "../../catalog/source.ts";
import { fileFault, readBytes, statOf, withTemporaryFolder } from "../../host/fs/files.ts";
import type { Host } from "../../host/host.ts";
import { moduleOf } from "../../model/command.ts";
import { appNames, requireRegistration } from "../apps.ts";
import { isEntry, readEntry } from "../entry.ts";
import { registeredApp } from "../registry.ts";
import { compileApp } from "../ship/contents.ts";
import { describeApp } from "../ship/package.ts";
import { SHIPPED, SNAPSHOT_FILE } from "../ship/shipped.ts";
import {
  findSnapshotText,
  isSnapshot,
  namesByOperation,
  parseSnapshot,
  type Snapshot,
  takeSnapshot,
} from "./snapshot.ts";

/** What applies where the source is a bare document. */
export interface DocumentOptions {
  overlay?: string;
  /** The document takes over this snapshot's names and context, as an app does when its document is replaced. */
  earlier?: Snapshot;
}

/** What an archive may expand to. A release's largest file is its executable, at about a tenth of this. */
const MAX_UNPACKED_BYTES = 1 << 30;

/** The first bytes of each kind of build, in hexadecimal, and how to get at the bytes that hold its snapshot. */
const BUILDS: { start: RegExp; unpack(bytes: Buffer): Buffer }[] = [
  { start: /^1f8b/, unpack: (bytes) => gunzipSync(bytes, { maxOutputLength: MAX_UNPACKED_BYTES }) },
  {
    start: /^504b0304/,
    unpack: (bytes) =>
      Buffer.concat(Object.values(unzipSync(bytes, { filter: (file) => file.originalSize < MAX_UNPACKED_BYTES }))),
  },
  // These are the executables of Linux, macOS and Windows.
  { start: /^(7f454c46|cffaedfe|4d5a)/, unpack: (bytes) => bytes },
];

export async function loadSnapshot(host: Host, source: string, options: DocumentOptions): Promise<Snapshot> {
  if (isAbsoluteUrl(source)) return readDocument(host, source, options);
  const path = resolve(host.cwd, source);
  const stats = statOf(path);
  // As in `reins build`, an app's name wins over a file's. `./NAME` names the file.
  if (appNames(host).includes(source))
    return readApp(host, registeredApp(source, await requireRegistration(host, source)));
  if (!stats) {
    const message = `${source} is not a file, a folder, a URL or a registered app.`;
    throw new ValidationError({ subtype: "no_such_file", message, hint: "reins diff --help" });
  }
  if (stats.isDirectory()) return readBuildFolder(path);
  if (isEntry(source)) {
    const { app, project } = await readEntry(source, host);
    return readApp(host, app, project);
  }
  return (stats.isFile() && readBuildFile(path)) || readDocument(host, path, options);
}

async function readApp(host: Host, app: App, project: JsonObject = {}): Promise<Snapshot> {
  const catalog = app.document && (await compileApp(app, host)).catalog;
  return takeSnapshot(app, catalog, describeApp(app, project, catalog?.meta.api).version);
}

/** A document is read as a new app in a folder of its own, so that nothing stored on this machine affects it. */
function readDocument(host: Host, source: string, { overlay, earlier }: DocumentOptions): Promise<Snapshot> {
  return withTemporaryFolder(async (folder) => {
    if (earlier) await nameMap(folder).write({ names: unmountedNames(earlier) });
    const app = registeredApp("reins-diff", {
      source,
      overlay: overlay && !isAbsoluteUrl(overlay) ? resolve(host.cwd, overlay) : overlay,
      context: earlier?.context ?? [],
    });
    return readApp(host, { ...app, folders: () => ({ state: folder, cache: folder }) });
  });
}

/** A name map holds names without the word that they are mounted under. */
function unmountedNames(snapshot: Snapshot): Record<string, string> {
  const unmount = (name: string) => (moduleOf(name) === snapshot.mount ? name.slice(snapshot.mount.length + 1) : name);
  return Object.fromEntries(Object.entries(namesByOperation(snapshot)).map(([key, name]) => [key, unmount(name)]));
}

const noSnapshot = (path: string) =>
  new ValidationError({
    subtype: "not_a_build",
    message: `${path} holds no list of commands. It is not a build, or an older Reins built it.`,
    hint: "Name the document or the entry that it was built from.",
  });

function readBuildFolder(folder: string): Snapshot {
  const file = [SHIPPED.snapshot, SNAPSHOT_FILE]
    .map((name) => join(folder, name))
    .find((path) => statOf(path)?.isFile());
  const snapshot = file && readBuildFile(file);
  if (!snapshot) throw noSnapshot(folder);
  return snapshot;
}

/** Returns `undefined` for a file that is neither a snapshot nor a build, and so may be a document. */
function readBuildFile(path: string): Snapshot | undefined {
  const bytes = attempt(path, () => readBytes(path), fileFault);
  const build = BUILDS.find(({ start }) => start.test(bytes.toString("hex", 0, 4)));
  if (!build) return isSnapshot(bytes) ? parseSnapshot(decodeText(bytes), path) : undefined;
  const text = findSnapshotText(attempt(path, () => build.unpack(bytes), messageOf));
  if (!text) throw noSnapshot(path);
  return parseSnapshot(text, path);
}

function attempt(path: string, read: () => Buffer, explain: (error: unknown) => string): Buffer {
  try {
    return read();
  } catch (error) {
    throw new ConfigError({
      subtype: "unreadable_file",
      message: `${path} cannot be read: ${explain(error)}.`,
      cause: error,
    });
  }
}
