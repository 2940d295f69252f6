import { memoize } from "../base/memoize.ts";
import type { Api, Operation } from "../model/operation.ts";
import { type Choice, choose, readRequirement, slotsOf } from "./match.ts";
import type { Slot } from "./slots.ts";
import { type AuthContext, type CredentialSource, fromVariables } from "./sources.ts";

export type Asker = Partial<Pick<Operation, "security" | "parameters">>;

/** All credentials but the stored login, and what they mean for each operation. It holds for one document and base URL. */
export interface Supply {
  api?: Api;
  url?: string;
  chain: Promise<CredentialSource[]>;
  /** Every place where the operation's requests may hold a credential. */
  slotsFor(operation: Asker): Slot[];
  offerFor(operation: Asker): Promise<Offer>;
}

interface Offer {
  /** The choice where nobody has logged in. */
  plain: Choice;
  /** Absent where a login would not be used. */
  withLogin?(login: CredentialSource): Choice;
}

export function supplyOf(setting: AuthContext): Supply {
  const [api, endpoint] = [setting.api(), setting.endpoint()];
  const chain = fromVariables(setting).then(async (found) =>
    setting.profile?.tokenCommand
      ? found.concat((await import("./token-command.ts")).fromCommand(setting) ?? [])
      : found,
  );
  return {
    api,
    url: endpoint?.url,
    chain,
    slotsFor: memoize((operation) => secretSlots(api, operation)),
    offerFor: memoize(async (operation) =>
      endpoint?.gateway
        ? { plain: choose(readRequirement(undefined), await chain) }
        : offer(api, operation, await chain),
    ),
  };
}

function offer(api: Api | undefined, { security, parameters }: Asker, chain: CredentialSource[]): Offer {
  if (security?.length === 0) return { plain: { uses: [], complete: true } };
  const demand = readRequirement(api, security, parameters);
  // A user name alone is often set for some other purpose, so it yields to a login.
  const strong = chain.filter(({ kind }) => kind !== "username");
  const first = choose(demand, strong);
  if (first.complete) return { plain: first };
  const chooseWith = (...login: CredentialSource[]) => choose(demand, [...new Set([...strong, ...login, ...chain])]);
  return { plain: chooseWith(), withLogin: chooseWith };
}

function secretSlots(api: Api | undefined, { parameters }: Asker): Slot[] {
  const { declared, inParameters } = slotsOf(api, parameters);
  return [...declared, ...inParameters].filter(({ takes }) => takes !== "extra");
}
