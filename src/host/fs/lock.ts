import { dirname } from "node:path";
import lockfile from "proper-lockfile";
import { ConfigError, codeOf } from "../../base/errors.ts";
import { makeFolder, remove, statOf } from "./files.ts";

const HEARTBEAT_MS = 1000;
/** A holder touches its lock at every heartbeat, so a lock this old belongs to a process that was killed. */
const STALE_MS = 7000;
const MAX_WAIT_MS = 90_000;

type Release = () => Promise<void>;

/** Waits until no other process holds the lock for `path`, and takes it. */
export async function lock(path: string): Promise<Release> {
  makeFolder(dirname(path), 0o700);
  const deadline = Date.now() + MAX_WAIT_MS;
  while (Date.now() < deadline) {
    const release = await tryLock(path, Number.MAX_SAFE_INTEGER);
    if (release) return release;
    await clearIfStale(`${path}.lock`);
    await new Promise((resolve) => setTimeout(resolve, 20 + Math.random() * 80));
  }
  throw new ConfigError({ subtype: "locked", message: `Another process holds ${path}.lock.`, retryable: true });
}

async function tryLock(path: string, stale: number): Promise<Release | undefined> {
  try {
    const release = await lockfile.lock(path, { realpath: false, stale, update: HEARTBEAT_MS, onCompromised() {} });
    return () => release().catch(() => {}); // It fails only if the lock was taken over, and then it is not ours.
  } catch (error) {
    if (codeOf(error) === "ELOCKED") return undefined;
    throw error;
  }
}

/**
 * The library would let every waiter remove a stale lock, so that a slow one removes the lock that a quick one has
 * just taken. Here they take turns, under a second lock, and each checks the lock's age again first.
 */
async function clearIfStale(held: string): Promise<void> {
  const isStale = () => Date.now() - (statOf(held)?.mtimeMs ?? Infinity) > STALE_MS;
  const release = isStale() && (await tryLock(held, STALE_MS));
  if (!release) return;
  if (isStale()) remove(held);
  await release();
}
