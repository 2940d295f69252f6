import { runInNewContext } from "node:vm";

/** Tests a document's patterns. One that JavaScript cannot run, or that runs away, passes: the server has the last word. */
export interface Patterns {
  /** A test that may be slow is put off, and passes until `settle` has run it. */
  matches(source: string, text: string): boolean;
  /** Runs the tests that were put off, together, since each time limit costs a millisecond. True if any failed. */
  settle(): boolean;
}

interface Pattern {
  test(text: string): boolean;
  /** False for a pattern that JavaScript cannot run, whose `test` passes everything. */
  isReadable: boolean;
  /** The length of text up to which backtracking cannot take long. */
  safeLength: number;
  waiting: string[];
  failed: Set<string>;
}

const TIME_LIMIT = 250;

export function createPatterns(): Patterns {
  const patterns = new Map<string, Pattern>();
  return {
    matches(source, text) {
      const pattern = patterns.get(source) ?? compile(source);
      patterns.set(source, pattern);
      if (text.length <= pattern.safeLength) return pattern.test(text);
      if (pattern.failed.has(text)) return false;
      pattern.waiting.push(text);
      return true;
    },
    settle: () => patterns.size > 0 && [...patterns.values()].filter(runWaiting).length > 0,
  };
}

const compiled = new Map<string, Pattern>();

/** Whether a pattern matches, or `undefined` where JavaScript cannot run it or might take long to. */
export function matchesQuickly(source: string, text: string): boolean | undefined {
  const pattern = compiled.get(source) ?? compile(source);
  compiled.set(source, pattern);
  return pattern.isReadable && text.length <= pattern.safeLength ? pattern.test(text) : undefined;
}

function runWaiting(pattern: Pattern): boolean {
  const { test, failed } = pattern;
  const texts = pattern.waiting.splice(0);
  const failedBefore = failed.size;
  function run(): void {
    for (const text of texts) if (!test(text)) failed.add(text);
  }
  try {
    if (texts.length) runInNewContext("run()", { run }, { timeout: TIME_LIMIT });
  } catch {
    pattern.test = () => true;
  }
  return failed.size > failedBefore;
}

function compile(source: string): Pattern {
  // These mean something in other dialects, or as /delimiters/, and would silently mean something else here.
  const isForeign = /\\[AZzhQ]|\[:\w+:\]|&&\[|^\/.*\/\w*$/.test(source);
  // Without `u` the syntax is looser, and `[\w-.]` is common; with it, a character is a code point.
  const flags = /\\[pP]|\\u\{/.test(source) ? ["u"] : ["", "u"];
  const readings = isForeign ? [] : flags.flatMap((flag) => regExpOf(source, flag));
  const repeats = source.match(/[*+]|,\d*\}/g)?.length ?? 0;
  return {
    test: (text) => !readings.length || readings.some((reading) => reading.test(text)),
    isReadable: readings.length > 0,
    safeLength: /\)[*+{]/.test(source) || repeats > 2 ? 12 : 200,
    waiting: [],
    failed: new Set(),
  };
}

function regExpOf(source: string, flags: string): RegExp[] {
  try {
    return [new RegExp(source, flags)];
  } catch {
    return [];
  }
}
