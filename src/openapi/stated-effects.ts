import { isMilder, type StatedEffects, statedRules } from "../model/effects.ts";
import type { Operation, Problem } from "../model/operation.ts";

/** Gives operations the effects that `--effect` or `defineCli` states, and reports each pattern that matches none. */
export function applyStatedEffects(operations: Operation[], effects: StatedEffects | undefined, problems: Problem[]) {
  const rules = statedRules(effects ?? {});
  const used = new Set<string>();
  for (const operation of operations) {
    const matches = rules.filter((rule) => rule.matches(operation.method, operation.path));
    for (const { pattern } of matches) used.add(pattern);
    const [rule] = matches;
    if (!rule) continue;
    // A wildcard pattern may not weaken an effect that the document or its overlay states for one operation.
    if (rule.isWide && operation.stated && isMilder(rule.effect, operation.effect)) continue;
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
