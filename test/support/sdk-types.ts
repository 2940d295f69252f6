// Checked by the compiler, against the built package. Each `@ts-expect-error` fails if its line compiles.
import { defineCli, defineCommand, definePlugin, errs } from "reins";
import { expectTypeOf } from "vitest";
import * as z from "zod";

const schema = z.object({ id: z.string(), limit: z.coerce.number().default(20), tag: z.string().optional() });

const inferred = defineCommand({
  description: "",
  args: { schema, pos: ["id"] },
  async run(ctx, args) {
    expectTypeOf(args).toEqualTypeOf<{ id: string; limit: number; tag?: string | undefined }>();
    expectTypeOf((await ctx.get("/a")).data).toBeAny();
    expectTypeOf((await ctx.paginate<string>("/a")).data).toEqualTypeOf<string[]>();
    return { data: (await ctx.get<{ grams: number }>("/a")).data };
  },
  humanFormat(data) {
    expectTypeOf(data).toEqualTypeOf<{ grams: number }>();
    return "";
  },
});

const formatFirst = defineCommand({
  description: "",
  humanFormat: (parcel) => parcel.id,
  run: async (ctx) => ({ data: (await ctx.get<{ id: string }>("/a")).data }),
});

const document = defineCommand({
  description: "",
  args: { type: "json", schema: z.array(z.number()) },
  run: (_, numbers) => ({ data: expectTypeOf(numbers).toEqualTypeOf<number[]>() }),
});

// @ts-expect-error: `pos` takes only the schema's keys
defineCommand({ description: "", args: { schema, pos: ["key"] }, run: () => ({ data: 1 }) });
// @ts-expect-error: there is no such argument
defineCommand({ description: "", args: { schema }, run: (_, args) => ({ data: args.key }) });
// @ts-expect-error: a result has `data`
defineCommand({ description: "", run: () => [1] });
// @ts-expect-error: there is no such action
definePlugin({ name: "p", handleError: () => ({ action: "ignore" }) });
// @ts-expect-error: there is no such error type
defineCli({ name: "a", description: "", exitCodes: { netwrk: 3 } });

defineCli({
  name: "a",
  description: "",
  commands: { inferred, formatFirst },
  namespaces: { deep: { deeper: { document } } },
  errorOnStatus: { 404: "gone", "5xx": "outage" },
  exitCodes: { network: 3, "authentication/unauthorized": 1 },
  plugins: [
    {
      name: "p",
      handleError: (_, { status }) =>
        status ? { action: "replace", error: new errs.NotFoundError("") } : { action: "pass" },
    },
  ],
});
