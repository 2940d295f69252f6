// An SDK app that makes the same request as the floors.
import { defineCli, defineCommand, path } from "reins";
import * as z from "zod";

const get = defineCommand({
  description: "Show an issue",
  args: { schema: z.object({ id: z.int(), verbose: z.boolean().default(false) }), pos: ["id"] },
  run: (ctx, { id }) => ctx.get(path`/repos/octo/demo/issues/${id}`),
});

await defineCli({ name: "tracker", description: "Issues", commands: { get } }).run(process.argv.slice(2));
