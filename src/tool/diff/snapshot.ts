/**
 * A snapshot is what a CLI's users depend on: its commands, their inputs and their results. Every build carries one.
 * Unlike a catalog, it includes declared commands, and later versions of Reins can read it.
 */
import { namedCommand } from "../../app/commands.ts";
import type { App, Command } from "../../app/types.ts";
import { decodeText } from "../../base/encoding.ts";
import { ConfigError } from "../../base/errors.ts";
import { isObject, stringifyJson } from "../../base/json.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import type { CommandInfo } from "../../model/command.ts";
import type { Effect } from "../../model/effects.ts";
import { operationKey } from "../../model/operation.ts";
import type { Resolve, Schema } from "../../model/schema.ts";
import { fallbackValue, type Input, inputsOf, shortFlags } from "../../schema/inputs.ts";

export interface SnapshotInput {
  name: string;
  /** Absent for a positional argument. */
  flag?: string;
  inBody?: boolean;
  /** A call fails without it. */
  required?: boolean;
  schema: Schema;
}

/** One way to call a command. A list that is merged with its detail has two, which differ by one argument. */
export interface Usage {
  /** `GET /path`, for a generated command. */
  operation?: string;
  effect?: Effect;
  confirm?: boolean;
  deprecated?: boolean;
  /** The document describes it too badly to be run. */
  broken?: boolean;
  inputs: SnapshotInput[];
  /** `schema` is present only for a body whose fields have no flags. */
  body?: { required?: boolean; mediaTypes: string[]; schema?: Schema };
  returns?: Schema;
}

export interface SnapshotCommand {
  name: string;
  summary: string;
  /** For an alias, which has no usages: the words that it is replaced with. */
  standsFor?: string;
  /** The flag that each letter stands for. */
  shortFlags?: Record<string, string>;
  usages: Usage[];
}

export interface Snapshot {
  name: string;
  /** The app's version. */
  release?: string;
  context: string[];
  /** The word that generated commands stand under. */
  mount?: string;
  commands: SnapshotCommand[];
  schemas: Record<string, Schema>;
}

const FORMAT = "reins-commands";
const FORMAT_VERSION = 1;

export function takeSnapshot(app: App, catalog: Catalog | undefined, release?: string): Snapshot {
  const generated = catalog?.commands().map(({ name }) => name) ?? [];
  const names = [...new Set([...app.commands.keys(), ...generated])].sort();
  const copier = createSchemaCopier();
  const commands = names.flatMap((name) => {
    const command = namedCommand(app, catalog, name);
    return command ? [recordCommand(command, copier)] : [];
  });
  return {
    name: app.name,
    release,
    context: app.context,
    mount: catalog?.meta.api.mount,
    commands,
    schemas: copier.finish(),
  };
}

function recordCommand(command: Command, copier: SchemaCopier): SnapshotCommand {
  const { name, summary, detail } = command;
  if (command.kind === "alias") return { name, summary, standsFor: command.standsFor.join(" "), usages: [] };
  // Generated commands share the document's schemas. The references of a declared command are its own.
  const scope = command.kind === "operation" ? "" : `${name} `;
  const copy = (schema: Schema) => copier.copy(schema, command.resolve, scope);
  const letters = shortFlags(command);
  return {
    name,
    summary,
    shortFlags: letters.size ? Object.fromEntries(letters) : undefined,
    usages: (detail ? [command, detail] : [command]).map((one) => recordUsage(one, copy)),
  };
}

function recordUsage(command: CommandInfo, copy: (schema: Schema) => Schema): Usage {
  const { operation, effect, body, returns, resolve } = command;
  const isNeeded = (input: Input) =>
    input.required && !input.parameter?.credential && fallbackValue(input, resolve) === undefined;
  const inputs = inputsOf(command).map((input) => ({
    name: input.name,
    flag: input.flag,
    inBody: !input.parameter || undefined,
    required: isNeeded(input) || undefined,
    schema: copy(input.schema),
  }));
  return {
    operation: operation && operationKey(operation),
    effect,
    confirm: command.confirm || undefined,
    deprecated: operation?.deprecated,
    broken: !!operation?.problem || undefined,
    inputs,
    body: body && {
      required: body.required,
      mediaTypes: body.content.map(({ mediaType }) => mediaType),
      schema: inputs.some(({ inBody }) => inBody) ? undefined : copy(body.content[0].schema),
    },
    returns: returns && copy(returns),
  };
}

/** The names of the generated commands, by the keys of their operations. */
export const namesByOperation = ({ commands }: Snapshot): Record<string, string> =>
  Object.fromEntries(
    commands.flatMap(({ name, usages }) => usages.flatMap(({ operation }) => (operation ? [[operation, name]] : []))),
  );

interface SchemaCopier {
  /** Copies a schema without its prose, and with `scope` in front of each reference. */
  copy(schema: Schema, resolve: Resolve, scope: string): Schema;
  /** Copies every schema that the copies so far refer to. */
  finish(): Record<string, Schema>;
}

function createSchemaCopier(): SchemaCopier {
  const wanted = new Map<string, () => Schema>();
  function copy(schema: Schema, resolve: Resolve, scope: string): Schema {
    return JSON.parse(stringifyJson(schema), (key, value) => {
      if (typeof value !== "string") return value;
      if (key === "description" || key === "title") return undefined;
      if (key !== "$ref") return value;
      wanted.set(scope + value, () => copy(resolve(value) ?? {}, resolve, scope));
      return scope + value;
    });
  }
  function finish(): Record<string, Schema> {
    const schemas = new Map<string, Schema>();
    // The loop also visits the entries that copying adds.
    for (const [ref, make] of wanted) schemas.set(ref, make());
    return Object.fromEntries([...schemas].sort(([a], [b]) => (a < b ? -1 : 1)));
  }
  return { copy, finish };
}

const OPENING = `{"format":${JSON.stringify(FORMAT)},`;
const CLOSING = "\n}}\n";

/** Each command and each schema is on a line of its own, so that version control shows which ones changed. */
export function snapshotText({ commands, schemas, ...about }: Snapshot): string {
  const fields = JSON.stringify({ version: FORMAT_VERSION, ...about }).slice(1, -1);
  const commandLines = commands.map((command) => `\n${JSON.stringify(command)}`);
  const schemaLines = Object.entries(schemas).map(
    ([ref, schema]) => `\n${JSON.stringify(ref)}:${JSON.stringify(schema)}`,
  );
  return `${OPENING}${fields},"commands":[${commandLines}\n],"schemas":{${schemaLines}${CLOSING}`;
}

/** Whether a file is a snapshot, even if an editor has formatted it or saved it in another encoding. */
export const isSnapshot = (bytes: Buffer): boolean =>
  decodeText(bytes.subarray(0, 400)).replace(/\s/g, "").startsWith(OPENING);

/** Finds the snapshot inside an executable or a tar file. Both hold their files byte for byte. */
export function findSnapshotText(bytes: Buffer): string | undefined {
  const start = bytes.indexOf(OPENING);
  const end = start < 0 ? -1 : bytes.indexOf(CLOSING, start);
  return end < 0 ? undefined : bytes.toString("utf8", start, end + CLOSING.length);
}

const isUsage = (value: unknown) => isObject(value) && Array.isArray(value.inputs) && value.inputs.every(isObject);

const isCommand = (value: unknown) =>
  isObject(value) && typeof value.name === "string" && Array.isArray(value.usages) && value.usages.every(isUsage);

/** `path` is what errors call it. */
export function parseSnapshot(text: string, path: string): Snapshot {
  const unusable = (why: string, hint: string, cause?: unknown) =>
    new ConfigError({ subtype: "damaged_file", message: `${path} cannot be used: ${why}.`, hint, cause });
  const restore = "Restore it from version control, or from the release.";
  let parsed: Snapshot & { version: number };
  try {
    parsed = JSON.parse(text);
  } catch (error) {
    throw unusable("it is not JSON", restore, error);
  }
  const { version, context, commands, schemas } = parsed;
  if (version > FORMAT_VERSION) throw unusable("a newer Reins wrote it", "Upgrade Reins.");
  if (Array.isArray(context) && Array.isArray(commands) && commands.every(isCommand) && isObject(schemas))
    return parsed;
  throw unusable("it does not have the expected fields", restore);
}
