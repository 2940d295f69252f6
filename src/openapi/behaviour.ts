/** What an operation does and how it answers: its `x-reins-*` keys, and the effect that is guessed without them. */

import type { JsonObject } from "../base/json.ts";
import { guessEffect } from "../english/effect.ts";
import { EFFECTS, parseEffect } from "../model/effects.ts";
import type { Operation, Problem } from "../model/operation.ts";
import type { Nameable } from "../naming/index.ts";
import { findOperationStrays, mayGuard, type Stray, strayProblem } from "./extensions.ts";
import { PAGING_STYLES, readPaging } from "./paging.ts";
import { objectOf } from "./parse.ts";
import { readSuccess } from "./success.ts";

interface Source {
  raw: JsonObject;
  /** The path item that holds the operation. */
  item: JsonObject;
  nameable: Nameable;
  description?: string;
  reading: { document: JsonObject; problems: Problem[] };
  warn(message: string, fix: string): void;
}

type Judgement = Pick<Operation, "effect" | "maybe" | "stated">;
type Behaviour = Judgement & Pick<Operation, "paging" | "success"> & { hidden: boolean };
type Report = (message: string, fix: string) => void;

/** A guard that cannot be read is taken at its strictest, and reported. */
const STRICTEST: Judgement = { effect: "destructive", stated: true };
const TAKEN_AS_DESTRUCTIVE = " Until it is corrected, the operation is taken for destructive.";
const TAKEN_AS_HIDDEN = " Until it is corrected, the operation is hidden.";

export function readBehaviour(source: Source): Behaviour {
  const { raw, item, nameable, reading, warn } = source;
  const report: Report = (message, fix) =>
    void reading.problems.push({ level: "error", where: nameable.key, message, fix, prominent: true });
  const paging = readPaging(raw["x-reins-paging"]);
  if (!paging && "x-reins-paging" in raw)
    warn("x-reins-paging is ignored.", `Its "style" is one of: ${PAGING_STYLES.join(", ")}.`);
  // A fault in the document's own declaration is reported once, by `checkExtensions`.
  const success = readSuccess(raw, report) ?? readSuccess(reading.document, () => {});

  const stated = readEffect(source, report);
  const strays = findOperationStrays(raw, item);
  const hides = (stray: Stray) => stray.meant === "x-reins-hidden";
  // Beside a stated effect, an unknown key is more likely one that a later version of Reins reads.
  const guards = (stray: Stray) => mayGuard(stray) && !hides(stray) && (!stated || !!stray.meant);
  for (const stray of strays) {
    const outcome = (hides(stray) && TAKEN_AS_HIDDEN) || (guards(stray) && TAKEN_AS_DESTRUCTIVE) || "";
    reading.problems.push(strayProblem(stray, nameable.key, outcome));
  }
  const judgement = strays.some(guards) ? STRICTEST : (stated ?? guess(source));
  return { ...judgement, paging, success, hidden: readHidden(source, report) || strays.some(hides) };
}

const guess = ({ raw, nameable, description }: Source): Judgement =>
  guessEffect({ ...nameable, description, statuses: Object.keys(objectOf(raw.responses)) });

/** An operation's own value of a key, or else its path's. */
const inherited = ({ raw, item }: Source, key: string) => (key in raw ? raw[key] : item[key]);

function readEffect(source: Source, report: Report): Judgement | undefined {
  const value = inherited(source, "x-reins-effect");
  if (value === undefined) return undefined;
  const effect = parseEffect(value);
  if (effect) return { effect, stated: true };
  report(
    `x-reins-effect cannot be ${JSON.stringify(value)}.${TAKEN_AS_DESTRUCTIVE}`,
    `Use one of: ${EFFECTS.join(", ")}.`,
  );
  return STRICTEST;
}

function readHidden(source: Source, report: Report): boolean {
  const value = inherited(source, "x-reins-hidden");
  if (value === undefined || typeof value === "boolean") return !!value;
  report(`x-reins-hidden cannot be ${JSON.stringify(value)}.${TAKEN_AS_HIDDEN}`, "Use true or false, without quotes.");
  return true;
}
