/** Makes a new project. */

import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { gzipSync } from "node:zlib";
import { createTar } from "nanotar";
import { ValidationError } from "../../base/errors.ts";
import { kebab, shellLine } from "../../base/text.ts";
import { isAbsoluteUrl } from "../../base/url.ts";
import { namesFile } from "../../catalog/source.ts";
import { checkTypedUrl } from "../../config/endpoint.ts";
import { holdsCredential } from "../../config/signed-url.ts";
import { assemble } from "../../declare/assemble.ts";
import { readBytes, statOf } from "../../host/fs/files.ts";
import { ancestors } from "../../host/fs/paths.ts";
import { applyChanges, readTree } from "../../host/fs/tree.ts";
import type { Host } from "../../host/host.ts";
import { reinsRoot } from "../../host/process/modules.ts";
import { isAppName } from "../registry.ts";
import { buildSkills, type CompiledApp, compileApp, namesText } from "./contents.ts";
import { checkEmpty, type File, jsonText, packageIn, treeOf } from "./files.ts";
import { FIRST_VERSION, PLACEHOLDER_URL, projectFiles, sampleCommand, VENDORED } from "./templates.ts";

interface Wishes {
  dir: string;
  openapi?: string;
  name?: string;
  "base-url"?: string;
}

export async function initProject(host: Host, { dir, openapi, ...wishes }: Wishes): Promise<object> {
  const folder = resolve(host.cwd, dir);
  const name = wishes.name ?? kebab(basename(folder));
  if (!isAppName(name) || ["reins", "zod", "vitest", "typescript", "rolldown"].includes(name)) {
    const hint = "Choose another with --name: lower-case letters, digits and hyphens.";
    throw new ValidationError({ subtype: "invalid_name", message: `"${name}" cannot name the app.`, hint });
  }
  checkEmpty(folder);
  const typedUrl = wishes["base-url"] && checkTypedUrl(wishes["base-url"], "--base-url");
  const source =
    openapi && (isAbsoluteUrl(openapi) ? checkTypedUrl(openapi, "--openapi") && openapi : resolve(host.cwd, openapi));
  if ([typedUrl, source].some(holdsCredential)) {
    const message = "A URL with a credential in its query does not belong in a project's source.";
    throw new ValidationError({
      subtype: "holds_credential",
      message,
      hint: "Download the document, and name the file.",
    });
  }

  const appWith = (more: object) =>
    assemble(
      { name, openapi: source ? { source } : undefined, baseUrl: typedUrl, commands: sampleCommand(!!source), ...more },
      join(folder, "index.ts"),
    );
  const compiled = source ? await compileApp(appWith({}), host, false) : undefined;
  const meta = compiled?.catalog.meta;
  const document = source && compiled ? documentIn(source, compiled) : undefined;
  // A remote document's server is written down, so that a later version cannot send credentials elsewhere.
  const baseUrl = typedUrl ?? meta?.baseUrl ?? PLACEHOLDER_URL;
  const description = `Call ${meta?.api.title || `the ${name} API`} from the command line`;

  const files: File[] = [
    ...projectFiles({ name, description, baseUrl, source: document?.source }),
    ...(document?.files ?? []),
    ...(compiled ? [[namesFile(name), namesText(compiled.names)] satisfies File] : []),
    [VENDORED, packedReins()],
  ];
  const skill = await buildSkills(appWith({ description, baseUrl, version: FIRST_VERSION }), host, compiled?.catalog);
  await applyChanges(folder, new Map([...treeOf(files), ...skill]));
  return {
    name,
    path: folder,
    base_url: baseUrl === PLACEHOLDER_URL ? "Set baseUrl in src/index.ts." : baseUrl,
    next: `cd ${shellLine([dir])} && npm install && npm test && npm run build`,
  };
}

/** A local document is copied into the project, with the files that it refers to. */
function documentIn(source: string, { catalog }: CompiledApp): { source: string; files: File[] } {
  if (isAbsoluteUrl(source)) return { source, files: [] };
  const paths = catalog.meta.stamps.map(([path]) => path).filter((path) => statOf(path)?.isFile());
  const holdsAll = (folder: string) => paths.every((path) => ancestors(path).includes(folder));
  const top = ancestors(dirname(source)).find(holdsAll) ?? dirname(source);
  const inProject = (path: string) => ["openapi", ...relative(top, path).split(sep)].join("/");
  return { source: inProject(source), files: paths.map((path) => [inProject(path), readBytes(path)]) };
}

/** This copy of Reins as a tarball that npm installs as it is. A project that holds one works wherever it is cloned. */
function packedReins(): Buffer {
  const { scripts, allowScripts, ...about } = packageIn(reinsRoot());
  const isShipped = (path: string) => /^(LICENSE$|(dist|skills)(\/|$))/.test(path) && path !== "dist/bin/cache";
  const tree = new Map([...readTree(reinsRoot(), isShipped), ...treeOf([["package.json", jsonText(about)]])]);
  const entries = [...tree].map(([path, { content, executable }]) => ({
    name: `package/${path}`,
    data: content,
    attrs: { mode: executable ? "755" : "644" },
  }));
  return gzipSync(createTar(entries));
}
