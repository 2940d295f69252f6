/** The one owner of the signals that stop the process. */

export const INTERRUPTED = 130;

/** How long work that must not be cut short may go on, once the process has been told to stop. */
export const GRACE_MS = 5000;

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

type Signal = (typeof SIGNALS)[number];

let exitsOnInterrupt = false;
let holds = 0;
/** A signal that arrived during a hold. */
let postponed: { signal: Signal; timer: NodeJS.Timeout } | undefined;
/** Takes the next SIGINT or SIGTERM, and stops the process in its own time. */
let gracefulStop: ((signal: Signal) => void) | undefined;
const cleanups = new Set<() => void>();

/** Makes Ctrl-C exit with 130, until the result is called. */
export function exitOnInterrupt(): () => void {
  exitsOnInterrupt = true;
  updateListeners();
  return () => {
    exitsOnInterrupt = false;
    updateListeners();
  };
}

/** Postpones Ctrl-C and SIGTERM until the result is called, the grace period ends, or a second signal comes. */
export function holdSignals(): () => void {
  holds++;
  updateListeners();
  return () => {
    holds--;
    if (!holds && postponed) handleSignal(postponed.signal);
    updateListeners();
  };
}

/** Resolves to an exit code when the process is asked to stop, and leaves it running. A second signal ends it. */
export function stopRequested(): Promise<number> {
  return new Promise((resolve) => {
    gracefulStop = (signal) => resolve(signal === "SIGINT" ? INTERRUPTED : 0);
    updateListeners();
  });
}

/** Runs `cleanup` if the process exits or dies of a signal before the result is called. */
export function onTermination(cleanup: () => void): () => void {
  cleanups.add(cleanup);
  updateListeners();
  return () => {
    cleanups.delete(cleanup);
    updateListeners();
  };
}

/** A listener runs only between tasks. So a signal has one only while it must, and can otherwise end a busy process. */
function updateListeners(): void {
  const isManaged = holds > 0 || !!gracefulStop;
  const hasCleanups = cleanups.size > 0;
  listenIf(exitsOnInterrupt || isManaged || hasCleanups, "SIGINT", receiveSignal);
  listenIf(isManaged || hasCleanups, "SIGTERM", receiveSignal);
  listenIf(hasCleanups, "SIGHUP", receiveSignal);
  listenIf(hasCleanups, "exit", runCleanups);
}

function listenIf(isWanted: boolean, event: string, listener: (signal: Signal) => void): void {
  if (!isWanted) process.off(event, listener);
  else if (!process.listeners(event as Signal).includes(listener as NodeJS.SignalsListener))
    process.prependListener(event as Signal, listener as NodeJS.SignalsListener);
}

function runCleanups(): void {
  for (const cleanup of cleanups) cleanup();
}

function receiveSignal(signal: Signal): void {
  if (!holds || postponed || signal === "SIGHUP") handleSignal(signal);
  else postponed = { signal, timer: setTimeout(handleSignal, GRACE_MS, signal) };
}

function handleSignal(signal: Signal): void {
  const wasPostponed = !!postponed;
  clearTimeout(postponed?.timer);
  postponed = undefined;
  if (gracefulStop && signal !== "SIGHUP") {
    gracefulStop(signal);
    gracefulStop = undefined;
    // The lock library's listener comes next, and would end the process if it found itself alone.
    setImmediate(updateListeners);
  } else if (signal === "SIGINT" && exitsOnInterrupt) process.exit(INTERRUPTED);
  else dieOfSignal(signal, wasPostponed);
}

/**
 * If the app or a library listens too, ending the process is left to it. The lock library does that only as the sole
 * listener, so this one comes first and steps aside, and a postponed signal is delivered again.
 */
function dieOfSignal(signal: Signal, wasPostponed: boolean): void {
  process.off(signal, receiveSignal);
  if (!process.listenerCount(signal)) {
    runCleanups();
    process.kill(process.pid, signal);
  } else if (wasPostponed) process.emit(signal, signal);
}
