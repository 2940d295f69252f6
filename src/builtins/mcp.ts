import { builtin } from "./builtin.ts";

const mcp = builtin({
  name: "mcp",
  summary: "Serve the app to an MCP client over stdio",
  description:
    "Offers four tools: search, describe, read and write. A reply is cut to 20,000 bytes, or to --max-bytes. " +
    "--profile, --dry-run, --header, --max-time and context flags apply to every call.",
  standalone: true,
  async run(call) {
    await (await import("./mcp/server.ts")).serveMcp(call);
    return { exitCode: 0 };
  },
});

export const commands = [mcp];
