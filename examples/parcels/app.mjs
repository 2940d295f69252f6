// Task-shaped commands beside those of a document, with a namespace, a plugin and a write.
import { defineCli, defineCommand, definePlugin, errs, path } from "reins";
import * as z from "zod";

/** @typedef {{ id: string, to: string, grams?: number, state: "waiting" | "delivered" }} Parcel */

const list = defineCommand({
  description: "List every parcel that is still waiting",
  policy: { mode: "read" },
  run: (ctx) => ctx.paginate("/parcels", { state: "waiting" }, { style: "cursor", param: "cursor" }),
});

const redirect = defineCommand({
  description: "Send a waiting parcel to another city",
  args: {
    schema: z.object({ id: z.string().describe("The parcel's id"), to: z.string().min(1).describe("The new city") }),
    pos: ["id"],
  },
  policy: { mode: "write", confirmation: "required", dryRun: true },
  async run(ctx, { id, to }) {
    /** @type {Parcel} */
    const old = (await ctx.get(path`/parcels/${id}`)).data;
    if (old.state !== "waiting") {
      throw new errs.ValidationError({
        subtype: "delivered",
        message: `${id} has been delivered.`,
        hint: "parcels waiting list",
      });
    }
    /** @type {Parcel} */
    const parcel = (await ctx.call("createParcel", {}, { to, grams: old.grams })).data;
    await ctx.delete(path`/parcels/${id}`);
    return { data: parcel, meta: { replaces: id } };
  },
  humanFormat: ({ id, to }) => `Now ${id}, to ${to}.`,
});

/** Gives all requests of one command the same id, so that they can be found together in the server's log. */
const requestId = definePlugin({
  name: "request-id",
  beforeCommand(ctx) {
    ctx.state.requestId = crypto.randomUUID();
  },
  beforeRequest: (ctx, request) => ({
    ...request,
    headers: { ...request.headers, "x-request-id": ctx.state.requestId },
  }),
});

export default defineCli({
  name: "parcels",
  description: "Sends, tracks and redirects parcels",
  openapi: { source: "examples/demo/openapi.yaml" },
  namespaces: { waiting: { list, redirect } },
  plugins: [requestId],
});
