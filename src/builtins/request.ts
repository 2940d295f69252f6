import { findOperation } from "../app/commands.ts";
import type { BuiltinCommand, Call, Command } from "../app/types.ts";
import { ValidationError } from "../base/errors.ts";
import { splitUrl } from "../base/url.ts";
import { guardRequest } from "../exec/confirm.ts";
import { replyOrList } from "../exec/list.ts";
import { urlFor, withInputs } from "../http/build.ts";
import { hidePasswords } from "../input/passwords.ts";
import { originOf } from "../model/http.ts";
import { namedValues, type Parameter } from "../model/inputs.ts";
import { createPager } from "../paging/pager.ts";
import { findRoute, guessRequest } from "../policy/effect.ts";
import { overridesToDelete } from "../policy/override.ts";
import { admit } from "../policy/read-only.ts";

const argument = (name: string, description: string, pattern?: string): Parameter => ({
  name,
  description,
  in: "args",
  positional: true,
  required: true,
  schema: { type: "string", pattern },
});

const request: BuiltinCommand = {
  kind: "builtin",
  name: "request",
  summary: "Send a call that the document lacks",
  description: "Add inputs with --query.NAME, --header, --json-body or --body-file. Policy and paging apply as usual.",
  parameters: [
    argument("method", "GET, POST, …", "^[A-Za-z-]+$"),
    argument("path", "What follows the base URL, with any query, or a whole URL"),
  ],
  body: {
    content: [
      { mediaType: "application/json", schema: {} },
      { mediaType: "*/*", schema: {} },
    ],
  },
  resolve: () => undefined,
  dryRun: "run",
  sendsAnyRequest: true,
  overMcp: true,
  async run(call, args) {
    const { session, options } = call;
    const given = namedValues({ params: new Map([...args.params].filter(([parameter]) => parameter.in === "args")) });
    const base = (await session.endpoint()).url;
    const start = { method: `${given.method}`.toUpperCase(), url: urlFor(base, `${given.path}`), headers: {} };
    if (originOf(start.url) !== originOf(base)) {
      throw new ValidationError({
        subtype: "invalid_path",
        message: `request reaches only ${originOf(base)}.`,
        hint: "Give a path.",
      });
    }
    const built = await withInputs(start, args, { resolve: request.resolve, objectQuery: session.app.objectQuery });
    // A header may choose the operation, so the request is judged with those that the flags will add.
    const judged = { ...built, headers: { ...built.headers, ...options.header } };
    const isRead = await admit(call, judged);

    // Where the document does know the call, its word on confirmation, credentials and paging holds.
    const route = await findRoute(session, judged);
    const known =
      route?.command && built.method !== "HEAD"
        ? await findOperation(session, `${built.method} ${route.path}`)
        : undefined;
    const { searchParams } = new URL(built.url);
    hideRequestPasswords(call, known ?? request, searchParams, args.body);
    const { effect } = route ?? (await guessRequest(built));
    if (effect === "destructive" || overridesToDelete(judged))
      await guardRequest(call, built, args, splitUrl(start.url).query);
    const inQuery = [...searchParams.keys()].map((name): Parameter => ({ name, in: "query", schema: {} }));
    const pager = () =>
      createPager(known ?? { parameters: inQuery, resolve: request.resolve }, known?.operation?.paging, isRead);
    return replyOrList(call, built, pager, {
      operation: known?.operation,
      primary: true,
      idempotent: known?.idempotent,
    });
  },
};

/** `command` is the document's operation, or else `request` itself, which has no schema for them. */
function hideRequestPasswords({ session }: Call, command: Command, query: URLSearchParams, body: unknown): void {
  const { parameters, resolve } = command;
  for (const [name, value] of query) {
    const schema = parameters.find((one) => one.name === name)?.schema;
    hidePasswords(value, { name, schema }, resolve, session.secrets);
  }
  hidePasswords(body, { schema: command.body?.content[0].schema }, resolve, session.secrets);
}

export const commands = [request];
