import { begin, type XMLElement } from "xmlbuilder";
import { messageOf, ValidationError } from "../base/errors.ts";
import { isObject, own, textOf } from "../base/json.ts";
import type { Resolve, Schema } from "../model/schema.ts";
import { type Folded, fieldSchema, flatten, itemSchema, typesOf, xmlRootName } from "../schema/fold.ts";

type Hints = NonNullable<Schema["xml"]>;

/** A value to write, and the name that it has unless its schema gives another. */
interface Item {
  name: string;
  value: unknown;
  schema?: Schema;
}

const SCHEMA_INSTANCE = "http://www.w3.org/2001/XMLSchema-instance";

/** Writes a value as XML, by its schema's `xml` hints. */
export function xmlBody(body: unknown, root: Schema, resolve: Resolve): string {
  try {
    const name = xmlRootName(root, resolve);
    if (!name) throw new Error("the document gives its root element no name");
    const document = begin();
    addElement(document as unknown as XMLElement, { name, value: body, schema: root }, resolve);
    return `<?xml version="1.0" encoding="UTF-8"?>${document.end()}`;
  } catch (error) {
    throw new ValidationError({
      subtype: "invalid_body",
      // The library's message goes on to quote the text, which may hold a secret.
      message: `This JSON cannot be written as XML: ${messageOf(error).split(":", 1)[0]?.toLowerCase()}.`,
      hint: "Give the XML itself with --body-file FILE.",
    });
  }
}

/** OpenAPI 3.2 has `nodeType`, and earlier versions have `attribute` and `wrapped`. */
function nodeTypeFor(value: unknown, { nodeType, attribute, wrapped }: Hints): string {
  if (nodeType) return nodeType;
  if (Array.isArray(value)) return wrapped ? "element" : "none";
  return attribute && !isObject(value) ? "attribute" : "element";
}

function addNode(parent: XMLElement, item: Item, resolve: Resolve): void {
  const { name, value } = item;
  const view = flatten(item.schema, resolve);
  const hints = view.xml ?? {};
  const nodeType = nodeTypeFor(value, hints);
  // Only an element can be nil, and only where its schema allows null.
  if (value === undefined || (value === null && !(nodeType === "element" && typesOf(view)?.includes("null")))) return;
  if (nodeType === "attribute") {
    if (hints.prefix) declareNamespace(parent, hints);
    parent.att(qualifiedName(hints, name), textOf(value));
  } else if (nodeType === "cdata") {
    // "]]>" would end the section, so it is split between two.
    for (const piece of textOf(value).split(/(?<=\]\])(?=>)/)) parent.dat(piece);
  } else if (nodeType === "text" || nodeType === "none") addContent(parent, item, view, resolve);
  else addElement(parent, item, resolve);
}

function addElement(parent: XMLElement, item: Item, resolve: Resolve): void {
  const { value, schema } = item;
  const view = flatten(schema, resolve);
  const hints = view.xml ?? {};
  const element = parent.ele(qualifiedName(hints, item.name));
  declareNamespace(element, hints);
  const name = hints.name ?? item.name;
  if (value === null) element.att("xmlns:xsi", SCHEMA_INSTANCE).att("xsi:nil", "true");
  // A reference that is declared to be an element wraps whatever it refers to.
  else if (schema?.$ref && schema.xml?.nodeType === "element") {
    addNode(element, { name, value, schema: resolve(schema.$ref) }, resolve);
  } else addContent(element, { name, value }, view, resolve);
}

function addContent(parent: XMLElement, { name, value }: Item, view: Folded, resolve: Resolve): void {
  if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) {
      addNode(parent, { name, value: item, schema: itemSchema(view, index) }, resolve);
    }
  } else if (isObject(value)) {
    // XML schemas are mostly sequences, so fields go in the document's order.
    for (const key of new Set([...Object.keys(view.properties ?? {}), ...Object.keys(value)])) {
      addNode(parent, { name: key, value: own(value, key), schema: fieldSchema(view, key) }, resolve);
    }
  } else parent.txt(textOf(value));
}

const qualifiedName = ({ name, prefix }: Hints, fallback: string) => `${prefix ? `${prefix}:` : ""}${name ?? fallback}`;

function declareNamespace(element: XMLElement, { namespace, prefix }: Hints): void {
  if (namespace) element.att(prefix ? `xmlns:${prefix}` : "xmlns", namespace);
}
