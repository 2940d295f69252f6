import { own } from "../base/json.ts";
import type { Parameter } from "../model/command.ts";
import type { Api } from "../model/operation.ts";
import { BASIC, BEARER, isAuthorization, parameterSlot, type Slot, slotOf } from "./slots.ts";
import type { CredentialSource } from "./sources.ts";

/** What a request asks of its credentials. */
export interface SecurityRequirement {
  /** Any one of these will do, with all of its slots filled. */
  ways: Slot[][];
  /** These are filled only by their own variables. */
  optional: Slot[];
  /** Parameters that are really credentials. */
  parameters: Slot[];
}

export interface Use {
  slot: Slot;
  credential: CredentialSource;
}

export interface Choice {
  uses: Use[];
  /** No further credential would help. */
  complete: boolean;
}

/** The slots of all the API's schemes, and of the parameters that are really credentials. */
export function slotsOf(
  api: Api | undefined,
  parameters: Parameter[] = [],
): Record<"declared" | "inParameters", Slot[]> {
  const declared = Object.entries(api?.schemes ?? {}).map(([name, scheme]) => slotOf(name, scheme));
  const inParameters = parameters.filter(({ credential }) => credential).map((one) => parameterSlot(one, declared));
  return { declared, inParameters };
}

export function readRequirement(
  api: Api | undefined,
  security = api?.security,
  parameters?: Parameter[],
): SecurityRequirement {
  const slot = (name: string) => slotOf(name, own(api?.schemes, name));
  const { declared, inParameters } = slotsOf(api, parameters);
  const stated = security?.filter((names) => names.length).map((names) => names.map(slot)) ?? [];
  // Many documents declare their schemes, and never say where they apply.
  const ways = stated.length ? stated : declared.map((one) => [one]);
  return {
    ways: ways.map((way) => way.filter(({ takes }) => takes !== "extra")).filter((way) => way.length),
    optional: stated.length ? stated.flat().filter(({ takes }) => takes === "extra") : declared,
    parameters: inParameters,
  };
}

/** Which credentials go where. `chain` is in the order in which they win. */
export function choose({ ways, optional, parameters }: SecurityRequirement, chain: CredentialSource[]): Choice {
  const order = ({ credential }: Use) => chain.indexOf(credential);
  const place = ({ credential }: Use) => chain.findIndex(({ source }) => source === credential.source);
  const ranked = ways
    .map((way) => {
      const uses = fillWay(way, chain);
      const complete = uses.length === way.length;
      // The lowest wins: a whole way, from the first place, with the most credentials, and a token before a key.
      const rank = [
        Number(!complete),
        Math.min(...uses.map(place)),
        -uses.length,
        Math.min(...uses.map(order)),
        uses.filter(({ slot }) => slot.takes === "key").length,
        // A URL ends up in logs.
        uses.filter(({ slot }) => slot.in === "query").length,
      ];
      return { uses, complete, rank };
    })
    .filter(({ uses }) => uses.length)
    .sort((a, b) => a.rank.map((value, index) => value - (b.rank[index] ?? 0)).find(Boolean) ?? 0);

  const uses = ranked[0]?.uses ?? undeclaredUse(chain);
  const complete = ranked[0]?.complete ?? (!ways.length && uses.length > 0);
  const named = chain.filter(({ kind }) => kind === "named");
  const others = [
    ...optional.flatMap((slot) => fillWay([slot], named)),
    ...parameters.flatMap((slot) =>
      fillWay([slot], slot.takes === "key" ? chain.filter(({ kind }) => kind !== "either") : chain),
    ),
  ];
  return { uses: [...uses, ...others], complete };
}

/** A token or a password is sent even where the document does not ask for one, since documents are often wrong. */
function undeclaredUse(chain: CredentialSource[]): Use[] {
  const credential = chain.find(({ kind }) => kind === "bearer" || kind === "either" || kind === "basic");
  return credential ? [{ credential, slot: credential.kind === "basic" ? BASIC : BEARER }] : [];
}

/** Each credential fills one place, so the slots with the best claim to a shared one come first. */
function fillWay(way: Slot[], chain: CredentialSource[]): Use[] {
  const claim = ({ takes, name }: Slot) => (takes !== "key" ? 0 : /key/i.test(name) ? 1 : 2);
  const uses: Use[] = [];
  for (const wanted of way.toSorted((a, b) => claim(a) - claim(b))) {
    for (const credential of chain) {
      const slot = placeFor(wanted, credential);
      const isSpent = uses.some((use) => use.credential === credential && use.slot.name !== wanted.name);
      if (!slot || isSpent) continue;
      uses.push({ slot, credential });
      break;
    }
  }
  return uses;
}

/** How a credential would fill a slot, if it can. */
function placeFor(slot: Slot, { kind, scheme }: CredentialSource): Slot | undefined {
  const { takes } = slot;
  if (kind === "named") return scheme === slot.scheme && takes !== "unsupported" ? slot : undefined;
  if (kind === "username") return takes === "basic" ? slot : undefined;
  if (kind === takes || (kind === "either" && takes === "bearer")) return slot;
  if (takes !== "key") return undefined;
  if (kind === "either") return isAuthorization(slot) && !slot.prefix ? BEARER : slot;
  return kind === "bearer" && isAuthorization(slot) ? BEARER : undefined;
}
