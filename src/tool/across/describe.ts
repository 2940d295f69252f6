/** `describe`, where a command's first word may be an app's name. */
import type { Call, Session } from "../../app/types.ts";
import { toError } from "../../base/errors.ts";
import { isObject, type JsonObject } from "../../base/json.ts";
import { clip } from "../../base/text.ts";
import { builtin } from "../../builtins/builtin.ts";
import { DESCRIBE_INPUTS, commands as describeInOne } from "../../builtins/describe.ts";
import { type BuiltinAnswer, runBuiltin } from "../../builtins/run-builtin.ts";
import { addNotice } from "../../exec/call.ts";
import { type AppSet, createAppSet, openSources, runInApp } from "./app-set.ts";
import { suggestAcross, withoutProgram } from "./locate.ts";

/** Each app as a module. */
export async function listApps(apps: AppSet): Promise<BuiltinAnswer<JsonObject[]>> {
  const { sources, notices } = await openSources(apps);
  const data = sources.map(({ app, catalog }) => ({
    module: app.name,
    commands: catalog?.meta.commands,
    description: clip(catalog?.meta.api.title ?? "", 120),
  }));
  return { data, notices };
}

/** The app's own `describe`. Each name in the answer starts with the app's, so that it can be described or run. */
export async function describeInApp(session: Session, inputs: JsonObject): Promise<BuiltinAnswer> {
  function qualify(entry: unknown): unknown {
    if (!isObject(entry)) return entry;
    const key = "module" in entry ? "module" : "command";
    return typeof entry[key] === "string" ? { ...entry, [key]: `${session.app.name} ${entry[key]}` } : entry;
  }
  const { data, notices } = await runInApp(session, () => runBuiltin(session, describeInOne, inputs));
  return { data: Array.isArray(data) ? data.map(qualify) : qualify(data), notices };
}

async function describeAnything({ session }: Call, typed: string[], inputs: JsonObject): Promise<BuiltinAnswer> {
  const apps = createAppSet(session);
  const words = withoutProgram(apps, typed.join(" ").split(" ").filter(Boolean));
  const [name = "", ...rest] = words;
  if (apps.names.includes(name)) return describeInApp(await apps.open(name), { ...inputs, words: rest });
  const own = await runBuiltin(session, describeInOne, { ...inputs, words }).catch(async (thrown) => {
    const error = toError(thrown);
    if (error.subtype === "unknown_command" && !error.suggestions?.length)
      error.suggestions = await suggestAcross(apps, words);
    throw error;
  });
  if (words.length || inputs.all) return own;
  const { data, notices } = await listApps(apps);
  return { data: [...data, ...[own.data].flat()], notices };
}

const describe = builtin({
  name: "describe",
  summary: "Show a command's inputs and reply, or list apps and commands",
  description: "With no words it lists the apps and Reins' own commands. After an app's name, it describes that app.",
  inputs: DESCRIBE_INPUTS,
  async run(call, { words, ...inputs }) {
    const { data, notices } = await describeAnything(call, words, inputs);
    for (const notice of notices) addNotice(call, notice);
    return { data };
  },
});

export const commands = [describe];
