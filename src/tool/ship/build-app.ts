import { basename, dirname, join } from "node:path";
import type { App, Call } from "../../app/types.ts";
import { ValidationError } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import { shellLine } from "../../base/text.ts";
import { holdsCredential } from "../../config/signed-url.ts";
import { confirm } from "../../exec/confirm.ts";
import { statOf } from "../../host/fs/files.ts";
import { applyChanges, type Tree } from "../../host/fs/tree.ts";
import type { Host } from "../../host/host.ts";
import { digestOf } from "../../manual/markers.ts";
import { requireRegistration } from "../apps.ts";
import { isEntry, readEntry } from "../entry.ts";
import { registeredApp } from "../registry.ts";
import { buildSkills, compileApp, documentFiles, namesText, shippedDocument } from "./contents.ts";
import { compileExecutable, executablePath, findBun } from "./executable.ts";
import { checkEmpty, checkReachable, type File, treeOf } from "./files.ts";
import { isBuiltPackage, packageFiles, runtimeFiles, writePackage } from "./package.ts";
import { type Manifest, SHIPPED } from "./shipped.ts";

/** An app to build, whether it was registered or declared. */
interface Subject {
  app: App;
  code: Pick<Manifest, "registration" | "program">;
  files: File[];
  /** The package.json of its project. */
  project: JsonObject;
  /** The files that were bundled. */
  sources: string[];
}

export async function buildApp(
  call: Call,
  { app: target, binary }: { app: string; binary?: boolean },
): Promise<object> {
  const { host } = call.session;
  const given = call.options.out;
  if (!given || given === "-") {
    const hint = `${call.options.hints?.repeat({ remove: "out" })} --out PATH`;
    throw new ValidationError({ subtype: "missing_flag", message: "--out must say where to put the build.", hint });
  }
  const out = binary ? executablePath(call.files.resolve(given, "--out")) : call.files.resolve(given, "--out");
  checkReachable(out);
  const bun = binary ? findBun(host) : undefined;
  if (bun ? statOf(out) : isBuiltPackage(out)) await confirm(call, `replace ${out}`);
  else if (!bun) checkEmpty(out);

  const subject = isEntry(target) ? await declared(target, host) : await registered(target, host, out);
  const { app } = subject;
  const compiled = app.document && (await compileApp(app, host, true));
  const manifest: Manifest = {
    ...{ name: app.name, builtAt: Date.now(), ...subject.code },
    document: app.document && shippedDocument(app.document),
  };
  const tree: Tree = new Map([
    ...treeOf([...runtimeFiles(), ...subject.files, ...(compiled ? documentFiles(app, compiled) : [])]),
    ...(await buildSkills(app, host, compiled?.catalog)),
  ]);

  if (bun) await compileExecutable(bun, manifest, tree, out);
  else
    await writePackage(out, new Map([...tree, ...treeOf(packageFiles(subject, manifest, compiled?.catalog.meta.api))]));
  const names = subject.code.program && app.document?.names;
  if (names && compiled) await applyChanges(dirname(names), treeOf([[basename(names), namesText(compiled.names)]]));
  return {
    name: app.name,
    path: out,
    commands: (compiled?.catalog.meta.commands ?? 0) + app.commands.size,
    document: manifest.document && (manifest.document.source ? "kept fresh" : "fixed"),
    names: names || undefined,
    next: bun ? `${shellLine([out])} --help` : `npm install --global --install-links ${shellLine([out])}`,
  };
}

async function declared(entry: string, host: Host): Promise<Subject> {
  const { app, bundle, project } = await readEntry(entry, host);
  const chunk = `app-${digestOf(bundle.code)}.cjs`;
  return {
    app,
    code: { program: `./${chunk}` },
    files: [[`lib/${chunk}`, bundle.code]],
    project,
    sources: bundle.sources,
  };
}

async function registered(name: string, host: Host, out: string): Promise<Subject> {
  const { source, overlay, ...settings } = await requireRegistration(host, name);
  if ([settings.baseUrl, settings.tokenUrl, settings.gateway].some(holdsCredential)) {
    const message = `One of the URLs of ${name} has a credential in its query, which a build would hand to everyone.`;
    throw new ValidationError({ subtype: "holds_credential", message, hint: `Add ${name} again without it.` });
  }
  const app = registeredApp(name, { source, overlay, ...settings }, { bin: name });
  return {
    // The names of an earlier build are those that its users know.
    app: { ...app, document: { ...app.document, names: join(out, SHIPPED.names) } },
    code: { registration: settings },
    ...{ files: [], project: {}, sources: [] },
  };
}
