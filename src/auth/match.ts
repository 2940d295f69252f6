/** Matches the credentials that are set to what an operation asks for. Nothing here does I/O. */
import type { Parameter } from "../model/inputs.ts";
import type { Api } from "../model/operation.ts";
import { findSlot, parameterSlots, schemeSlots, type Use } from "./schemes.ts";
import { BASIC, BEARER, isAuthorization, type Slot } from "./slots.ts";
import type { CredentialSource } from "./sources.ts";

/** What a request asks of its credentials. */
export interface SecurityRequirement {
  /** Any one of these is enough, with all of its slots filled. */
  alternatives: Slot[][];
  /** These are filled only by their own variables. */
  optional: Slot[];
  /** Parameters that are really credentials. */
  parameters: Slot[];
}

export interface Choice {
  uses: Use[];
  /** No further credential would help. */
  complete: boolean;
}

export function readRequirement(
  api: Api | undefined,
  security = api?.security,
  parameters?: Parameter[],
): SecurityRequirement {
  const declared = schemeSlots(api);
  const slotFor = (name: string) => declared.find(({ scheme }) => scheme === name) ?? findSlot(name);
  const stated = security?.filter((names) => names.length).map((names) => names.map(slotFor)) ?? [];
  // Many documents declare their schemes, and never say where they apply.
  const alternatives = stated.length ? stated : declared.map((slot) => [slot]);
  return {
    alternatives: withoutKind(alternatives, "extra"),
    optional: stated.length ? stated.flat().filter(({ takes }) => takes === "extra") : declared,
    // A bearer token goes in its header. Slack's document also lists it in the query, where it would end up in logs.
    parameters: parameterSlots(api, parameters).filter((slot) => slot.takes !== "bearer" || slot.in !== "query"),
  };
}

const withoutKind = (alternatives: Slot[][], kind: Slot["takes"]) =>
  alternatives.map((slots) => slots.filter(({ takes }) => takes !== kind)).filter((slots) => slots.length);

/**
 * Decides which credentials go in which headers, parameters and cookies. Those earlier in `sources` win. If there are
 * `required` ones, an alternative that uses none of them is passed over.
 */
export function choose(
  requirement: SecurityRequirement,
  sources: CredentialSource[],
  required: CredentialSource[] = [],
): Choice {
  const alternatives = withoutKind(requirement.alternatives, "certificate");
  const [best] = alternatives
    .map((slots) => {
      const uses = fillSlots(slots, sources);
      return { uses, complete: uses.length === slots.length };
    })
    .filter(({ uses }) => uses.some(({ credential }) => !required.length || required.includes(credential)))
    .sort((a, b) => compareRanks(rankChoice(a, sources), rankChoice(b, sources)));

  const uses = best?.uses ?? useUndeclared(sources);
  const named = sources.filter(({ kind }) => kind === "named");
  const certainKeys = sources.filter(({ kind }) => kind !== "either");
  const others = [
    ...requirement.optional.flatMap((slot) => fillSlots([slot], named)),
    ...requirement.parameters.flatMap((slot) => fillSlots([slot], slot.takes === "key" ? certainKeys : sources)),
  ];
  return { uses: [...uses, ...others], complete: best?.complete ?? (!alternatives.length && uses.length > 0) };
}

/** The lowest wins: a complete choice, from the first place, with the most credentials, and a token before a key. */
function rankChoice({ uses, complete }: Choice, sources: CredentialSource[]): number[] {
  const lowest = (measure: (credential: CredentialSource) => number) =>
    Math.min(...uses.map(({ credential }) => measure(credential)));
  return [
    Number(!complete),
    lowest((credential) => sources.findIndex(({ source }) => source === credential.source)),
    -uses.length,
    lowest((credential) => sources.indexOf(credential)),
    uses.filter(({ slot }) => slot.takes === "key").length,
    Math.max(...uses.map(({ slot }) => rankPlace(slot))),
  ];
}

const compareRanks = (a: number[], b: number[]) => a.map((value, index) => value - (b[index] ?? 0)).find(Boolean) ?? 0;

/** Django REST framework lists its `sessionid` cookie before its token header, and a key is of no use there. */
const BROWSER_SESSION = /sess|(^|[^a-z])sid$|[cx]srf/i;

/** A header is the best place for a key. A URL ends up in logs. */
function rankPlace({ in: place, name }: Slot): number {
  const rank = ["header", "cookie", "query"].indexOf(place);
  return BROWSER_SESSION.test(name) ? rank + 3 : rank;
}

/** A token or a password is sent even where the document does not ask for one, since documents are often wrong. */
function useUndeclared(sources: CredentialSource[]): Use[] {
  const credential = sources.find(({ kind }) => kind === "bearer" || kind === "either" || kind === "basic");
  return credential ? [{ credential, slot: credential.kind === "basic" ? BASIC : BEARER }] : [];
}

/** Each credential fills one place, so the slots with the best claim to a shared one are filled first. */
function fillSlots(slots: Slot[], sources: CredentialSource[]): Use[] {
  const claim = ({ takes, name, scheme }: Slot) => [
    Number(takes === "key"),
    Number(sources.some((source) => source.kind === "named" && source.scheme === scheme)),
    Number(!/key/i.test(name)),
  ];
  const uses: Use[] = [];
  for (const wanted of slots.toSorted((a, b) => compareRanks(claim(a), claim(b)))) {
    for (const credential of sources) {
      const slot = fitSlot(wanted, credential);
      const isSpent = uses.some((use) => use.credential === credential && use.slot.name !== wanted.name);
      if (!slot || isSpent) continue;
      uses.push({ slot, credential });
      break;
    }
  }
  return uses;
}

/** How a credential would fill a slot, if it can. */
function fitSlot(slot: Slot, { kind, scheme }: CredentialSource): Slot | undefined {
  const { takes } = slot;
  if (kind === "named") return scheme === slot.scheme ? slot : undefined;
  if (kind === "username") return takes === "basic" ? slot : undefined;
  if (kind === takes || (kind === "either" && takes === "bearer")) return slot;
  return takes === "key" ? fitTokenAsKey(slot, kind) : undefined;
}

/** A token fills a key's slot if that is the `Authorization` header. One that may be a key fills any. */
function fitTokenAsKey(slot: Slot, kind: CredentialSource["kind"]): Slot | undefined {
  const asBearer = { ...BEARER, scheme: slot.scheme };
  if (kind === "either") return isAuthorization(slot) && !slot.prefix ? asBearer : slot;
  return kind === "bearer" && isAuthorization(slot) ? asBearer : undefined;
}
