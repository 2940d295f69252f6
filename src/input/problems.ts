import type { Command } from "../app/types.ts";
import { type ParamProblem, ValidationError } from "../base/errors.ts";

export interface InputProblem extends ParamProblem {
  subtype?: string;
  /** Only a schema objects, so `--no-validate` lets it through where the schema is a document's. */
  bySchema?: boolean;
}

export type Report = (problem: InputProblem) => void;

export interface Problems {
  report: Report;
  /** All that has been reported. */
  all: readonly InputProblem[];
  /** Throws all that has been reported, if there is any. With `subtypes`, only if a problem has one of them. */
  throwIfAny(...subtypes: string[]): void;
}

const MAX_PROBLEMS = 20;

/** Gathers what is wrong with a command's input, so that all of it is reported at once. */
export function gatherProblems(bin: string, command: Command, earlier: readonly InputProblem[] = []): Problems {
  const problems = [...earlier];
  return {
    all: problems,
    report: (problem) => void problems.push(problem),
    throwIfAny(...subtypes) {
      const [first] = problems;
      if (!first || (subtypes.length && !problems.some(({ subtype = "" }) => subtypes.includes(subtype)))) return;
      const more = problems.length - 1;
      const canSkip = command.operation && problems.every(({ bySchema }) => bySchema);
      throw new ValidationError({
        subtype: first.subtype,
        message: more ? `${first.message} (And ${more} more.)` : first.message,
        hint: `${bin} describe ${command.name}${canSkip ? " # If the document is too strict, add --no-validate." : ""}`,
        params: problems.slice(0, MAX_PROBLEMS).map(({ param, message }) => ({ param, message })),
      });
    },
  };
}

export const badFlag = (name: string, problem: string, hint?: string): ValidationError =>
  new ValidationError({
    message: `--${name} ${problem}`,
    hint,
    params: [{ param: `--${name}`, message: `--${name} ${problem}` }],
  });
