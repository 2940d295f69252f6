/** Works out which schemas a discriminator can select. */

import { isObject, type JsonObject } from "../base/json.ts";
import type { Schema, Subtypes } from "../model/schema.ts";
import { arrayOf, objectOf, stringOf } from "./parse.ts";

/**
 * A call reads every subtype of its body. A base type with more than this, such as a root `entity`, gets no subtypes
 * and allows any field.
 */
const MAX_SUBTYPES = 256;

type Refer = (ref: string) => Schema;

/** `self` is the reference by which `raw` was found, and `refer` makes a schema of a reference. */
type FindSubtypes = (raw: JsonObject, self: string | undefined, refer: Refer) => Subtypes | undefined;

export function createSubtypeFinder(document: JsonObject): FindSubtypes {
  const prefix = document.swagger ? "#/definitions/" : "#/components/schemas/";
  const named = objectOf(document.swagger ? document.definitions : objectOf(document.components).schemas);
  // A mapping holds either a reference or a schema's name.
  const toRef = (target: string) => (/[#/]|\.(json|ya?ml)$/.test(target) ? target : prefix + target);
  let children: Map<string, string[]> | undefined;

  function descendants(self: string): string[] {
    children ??= indexChildren(named, prefix);
    const found = new Set([self]);
    for (const ref of found) for (const child of children.get(ref) ?? []) found.add(child);
    return [...found];
  }

  /** The value of the discriminator that selects a schema which no mapping lists. */
  function implicitTag(ref: string): string {
    const name = ref.slice(ref.lastIndexOf("/") + 1);
    const schema = objectOf(named[name]);
    return stringOf(schema["x-ms-discriminator-value"] ?? schema["x-discriminator-value"]) ?? name;
  }

  function candidates(raw: JsonObject, self: string | undefined): string[] {
    const alternatives = arrayOf(raw.oneOf ?? raw.anyOf);
    if (alternatives.length) return alternatives.flatMap((one) => stringOf(objectOf(one).$ref) ?? []);
    return self ? descendants(self) : [];
  }

  return (raw, self, refer) => {
    const { propertyName, mapping, defaultMapping } = findDiscriminator(raw, self !== undefined);
    if (typeof propertyName !== "string") return undefined;
    const mapped = Object.entries(objectOf(mapping)).map(([tag, target]) => [tag, toRef(`${target}`)] as const);
    const unmapped = candidates(raw, self).filter((ref) => !mapped.some(([, target]) => target === ref));
    const tagged = [...unmapped.map((ref) => [implicitTag(ref), ref] as const), ...mapped];
    const others = tagged.filter(([, ref]) => ref !== self);
    const fallback = typeof defaultMapping === "string" ? toRef(defaultMapping) : self;
    if (others.length > MAX_SUBTYPES) return undefined;
    return {
      field: propertyName,
      byTag: Object.fromEntries(others.map(([tag, ref]) => [tag, refer(ref)])),
      fallback: fallback && fallback !== self ? refer(fallback) : undefined,
    };
  };
}

/** A named schema that extends another often has its discriminator in its own part of the `allOf`. */
function findDiscriminator(raw: JsonObject, isNamed: boolean): JsonObject {
  const parts = isNamed ? arrayOf(raw.allOf) : [];
  const found = raw.discriminator ?? parts.map((part) => objectOf(part).discriminator).find(Boolean);
  // Swagger 2.0 gives only the field's name.
  return typeof found === "string" ? { propertyName: found } : objectOf(found);
}

/** For each named schema, those that extend it with `allOf`. */
function indexChildren(named: JsonObject, prefix: string): Map<string, string[]> {
  const children = new Map<string, string[]>();
  for (const [name, schema] of Object.entries(named)) {
    for (const part of arrayOf(objectOf(schema).allOf)) {
      if (!isObject(part) || typeof part.$ref !== "string") continue;
      const siblings = children.get(part.$ref) ?? [];
      siblings.push(prefix + name);
      children.set(part.$ref, siblings);
    }
  }
  return children;
}
