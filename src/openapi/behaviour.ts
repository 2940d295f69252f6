/** What an operation does and how it answers: its `x-reins-*` keys, and the effect that is guessed without them. */
import type { Effect } from "../model/command.ts";
import type { JsonObject } from "../model/json.ts";
import type { Operation, Problem } from "../model/operation.ts";
import { effectOf, type Nameable } from "./naming/index.ts";
import { PAGING_STYLES, readPaging } from "./paging.ts";

const EFFECTS: Effect[] = ["read", "write", "destructive"];

interface Source {
  raw: JsonObject;
  /** The path item that holds the operation. */
  item: JsonObject;
  nameable: Nameable;
  description?: string;
  reading: { document: JsonObject; problems: Problem[] };
  warn(message: string, fix: string): void;
}

type Behaviour = Pick<Operation, "effect" | "paging" | "success"> & { hidden: boolean };

export function readBehaviour({ raw, item, nameable, warn }: Source): Behaviour {
  const effect = EFFECTS.find((known) => known === raw["x-reins-effect"]);
  if (!effect && "x-reins-effect" in raw) warn("x-reins-effect is ignored.", `Use one of: ${EFFECTS.join(", ")}.`);
  const paging = readPaging(raw["x-reins-paging"]);
  if (!paging && "x-reins-paging" in raw)
    warn("x-reins-paging is ignored.", `Its "style" is one of: ${PAGING_STYLES.join(", ")}.`);
  const hidden = (raw["x-reins-hidden"] ?? item["x-reins-hidden"]) === true;
  return { effect: effect ?? effectOf(nameable), paging, hidden };
}
