// TRACK_BASE_URL=… node examples/track/cli.mjs where p1
import { defineCli, defineCommand, path } from "reins";
import * as z from "zod";

const where = defineCommand({
  description: "Show where a parcel is",
  args: { schema: z.object({ id: z.string().describe("The parcel's id") }), pos: ["id"] },
  policy: { mode: "read" },
  async run(ctx, { id }) {
    const { to, state } = (await ctx.get(path`/parcels/${id}`)).data;
    return { data: { id, to, state } };
  },
  humanFormat: ({ id, to, state }) => `${id} to ${to}: ${state}`,
});

const app = defineCli({ name: "track", description: "Tracks parcels", commands: { where } });
await app.run(process.argv.slice(2));
