import { escapePattern } from "../base/text.ts";
import { decode, PLACEHOLDER, pathSegments, placeholderName, spansSegments } from "../base/url.ts";
import { toTemplate } from "./routes.ts";

/**
 * The decoded text that a path has in place of one placeholder. A template such as `{name}.{ext}` can divide a path in
 * several ways, so both the first and the last way are read.
 */
export function readPathValues(template: string, path: string, name: string): string[] | undefined {
  const parts = pathSegments(toTemplate(template)).join("/").split(PLACEHOLDER);
  // A NUL, which callers refuse in a path, stands for a slash inside a segment.
  const subject = pathSegments(path)
    .map((segment) => decode(segment).replaceAll("/", "\0"))
    .join("/");
  const values = ["+", "+?"].flatMap((repeat) => {
    const source = parts.map((part, index) => {
      if (index % 2 === 0) return escapePattern(decode(part));
      const text = (spansSegments(part) ? "." : "[^/]") + repeat;
      return placeholderName(part) === name ? `(${text})` : text;
    });
    return new RegExp(`^${source.join("")}$`, "is").exec(subject)?.slice(1) ?? [];
  });
  return values.length ? values.map((value) => value.replaceAll("\0", "/")) : undefined;
}
