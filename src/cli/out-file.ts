/** `--out FILE`. */

import type { Call } from "../app/types.ts";
import { isReinsError, ValidationError } from "../base/errors.ts";
import { confirm } from "../exec/confirm.ts";
import { maskOutput } from "../exec/mask.ts";
import { fileFault, statOf } from "../host/fs/files.ts";
import { checkWritable, saveStream } from "../host/fs/save.ts";
import { type Printable, type Rendering, render, renderExactly } from "../output/render.ts";
import { type Style, unshaped } from "../output/style.ts";

const unwritable = (out: string, why: string) =>
  new ValidationError({ subtype: "unwritable_file", message: `--out: ${out} cannot be written: ${why}.` });

/** Fails, or asks, before anything is sent. */
export async function checkOut(call: Call, out: string): Promise<void> {
  const path = call.files.resolve(out, "--out");
  if (out === "-") throw unwritable(out, "leave out --out to write to stdout");
  try {
    checkWritable(path);
  } catch (error) {
    throw unwritable(out, fileFault(error));
  }
  const present = statOf(path);
  if (present?.isDirectory()) throw unwritable(out, "it is a folder");
  if (present?.isFile() && !call.options.dryRun) await confirm(call, `overwrite ${out}`);
}

/** Saves a reply's exact bytes, or else the result as the flags shape it, and renders the receipt. */
export async function saveTo(call: Call, out: string, output: Printable, style: Style): Promise<Rendering> {
  const asked = call.options.output;
  const isTable = asked === "csv" || asked === "ndjson";
  const isExact = "reply" in output && !isTable && !style.isBrief && (style.pick ?? style.jq) === undefined;
  const format = style.format === "human" && asked !== "human" ? "compact" : style.format;
  const content = isExact ? renderExactly(output) : await render(output, { ...style, format, envelope: undefined });

  const path = call.files.resolve(out, "--out");
  const bytes = await saveStream(path, content.chunks).catch((error) => {
    throw isReinsError(error) ? error : unwritable(out, fileFault(error));
  });
  const receipt = { data: { path, bytes, content_type: content.contentType }, meta: content.meta?.() };
  return render(await maskOutput(call, receipt), { ...unshaped(style), format: isTable ? "compact" : style.format });
}
