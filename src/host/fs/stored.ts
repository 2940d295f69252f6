import { ConfigError, isReinsError, unwritableFile } from "../../base/errors.ts";
import { isObject } from "../../base/json.ts";
import { fileFault, readIfPresent, writeAtomically } from "./files.ts";

/** A private JSON file with a format version. One that cannot be read is an error, and is never overwritten. */
export interface Stored<T> {
  readonly path: string;
  read(): Promise<T | undefined>;
  write(value: T): Promise<void>;
  /** Reads, changes and writes, while no other process does. */
  update(change: (value: T | undefined) => T | Promise<T>): Promise<T>;
}

export function stored<T extends object>(
  path: string,
  version: number,
  isValid: (value: Record<string, unknown>) => boolean,
): Stored<T> {
  const unusable = (why: string, hint = "Fix the file, or move it away and set it up again.") =>
    new ConfigError({ subtype: "damaged_file", message: `${path} cannot be used: ${why}.`, hint });

  async function read(): Promise<T | undefined> {
    let parsed: unknown;
    try {
      const bytes = readIfPresent(path);
      if (!bytes) return undefined;
      parsed = JSON.parse(await decode(bytes));
    } catch (error) {
      // The parser's message quotes the file, which may hold secrets, so it is not kept as the cause either.
      throw unusable(error instanceof SyntaxError ? "it is not JSON" : fileFault(error));
    }
    const { version: found, ...value } = isObject(parsed) ? parsed : { version: undefined };
    if (typeof found === "number" && found > version) throw unusable("a newer Reins wrote it", "Upgrade Reins.");
    if (found !== version || !isValid(value)) throw unusable("it does not have the expected fields");
    return value as T;
  }

  function unwritable(error: unknown): never {
    if (isReinsError(error)) throw error;
    throw Object.assign(unwritableFile(path, fileFault(error)), { cause: error });
  }

  const write = (value: T) =>
    writeAtomically(path, `${JSON.stringify({ version, ...value }, null, 2)}\n`, { mode: 0o600 }).catch(unwritable);

  async function update(change: (value: T | undefined) => T | Promise<T>): Promise<T> {
    const release = await (await import("./lock.ts")).lock(path).catch(unwritable);
    try {
      const before = await read();
      const after = await change(before);
      if (after !== before) await write(after);
      return after;
    } finally {
      await release();
    }
  }

  return { path, read, write, update };
}

/** What Reins wrote is UTF-8 and starts with a brace. Only a file that an editor saved again needs the decoder loaded. */
async function decode(bytes: Buffer): Promise<string> {
  if (bytes.toString("latin1", 0, 1) === "{") return `${bytes}`;
  return (await import("../../base/encoding.ts")).decodeText(bytes);
}
