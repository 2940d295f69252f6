/** Where an item of a list keeps its id. */
import { isNumber, valueAt } from "../base/json.ts";

const ID_FIELDS = [
  "id",
  "_id",
  "Id",
  "ID",
  "uuid",
  "uid",
  "guid",
  "sid",
  "sha",
  "arn",
  "@id",
  "metadata.uid",
  "node.id",
];

export function findIdPath(item: unknown): string[] | undefined {
  return ID_FIELDS.map((field) => field.split(".")).find((path) => isScalarId(valueAt(item, path)));
}

export const isScalarId = (id: unknown): boolean => isNumber(id) || (typeof id === "string" && id !== "");

export const idOf = (item: unknown): unknown => valueAt(item, findIdPath(item) ?? ["id"]);
