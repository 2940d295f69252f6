/** Starts a built app. Except for this file and program.ts, this folder runs only on the machine that builds one. */
import { join } from "node:path";
import type { App } from "../../app/types.ts";
import type { DocumentSettings } from "../../catalog/source.ts";
import { runApp } from "../../cli/main.ts";
import { openBunFile, openFile } from "../../host/fs/files.ts";
import { cliFolders } from "../../host/fs/paths.ts";
import { processArguments, runAsProcess } from "../../host/process/process-host.ts";
import { type Registration, registeredApp } from "../registry.ts";
import type { Program } from "./program.ts";

/** The list of a build's commands that `reins diff` reads. */
export const SNAPSHOT_FILE = "commands.json";

/** The files of a built app, from its root. */
export const SHIPPED = {
  catalog: "lib/catalog.bin",
  names: "lib/names.json",
  overlay: "lib/overlay",
  snapshot: `lib/${SNAPSHOT_FILE}`,
  skills: "skills",
};

/** What a build knew about its app. It is written into the app's launchers. */
export interface Manifest {
  name: string;
  builtAt: number;
  /** The chunk that holds an app that was declared. */
  program?: string;
  /** For an app that was registered. */
  registration?: Omit<Registration, "source" | "overlay">;
  /** It names the document and the overlay only where they are URLs. */
  document?: { source?: string; overlay?: string; shipsOverlay?: boolean };
}

export interface Start {
  root: string;
  readOnly: boolean;
  /** The executable's path, if the app's files are inside one. */
  executable?: string;
  program?: Program;
}

export async function runShipped(manifest: Manifest, start: Start): Promise<void> {
  const { name, registration } = manifest;
  const run = (app: App, argv: readonly string[]) =>
    runAsProcess((host) => runApp(asShipped(app, manifest, start), argv, host));
  if (registration) {
    const app = registeredApp(name, { ...registration, source: "" }, { bin: name });
    return run({ ...app, folders: ({ dirs }) => cliFolders(dirs, name) }, processArguments());
  }
  if (!start.program) return;
  const { runProgram } = await import("./program.ts");
  return runProgram(start.program, start.executable ?? join(start.root, "lib", "app.cjs"), processArguments(), run);
}

function asShipped(app: App, manifest: Manifest, start: Start): App {
  const mode = start.readOnly && { readOnly: true, bin: `${app.bin}-ro` };
  const files = app.name === manifest.name && {
    document: documentSettings(manifest, start),
    // Its skills can only be read. `skills gen` must not write into an install.
    skillsDir: undefined,
    shippedSkills: join(start.root, SHIPPED.skills),
  };
  return { ...app, ...mode, ...files };
}

function documentSettings({ document, builtAt }: Manifest, { root, executable }: Start): DocumentSettings | undefined {
  if (!document) return undefined;
  return {
    source: document.source,
    overlay: document.shipsOverlay ? join(root, SHIPPED.overlay) : document.overlay,
    names: join(root, SHIPPED.names),
    pinned: true,
    edition: builtAt,
    prebuilt() {
      const file = (executable ? openBunFile : openFile)(join(root, SHIPPED.catalog));
      // The file's own modification time is that of the install.
      return file && { ...file, modified: builtAt };
    },
  };
}
