// Preloaded to report a process's peak memory, in kilobytes. The kernel's own figure would include its parent's.
process.on("exit", () => {
  const fs = require("node:fs");
  const status = fs.existsSync("/proc/self/status") ? fs.readFileSync("/proc/self/status", "utf8") : "";
  fs.writeSync(3, /VmHWM:\s*(\d+)/.exec(status)?.[1] ?? `${process.resourceUsage().maxRSS}`);
});
