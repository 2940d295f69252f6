// Builders of the files that `reins import` reads, and a way to import them in this process.
import { parse } from "yaml";
import { importFiles } from "../../src/import/index.ts";

export const DEPOT = "https://depot.example/api";

const pairs = (object = {}) => Object.entries(object).map(([name, value]) => ({ name, value }));

export function entry(line, { reply = {}, sent, headers, status = 200, type = "application/json", ...more } = {}) {
  const [method, path] = line.split(" ");
  const {
    replyHeaders,
    postData = sent && { mimeType: "application/json", text: JSON.stringify(sent) },
    ...rest
  } = more;
  const text = typeof reply === "string" ? reply : JSON.stringify(reply);
  return {
    request: { method, url: path.startsWith("/") ? DEPOT + path : path, headers: pairs(headers), postData },
    response: { status, headers: pairs(replyHeaders), content: { mimeType: type, text } },
    ...rest,
  };
}

export const har = (...entries) => ({ log: { version: "1.2", entries } });

export const collection = (item, more?) => ({
  info: { name: "Depot", schema: "https://schema.getpostman.com/json/collection/v2.1.0/collection.json" },
  variable: [{ key: "base", value: DEPOT }],
  item,
  ...more,
});

export function item(name, line, more?) {
  const [method, path] = line.split(" ");
  return { name, request: { method, url: `{{base}}${path}`, ...more } };
}

const toFile = (content, name = "input") => ({
  name,
  read: async () =>
    Buffer.from(typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content)),
});

export async function imported(content, { environment, existing, ...options } = {}) {
  const result = await importFiles([toFile(content)], {
    ...options,
    environment: environment && toFile(environment, "environment"),
    existing: existing && toFile(existing, "openapi.yaml"),
  });
  return { ...result, document: parse(result.text) };
}

export const requestSchema = (operation, type = "application/json") => operation.requestBody.content[type].schema;
export const replySchema = (operation) => operation.responses[200].content["application/json"].schema;
