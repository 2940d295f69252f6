import { defineConfig } from "vitest/config";
import { embed } from "./scripts/embed.mjs";

const project = (name, include, more) => ({
  plugins: [embed()],
  test: { name, include, testTimeout: 60_000, hookTimeout: 300_000, ...more },
});

export default defineConfig({
  test: {
    // Many tests wait for a child process, so even two cores have room for a worker each.
    maxWorkers: "100%",
    coverage: {
      provider: "v8",
      include: ["src/**/*.ts"],
      reporter: ["json"],
      reportsDirectory: ".cache/coverage/in-process",
    },
    projects: [
      project("fast", ["src/**/*.test.ts", "test/*.test.ts"]),
      // These share real servers: Gitea, Prefect, Kubernetes and SeaweedFS. One file runs at a time, because Prefect
      // on SQLite answers 503 when two writes overlap.
      project("live", ["test/live/*.test.ts"], { globalSetup: "test/live/servers.ts", fileParallelism: false }),
      // These pack, install and compile.
      project("ship", ["test/ship/*.test.ts"], { testTimeout: 300_000 }),
    ],
  },
});
