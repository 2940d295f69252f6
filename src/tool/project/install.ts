/** `reins install`. No credential goes to an origin that the user was not shown. */
import type { Call } from "../../app/types.ts";
import { ConfigError, ReinsError, toError } from "../../base/errors.ts";
import { isObject, stringifyJson } from "../../base/json.ts";
import { clip, stripControlChars } from "../../base/text.ts";
import { confirm } from "../../exec/confirm.ts";
import { isPresent } from "../../host/fs/files.ts";
import type { AppFailure } from "../across/app-set.ts";
import { apiOrigin, draftApp, type MoveGuard, storeApp } from "../register.ts";
import { listLoginOrigins } from "./exposure.ts";
import { findManifest, quoteText, readManifest } from "./manifest.ts";
import { type AppPreview, type InstallPlan, planInstall } from "./plan.ts";

export async function installProject(call: Call): Promise<object> {
  const path = findManifest(call.session.host);
  if (!isPresent(path)) {
    const message = "There is no reins.json in this project.";
    throw new ConfigError({ subtype: "no_manifest", message, hint: "reins add NAME FILE_OR_URL --save" });
  }
  const failures: AppFailure[] = [];
  const failAs = (name: string) => (thrown: unknown) => void failures.push({ name, error: toError(thrown) });
  const plans: InstallPlan[] = [];
  for (const [name, entry] of Object.entries(readManifest(path))) {
    await planInstall(call, path, name, entry).then((plan) => plans.push(plan), failAs(name));
  }
  const apps = plans.map(({ preview }) => preview);
  if (call.options.dryRun) {
    const failed = failures.length ? failures.map((failure) => formatFailure(call, failure)) : undefined;
    return { dry_run: true, file: path, apps, failed };
  }

  if (plans.length) {
    const lines = [...apps.flatMap(formatPreview), ...failures.map((failure) => formatFailure(call, failure))];
    await confirm(call, `register these apps:\n${lines.join("\n")}\nAll of this comes from ${quoteText(path)}`);
  }
  const installed: string[] = [];
  for (const plan of plans) {
    const { name } = plan.preview;
    await installApp(call, plan).then(() => installed.push(name), failAs(name));
  }
  const [first] = failures;
  if (!first) return { file: path, apps };
  const outcome = installed.length ? `These were installed: ${installed.join(", ")}.` : "No app was installed.";
  const message = [...failures.map((failure) => formatFailure(call, failure)), outcome].join("\n");
  throw new ReinsError(first.error.type, first.error.subtype, { message, hint: first.error.hint, cause: first.error });
}

async function installApp(call: Call, { preview, wanted, before }: InstallPlan): Promise<void> {
  const { name, sent_to: apiShown, login } = preview;
  async function allow(origin: string | undefined, shown: string[], setting: string): Promise<void> {
    if (!origin || shown.includes(origin)) return;
    throw new ConfigError({
      subtype: "origin_not_shown",
      message: `Its document would send credentials to ${origin}, which was not shown.`,
      hint: `If you trust that origin, name it in the ${setting} of "${name}" in reins.json, and install again.`,
    });
  }
  const guard: MoveGuard = {
    allowApi: (origin) => allow(origin, [apiShown], '"baseUrl" or "gateway"'),
    allowTokens: (origin) => allow(origin, [apiShown, ...(login?.origins ?? [])], '"loginOrigins"'),
  };
  const draft = await draftApp(call, name, wanted, guard);
  await guard.allowApi(apiOrigin(draft.registration));
  for (const origin of listLoginOrigins(draft.session, draft.rebuilt.catalog.meta.api.schemes))
    await guard.allowTokens(origin);
  await storeApp(call, draft, guard, before);
}

/** Text from a document or from the file can neither start a line nor push the others off the screen. */
const toLine = (text: string) => clip(stripControlChars(text), 1000);

const formatFailure = ({ session }: Call, { name, error }: AppFailure) =>
  toLine(session.secrets.redact(`${quoteText(name)} cannot be installed: ${error.message}`));

function formatPreview(preview: AppPreview): string[] {
  const { name, status, variables, set, sent_to: origin, login, settings, changes = [], warnings = [] } = preview;
  const details = [
    ...variables.map((variable) => `${variable}${set.includes(variable) ? " (set)" : ""} goes to ${origin}`),
    ...(login?.origins ?? []).map((server) => `${login?.variables.join(", ")} and logins go to ${server}`),
    ...Object.entries(settings).flatMap(([setting, value]) => formatSetting(setting, value)),
    ...changes.map(({ setting, from, to }) => `${setting} changes from ${stringifyJson(from)} to ${stringifyJson(to)}`),
    ...warnings,
  ];
  return [`${name} (${status})`, ...details.map((detail) => `  ${toLine(detail)}`)];
}

/** Each header and each effect has its own line, so that a long one cannot hide the next. */
function formatSetting(setting: string, value: unknown): string[] {
  if (isObject(value)) return Object.entries(value).map(([key, one]) => `${setting}: ${stringifyJson({ [key]: one })}`);
  return value === undefined ? [] : [`${setting}: ${stringifyJson(value)}`];
}
