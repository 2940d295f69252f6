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
  isSound: (value: Record<string, unknown>) => boolean,
): Stored<T> {
  const unusable = (why: string, hint = "Mend the file, or move it away and set it up again.") =>
    new ConfigError({ subtype: "damaged_file", message: `${path} cannot be used: ${why}.`, hint });

  async function read(): Promise<T | undefined> {
    try {
      const bytes = readIfPresent(path);
      if (!bytes) return undefined;
      // What Reins wrote starts with a brace. Only a file that an editor saved again needs the decoder loaded.
      const parsed: unknown = JSON.parse(
        bytes[0] === 123 ? `${bytes}` : (await import("../../base/encoding.ts")).decodeText(bytes),
      );
      const { version: found, ...value } = isObject(parsed) ? parsed : { version: undefined };
      if (typeof found === "number" && found > version) throw unusable("a newer Reins wrote it", "Upgrade Reins.");
      if (found !== version || !isSound(value)) throw unusable("it does not have the expected fields");
      return value as T;
    } catch (error) {
      // The parser's message quotes the file, which may hold secrets.
      throw isReinsError(error) ? error : unusable(error instanceof SyntaxError ? "it is not JSON" : fileFault(error));
    }
  }

  function unwritable(error: unknown): never {
    if (isReinsError(error)) throw error;
    throw unwritableFile(path, fileFault(error));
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
