// Command lines for an operation, made from the document and from what `describe` says about flags.
import { FILE } from "./sample.mjs";

/** OpenAPI says to ignore the first three, and the others belong to the connection. */
const NOT_PARAMETERS = /^(accept|content-type|authorization|content-length|host)$/i;
const MEDIA_TYPES = [
  /^application\/json/i,
  /[/+]json\b(?!-)|x-amz-json/i,
  /urlencoded/i,
  /^multipart\//i,
  /[/+]xml\b/i,
];

const spelled = (value) => (typeof value === "string" ? value : JSON.stringify(value));
const isRecord = (value) => value?.constructor === Object;

/** An array of plain values repeats its flag. */
function flagsFor(flag, value) {
  const repeats = Array.isArray(value) && value.length > 1 && value.every((item) => typeof item !== "object");
  return (repeats ? value : [value]).map((item) => `${flag}=${spelled(item)}`);
}

function sampleParameters({ follow, random, sampleIf }, { path, item, operation }) {
  const all = [...(item.parameters ?? []), ...(operation.parameters ?? [])].map(follow);
  const keyOf = ({ name, in: place }) => `${place} ${place === "header" ? name.toLowerCase() : name}`;
  const declared = [...new Map(all.map((one) => [keyOf(one), one])).values()];
  const sampled = (one) =>
    sampleIf(one.required || one.in === "path", one.schema ?? Object.values(one.content ?? {})[0]?.schema);

  const inPath = [...new Set(path.replace(/#.*/, "").match(/(?<=\{)[^{}?&]+(?=\})/g))].flatMap((inner) => {
    const names = [inner, inner.replace(/^[+*]|[+*]$|=.*/g, "")];
    const parameter = declared.find((one) => one.in === "path" && names.includes(one.name));
    const isInQuery = path.split(`{${inner}}`)[0].includes("?");
    if (parameter) return [{ name: names[1], value: sampled(parameter) }];
    return isInQuery ? [] : [{ name: names[1], value: "x" }];
  });
  const others = declared
    .filter((one) => one.name && one.in !== "path" && !(one.in === "header" && NOT_PARAMETERS.test(one.name)))
    .filter((one) => one.required || random(declared.length) < 8)
    .map((one) => ({ name: one.name, place: one.in, value: sampled(one) }));
  return { inPath, others: others.filter(({ value }) => value !== undefined) };
}

function fileFlag(type, write) {
  const file = /urlencoded/i.test(type) ? write("sample.txt", "a=1") : FILE;
  return /^multipart/i.test(type) ? `--from-file=file=${file}` : `--body-file=${file}`;
}

/** Returns the flags for a body in two forms: field by field, and as a whole. */
function sampleBody({ follow, sampleIf }, { operation }, write) {
  const body = follow(operation.requestBody);
  const offered = Object.entries(body?.content ?? {});
  if (!offered.length) return [[], []];
  const [type, media] =
    MEDIA_TYPES.map((pattern) => offered.find(([one]) => pattern.test(one))).find(Boolean) ?? offered[0];
  const stated = offered.length > 1 && !type.includes("*") ? [`--header=Content-Type: ${type}`] : [];
  const isStructured = MEDIA_TYPES.some((pattern) => pattern.test(type)) || /^(\*|application)\/\*/.test(type);
  const value = isStructured ? sampleIf(true, media?.schema ?? { type: "object" }) : FILE;
  if (isRecord(value) && !Object.keys(value).length && !body.required) return [[], []];
  const hasNoRoot = /xml/i.test(type) && !media?.schema?.$ref && !media?.schema?.xml?.name;
  if (value === FILE || hasNoRoot || (!/json|\*/i.test(type) && !isRecord(value))) {
    const line = [...stated, fileFlag(type, write)];
    return [line, line];
  }
  const whole = [...stated, `--json-body=${JSON.stringify(value)}`];
  const flags = fieldFlags(value);
  return [flags.length ? [...stated, ...flags] : whole, whole];
}

const fieldFlags = (value) =>
  Object.entries(isRecord(value) ? value : {}).flatMap(([name, field]) => flagsFor(`--body.${name}`, field));

/** Returns two equivalent command lines: one with arguments and flags, and one with `--params` and `--json-body`. */
export function commandLines(sampler, entry, described, write) {
  const { inPath, others } = sampleParameters(sampler, entry);
  const [fields, whole] = sampleBody(sampler, entry, write);
  const flagOf = ({ name, place }) =>
    described.parameters.find((one) => one.name === name && one.in === place)?.flag ?? `--${place}.${name}`;
  const named = [
    ...inPath.map(({ name, value }) => [name, value]),
    ...others.map(({ name, place, value }) => [`${place}.${name}`, value]),
  ];
  return [
    [
      ...others.flatMap((one) => flagsFor(flagOf(one), one.value)),
      ...fields,
      "--",
      ...inPath.map(({ value }) => spelled(value)),
    ],
    [`--params=${JSON.stringify(Object.fromEntries(named))}`, ...whole],
  ];
}
