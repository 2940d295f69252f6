import type { CommandInfo, Content, Parameter, Resolve, Schema } from "../model/command.ts";
import { isGlobalFlag } from "../model/global-flags.ts";
import { hasFields, mediaKind } from "../model/http.ts";
import { textOf } from "../model/json.ts";
import { remembered } from "../model/remembered.ts";
import { kebab } from "../model/words.ts";
import { coerce } from "./coerce.ts";
import { type Folded, flatten, isBinary, typesOf, xmlRootName } from "./fold.ts";

/** Something that a command line can give: a parameter, or a top-level field of the body. */
export interface Input {
  name: string;
  /** Absent for a body field. */
  parameter?: Parameter;
  /** The flag that works, without its dashes. Absent for a positional argument. */
  flag?: string;
  required: boolean;
  schema: Schema;
  /** It takes a file's path. */
  file?: boolean;
}

export const IDEMPOTENCY_KEY = "idempotency-key";

export const isIdempotencyKey = (parameter: Parameter): boolean =>
  parameter.in === "header" && parameter.name.toLowerCase() === IDEMPOTENCY_KEY;

/** The flag that reaches an input whatever else shares its name. */
export const exactFlag = ({ name, parameter }: Pick<Input, "name" | "parameter">): string =>
  `${parameter?.in ?? "body"}.${name}`;

/** A command's inputs. On a clash a global flag keeps the short name, then a parameter, then a body field. */
export const inputsOf = remembered((command: CommandInfo): Input[] => {
  const parameters = command.parameters.map(
    (parameter): Input => ({
      name: parameter.name,
      parameter,
      required: !!parameter.required,
      schema: parameter.schema,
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

/** True for a body that is made of named fields. XML is, where its schema names them and their root. */
export const takesFields = ({ mediaType, schema }: Content, resolve: Resolve): boolean =>
  hasFields(mediaType) ||
  (mediaKind(mediaType) === "xml" && !!flatten(schema, resolve).properties && !!xmlRootName(schema, resolve));

function bodyFields({ body, resolve }: CommandInfo): Input[] {
  const fields = new Map<string, Input>();
  for (const content of !body || body.document ? [] : body.content) {
    if (!takesFields(content, resolve)) continue;
    const view = flatten(content.schema, resolve);
    for (const [name, schema] of Object.entries(view.properties ?? {})) {
      const file = mediaKind(content.mediaType) === "multipart" && isBinary(schema, resolve);
      const required = content === body?.content[0] && !!view.required?.includes(name);
      const earlier = fields.get(name);
      if (earlier) earlier.file ||= file;
      else if (!flatten(schema, resolve).readOnly) fields.set(name, { name, schema, required, file });
    }
  }
  return [...fields.values()];
}

/** True for a flag that needs no value. */
export function isSwitch(view: Folded): boolean {
  const types = typesOf(view);
  return !!types?.includes("boolean") && types.every((type) => type === "boolean" || type === "null");
}

/** An input as the user would type it. */
export const spell = ({ flag, name }: Input): string => (flag ? `--${flag}` : `<${name}>`);

/** What is sent for a required parameter that was not given: its default, or its only choice. */
export function standIn({ parameter, required, schema }: Input, resolve: Resolve): unknown {
  if (!required || !parameter || parameter.positional || parameter.in === "args") return undefined;
  const view = flatten(schema, resolve);
  const value = view.default ?? (view.enum?.length === 1 ? view.enum[0] : undefined);
  // Documents often write a number's default as text, and a list's as one item.
  return value === undefined ? undefined : coerce([textOf(value)], schema, resolve);
}
