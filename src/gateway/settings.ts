/** Parses the flags of the gateway's commands. */
import { BlockList, isIP } from "node:net";
import { own } from "../base/json.ts";
import { isAbsoluteUrl } from "../base/url.ts";
import { checkBaseUrl } from "../config/endpoint.ts";
import { badFlag } from "../input/problems.ts";

export interface ServeSettings {
  hostname: string;
  port: number;
  /** Absent where any address may connect. */
  allowFrom?: BlockList;
  /** A subject may send `limit` requests in each `period`. */
  rate?: { limit: number; period: number };
  maxBody: number;
  /** Milliseconds to wait without progress. */
  idle: number;
  /** Milliseconds for a whole exchange. */
  timeLimit: number;
  /** Empty unless the operator gave one. */
  publicUrl: string;
  approvals: ApprovalSettings;
}

export interface ApprovalSettings {
  /** Milliseconds that an approval may wait, and that it may be used for once it is approved. */
  lifetime: number;
  /** How many approvals may wait for one subject. */
  maxWaiting: number;
  maxBody: number;
  webhook?: string;
}

export interface ServeFlags {
  listen: string;
  "allow-from": string[];
  "rate-limit"?: string;
  "max-body": string;
  "idle-timeout": string;
  "time-limit": string;
  "public-url"?: string;
  "approval-ttl": string;
  "approval-max-waiting": number;
  "approval-max-body": string;
  "approval-webhook"?: string;
}

const MILLISECONDS = { "": 1000, ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const BYTES = { "": 1, b: 1, kb: 2 ** 10, mb: 2 ** 20, gb: 2 ** 30 };

function parseQuantity(text: string, units: Record<string, number>): number {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?)([a-z]*)$/.exec(text.toLowerCase()) ?? [];
  return Math.round(Number(amount) * (own(units, unit) ?? Number.NaN));
}

export function parseDuration(text: string, flag: string): number {
  const duration = parseQuantity(text, MILLISECONDS);
  if (duration > 0 && duration <= 7 * MILLISECONDS.d) return duration;
  throw badFlag(flag, "takes a time of up to 7d, such as 30s, 15m or 2h.");
}

export function parseSettings(flags: ServeFlags): ServeSettings {
  const [, bracketed, plain, port] = /^(?:(?:\[(.+)\]|([^:]*)):)?(\d+)$/.exec(flags.listen) ?? [];
  if (!(Number(port) <= 65_535)) throw badFlag("listen", "takes HOST:PORT or PORT, such as 127.0.0.1:8787.");
  const { "rate-limit": rate, "public-url": publicUrl, "allow-from": ranges } = flags;
  return {
    hostname: bracketed ?? (plain || "127.0.0.1"),
    port: Number(port),
    allowFrom: ranges.length ? parseRanges(ranges.flatMap((list) => list.split(","))) : undefined,
    rate: rate === undefined ? undefined : parseRate(rate),
    maxBody: parseSize(flags["max-body"], "max-body"),
    idle: parseDuration(flags["idle-timeout"], "idle-timeout"),
    timeLimit: parseDuration(flags["time-limit"], "time-limit"),
    publicUrl: publicUrl === undefined ? "" : checkBaseUrl(publicUrl, "--public-url"),
    approvals: parseApprovalSettings(flags),
  };
}

/** A body that waits for approval is held in memory and stored, and a person has to read it. */
const MAX_APPROVAL_BODY = 32 * BYTES.mb;

function parseApprovalSettings(flags: ServeFlags): ApprovalSettings {
  const maxBody = parseSize(flags["approval-max-body"], "approval-max-body");
  if (maxBody > MAX_APPROVAL_BODY) throw badFlag("approval-max-body", "takes a size of up to 32mb.");
  const webhook = flags["approval-webhook"];
  const url = webhook && isAbsoluteUrl(webhook) && URL.canParse(webhook) ? new URL(webhook) : undefined;
  if (webhook !== undefined && (!url || url.username || url.password))
    throw badFlag("approval-webhook", "takes an http:// or https:// URL with no user or password.");
  return {
    lifetime: parseDuration(flags["approval-ttl"], "approval-ttl"),
    maxWaiting: flags["approval-max-waiting"],
    maxBody,
    webhook,
  };
}

function parseSize(text: string, flag: string): number {
  const size = parseQuantity(text, BYTES);
  if (size >= 0) return size;
  throw badFlag(flag, "takes a size, such as 500kb or 10mb.");
}

function parseRate(text: string): ServeSettings["rate"] {
  const [, limit, count, unit] = /^([1-9]\d*)\/(\d*)([smhd])$/.exec(text) ?? [];
  if (!limit) throw badFlag("rate-limit", "takes requests in a period, such as 10/s or 600/5m.");
  return { limit: Number(limit), period: parseDuration(`${count || 1}${unit}`, "rate-limit") };
}

export const familyOf = (address: string): "ipv4" | "ipv6" => (address.includes(":") ? "ipv6" : "ipv4");

function parseRanges(ranges: string[]): BlockList {
  const list = new BlockList();
  for (const range of ranges) {
    const [, address = "", prefix] = /^([^/]+)(?:\/(\d+))?$/.exec(range.trim()) ?? [];
    const bits = isIP(address) === 4 ? 32 : 128;
    if (!isIP(address) || Number(prefix) > bits)
      throw badFlag("allow-from", `takes an address or a range, such as 10.0.0.0/8, and not "${range}".`);
    list.addSubnet(address, Number(prefix ?? bits), familyOf(address));
  }
  return list;
}
