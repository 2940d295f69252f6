import { encodePathValue } from "../base/url.ts";

/**
 * A path whose values are percent-encoded whole. A value that is empty, or has a `.` or `..` segment, is refused.
 * @example ctx.get(path`/parcels/${id}/events`)
 */
export function path(
  parts: TemplateStringsArray,
  ...values: (string | number | bigint | boolean | { toString(): string })[]
): string {
  return parts.reduce(
    (text, part, index) => text + encodePathValue(`${values[index - 1] ?? ""}`, `The value after "${text}"`) + part,
  );
}
