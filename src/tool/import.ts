import type { Call } from "../app/types.ts";
import { ValidationError } from "../base/errors.ts";
import { shellLine } from "../base/text.ts";
import { builtin, rest, text, toggle } from "../builtins/builtin.ts";
import { checkTypedUrl } from "../config/endpoint.ts";
import { fileFault, statOf, writeAtomically } from "../host/fs/files.ts";
import type { Imported } from "../import/index.ts";
import { readInput } from "../input/files.ts";

const MAX_LISTED = 50;

export const importCommand = builtin({
  name: "import",
  summary: "Write an OpenAPI document from browser traffic, a Postman collection or curl commands",
  description:
    "It needs --out FILE, and never overwrites one: --merge adds to it. It runs nothing, sends nothing, and copies no credentials or replies. Then run `reins add NAME FILE`.",
  effect: "write",
  ownsOut: true,
  inputs: {
    files: rest("HAR captures, Postman collections 2.0 or 2.1, or files of curl commands; - is stdin", true),
    "base-url": text("Where the API is, with its path. Requests to other places are left out"),
    environment: text("A Postman environment that gives the variables their values"),
    merge: toggle("Add what is new to an existing --out, and keep its edits"),
  },
  async run(call, { files, environment, merge, "base-url": baseUrl }) {
    const { out, path, exists } = checkTarget(call, !!merge);
    const open = (name: string, what: string) => ({ name, read: () => readInput(call.files, name, what) });
    const { importFiles } = await import("../import/index.ts");
    const imported = await importFiles(
      files.map((name) => open(name, "files")),
      {
        baseUrl: baseUrl && checkTypedUrl(baseUrl, "--base-url"),
        environment: environment ? open(environment, "--environment") : undefined,
        existing: exists ? open(out, "--out") : undefined,
        asJson: /\.json$/i.test(out),
      },
    );
    const isChanged = !exists || imported.added.length + imported.extended.length > 0;
    if (isChanged && !call.options.dryRun) {
      await writeAtomically(path, imported.text).catch((cause) => {
        throw unwritable(out, fileFault(cause), cause);
      });
    }
    return { data: { dry_run: call.options.dryRun || undefined, path, ...summarise(imported, out, exists) } };
  },
});

const unwritable = (out: string, why: string, cause?: unknown) =>
  new ValidationError({ subtype: "unwritable_file", message: `--out: ${out} cannot be written: ${why}.`, cause });

function checkTarget(
  { options: { out }, files }: Call,
  merge: boolean,
): { out: string; path: string; exists: boolean } {
  if (!out || out === "-") {
    const message = "--out is required: the file to write the document to.";
    throw new ValidationError({ subtype: "missing_input", message, hint: "Add --out openapi.yaml" });
  }
  const path = files.resolve(out, "--out");
  const present = statOf(path);
  if (present && !present.isFile()) throw unwritable(out, "it is not a regular file");
  if (present && !merge) {
    const hint = "Add --merge to add what is new and keep its edits, or choose another --out.";
    throw new ValidationError({ subtype: "file_exists", message: `${out} exists, and is not overwritten.`, hint });
  }
  return { out, path, exists: !!present };
}

function summarise(
  { server, calls, added, extended, schemes, leftOut, warnings }: Imported,
  out: string,
  isMerge: boolean,
) {
  const list = (labels: string[]) =>
    labels.length > MAX_LISTED ? [...labels.slice(0, MAX_LISTED), `and ${labels.length - MAX_LISTED} more`] : labels;
  return {
    base_url: server,
    requests: calls,
    added: list(added),
    extended: isMerge ? list(extended) : undefined,
    security: schemes,
    left_out: leftOut,
    warnings: warnings.length ? warnings : undefined,
    next: shellLine(["reins", "add", "NAME", out, ...(server ? [] : ["--base-url", "URL"])]),
  };
}
