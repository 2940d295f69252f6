import type { Builtins } from "../app/types.ts";

const load = (module: () => Promise<{ commands: Awaited<ReturnType<Builtins[string]>> }>) => async () =>
  (await module()).commands;

/** What every app has, even one with no API. */
export const DISCOVERY_BUILTINS: Builtins = {
  search: load(() => import("./search.ts")),
  describe: load(() => import("./describe.ts")),
  agents: load(() => import("./agents.ts")),
  skills: load(() => import("./skills.ts")),
  docs: load(() => import("./docs.ts")),
  completion: load(() => import("./completion.ts")),
};

export const API_BUILTINS: Builtins = {
  ...DISCOVERY_BUILTINS,
  call: load(() => import("./call.ts")),
  request: load(() => import("./request.ts")),
  batch: load(() => import("./batch.ts")),
  "run-script": load(() => import("./run-script.ts")),
  mcp: load(() => import("./mcp.ts")),
  auth: load(() => import("./auth.ts")),
  profile: load(() => import("./profile.ts")),
  context: load(() => import("./context.ts")),
  refresh: load(() => import("./refresh.ts")),
  doctor: load(() => import("./doctor.ts")),
};
