/** The kinds of POST that sound like reads, and often change something all the same. */
import {
  admitsChange,
  admitsMaking,
  answersNothing,
  copiesGet,
  countsChanges,
  isNamedForChange,
  receivesCallback,
  repliesOfChange,
  sendsMessage,
  setsPassword,
  showsNothing,
  takesOrder,
} from "./objections/admissions.ts";
import { type Candidate, LISTING } from "./objections/candidate.ts";
import { asksFor, getsGrant, involvesIssuedThing } from "./objections/issued.ts";
import { executesQuery, hasOpenVerb, involvesProgram, LANGUAGES, PROGRAMS } from "./objections/programs.ts";
import {
  convertsRecord,
  createsRecord,
  handsInSuggestion,
  keepsResult,
  keepsWhatItFetches,
  mayCreateRecord,
  namesCollection,
  offersForSale,
  processesStoredThing,
  pullsIn,
  refetchesStoredThing,
  repliesWithNewThing,
  worksOnStoredThing,
} from "./objections/records.ts";
import { mayRecordAccess, recordsAccess, usesUpProof } from "./objections/uses.ts";
import { mentions } from "./phrases.ts";
import type { Strength } from "./post-changes.ts";
import { saysNothingIsStored, startsJob } from "./post-shape.ts";
import { triesWithEffect } from "./post-trials.ts";
import { titlesAgree, type Vote } from "./post-votes.ts";
import type { Described, Wording } from "./wording.ts";

/** A sign of a write, under the name of the test that found it. */
export interface Objection {
  name: string;
  strength: Strength;
}

type Tests = Record<string, (candidate: Candidate) => boolean>;

/** These hold whatever the evidence of a read. */
const ALWAYS: Record<Strength, Tests> = {
  firm: {
    createsRecord,
    repliesWithNewThing,
    answersNothing,
    admitsMaking,
    countsChanges,
    takesOrder,
    convertsRecord,
    offersForSale,
    namesCollection,
    copiesGet,
    receivesCallback,
    repliesOfChange,
    isNamedForChange,
    sendsMessage,
    setsPassword,
    handsInSuggestion,
    refetchesStoredThing,
    showsNothing,
    pullsIn,
    runsProgram: (candidate) => involvesProgram(candidate, LANGUAGES),
    triesWithEffect: ({ wording, operation, computes }) => !computes && triesWithEffect(wording, operation),
    executesQuery,
    recordsAccess,
    getsGrant,
  },
  weak: {
    mayCreateRecord,
    keepsWhatItFetches,
    mayRunProgram: (candidate) => involvesProgram(candidate, PROGRAMS),
    mayRecordAccess,
  },
};

/** These do not hold against a verb that lists, or against clear titles and a promise that nothing is stored. */
const UNLESS_EXCUSED: Record<Strength, Tests> = {
  firm: {
    startsJob: ({ operation }) => startsJob(operation),
    admitsChange,
    getsIssuedThing: (candidate) => involvesIssuedThing(candidate, asksFor),
    usesUpProof,
    processesStoredThing,
    keepsResult,
  },
  weak: { hasOpenVerb, worksOnStoredThing, mayGetIssuedThing: (candidate) => involvesIssuedThing(candidate, mentions) },
};

const listRows = (table: Record<Strength, Tests>) =>
  Object.entries(table).flatMap(([strength, tests]) =>
    Object.entries(tests).map(([name, holds]) => ({ name, strength: strength as Strength, holds })),
  );

const EXCUSED_ROWS = listRows(ALWAYS);
const ALL_ROWS = [...EXCUSED_ROWS, ...listRows(UNLESS_EXCUSED)];

/** The signs that a POST is of a kind that often changes something. */
export function findObjections(wording: Wording, operation: Described, votes: Vote[]): Objection[] {
  const says = (...verbs: string[]) => votes.some(({ verb }) => verbs.includes(verb.word));
  const computes = votes.some(({ verb }) => verb.effect === "compute");
  const fetches = !computes || votes.some(({ verb }) => verb.effect === "read");
  const isClear = titlesAgree(wording);
  const candidate = { wording, operation, votes, says, fetches, computes, isClear };
  const isExcused = says(...LISTING) || (isClear && saysNothingIsStored(operation));
  return (isExcused ? EXCUSED_ROWS : ALL_ROWS).filter(({ holds }) => holds(candidate));
}
