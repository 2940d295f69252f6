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

/** How long work that must not be cut short may go on, once the process has been told to stop. */
export const GRACE_MS = 5000;

const SIGNALS = ["SIGINT", "SIGTERM"] as const;

let holders = 0;
let endHold = () => {};

/** Puts off Ctrl-C and SIGTERM until the result is called, the grace is over, or a second signal comes. */
export function holdSignals(): () => void {
  if (!holders++) endHold = startHold();
  return () => {
    if (!--holders) endHold();
  };
}

function startHold(): () => void {
  const usual = SIGNALS.map((signal) => [signal, process.listeners(signal)] as const);
  let received: { signal: NodeJS.Signals; timer: NodeJS.Timeout } | undefined;

  function onSignal(signal: NodeJS.Signals): void {
    if (received) end();
    else received = { signal, timer: setTimeout(end, GRACE_MS) };
  }

  function end(): void {
    endHold = () => {};
    for (const [signal, listeners] of usual) {
      for (const listener of listeners) process.on(signal, listener);
      process.off(signal, onSignal);
    }
    if (!received) return;
    clearTimeout(received.timer);
    // Listeners hear of a real signal only in a later turn, by when the next request could be on its way.
    if (!process.emit(received.signal, received.signal)) process.kill(process.pid, received.signal);
  }

  for (const [signal, listeners] of usual) {
    process.on(signal, onSignal);
    for (const listener of listeners) process.off(signal, listener);
  }
  return end;
}
