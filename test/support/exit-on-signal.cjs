// A process that is killed writes no coverage.
process.on("SIGUSR2", () => process.exit());
