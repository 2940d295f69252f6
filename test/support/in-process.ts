// Apps that run inside the test's process, through `reins/testing`. Use these unless a real socket or process matters.
import { expect } from "vitest";
import { defineCli } from "../../src/index.ts";
import { runCli } from "../../src/testing/index.ts";
import { folder } from "./folder.ts";
import { argvOf, errorOf, printed } from "./outcome.ts";

export const BASE = "https://api.test";

/** The app `demo`. Its runs share one home. `options` are `defineCli`'s, and `reply` is the default for every run. */
export function declared({ reply, ...options } = {}, home = folder()) {
  const cli = defineCli({ name: "demo", description: "A test app", baseUrl: BASE, ...options });
  const run = (line, more?) => runCli(cli, argvOf(line), { home: home.dir, reply, ...more });
  return {
    ...home,
    cli,
    run,
    /** The one request of a run that must succeed. */
    async sent(line, more?) {
      const result = await run(line, more);
      printed(result);
      expect(result.requests).toHaveLength(1);
      return result.requests[0];
    },
    /** The error of a run that must fail before it sends anything. */
    async refused(line, code = 2, more?) {
      const result = await run(line, more);
      expect(result.requests).toEqual([]);
      return errorOf(result, code);
    },
  };
}

/** The same from a document (a value, text or bytes), printing bare as a registered app does. */
export function generated(document, { file = "api.json", openapi, ...options } = {}, home = folder()) {
  return declared({ envelope: false, openapi: { source: home.write(file, document), ...openapi }, ...options }, home);
}
