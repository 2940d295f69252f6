import { defineCli, defineCommand, errs } from "reins";
import { z } from "zod";

const issue = z.object({
  owner: z.string().describe("The repository's owner"),
  repo: z.string().describe("The repository's name"),
  index: z.int().positive().describe("The issue's number"),
});

const close = defineCommand({
  description: "Close an issue",
  args: {
    schema: issue.extend({ comment: z.string().optional().describe("A comment to leave first") }),
    pos: ["owner", "repo", "index"],
    short: { comment: "c" },
  },
  policy: { mode: "write" },
  columns: ["number", "title", "state"],
  examples: [
    { summary: "With a reason", args: "7 -c 'Fixed in 1.2'" },
    { summary: "In another repository", args: "acme depot 7" },
  ],
  async run(ctx, { comment, ...params }) {
    if (comment) await ctx.call("issueCreateComment", params, { body: comment });
    const { data } = await ctx.call("issueEditIssue", params, { state: "closed" });
    return { data };
  },
});

const remove = defineCommand({
  description: "Delete a closed issue",
  args: { schema: issue, pos: ["owner", "repo", "index"] },
  policy: { mode: "write", confirmation: "required" },
  async run(ctx, params) {
    const { data } = await ctx.call("issueGetIssue", params);
    if (data.state !== "closed") {
      const hint = "Close it first, with `forge issue close`.";
      throw new errs.ValidationError({ message: `Issue ${params.index} is still open.`, hint });
    }
    await ctx.call("issueDelete", params);
    return { data: { deleted: params.index } };
  },
});

export default defineCli({
  name: "forge",
  description: "Work with issues and repositories on a Gitea server",
  version: "1.0.0",
  baseUrl: "http://localhost:3000/api/v1",
  openapi: { source: "gitea.json", overlay: "overlay.yaml", mount: "api" },
  context: ["owner", "repo"],
  namespaces: { issue: { close, delete: remove } },
  aliases: { "issue ls": "issue list" },
});
