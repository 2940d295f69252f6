import { dirname } from "node:path";
import lockfile from "proper-lockfile";
import { ConfigError, codeOf } from "../model/errors.ts";
import { makeFolder } from "./files.ts";

/** A holder renews its lock at half this period, so a lock this old belongs to a process that was killed. */
const STALE_MS = 5000;

/** Runs `work` while no other process holds the lock for `path`. */
export async function withLock<T>(path: string, work: () => Promise<T>): Promise<T> {
  makeFolder(dirname(path), 0o700);
  const release = await acquire(path);
  try {
    return await work();
  } finally {
    await release().catch(() => {}); // It fails only if the lock was taken over, and then it is not ours to release.
  }
}

async function acquire(path: string): Promise<() => Promise<void>> {
  for (const giveUpAt = Date.now() + 90_000; Date.now() < giveUpAt; ) {
    try {
      return await lockfile.lock(path, { realpath: false, stale: STALE_MS, onCompromised: () => {} });
    } catch (error) {
      if (codeOf(error) !== "ELOCKED") throw error;
      await new Promise((resolve) => setTimeout(resolve, 20 + Math.random() * 80));
    }
  }
  throw new ConfigError({ subtype: "locked", message: `Another process holds ${path}.lock.`, retryable: true });
}
