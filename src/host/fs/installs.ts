/** The folders outside its own where an app has put files, so that removing the app can find them again. */
import { join } from "node:path";
import { stored } from "./stored.ts";

export interface Installs {
  /** The folders that `reins link` wrote to. */
  launchers: string[];
  /** The folders in which `skills sync --project` ran. */
  projects: string[];
  /** The folders of Claude Code that `skills sync` wrote to. They depend on a variable, which may no longer be set. */
  claudeSkills: string[];
}

const NONE: Installs = { launchers: [], projects: [], claudeSkills: [] };

const installsIn = (state: string) =>
  stored<Partial<Installs>>(join(state, "installs.json"), 1, ({ launchers, projects, claudeSkills = [] }) =>
    [launchers, projects, claudeSkills].every(Array.isArray),
  );

/** A damaged record counts as empty, since it must not keep an app from being removed. */
export const readInstalls = async (state: string): Promise<Installs> => ({
  ...NONE,
  ...(await installsIn(state)
    .read()
    .catch(() => undefined)),
});

export async function recordInstall(state: string, kind: keyof Installs, folder: string): Promise<void> {
  await installsIn(state).update((known = NONE) =>
    known[kind]?.includes(folder) ? known : { ...known, [kind]: [...(known[kind] ?? []), folder] },
  );
}
