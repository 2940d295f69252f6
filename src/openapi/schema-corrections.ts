import type { JsonObject } from "../base/json.ts";

interface Correction {
  /** Matches the end of a reference to the schema. */
  name: RegExp;
  keywords: JsonObject;
}

/** Published schemas that refuse values which their servers accept and their own tools write. */
const CORRECTIONS: Correction[] = [
  // Kubernetes: manifests say `cpu: 1`, and its Swagger document says that a quantity is a string.
  { name: /\/io\.k8s\.apimachinery\.pkg\.api\.resource\.Quantity$/, keywords: { type: ["string", "number"] } },
  // Kubernetes: kubectl writes `creationTimestamp: null` into the manifests that it makes.
  { name: /\/io\.k8s\.apimachinery\.pkg\.apis\.meta\.v1\.(Micro)?Time$/, keywords: { nullable: true } },
];

/** The schema that `ref` names, with any correction applied. */
export function withCorrections(ref: string, raw: JsonObject): JsonObject {
  const correction = CORRECTIONS.find(({ name }) => name.test(ref));
  return correction ? { ...raw, ...correction.keywords } : raw;
}
