/** JSON Schema 2020-12, as far as Reins reads it. Documents in older dialects are brought to this form. */
export interface Schema {
  $ref?: string;
  type?: string | string[];
  title?: string;
  description?: string;
  format?: string;
  enum?: unknown[];
  const?: unknown;
  default?: unknown;
  readOnly?: boolean;
  writeOnly?: boolean;
  deprecated?: boolean;
  properties?: Record<string, Schema>;
  patternProperties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  required?: string[];
  /** The first items, by position. `items` applies to the rest. */
  prefixItems?: Schema[];
  items?: Schema;
  allOf?: Schema[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  minimum?: number;
  maximum?: number;
  exclusiveMinimum?: number;
  exclusiveMaximum?: number;
  minLength?: number;
  maxLength?: number;
  minItems?: number;
  maxItems?: number;
  pattern?: string;
  xml?: {
    name?: string;
    prefix?: string;
    namespace?: string;
    attribute?: boolean;
    wrapped?: boolean;
    nodeType?: string;
  };
  subtypes?: Subtypes;
  /** The letter of a short flag, on the schema of a parameter or of a top-level field. */
  "x-reins-short"?: string;
}

/** An OpenAPI discriminator, with every subtype that the document has for it. */
export interface Subtypes {
  /** The field whose value names the subtype. */
  field: string;
  byTag: Record<string, Schema>;
  /** The subtype of a value whose tag is missing or is not listed. */
  fallback?: Schema;
}

/** Finds the schema that a `$ref` names. */
export type Resolve = (ref: string) => Schema | undefined;
