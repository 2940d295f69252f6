import { ConfigError } from "../base/errors.ts";
import { appendFile, fileFault } from "../host/fs/files.ts";
import { Refusal } from "./refusal.ts";

/** What is known of one request. It holds no query, header or body, since those may hold secrets. */
export interface Facts {
  request: string;
  client?: string;
  subject: string | null;
  token_id?: string;
  command: string | null;
  method?: string;
  path?: string;
  /** All of the above as the log has it. Nothing is learnt of a request once it has been announced. */
  announced?: string;
}

export interface AuditOutcome {
  decision: "allow" | "deny";
  status: number;
  reason?: string;
  ms?: number;
}

export interface Audit {
  /** Resolves once the log says that the request is about to be forwarded. Rejects if it cannot say so. */
  announce(facts: Facts): Promise<void>;
  decide(facts: Facts, outcome: AuditOutcome): void;
  /** Follows a rotated file, and tries a failed one again. */
  tend(): void;
  isWritable(): boolean;
}

/** How much of the log is kept for another try while the file cannot be written. */
const MAX_BACKLOG = 2 ** 20;

/** A log of JSON lines. All the lines of one turn of the event loop are written with one call to the system. */
export function openAudit(path: string, app: string, warn: (error: Error) => void): Audit {
  const file = appendFile(path);
  const unwritable = (error: unknown) =>
    new ConfigError({
      subtype: "unwritable_file",
      message: `The audit log ${path} cannot be written: ${fileFault(error)}.`,
    });
  let [lines, backlog] = ["", ""];
  let written: Promise<boolean> | undefined;
  let stamp = { at: 0, start: "" };

  function lineOf(fields: string): string {
    const at = Date.now();
    if (at !== stamp.at) stamp = { at, start: `{"v":1,"time":"${new Date(at).toISOString()}",` };
    return `${stamp.start}${fields}}\n`;
  }

  function flush(): boolean {
    const batch = lines;
    [lines, written] = ["", undefined];
    try {
      file.append(backlog + batch);
      backlog = "";
      return true;
    } catch (error) {
      warn(unwritable(error));
      // The line break ends any half line that the failed write has left. What was announced is now refused instead.
      if (backlog.length < MAX_BACKLOG) backlog = (backlog || "\n") + batch.replace(/^.*"event":"forward".*\n/gm, "");
      return false;
    }
  }

  function add(fields: string): Promise<boolean> {
    lines += lineOf(fields);
    return (written ??= new Promise((resolve) => setImmediate(() => resolve(flush()))));
  }

  try {
    file.append(lineOf(fieldsOf({ event: "start", app })));
  } catch (error) {
    throw unwritable(error);
  }
  return {
    async announce(facts) {
      facts.announced = fieldsOf(facts);
      if (!(await add(`"event":"forward",${facts.announced}`)))
        throw new Refusal("audit_unavailable", "The gateway cannot write its audit log, so it forwards nothing.");
    },
    decide: (facts, outcome) =>
      void add(`"event":"decision",${facts.announced ?? fieldsOf(facts)},${fieldsOf(outcome)}`),
    tend() {
      file.follow();
      if (backlog) flush();
    },
    isWritable: () => !backlog,
  };
}

const fieldsOf = (value: object) => JSON.stringify(value).slice(1, -1);
