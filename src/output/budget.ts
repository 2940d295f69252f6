import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { listFolder, makeFolder, remove, statOf } from "../host/fs/files.ts";
import { saveStream } from "../host/fs/save.ts";
import type { Rendered } from "./style.ts";

const KEPT_MS = 7 * 86_400_000;
const EXTENSIONS = { json: "json", lines: "ndjson", text: "txt", bytes: "bin" };

/** The result if it has at most `maxBytes`. A larger one goes to a private file, and a note of that size stands in. */
export async function withinBudget(rendered: Rendered, maxBytes: number, folder: string): Promise<Rendered> {
  const source = (async function* () {
    for await (const chunk of rendered.chunks) yield typeof chunk === "string" ? Buffer.from(chunk) : chunk;
  })();
  const held: Uint8Array[] = [];
  for (let size = 0; size <= maxBytes; ) {
    const { done, value } = await source.next();
    if (done) return { ...rendered, chunks: held };
    held.push(value);
    size += value.length;
  }

  makeFolder(folder, 0o700);
  for (const old of listFolder(folder).map((name) => join(folder, name))) {
    if (Date.now() - (statOf(old)?.mtimeMs ?? Infinity) > KEPT_MS) remove(old);
  }
  const path = join(folder, `${randomBytes(5).toString("hex")}.${EXTENSIONS[rendered.kind]}`);
  const whole = (async function* () {
    yield* held;
    yield* source;
  })();
  const bytes = await saveStream(path, whole, 0o600);

  const start = Buffer.concat(held, Math.min(maxBytes, 4096));
  let preview = start.includes(0) ? "" : start.toString();
  const note = () => `${JSON.stringify({ truncated: true, path, bytes, preview })}\n`;
  while (preview && Buffer.byteLength(note()) > maxBytes) {
    preview = preview.slice(0, -Math.ceil((Buffer.byteLength(note()) - maxBytes) / 6)).replace(/[\ud800-\udbff]$/, "");
  }
  return { chunks: [note()], kind: "json", contentType: "application/json" };
}
