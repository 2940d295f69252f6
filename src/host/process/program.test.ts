import { expect, test } from "vitest";
import { folder } from "../../../test/support/folder.ts";
import { runForOutput } from "./program.ts";

const run = (argv, more?) => runForOutput(argv, { cwd: process.cwd(), env: process.env, ...more });
const node = (code, more?) => run([process.execPath, "-e", code], more);

test("arguments reach a program as they are", async () => {
  const args = ["a b", "$HOME", "%PATH%", 'say "x" & exit'];
  const output = await run([process.execPath, "-p", "JSON.stringify(process.argv.slice(1))", ...args]);
  expect(JSON.parse(output)).toEqual(args);
});

test("a failure is explained without what the program printed", async () => {
  await expect(node("console.error('secret'); process.exit(3)")).rejects.toThrow(/^it ended with exit code 3\.$/);
  await expect(run(["no-such-program-anywhere"])).rejects.toThrow("no such file");
  await expect(node("setInterval(() => {}, 1000)", { timeout: 50 })).rejects.toThrow("it took over 0.05 s");
  await expect(node("console.log('x'.repeat(2 << 20))")).rejects.toThrow("it printed over 1 MiB");
});

test.runIf(process.platform === "win32")(
  "a .cmd file is found without its ending, and gets its arguments",
  async () => {
    const { dir, write } = folder();
    write("print token.cmd", `@"${process.execPath}" -p "JSON.stringify(process.argv.slice(1))" %*\r\n`);
    const args = ["a b", "x&y", "%PATH%"];
    expect(JSON.parse(await run(["print token", ...args], { cwd: dir }))).toEqual(args);
  },
);
