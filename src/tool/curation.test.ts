import { expect, test } from "vitest";
import { z } from "zod";
import { integer, openapi, param, record, string, takes } from "../../test/support/documents.ts";
import { generated } from "../../test/support/in-process.ts";
import { builtin } from "../builtins/builtin.ts";
import { appOf } from "../declare/define-cli.ts";
import { defineCommand } from "../index.ts";
import { findUsageProblems } from "./curation.ts";

/** The messages for an app whose two commands each have this one example. */
async function check({ put = "1 --title a", close = "7", aliases = {} }) {
  const examplesOf = (args) => [{ summary: "An example", args }];
  const document = openapi({
    "POST /{owner}/bins/{id} put": {
      "x-reins-name": "bins put",
      "x-reins-examples": examplesOf(put),
      parameters: [param("size", integer, { "x-reins-short": "s" })],
      ...takes(record({ title: string }, { required: ["title"] })),
    },
  });
  const command = defineCommand({
    description: "Close",
    args: { schema: z.object({ owner: z.string(), index: z.number() }), pos: ["owner", "index"] },
    policy: { confirmation: "required" },
    examples: examplesOf(close),
    run: () => expect.unreachable(),
  });
  const app = generated(document, { context: ["owner"], commands: { close: command }, aliases });
  const run = async ({ session }) => ({ data: await findUsageProblems(session) });
  appOf(app.cli).commands.set("check", builtin({ name: "check", summary: "", run }));
  const { stdout, requests } = await app.run("check");
  expect(requests).toEqual([]);
  return JSON.parse(stdout).map(({ message }) => message);
}

test.each([
  { put: "1 --title 'Two words' -s 5 --pick id" },
  { put: "1 --title a \\\n  --owner acme | jq .id > out.json" },
  { put: "1 --body-file bin.json" },
  { put: '1 --title a --size "$SIZE"' },
  { put: "{.id} --title a --size {.size} --for-each -" },
  { put: "1 --title a*b # a comment" },
  { close: "acme 7" },
  { aliases: { b: "bins", "bins big": "bins put --size 9", login: "auth login" } },
])("%j passes", async (given) => {
  expect(await check(given)).toEqual([]);
});

test.each([
  [{ put: "1 --titel a" }, "There is no flag --titel"],
  [{ put: "1 --title a -s big" }, "--size"],
  [{ put: "--title a" }, "<id> is required"],
  [{ put: "1 2 --title $TITLE" }, "one argument too many"],
  [{ put: "1 --title a --output tabel" }, "--output"],
  [{ put: "1 --body-file bin.json --colour red" }, "There is no flag --colour"],
  [{ close: "seven" }, "<index>"],
  [{ aliases: { ls: "bins list" } }, 'There is no command "bins list"'],
  [{ aliases: { big: "bins put --sise 9" } }, "There is no flag --sise"],
])("%j fails", async (given, message) => {
  expect(await check(given)).toEqual([expect.stringContaining(message)]);
});
