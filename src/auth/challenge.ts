/** Reads `WWW-Authenticate` (RFC 9110, section 11.6.1). */

export interface Challenge {
  /** In lower case, as the names of the parameters are. */
  scheme: string;
  parameters: Map<string, string>;
}

/** A parameter with its value, or a bare word. */
const ITEM = /([^\s,="]+)(?:\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]*)))?/gs;

/** Commas separate both challenges and their parameters, so a challenge starts at a bare word after a comma. */
export function parseChallenges(header = ""): Challenge[] {
  const challenges: Challenge[] = [];
  let end = 0;
  for (const { 0: item, 1: name = "", 2: quoted, 3: token, index } of header.matchAll(ITEM)) {
    const value = quoted?.replace(/\\(.)/gs, "$1") ?? token;
    const startsElement = end === 0 || header.slice(end, index).includes(",");
    if (value !== undefined) challenges.at(-1)?.parameters.set(name.toLowerCase(), value);
    else if (startsElement) challenges.push({ scheme: name.toLowerCase(), parameters: new Map() });
    end = index + item.length;
  }
  return challenges;
}
