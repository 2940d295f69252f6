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

/** Each context value that is set: by a flag, else by a variable, else by `context set`. */
export async function contextValues(
  session: Session,
  flagged: Record<string, string>,
): Promise<Record<string, string>> {
  const given = session.app.context.map(
    (name) => [name, own(flagged, name) ?? session.variables.find(variableName(name))?.value] as const,
  );
  const saved = given.some(([, value]) => value === undefined)
    ? (await contextStore(session).read())?.values
    : undefined;
  return Object.fromEntries(
    given.flatMap(([name, value = own(saved, name)]) => (value === undefined ? [] : [[name, `${value}`]])),
  );
}

/** The context parameter that a flag sets. */
export const contextName = ({ context }: App, flag: string): string | undefined =>
  context.find((name) => kebab(name) === flag);
