import { closeSync, fstatSync, openSync, writeFileSync } from "node:fs";
import { statOf } from "./files.ts";

/** A private file that only grows. */
export interface AppendFile {
  /** Returns once the system has all of the text, and throws otherwise. */
  append(text: string): void;
  /** Lets go of a file that was moved or removed, so that the next text starts a new one. */
  follow(): void;
}

export function appendFile(path: string): AppendFile {
  let descriptor: number | undefined;
  return {
    append: (text) => writeFileSync((descriptor ??= openSync(path, "a", 0o600)), text),
    follow() {
      if (descriptor === undefined || fstatSync(descriptor).ino === statOf(path)?.ino) return;
      closeSync(descriptor);
      descriptor = undefined;
    },
  };
}
