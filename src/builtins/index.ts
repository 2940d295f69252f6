import type { Builtins } from "../app/types.ts";

export const lazyBuiltins = (module: () => Promise<{ commands: Awaited<ReturnType<Builtins[string]>> }>) => async () =>
  (await module()).commands;

/** What every app has, even one with no API. */
export const DISCOVERY_BUILTINS: Builtins = {
  search: lazyBuiltins(() => import("./search.ts")),
  describe: lazyBuiltins(() => import("./describe.ts")),
  agents: lazyBuiltins(() => import("./agents.ts")),
  skills: lazyBuiltins(() => import("./skills.ts")),
  docs: lazyBuiltins(() => import("./docs.ts")),
  completion: lazyBuiltins(() => import("./completion.ts")),
};

export const API_BUILTINS: Builtins = {
  ...DISCOVERY_BUILTINS,
  call: lazyBuiltins(() => import("./call.ts")),
  request: lazyBuiltins(() => import("./request.ts")),
  batch: lazyBuiltins(() => import("./batch.ts")),
  "run-script": lazyBuiltins(() => import("./run-script.ts")),
  mcp: lazyBuiltins(() => import("./mcp.ts")),
  auth: lazyBuiltins(() => import("./auth.ts")),
  profile: lazyBuiltins(() => import("./profile.ts")),
  context: lazyBuiltins(() => import("./context.ts")),
  refresh: lazyBuiltins(() => import("./refresh.ts")),
  doctor: lazyBuiltins(() => import("./doctor.ts")),
};
