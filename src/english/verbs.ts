/** The one table of English verbs. Effects, command names and search all read it. */

/** What a command does to its resource, as search ranks it. `act` is any other write: merge, restart, send. */
export const ACTIONS = ["read", "create", "update", "delete", "act"] as const;
export type Action = (typeof ACTIONS)[number];

export interface Verb {
  /** In the base form. The words of a phrasal verb are joined by a hyphen. */
  word: string;
  action: Action;
  /**
   * What an operation with this verb does to the API's data. `compute` works an answer out from its input, and `open`
   * says nothing either way: one can run a report or run a job.
   */
  effect: "read" | "compute" | "open" | "write" | "destructive";
  /**
   * How often the word is a verb where a path or an id has it. `delete` always is, `stop` usually is (but see
   * `stop-words`), and `import` only sometimes. `never` is for the verbs of questions, which APIs do not use.
   */
  isVerb: "always" | "usually" | "sometimes" | "never";
  /** It names its action and nothing more, so search matches the action and not the word. */
  plain: boolean;
  /** It gives a POST its command's verb. The resource then `keeps` the word (`get search`), or `drops` it. */
  naming?: "keeps" | "drops";
}

/**
 * Each row has the verbs of one action and one effect, by how often they are verbs. After a word, `!` marks it as plain,
 * `+` as a naming verb that the resource keeps, and `-` as one that it drops.
 */
const ROWS: ({ action: Action; effect: Verb["effect"] } & Partial<Record<Verb["isVerb"], string>>)[] = [
  {
    action: "read",
    effect: "read",
    always: "get!- describe!- retrieve!- fetch!- enumerate! find+ look-up",
    usually: "search+ lookup!+ autocomplete paginate list!- show!- count+ browse inspect! suggest",
    sometimes: "read! view! display! query+ filter download aggregate scroll",
    never: "see! look! watch review monitor audit grab tail give-me",
  },
  {
    action: "read",
    effect: "compute",
    always: "calculate validate geocode geolocate",
    usually: `compute determine infer forecast estimate compare preview predict translate detect classify recognize
      parse decode summarize visualize rerank introspect`,
    sometimes: `check convert transform render match extract analyze analyse locate identify categorize transcribe
      encode concatenate recommend tokenize explain lint diff redact rephrase paraphrase proofread`,
  },
  {
    action: "read",
    effect: "open",
    sometimes: `select export print track obtain pull dump discover test evaluate poll verify simulate emulate ping
      compile disassemble encrypt decrypt expand synthesize`,
  },
  {
    action: "create",
    effect: "write",
    usually: `create!- add!- insert!- append start submit send assign publish subscribe save enroll onboard invite
      associate sign-up set-up kick-off`,
    sometimes: `new! open register post upload provision issue attach grant write schedule book order buy purchase
      launch setup define record log store import follow join link connect share install place reply comment notify
      copy clone duplicate fork mint allocate reserve establish vote initiate license`,
    never: "spin allow let raise file ask tell draft",
  },
  {
    action: "create",
    effect: "open",
    sometimes: "generate build request make compose give",
  },
  {
    action: "update",
    effect: "write",
    always: "enable disable",
    usually: "update!- modify!- set!- rename+ upsert+ move toggle unset reopen reassign reschedule",
    sometimes: `put- edit!- patch!- change! alter! replace+ adjust configure overwrite amend turn mark increase decrease
      extend resize scale upgrade downgrade postpone reorder close promote demote`,
    never: "revise correct fix tweak switch reduce lower bump resolve limit restrict require enforce customize rewrite",
  },
  {
    action: "delete",
    effect: "destructive",
    always: `delete!- remove!- destroy!- erase!+ purge+ wipe+ terminate revoke deregister unregister uninstall
      decommission deprovision`,
    usually:
      "drop clear prune cancel truncate flush invalidate discard abort kill kick evict expunge obliterate tear-down",
    sometimes: "void expire trash clean cleanup forget burn",
  },
  {
    action: "delete",
    effect: "write",
    always: "unsubscribe",
    usually: "detach unlink unassign unfollow unblock unpin unstar untag disconnect dismiss disassociate",
    sometimes: "leave retire withdraw retract expel opt-out",
    never: "tear rid scrap abandon get-rid take-out take-off take-back take-down throw-away call-off",
  },
  { action: "act", effect: "read", sometimes: "return" },
  {
    action: "act",
    effect: "destructive",
    usually: "reset shutdown shut-down halt recreate reimage roll-back",
    sometimes: "rollback",
  },
  {
    action: "act",
    effect: "write",
    always: "reboot deactivate log-out log-off sign-out",
    usually: `stop restart resend rotate renew approve accept reject decline unlock suspend pause activate reactivate
      regenerate reroll unarchive undelete untrash unpublish undo rerun check-in check-out
      consume receive dequeue reindex rebuild redeploy deduct waive isolate snooze settle backfill reprocess
      synchronize initialize finalize enqueue reconcile instantiate impersonate escalate fulfill deallocate dissociate
      unfreeze unmute unban unbind unhide unsuspend unschedule unenroll uncheck unack reconnect resubmit redeliver
      reinstall reanalyze rescan reload`,
    sometimes: `trigger restore recover revert retry refresh sync deny merge archive lock block ban resume
      transfer migrate deploy pay charge refund capture redeem claim mute hide pin apply confirm push acknowledge
      lease release complete play dispatch commit swap quarantine spend bill compact flash
      ingest replicate suppress freeze respond ack announce transact recycle`,
    never: "force prevent protect take get-back get-around bring bypass give-up hand",
  },
  { action: "act", effect: "open", sometimes: "run execute perform process invoke acquire sign log-in sign-in" },
];

const NAMING = { "+": "keeps", "-": "drops" } as const;

function buildTable(): Map<string, Verb> {
  const verbs = new Map<string, Verb>();
  for (const { action, effect, ...columns } of ROWS) {
    for (const [isVerb, words] of Object.entries(columns) as [Verb["isVerb"], string][]) {
      for (const marked of words.split(/\s+/)) {
        const word = marked.replace(/!?[+-]?$/, "");
        const naming = NAMING[marked.at(-1) as keyof typeof NAMING];
        verbs.set(word, { word, action, effect, isVerb, plain: marked.includes("!"), naming });
      }
    }
  }
  return verbs;
}

let table: Map<string, Verb> | undefined;

/** Every verb, by its word. The table is built on first use, since a plain call does not need it. */
export function verbs(): ReadonlyMap<string, Verb> {
  table ??= buildTable();
  return table;
}

export const changesData = (verb?: Verb): boolean => verb?.effect === "write" || verb?.effect === "destructive";
export const destroysData = (verb?: Verb): boolean => verb?.effect === "destructive";
export const onlyReads = (verb?: Verb): boolean => verb?.effect === "read" || verb?.effect === "compute";

/** Whether the word is more often a verb than a noun. */
export const isLikelyVerb = (verb?: Verb): boolean => verb?.isVerb === "always" || verb?.isVerb === "usually";
