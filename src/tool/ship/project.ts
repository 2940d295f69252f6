/** Makes a new project. */

import { basename, dirname, join, relative, resolve, sep } from "node:path";
import type { App } from "../../app/types.ts";
import { ValidationError } from "../../base/errors.ts";
import { kebab, shellLine } from "../../base/text.ts";
import { isAbsoluteUrl } from "../../base/url.ts";
import { namesFile } from "../../catalog/source.ts";
import { checkTypedUrl, holdsCredential } from "../../config/endpoint.ts";
import { assemble } from "../../declare/assemble.ts";
import { readBytes, statOf } from "../../host/fs/files.ts";
import { ancestors, reinsRoot } from "../../host/fs/paths.ts";
import { applyChangesTogether, readTree } from "../../host/fs/tree.ts";
import type { Host } from "../../host/host.ts";
import { isAppName } from "../registry.ts";
import { checkCuration } from "./checks.ts";
import { buildSkills, checkUsage, compileApp, namesText } from "./contents.ts";
import { checkEmpty, type File, jsonText, packageIn, treeOf } from "./files.ts";
import { tarball } from "./release.ts";
import {
  type DocumentPaths,
  FIRST_VERSION,
  PLACEHOLDER_URL,
  projectFiles,
  sampleCommand,
  TYPES_FILE,
  VENDORED,
} from "./templates.ts";

interface InitOptions {
  dir: string;
  openapi?: string;
  overlay?: string;
  name?: string;
  "base-url"?: string;
}

/** npm refuses to install a package into a project of the same name. */
const DEPENDENCIES = ["reins", "zod", "vitest", "typescript", "rolldown", "bun"];

export async function initProject(host: Host, options: InitOptions): Promise<object> {
  const folder = resolve(host.cwd, options.dir);
  const name = checkName(options.name ?? kebab(basename(folder)));
  checkEmpty(folder);
  const typedUrl = options["base-url"] && refuseCredential(checkTypedUrl(options["base-url"], "--base-url"));
  const openapi = locateDocument(host, options);

  const appWith = (more: object) =>
    assemble(
      { name, openapi, baseUrl: typedUrl, commands: sampleCommand(!!openapi), ...more },
      join(folder, "index.ts"),
    );
  const document = openapi && (await readDocument(host, appWith({}), openapi));
  const meta = document?.catalog.meta;
  // A remote document's server is written down, so that a later version cannot send credentials elsewhere.
  const baseUrl = typedUrl ?? meta?.baseUrl ?? PLACEHOLDER_URL;
  const description = `Call ${meta?.api.title.replace(/\.$/, "") || `the ${name} API`} from the command line`;

  const files: File[] = [
    ...projectFiles({ name, description, baseUrl, openapi: document?.inProject }),
    ...(document?.files ?? []),
    [VENDORED, packReins()],
  ];
  const skill = await buildSkills(appWith({ description, baseUrl, version: FIRST_VERSION }), host, document?.catalog);
  await applyChangesTogether(folder, new Map([...treeOf(files), ...skill]));
  return {
    name,
    path: folder,
    base_url: baseUrl === PLACEHOLDER_URL ? "Set baseUrl in src/index.ts." : baseUrl,
    next: `cd ${shellLine([options.dir])} && npm install && npm test && npm run build`,
  };
}

function checkName(name: string): string {
  if (isAppName(name) && !DEPENDENCIES.includes(name)) return name;
  const hint = "Choose another with --name: lower-case letters, digits and hyphens.";
  throw new ValidationError({ subtype: "invalid_name", message: `"${name}" cannot name the app.`, hint });
}

function refuseCredential(url: string): string {
  if (!holdsCredential(url)) return url;
  throw new ValidationError({
    subtype: "holds_credential",
    message: "A URL with a credential in its query does not belong in a project's source.",
    hint: "Download the document, and name the file.",
  });
}

/** Returns the document and its overlay as absolute paths or URLs. */
function locateDocument(host: Host, { openapi, overlay }: InitOptions): DocumentPaths | undefined {
  function locate(given: string, flag: string): string {
    if (!isAbsoluteUrl(given)) return resolve(host.cwd, given);
    checkTypedUrl(given, flag);
    return refuseCredential(given);
  }
  if (openapi) return { source: locate(openapi, "--openapi"), overlay: overlay && locate(overlay, "--overlay") };
  if (overlay === undefined) return undefined;
  throw new ValidationError({
    subtype: "missing_flag",
    message: "--overlay needs --openapi, the document that it changes.",
  });
}

/** Compiles the document, and lists what the project holds of it: the name map, the types, and a copy of each local file. */
async function readDocument(host: Host, app: App, { source, overlay }: DocumentPaths) {
  const { compiled, catalog, names } = await compileApp(app, host);
  checkCuration(app, compiled);
  await checkUsage(app, host, catalog);
  const paths = catalog.meta.stamps.map(([path]) => path).filter((path) => path !== overlay && statOf(path)?.isFile());
  // The files that a document refers to keep their places relative to it.
  const holdsAll = (folder: string) => paths.every((path) => ancestors(path).includes(folder));
  const top = ancestors(dirname(source)).find(holdsAll) ?? dirname(source);
  const copyPath = (path: string) => ["openapi", ...relative(top, path).split(sep)].join("/");
  const files = paths.map((path): File => [copyPath(path), readBytes(path)]);
  const { generateTypes } = await import("../types/generate.ts");
  files.push([namesFile(app.name), namesText(names)], [TYPES_FILE, await generateTypes(compiled)]);
  const inProject: DocumentPaths = { source: isAbsoluteUrl(source) ? source : copyPath(source), overlay };
  if (overlay && !isAbsoluteUrl(overlay)) {
    inProject.overlay = /\.json$/i.test(overlay) ? "overlay.json" : "overlay.yaml";
    files.push([inProject.overlay, readBytes(overlay)]);
  }
  return { catalog, files, inProject };
}

/** Packs this copy of Reins as a tarball that npm installs as it is, so that the project works wherever it is cloned. */
function packReins(): Buffer {
  const { scripts, allowScripts, ...about } = packageIn(reinsRoot());
  const isShipped = (path: string) => /^(LICENSE$|(dist|skills)(\/|$))/.test(path) && path !== "dist/bin/cache";
  const files = [...readTree(reinsRoot(), isShipped), ...treeOf([["package.json", jsonText(about)]])];
  return tarball(new Map(files.map(([path, file]) => [`package/${path}`, file])));
}
