export const [string, integer, number, boolean] = ["string", "integer", "number", "boolean"].map((type) => ({ type }));
export const binary = { type: "string", format: "binary" };
export const list = (items) => ({ type: "array", items });
export const record = (properties, more?) => ({ type: "object", properties, ...more });
export const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
export const param = (name, schema = string, more?) => ({ name, in: "query", schema, ...more });
export const takes = (schema, type = "application/json", more?) => ({
  requestBody: { content: { [type]: { schema, ...more } } },
});
export const gives = (schema) => ({
  responses: { 200: { description: "OK", content: { "application/json": { schema } } } },
});

/** An OpenAPI document from `{ "GET /bins/{id} getBin": operation }`. Path parameters are strings unless declared. */
export function openapi(operations, more?) {
  const paths = {};
  for (const [key, { parameters = [], ...operation }] of Object.entries(operations)) {
    const [method, path, operationId] = key.split(" ");
    const inPath = [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) =>
      param(name, string, { in: "path", required: true }),
    );
    paths[path] = {
      ...paths[path],
      [method.toLowerCase()]: { operationId, ...operation, parameters: [...inPath, ...parameters] },
    };
  }
  return { openapi: "3.0.3", info: { title: "Depot", version: "1" }, paths, ...more };
}
