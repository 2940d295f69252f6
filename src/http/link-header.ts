export interface Link {
  url: string;
  /** By lower-case name. */
  parameters: Map<string, string>;
}

const LINK = /<([^<>]*)>((?:"(?:[^"\\]|\\.)*"|[^"<])*)/g;
const PARAMETER = /;\s*([\w*-]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s;,]*))/g;

/** The links of a `Link` header (RFC 8288), by lower-case relation. */
export function parseLinks(header = ""): Map<string, Link> {
  const links = new Map<string, Link>();
  for (const [, url = "", rest = ""] of header.matchAll(LINK)) {
    const parameters = new Map<string, string>();
    for (const [, name = "", quoted, bare = ""] of rest.matchAll(PARAMETER)) {
      if (!parameters.has(name.toLowerCase())) parameters.set(name.toLowerCase(), quoted ?? bare);
    }
    for (const relation of parameters.get("rel")?.toLowerCase().split(/\s+/) ?? []) {
      if (!links.has(relation)) links.set(relation, { url, parameters });
    }
  }
  return links;
}
