import { memoize } from "../base/memoize.ts";
import { kebab } from "../base/text.ts";
import type { CommandInfo } from "../model/command.ts";
import { isGlobalFlag } from "../model/global-flags.ts";
import { bareMediaType, hasFields, mediaKind } from "../model/http.ts";
import type { Content, Parameter } from "../model/inputs.ts";
import type { Resolve, Schema } from "../model/schema.ts";
import { conform } from "./coerce.ts";
import { constantValue } from "./constants.ts";
import { type Folded, flatten, flattenParent, isBinary, typesOf, xmlRootName } from "./fold.ts";

/** Something that a command line can give: a parameter, or a top-level field of the body. */
export interface Input {
  name: string;
  /** Absent for a body field. */
  parameter?: Parameter;
  /** Its flag, without the dashes. Absent for a positional argument. */
  flag?: string;
  required: boolean;
  schema: Schema;
  /** True if its value is a file's path. */
  file?: boolean;
}

export const IDEMPOTENCY_KEY = "idempotency-key";

export const isIdempotencyKey = (parameter: Parameter): boolean =>
  parameter.in === "header" && parameter.name.toLowerCase() === IDEMPOTENCY_KEY;

/** Returns an input's qualified flag, such as `query.limit`, which works even if another input has the same name. */
export const exactFlag = ({ name, parameter }: Pick<Input, "name" | "parameter">): string =>
  `${parameter?.in ?? "body"}.${name}`;

/** A command's inputs. On a clash a global flag keeps the short name, then a parameter, then a body field. */
export const inputsOf = memoize((command: CommandInfo): Input[] => {
  const parameters = command.parameters.map(
    (parameter): Input => ({
      name: parameter.name,
      parameter,
      required: !!parameter.required,
      schema: repeats(parameter, command.resolve) ? asList(parameter.schema, command.resolve) : parameter.schema,
    }),
  );
  const inputs = [...parameters, ...bodyFields(command)];
  const taken = new Set<string>();
  for (const input of inputs) {
    if (input.parameter?.positional) continue;
    const short = kebab(input.name);
    const free = short && !taken.has(short) && !isGlobalFlag(short);
    input.flag = free || (input.parameter && isIdempotencyKey(input.parameter)) ? short : exactFlag(input);
    taken.add(short);
  }
  return inputs;
});

/** The inputs that ask for a short flag. */
export function listShortFlags(command: CommandInfo): { letter: string; input: Input }[] {
  return inputsOf(command).flatMap((input) => {
    const letter = flattenParent(input.parameter?.schema ?? input.schema, command.resolve)["x-reins-short"];
    return letter ? { letter, input } : [];
  });
}

/** The flag that each letter stands for, in a command and its detail form. The first to ask for a letter gets it. */
export const shortFlags = memoize((command: CommandInfo): Map<string, string> => {
  const flags = new Map<string, string>();
  for (const { letter, input } of [command, command.detail].flatMap((form) => (form ? listShortFlags(form) : []))) {
    if (input.flag && !flags.has(letter)) flags.set(letter, input.flag);
  }
  return flags;
});

/** The short form of an input's flag, such as `-s`, if it has one. */
export function spellShort(command: CommandInfo, { flag }: Input): string | undefined {
  const letter = [...shortFlags(command)].find(([, long]) => long === flag)?.[0];
  return letter && `-${letter}`;
}

/** A name such as `states[]` says that the parameter repeats, even where its schema is that of one item. */
const repeats = ({ name, in: place, schema }: Parameter, resolve: Resolve) =>
  place === "query" && name.endsWith("[]") && !typesOf(flatten(schema, resolve))?.includes("array");

function asList(items: Schema, resolve: Resolve): Schema {
  const { description, default: defaultValue } = flatten(items, resolve);
  return { type: "array", items, description, default: defaultValue };
}

/** True for a body in which `null` removes a field (RFC 7396), as it also does in a strategic merge patch. */
export const isMergePatch = (content: Content | undefined): boolean =>
  bareMediaType(content?.mediaType).endsWith("merge-patch+json");

/** True for a body that is made of named fields. XML is, where its schema names them and their root. */
export const takesFields = ({ mediaType, schema }: Content, resolve: Resolve): boolean =>
  hasFields(mediaType) ||
  (mediaKind(mediaType) === "xml" && !!flatten(schema, resolve).properties && !!xmlRootName(schema, resolve));

/** The fields of all media types. Only the preferred type's can be required. */
function bodyFields({ body, resolve }: CommandInfo): Input[] {
  if (!body || body.document) return [];
  const fields = new Map<string, Input>();
  for (const content of body.content.filter((one) => takesFields(one, resolve))) {
    for (const field of contentFields(content, resolve)) {
      const earlier = fields.get(field.name);
      if (earlier) earlier.file ||= field.file;
      else fields.set(field.name, { ...field, required: field.required && content === body.content[0] });
    }
  }
  return [...fields.values()];
}

function contentFields({ mediaType, schema: root }: Content, resolve: Resolve): Input[] {
  const { properties = {}, required = [] } = flatten(root, resolve);
  const takesFiles = mediaKind(mediaType) === "multipart";
  return Object.entries(properties)
    .filter(([, schema]) => !flattenParent(schema, resolve).readOnly)
    .map(([name, schema]) => ({
      name,
      schema,
      required: required.includes(name),
      file: takesFiles && isBinary(schema, resolve),
    }));
}

/** True for a flag that needs no value. */
export function isSwitch(view: Folded): boolean {
  const types = typesOf(view);
  return !!types?.includes("boolean") && types.every((type) => type === "boolean" || type === "null");
}

/** Formats an input as the user would type it: `--flag` or `<name>`. */
export const spell = ({ flag, name }: Input): string => (flag ? `--${flag}` : `<${name}>`);

/** Returns the value to send for a missing required input: a parameter's default, or else its only choice. */
export function fallbackValue({ parameter, required, schema }: Input, resolve: Resolve): unknown {
  if (!required || parameter?.positional || parameter?.in === "args") return undefined;
  const declared = parameter ? flatten(schema, resolve).default : undefined;
  // Documents often write a number's default as text, and a list's as one item.
  if (declared === undefined) return constantValue(schema, resolve);
  return conform(typeof declared === "boolean" ? `${declared}` : declared, schema, resolve);
}
