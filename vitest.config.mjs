import { defineConfig } from "vitest/config";

const project = (name, include, more) => ({
  test: { name, include, testTimeout: 60_000, hookTimeout: 300_000, ...more },
});

export default defineConfig({
  test: {
    projects: [
      project("fast", ["src/**/*.test.ts", "test/*.test.ts"]),
      // These start real servers: Gitea, Prefect, Kubernetes and Redis.
      project("live", ["test/live/*.test.ts"], { globalSetup: "test/live/servers.ts" }),
      // These pack, install and compile.
      project("ship", ["test/ship/*.test.ts"], { testTimeout: 300_000 }),
    ],
  },
});
