import { begin, type XMLElement } from "xmlbuilder";
import type { Resolve, Schema } from "../model/command.ts";
import { messageOf, ValidationError } from "../model/errors.ts";
import { isObject, own, textOf } from "../model/json.ts";
import { fieldSchema, flatten, xmlRootName } from "../schema/fold.ts";

type Hints = NonNullable<Schema["xml"]>;

const qualified = ({ name, prefix }: Hints, fallback: string) => `${prefix ? `${prefix}:` : ""}${name ?? fallback}`;

/** A value as XML, by its schema's `xml` hints. */
export function xmlBody(body: unknown, root: Schema, resolve: Resolve): string {
  function declare(element: XMLElement, { namespace, prefix }: Hints): XMLElement {
    return namespace ? element.att(prefix ? `xmlns:${prefix}` : "xmlns", namespace) : element;
  }

  function add(parent: XMLElement, name: string, value: unknown, schema?: Schema, isRoot = false): void {
    if (value === undefined || value === null) return;
    const view = flatten(schema, resolve);
    const hints = view.xml ?? {};
    const open = () => declare(parent.ele(qualified(hints, name)), hints);
    if (Array.isArray(value)) {
      // An array's own name counts only where it has an element of its own.
      const [holder, itemName] = hints.wrapped || isRoot ? [open(), hints.name ?? name] : [parent, name];
      for (const item of value) add(holder, itemName, item, view.items);
    } else if (isObject(value)) {
      const element = open();
      // XML schemas are mostly sequences, so fields go in the document's order.
      for (const key of new Set([...Object.keys(view.properties ?? {}), ...Object.keys(value)]))
        add(element, key, own(value, key), fieldSchema(view, key));
    } else if (hints.attribute && !isRoot)
      declare(parent, hints.prefix ? hints : {}).att(qualified(hints, name), textOf(value));
    else open().txt(textOf(value));
  }

  try {
    const rootName = xmlRootName(root, resolve);
    if (!rootName) throw new Error("the document gives its root element no name");
    const document = begin();
    add(document as unknown as XMLElement, rootName, body, root, true);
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
