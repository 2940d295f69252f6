/** Where approvals are kept: in files for one machine, or in Redis for replicas. */
import { createHash, randomBytes } from "node:crypto";
import { join } from "node:path";
import { isObject } from "../../base/json.ts";
import { listFolder, remove } from "../../host/fs/files.ts";
import { stored } from "../../host/fs/stored.ts";
import type { Redis } from "../redis.ts";

/** A request that needs a person's decision. Times are in milliseconds since the epoch. */
export interface Approval {
  id: string;
  status: "waiting" | "approved" | "denied" | "used";
  /** A hash of the token and the request. */
  fingerprint: string;
  subject: string;
  token: { id: string; issued: number; expires: number };
  command: string | null;
  method: string;
  /** As the audit log shows it. */
  path?: string;
  requested: number;
  expires: number;
  /** How long it may wait, and then how long it may be used after it is approved. */
  lifetime: number;
  /** The webhook failed, so the next repeat of the request calls it again. */
  isUnannounced?: boolean;
  decidedBy?: string;
  reason?: string;
}

/** The parts of a request that a person reviews. They are stored apart, because they may be large. */
export interface HeldRequest {
  url: string;
  headers: Record<string, string>;
  /** In base64. */
  body?: string;
}

/** Approvals are stored in groups, one for each subject. An approval's id starts with the name of its group. */
export interface ApprovalStore {
  groups(): Promise<string[]>;
  read(group: string): Promise<Approval[]>;
  /** Atomically replaces a group's approvals, if they are still `before`. Resolves to false if they have changed. */
  replace(group: string, before: Approval[], after: Approval[]): Promise<boolean>;
  saveRequest(approval: Approval, request: HeldRequest): Promise<void>;
  readRequest(id: string): Promise<HeldRequest | undefined>;
  removeRequest(id: string): Promise<void>;
}

export const subjectGroup = (subject: string): string => createHash("sha256").update(subject).digest("hex").slice(0, 6);

export const generateApprovalId = (subject: string): string =>
  `${subjectGroup(subject)}-${randomBytes(6).toString("hex")}`;

/** Returns `undefined` for a text that is not an approval's id. */
export const groupOfId = (id: string): string | undefined => /^([\da-f]{6})-[\da-f]{12}$/.exec(id)?.[1];

/**
 * Applies `change` to a group until no other process has changed the group in between. `change` returns the new
 * approvals, or nothing to leave them as they are. Resolves to the approvals that it was given the last time.
 */
export async function updateGroup(
  store: ApprovalStore,
  group: string,
  change: (approvals: Approval[]) => Approval[] | undefined,
): Promise<Approval[]> {
  for (;;) {
    const before = await store.read(group);
    const after = change(before);
    if (!after || (await store.replace(group, before, after))) return before;
  }
}

export const withApproval = (approvals: Approval[], changed: Approval): Approval[] =>
  approvals.map((approval) => (approval.id === changed.id ? changed : approval));

/** What the audit log and the webhook say of an approval. It holds no query, header or body. */
export const approvalFacts = ({ id, subject, token, command, method, path }: Approval) => ({
  approval_id: id,
  subject,
  token_id: token.id,
  command,
  method,
  path,
});

const serialise = (approvals: Approval[]) => (approvals.length ? JSON.stringify(approvals) : "");

export function createFileApprovals(folder: string): ApprovalStore {
  const groupFile = (group: string) =>
    stored<{ approvals: Approval[] }>(join(folder, `${group}.json`), 1, ({ approvals }) => Array.isArray(approvals));
  const requestFile = (id: string) =>
    stored<HeldRequest>(join(folder, "requests", `${id}.json`), 1, ({ headers }) => isObject(headers));
  const read = async (group: string) => (await groupFile(group).read())?.approvals ?? [];
  return {
    groups: async () => listFolder(folder).flatMap((name) => /^([\da-f]{6})\.json$/.exec(name)?.[1] ?? []),
    read,
    async replace(group, before, after) {
      const file = groupFile(group);
      const { lock } = await import("../../host/fs/lock.ts");
      const release = await lock(file.path);
      try {
        if (serialise(await read(group)) !== serialise(before)) return false;
        if (after.length) await file.write({ approvals: after });
        else remove(file.path);
        return true;
      } finally {
        await release();
      }
    },
    saveRequest: ({ id }, request) => requestFile(id).write(request),
    readRequest: (id) => requestFile(id).read(),
    removeRequest: async (id) => remove(requestFile(id).path),
  };
}

const REPLACE = `
if (redis.call("HGET", KEYS[1], ARGV[1]) or "") ~= ARGV[2] then return 0 end
if ARGV[3] == "" then redis.call("HDEL", KEYS[1], ARGV[1]) else redis.call("HSET", KEYS[1], ARGV[1], ARGV[3]) end
return 1`;

export function createRedisApprovals({ key, send }: Redis): ApprovalStore {
  const index = key("approvals");
  const requestKey = (id: string) => key(`approval:${id}`);
  const parse = (text: string | null) => (text ? JSON.parse(text) : undefined);
  return {
    groups: () => send("HKEYS", index),
    read: async (group) => parse(await send("HGET", index, group)) ?? [],
    replace: async (group, before, after) =>
      (await send("EVAL", REPLACE, 1, index, group, serialise(before), serialise(after))) === 1,
    saveRequest: ({ id, lifetime }, request) => send("SET", requestKey(id), JSON.stringify(request), "PX", lifetime),
    readRequest: async (id) => parse(await send("GET", requestKey(id))),
    removeRequest: (id) => send("DEL", requestKey(id)),
  };
}
