import { isPresent, statOf } from "./files.ts";
import { ancestors } from "./paths.ts";

/** The file or broken link that keeps a folder from being made, at its own path or on the way there. */
export function explainUnwritable(folder: string): string | undefined {
  const nearest = ancestors(folder).find(isPresent);
  return nearest && !statOf(nearest)?.isDirectory() ? nearest : undefined;
}
