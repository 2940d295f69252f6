import { join } from "node:path";
import { isObject, own } from "../base/json.ts";
import { kebab, variableName } from "../base/text.ts";
import { type Stored, stored } from "../host/fs/stored.ts";
import type { App, Session } from "./types.ts";

/** What `context set` stored. A profile has its own, since its ids may be another server's. */
export const contextStore = ({ folders, profile }: Session): Stored<{ values: Record<string, string> }> =>
  stored(join(folders.state, profile ? `context.${profile.name}.json` : "context.json"), 1, ({ values }) =>
    isObject(values),
  );

/** The context values that are set. A flag wins, then a chosen profile's stored value, a variable, and `context set`. */
export async function contextValues(
  session: Session,
  flagged: Record<string, string>,
): Promise<Record<string, string>> {
  const { app, variables, profile } = session;
  const fromVariable = (name: string) => variables.find(variableName(name))?.value;
  const isOverridden = (name: string) =>
    (own(flagged, name) ?? (profile ? undefined : fromVariable(name))) !== undefined;
  const saved = app.context.every(isOverridden) ? undefined : (await contextStore(session).read())?.values;
  const entries = app.context.flatMap((name) => {
    const fromProfile = profile && own(saved, name);
    const value = own(flagged, name) ?? fromProfile ?? fromVariable(name) ?? own(saved, name);
    return value === undefined ? [] : [[name, `${value}`]];
  });
  return Object.fromEntries(entries);
}

/** The context parameter that a flag sets. */
export const contextName = ({ context }: App, flag: string): string | undefined =>
  context.find((name) => kebab(name) === flag);
