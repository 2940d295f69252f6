/** Reads what an author states about operations: their `x-reins-*` keys, and the app's `effects` option. */
import type { JsonObject } from "../base/json.ts";
import { EFFECTS, isMilder, parseEffect, type StatedEffects, statedRules } from "../model/effects.ts";
import { type Operation, operationKey, type Problem } from "../model/operation.ts";
import type { Paging } from "../model/paging.ts";
import type { Nameable } from "../naming/index.ts";
import { findOperationStrays, mayGuard, readSuccess, type Stray, strayProblem } from "./extensions.ts";
import { objectOf, stringOf } from "./parse.ts";

interface Source {
  raw: JsonObject;
  /** The path item that holds the operation. */
  item: JsonObject;
  nameable: Nameable;
  reading: { document: JsonObject; problems: Problem[] };
  warn(message: string, fix: string): void;
}

type EffectFacts = Pick<Operation, "effect" | "maybe" | "stated">;
type Behaviour = EffectFacts & Pick<Operation, "paging" | "success"> & { hidden: boolean };
type Report = (message: string, fix: string) => void;

/** An invalid or misspelt `x-reins-effect` is reported, and the operation gets the strictest effect. */
const STRICTEST: EffectFacts = { effect: "destructive", stated: true };
/** `guessEffects` replaces this once the schemas have been read. */
const UNSTATED: EffectFacts = { effect: "write" };
const TREATED_AS_DESTRUCTIVE = " Until it is corrected, the operation is taken for destructive.";
const TREATED_AS_HIDDEN = " Until it is corrected, the operation is hidden.";

export function readBehaviour(source: Source): Behaviour {
  const { raw, item, nameable, reading, warn } = source;
  const report: Report = (message, fix) =>
    void reading.problems.push({ level: "error", where: nameable.key, message, fix, prominent: true });
  const paging = readPaging(raw["x-reins-paging"]);
  if (!paging && "x-reins-paging" in raw)
    warn("x-reins-paging is ignored.", `Its "style" is one of: ${PAGING_STYLES.join(", ")}.`);
  // `checkExtensions` reports a malformed document-level value once, so it is not reported again here.
  const success = readSuccess(raw, report) ?? readSuccess(reading.document, () => {});

  const stated = readEffect(source, report);
  const strays = findOperationStrays(raw, item);
  const hides = (stray: Stray) => stray.meant === "x-reins-hidden";
  // Beside a stated effect, an unknown key is more likely one that a later version of Reins reads.
  const guards = (stray: Stray) => mayGuard(stray) && !hides(stray) && (!stated || !!stray.meant);
  for (const stray of strays) {
    const outcome = (hides(stray) && TREATED_AS_HIDDEN) || (guards(stray) && TREATED_AS_DESTRUCTIVE) || "";
    reading.problems.push(strayProblem(stray, nameable.key, outcome));
  }
  const effect = strays.some(guards) ? STRICTEST : (stated ?? UNSTATED);
  return { ...effect, paging, success, hidden: readHidden(source, report) || strays.some(hides) };
}

/** Returns the operation's value for a key, or else that of its path item. */
const inherited = ({ raw, item }: Source, key: string) => (key in raw ? raw[key] : item[key]);

function readEffect(source: Source, report: Report): EffectFacts | undefined {
  const value = inherited(source, "x-reins-effect");
  if (value === undefined) return undefined;
  const effect = parseEffect(value);
  if (effect) return { effect, stated: true };
  report(
    `x-reins-effect cannot be ${JSON.stringify(value)}.${TREATED_AS_DESTRUCTIVE}`,
    `Use one of: ${EFFECTS.join(", ")}.`,
  );
  return STRICTEST;
}

function readHidden(source: Source, report: Report): boolean {
  const value = inherited(source, "x-reins-hidden");
  if (value === undefined || typeof value === "boolean") return !!value;
  report(
    `x-reins-hidden cannot be ${JSON.stringify(value)}.${TREATED_AS_HIDDEN}`,
    "Use true or false, without quotes.",
  );
  return true;
}

const PAGING_STYLES: Paging["style"][] = ["link", "url", "cursor", "last-id", "page", "offset", "none"];

/** The value of `x-reins-paging`, or `undefined` if it names no style. */
function readPaging(raw: unknown): Paging | undefined {
  const given = raw === false ? { style: "none" } : objectOf(raw);
  const style = PAGING_STYLES.find((known) => known === given.style);
  if (!style) return undefined;
  const [param, next, items, more] = [given.param, given.next, given.items, given.more].map(stringOf);
  const start = typeof given.start === "number" ? given.start : undefined;
  return { style, param, next, items, more, start, in: given.in === "body" ? "body" : undefined };
}

/**
 * Gives operations the effects that `--effect` or `defineCli` states. Reports each pattern that matches none, and each
 * destructive operation that a wildcard takes `--yes` from.
 */
export function applyStatedEffects(operations: Operation[], effects: StatedEffects | undefined, problems: Problem[]) {
  const rules = statedRules(effects ?? {});
  const used = new Set<string>();
  for (const operation of operations) {
    const matches = rules.filter((rule) => rule.matches(operation.method, operation.path));
    for (const { pattern } of matches) used.add(pattern);
    const [rule] = matches;
    if (!rule) continue;
    // A wildcard pattern may not weaken an effect that the document or its overlay states for one operation.
    const keepsGuard = (rule.isWide && operation.stated) || rule.onlyBlocksReads;
    if (keepsGuard && isMilder(rule.effect, operation.effect)) continue;
    if (rule.isWide && operation.effect === "destructive" && rule.effect !== "destructive") {
      problems.push({
        level: "warning",
        where: operationKey(operation),
        prominent: true,
        message: `This seems destructive, but "${rule.pattern}" makes it a ${rule.effect}, so it runs without --yes.`,
        fix: "State its effect with a pattern that has no `*`.",
      });
    }
    Object.assign(operation, { effect: rule.effect, maybe: undefined, stated: true });
  }
  for (const { pattern } of rules.filter((rule) => !used.has(rule.pattern))) {
    problems.push({
      level: "warning",
      where: pattern,
      prominent: true,
      message: "This stated effect matches no operation of the document, so it holds only for requests that it lacks.",
      fix: "Check its method and path. `*` stands for text within one segment, and `**` for any.",
    });
  }
}
