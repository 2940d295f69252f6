/** The habits of particular APIs and frameworks that names have to see through. Each has a case in naming.test.ts. */
import { kebab } from "../base/text.ts";
import type { Nameable } from "./types.ts";

interface Convention {
  name: string;
  /** An API that needs it. */
  api: string;
}

const FORMAT_SUFFIXES: (Convention & { pattern: RegExp })[] = [
  { name: "file extension", api: "Twilio: /Calls.json", pattern: /\.(json|xml|php|aspx?|\{format\})$/ },
  // After an export or a singular word, `json` is more likely the point of the operation: `/exports/json`, `/to/json`.
  { name: "format segment", api: "Docker: /containers/json", pattern: /(?<=(?<!export|format|download)s|\})\/json$/ },
];

const NAMESPACES: (Convention & { pattern: RegExp })[] = [
  {
    name: "labelled namespace",
    api: "Azure: /providers/Microsoft.Compute/disks",
    pattern: /\/[a-z]+\/[a-z]+(\.[a-z]\w*)+(?=\/.)/gi,
  },
  {
    // Directly below the root, `api` or a version, the dotted words are the name itself: `/api/admin.users.list`.
    name: "qualified name",
    api: "Microsoft Graph: /me/microsoft.graph.sendMail",
    pattern: /(?<=[^/]\/)(?<!api\/|v\d\/)([a-z]+\.){2,}(?=\w+[(/]|\w+$)/g,
  },
];

const removeAll = (path: string, rows: { pattern: RegExp }[]) =>
  rows.reduce((rest, { pattern }) => rest.replace(pattern, ""), path);

/** A path without an ending that only names the reply's format. */
export const withoutFormatSuffix = (path: string): string => removeAll(path, FORMAT_SUFFIXES);

export const withoutNamespaces = (path: string): string => removeAll(path, NAMESPACES);

/** The words that take the place of a path that names no resource. */
export type StandInPath =
  | { procedure: string }
  | {
      words: string[];
      /** How many of the first words stand for one item, and not for a collection. */
      items: number;
    };

interface Address {
  /** The query or fragment of the path. */
  query: string;
  /** The rest of the path has a word. */
  hasWords: boolean;
}

const STAND_IN_PATHS: (Convention & { read(operation: Nameable, address: Address): StandInPath | undefined })[] = [
  {
    name: "dotted id",
    api: "Google Cloud: /v1/{name}:cancel, with the id run.projects.jobs.cancel",
    read({ path, id = "" }) {
      if (!/^\/(v\w+\/)?\{/.test(path) || !/^\w+(\.\w+){2,}$/.test(id)) return undefined;
      const words = id.split(".").slice(1).map(kebab).filter(Boolean);
      return { words, items: words.length - (/\.(list|create)$/.test(id) ? 2 : 1) };
    },
  },
  {
    name: "action in the query",
    api: "AWS: /#Action=RunInstances, and /#X-Amz-Target=DynamoDB_20120810.ListTables",
    read: (_, { query }) =>
      toProcedure(/\b(?:action|target|method)=(?:[^&]*\d\.|[A-Z][^&]*\.)?([^&]+)/i.exec(query)?.[1]),
  },
  {
    name: "id alone",
    api: "Amazon S3: /{Bucket}#acl, with the id GetBucketAcl",
    read: ({ id, tags }, { query, hasWords }) =>
      !hasWords && (query || tags.length === 0) ? toProcedure(id) : undefined,
  },
];

function toProcedure(name = ""): StandInPath | undefined {
  const procedure = kebab(name);
  return procedure ? { procedure } : undefined;
}

export function findStandInPath(operation: Nameable, address: Address): StandInPath | undefined {
  for (const { read } of STAND_IN_PATHS) {
    const found = read(operation, address);
    if (found) return found;
  }
  return undefined;
}

/** A framework whose operation ids name resources better than its paths do. */
interface IdScheme extends Convention {
  isUsedBy(operations: Nameable[]): boolean;
  /** The resource in an id, if the id has the framework's form. */
  readResource(id: string, module: string): string | undefined;
}

const DJANGO_ID = /^([a-z\d_-]+?)_(list|retrieve|create|partial_update|update|destroy)(_\d+)?$/;

const ID_SCHEMES: IdScheme[] = [
  {
    name: "Django REST framework",
    api: "te-api: v1_companies_current_user_retrieve",
    isUsedBy(operations) {
      const ids = operations.map(({ id = "" }) => id).filter((id) => DJANGO_ID.test(id));
      // Other APIs end their ids in `_list` and `_create` too, but have no version in front and no `_retrieve`.
      return ids.length > operations.length / 2 && ids.some((id) => /^v\d+_|_retrieve(_\d+)?$/.test(id));
    },
    readResource(id, module) {
      const [, subject, action] = DJANGO_ID.exec(id) ?? [];
      if (subject === undefined) return undefined;
      const words = `${kebab(subject)}-`.replace(/^(api-)?v\d+-/, "");
      const afterModule = words.startsWith(`${module}-`) ? words.slice(module.length + 1) : words;
      const resource = afterModule.slice(0, -1) || "index";
      return action === "partial_update" ? `${resource}-partial` : resource;
    },
  },
];

export const findIdScheme = (operations: Nameable[]): IdScheme | undefined =>
  ID_SCHEMES.find((scheme) => scheme.isUsedBy(operations));
