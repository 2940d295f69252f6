import { VERSION } from "../base/version.ts";
import type { App } from "./types.ts";

/** Milliseconds that a request may go without progress. */
export const DEFAULT_IDLE = 60_000;

export const defaultHeaders = ({ name }: App): Record<string, string> => ({
  "user-agent": `${name} (reins/${VERSION})`,
  accept: "application/json, */*;q=0.8",
  "accept-encoding": "gzip, br",
});
