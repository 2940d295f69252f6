import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { ConfigError } from "../base/errors.ts";
import { appendFile, fileFault, statOf } from "../host/fs/files.ts";
import { stored } from "../host/fs/stored.ts";
import { Refusal } from "./refusal.ts";

/** What the log says of one request. It holds no query, header or body, because those may hold secrets. */
export interface RequestFacts {
  request: string;
  client?: string;
  subject: string | null;
  token_id?: string;
  command: string | null;
  method?: string;
  path?: string;
  approval_id?: string;
  /** The MCP request whose tool caused this one. */
  via?: string;
}

export interface AuditOutcome {
  decision: "allow" | "deny";
  status: number;
  reason?: Refusal["reason"];
  ms?: number;
}

export interface RequestAudit {
  /** Logs that the request is about to be sent. Rejects if the line cannot be written, and then it must not be. */
  forward(): Promise<void>;
  /** Logs how the request ended. Resolves to whether the line was written, or else kept for another try. */
  decide(outcome: AuditOutcome): Promise<boolean>;
}

export interface Audit {
  /** Logs something that is about to happen. Rejects if the line cannot be written, and then it must not happen. */
  require(event: string, fields: object): Promise<void>;
  /** Logs something that has happened. If the line cannot be written now, it is kept for another try. */
  record(event: string, fields: object): Promise<void>;
  /** Starts the lines of one request. Its facts may change until it is forwarded. */
  forRequest(facts: RequestFacts): RequestAudit;
  /** Follows a rotated file, and writes the lines that failed before. */
  maintain(): void;
  isWritable(): boolean;
  /** Throws a refusal while lines cannot be written. */
  checkWritable(): void;
}

/** How many characters of the log are kept for another try while the file cannot be written. */
const MAX_BACKLOG = 2 ** 20;

/** The lines of one turn of the event loop. They share one time, and are written with one system call. */
interface Batch {
  time: string;
  lines: string;
  /** The lines to keep if the write fails. */
  toRetry: string;
  written: Promise<boolean>;
}

/** An object's JSON without its braces. A request's two lines share these, since they cost more than its checks. */
const members = (fields: object) => JSON.stringify(fields).slice(1, -1);

/** An outcome holds only numbers and our own words, so nothing in it needs escaping. */
const outcomeMembers = ({ decision, status, reason, ms }: AuditOutcome) =>
  `"decision":"${decision}","status":${status}${reason ? `,"reason":"${reason}"` : ""}${ms === undefined ? "" : `,"ms":${ms}`}`;

const formatLine = (time: string, event: string, json: string) =>
  `{"v":1,"time":"${time}","event":"${event}",${json}}\n`;

const unwritableLog = (path: string, cause: unknown) =>
  new ConfigError({
    subtype: "unwritable_file",
    message: `The audit log ${path} cannot be written: ${fileFault(cause)}.`,
    cause,
  });

const auditUnavailable = () =>
  new Refusal("audit_unavailable", "The gateway cannot write its audit log, so it forwards nothing.");

export const defaultAuditPath = (folder: string): string => join(folder, "audit.jsonl");

const pathFile = (folder: string) =>
  stored<{ path: string }>(join(folder, "audit-path.json"), 1, ({ path }) => typeof path === "string");

/** Returns the log that a gateway on this machine last used, so that a person's decisions go to the same file. */
export const findAuditPath = async (folder: string): Promise<string> =>
  (await pathFile(folder).read())?.path ?? defaultAuditPath(folder);

export async function rememberAuditPath(folder: string, path: string): Promise<void> {
  // A path such as /dev/stdout means something else to another process.
  const shared = statOf(path)?.isFile() && !path.startsWith("/dev/") ? path : defaultAuditPath(folder);
  if (shared !== (await findAuditPath(folder))) await pathFile(folder).write({ path: shared });
}

/** Appends one line at once, or throws. */
export function writeAuditLine(path: string, event: string, fields: object): void {
  try {
    appendFile(path).append(formatLine(new Date().toISOString(), event, members(fields)));
  } catch (cause) {
    throw unwritableLog(path, cause);
  }
}

/** Opens a log of JSON lines. `warn` is told why a write failed. */
export function openAudit(path: string, warn: (error: Error) => void): Audit {
  const file = appendFile(path);
  let batch: Batch | undefined;
  let backlog = "";

  function write(lines: string, toRetry: string): boolean {
    try {
      file.append(backlog + lines);
      backlog = "";
      return true;
    } catch (cause) {
      warn(unwritableLog(path, cause));
      // The line break ends any half line that the failed write has left.
      if (backlog.length < MAX_BACKLOG) backlog = (backlog || "\n") + toRetry;
      return false;
    }
  }

  function flush(): boolean {
    const { lines = "", toRetry = "" } = batch ?? {};
    batch = undefined;
    return write(lines, toRetry);
  }

  function openBatch(): Batch {
    batch ??= { time: new Date().toISOString(), lines: "", toRetry: "", written: nextTurn().then(flush) };
    return batch;
  }

  function addWithRetry(event: string, json: string): Promise<boolean> {
    const current = openBatch();
    const line = formatLine(current.time, event, json);
    current.lines += line;
    current.toRetry += line;
    return current.written;
  }

  async function addOrRefuse(event: string, json: string): Promise<void> {
    const current = openBatch();
    current.lines += formatLine(current.time, event, json);
    if (!(await current.written)) throw auditUnavailable();
  }

  return {
    require: (event, fields) => addOrRefuse(event, members(fields)),
    record: async (event, fields) => void (await addWithRetry(event, members(fields))),
    forRequest(facts) {
      let forwarded: string | undefined;
      return {
        forward() {
          forwarded = members(facts);
          return addOrRefuse("forward", forwarded);
        },
        decide: (outcome) => addWithRetry("decision", `${forwarded ?? members(facts)},${outcomeMembers(outcome)}`),
      };
    },
    maintain() {
      file.follow();
      if (backlog) write("", "");
    },
    isWritable: () => !backlog,
    checkWritable() {
      if (backlog) throw auditUnavailable();
    },
  };
}
