/** Bodies and parameters in files, which may be JSON or YAML. */
import { messageOf, ValidationError } from "../base/errors.ts";
import { tryParseJson } from "../base/json.ts";
import { parseInput } from "../input/files.ts";

export interface DataFile {
  value: unknown;
  /** The file's text, if that is JSON. */
  json?: string;
}

export const isYamlName = (path: string): boolean => /\.ya?ml$/i.test(path);

/** `what` is the flag that names the file. A file not named as YAML is JSON if it is named so or starts like JSON. */
export async function parseDataFile(text: string, path: string, what: string): Promise<DataFile> {
  const label = `${what} ${path}`;
  const mustBeJson = !isYamlName(path) && (/\.json$/i.test(path) || /^\s*([{[]|$)/.test(text));
  const value = mustBeJson ? parseInput(text, label) : tryParseJson(text);
  if (value !== undefined) return { value, json: text };

  const refuse = (why: string, hint?: string) => {
    const message = `${label} ${why}.`;
    return new ValidationError({ subtype: "invalid_yaml", message, hint, params: [{ param: what, message }] });
  };
  const { parseYaml } = await import("../openapi/yaml.ts");
  let parsed: ReturnType<typeof parseYaml>;
  try {
    parsed = parseYaml(text, "data");
  } catch (error) {
    throw refuse(`is not valid ${isYamlName(path) ? "YAML" : "JSON or YAML"}: ${messageOf(error)}`);
  }
  const { documents, repeatedKeys } = parsed;
  const [repeated] = repeatedKeys;
  if (documents.length > 1) {
    throw refuse(
      `holds ${documents.length} YAML documents, and a call sends one`,
      `Split the file at its "---" lines, and make one call for each part, with ${what} PART or with ${what} - from a pipe.`,
    );
  }
  if (repeated) throw refuse(`repeats the key ${JSON.stringify(repeated.key)} on line ${repeated.line}`);
  if (!documents.length) throw refuse("is empty");
  // Nearly any text is a YAML string, so a file of some other kind would be sent as one.
  if (typeof documents[0] === "string") throw refuse("holds plain text, not an object or a list in JSON or YAML");
  return { value: documents[0] };
}
