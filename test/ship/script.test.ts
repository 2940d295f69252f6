import path from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished, test } from "vitest";
import { errorOf, printed } from "../support/outcome.ts";
import { machine, registered } from "../support/process.ts";
import { DOCUMENT } from "./support.ts";

const BUILDS = [
  { name: "package", flags: "--out built", start: (dir) => [process.execPath, path.join(dir, "built/bin/demo.cjs")] },
  { name: "executable", flags: "--binary --out demo", start: (dir) => [path.join(dir, "demo")] },
];
const CODE = 'const bins: { id: bigint }[] = await call("listBins"); return bins[0].id + 1n';

test.each(BUILDS)(
  "a built $name runs scripts and filters, and stops those that never end",
  async ({ flags, start }) => {
    const author = await registered(DOCUMENT, () => ({ body: '[{"id":9007199254740993}]' }));
    printed(await author.reins(`build demo ${flags}`));
    const user = machine();
    const [command, ...args] = start(author.dir);
    const run = (...argv) => user.exec([command, ...args, ...argv]);
    expect(printed(await run("run-script", "--eval", CODE))).toBe("9007199254740994\n");
    expect(errorOf(await run("run-script", "--eval", "\nnull.x"), 2).line).toBe(2);
    expect(errorOf(await run("run-script", "--eval", "for (;;);", "--max-time", "1"), 2).subtype).toBe(
      "script_timeout",
    );
    expect(errorOf(await run("call", "listBins", "--jq", "last(repeat(1))", "--max-time", "1"), 4).subtype).toBe(
      "timeout",
    );

    const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode: { pin: "2026-07-28" } } });
    await client.connect(new StdioClientTransport({ command, args: [...args, "mcp"], cwd: user.dir, env: user.env }));
    onTestFinished(() => client.close());
    const read = async (input) => (await client.callTool({ name: "read", arguments: input })).content[0].text;
    expect(await read({ code: CODE })).toBe("9007199254740994");
    expect(await read({ argv: ["call", "listBins", "--jq", "last(repeat(1))", "--max-time", "1"] })).toContain(
      "timeout",
    );
    expect(await read({ argv: ["call", "listBins", "--jq", "length"] })).toBe("1");
  },
);
