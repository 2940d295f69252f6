import type { Transport } from "../model/http.ts";

export interface Sink {
  /** Resolves when more may be written. Rejects with `ReaderGone` once nobody reads. */
  write(chunk: string | Uint8Array): void | Promise<void>;
  readonly isTerminal: boolean;
  readonly columns?: number;
}

/**
 * A run's environment, standard streams and network, so that a whole CLI can run inside another program. Files and the
 * clock are the real ones.
 */
export interface Host {
  env: Record<string, string | undefined>;
  cwd: string;
  home: string;
  /** Where Reins keeps its files. */
  dirs: { config: string; cache: string; state: string };
  stdin: { read(): AsyncIterable<Uint8Array>; readonly isTerminal: boolean };
  stdout: Sink;
  stderr: Sink;
  transport: Transport;
  /** Ends early once `signal` is aborted. */
  sleep(milliseconds: number, signal?: AbortSignal): Promise<void>;
  /** Asks on the terminal, and resolves to the line that was typed. A `hidden` line is not echoed. */
  ask(question: string, options?: { hidden?: boolean }): Promise<string>;
}

/** The reader of stdout closed the pipe. */
export class ReaderGone extends Error {}

/** A sink that keeps what is written to it. */
export function memorySink(isTerminal = false, columns?: number): Sink & { bytes(): Buffer } {
  const chunks: Uint8Array[] = [];
  return {
    isTerminal,
    columns,
    write: (chunk) => void chunks.push(typeof chunk === "string" ? Buffer.from(chunk) : chunk),
    bytes: () => Buffer.concat(chunks),
  };
}
