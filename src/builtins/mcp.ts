import { builtin } from "./builtin.ts";

const mcp = builtin({
  name: "mcp",
  summary: "Serve the app to an MCP client over stdio",
  description:
    "Offers four tools: search, describe, read and write. The last two take a command line or a script. " +
    "A reply is shortened to 20,000 bytes, or to --max-bytes. " +
    "--profile, --dry-run, --header, --max-time and context flags apply to every call.",
  standalone: true,
  async run(call) {
    const { serveOneApp } = await import("./mcp/apps.ts");
    const { serveOverStdio } = await import("./mcp/stdio.ts");
    await serveOverStdio(call, await serveOneApp(call.session));
    return { exitCode: 0 };
  },
});

export const commands = [mcp];
