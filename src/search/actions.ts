import { FILLER, wordSet } from "./terms.ts";

/** What a command does to its resource. `act` is any other write: merge, restart, send. */
export const ACTIONS = ["read", "create", "update", "delete", "act"] as const;
export type Action = (typeof ACTIONS)[number];

type Verbs = Partial<Record<Action, string>>;

/** Verbs that name an action and nothing more. */
const PLAIN: Verbs = {
  read: "get list show view see fetch retrieve returns display read look lookup inspect describe enumerate",
  create: "create add new insert",
  update: "update edit modify change set patch alter",
  delete: "delete remove destroy erase",
};

/** Verbs that have a meaning of their own, and point to an action. */
const POINTING: Verbs = {
  read: `find search query check browse download export count compare preview print review watch monitor audit
    track estimate filter obtain grab pull dump tail locate discover give-me`,
  create: `open start register post submit send upload generate provision issue invite attach assign grant give put
    write publish schedule book order buy purchase build launch spin setup define record log save store
    import enroll onboard subscribe follow join link connect share allow let install place raise file
    request ask reply comment tell notify copy clone duplicate fork mint allocate reserve establish draft
    compose make set-up sign-up`,
  update: `rename adjust configure replace overwrite amend revise correct fix tweak move switch toggle turn mark
    enable disable increase decrease reduce lower extend bump resize scale upgrade downgrade reschedule
    postpone reassign reorder close reopen resolve limit restrict require enforce promote demote customize
    rewrite`,
  delete: `drop discard purge wipe clear clean prune trash revoke cancel kick detach unlink unassign uninstall
    unsubscribe unfollow unblock unpin unstar unregister deregister disconnect leave retire terminate
    decommission tear forget withdraw retract dismiss expel evict flush rid scrap abandon get-rid take-out
    take-off take-back take-down throw-away call-off opt-out`,
  act: `stop run trigger execute restart reboot reset restore recover revert undo retry rerun resend refresh
    sync rotate renew approve accept reject deny decline merge archive lock unlock block ban suspend pause
    resume activate deactivate transfer migrate deploy pay charge refund mute hide pin force prevent protect
    return take get-back get-around bring bypass sign give-up log-out hand`,
};

function tableOf(verbs: Verbs): Map<string, Action> {
  const table = new Map<string, Action>();
  for (const action of ACTIONS) for (const verb of verbs[action]?.split(/\s+/) ?? []) table.set(verb, action);
  return table;
}

const plain = tableOf(PLAIN);
const pointing = tableOf(POINTING);

export const PLAIN_VERBS = Object.values(PLAIN).join(" ");
export const plainAction = (word: string): Action | undefined => plain.get(word);
export const isVerb = (word: string): boolean => plain.has(word) || pointing.has(word);

const ASKING = wordSet("what which who whose when where why how is are was were do does did has have can am whether");
const BEFORE_OBJECT = wordSet("a an the my our this that someone all me up out off on back down over in");

/** True for a question that asks for the opposite of a verb: "stop following", "no longer", "unmap". */
export function reverses(words: string[]): boolean {
  const [first = ""] = words;
  const undoes = /^un(?!d|i[^n]|rea|us|pa|res)/.test(first) && !isVerb(first);
  return undoes || /^(stop|quit) \w+ing\b|\b(no longer|anymore)\b/.test(words.join(" "));
}

/** The action that a question asks for, if it shows one. */
export function intentOf(words: string[]): Action | undefined {
  const [first = "", second = ""] = words;
  if (ASKING.has(first)) return "read";
  if (reverses(words)) return "delete";
  const led = pointing.get(`${first}-${second}`) ?? plain.get(first) ?? pointing.get(first);
  if (led) return led;
  // An unknown word with an object is a verb too: "star a repository".
  if (BEFORE_OBJECT.has(second) && !FILLER.has(first) && !first.endsWith("s")) return "act";
  return words.map(plainAction).find(Boolean);
}

/** How well each action answers each intent. */
const FIT: Record<Action | "unknown", Record<Action, number>> = {
  read: { read: 1, create: 0.42, update: 0.42, delete: 0.42, act: 0.42 },
  create: { read: 0.35, create: 1, update: 0.63, delete: 0.45, act: 0.82 },
  update: { read: 0.35, create: 0.63, update: 1, delete: 0.45, act: 0.82 },
  delete: { read: 0.35, create: 0.5, update: 0.55, delete: 1, act: 0.82 },
  act: { read: 0.35, create: 0.82, update: 0.82, delete: 0.55, act: 1 },
  unknown: { read: 1, create: 0.85, update: 0.85, delete: 0.75, act: 0.85 },
};

/** The fit of each action, in the order of `ACTIONS`. */
export const fitsOf = (intent: Action | undefined): number[] =>
  ACTIONS.map((action) => FIT[intent ?? "unknown"][action]);
