import { INTERRUPTED } from "./process-host.ts";

/** Resolves to an exit code when the process is asked to stop, and leaves it running. A second signal ends it. */
export function stopRequested(): Promise<number> {
  process.removeAllListeners("SIGINT");
  return new Promise((resolve) => {
    const stop = (signal: string) => {
      process.off("SIGINT", stop).off("SIGTERM", stop);
      resolve(signal === "SIGINT" ? INTERRUPTED : 0);
    };
    process.on("SIGINT", stop).on("SIGTERM", stop);
  });
}
