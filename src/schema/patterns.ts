import { runInNewContext } from "node:vm";

/** Tests a document's patterns. One that JavaScript cannot run, or that times out, passes and is left to the server. */
export interface Patterns {
  /** A test that may be slow is deferred, and passes until `runDeferred` has run it. */
  matches(source: string, text: string): boolean;
  /**
   * Runs the deferred tests in batches, since each timeout costs a millisecond to set up. Returns true if any failed.
   */
  runDeferred(): boolean;
}

interface Pattern {
  test(text: string): boolean;
  /** False for a pattern that JavaScript cannot run, whose `test` passes everything. */
  isSupported: boolean;
  /** The length of text up to which backtracking cannot take long. */
  safeLength: number;
  deferred: string[];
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
      pattern.deferred.push(text);
      return true;
    },
    runDeferred: () => [...patterns.values()].filter(runDeferredTests).length > 0,
  };
}

const compiled = new Map<string, Pattern>();

/** Tests a pattern at once. Returns `undefined` if JavaScript cannot run it, or if it might be slow. */
export function matchesQuickly(source: string, text: string): boolean | undefined {
  const pattern = compiled.get(source) ?? compile(source);
  compiled.set(source, pattern);
  return pattern.isSupported && text.length <= pattern.safeLength ? pattern.test(text) : undefined;
}

function runDeferredTests(pattern: Pattern): boolean {
  const { test, failed } = pattern;
  const texts = pattern.deferred.splice(0);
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
  // Syntax from other regex dialects, and /delimiters/, would silently mean something else in JavaScript.
  const isOtherDialect = /\\[AZzhQ]|\[:\w+:\]|&&\[|^\/.*\/\w*$/.test(source);
  // Without `u` the syntax is looser, and `[\w-.]` is common; with it, a character is a code point.
  const flags = /\\[pP]|\\u\{/.test(source) ? ["u"] : ["", "u"];
  const regExps = isOtherDialect ? [] : flags.flatMap((flag) => tryRegExp(source, flag));
  const repeats = source.match(/[*+]|,\d*\}/g)?.length ?? 0;
  return {
    test: (text) => !regExps.length || regExps.some((regExp) => regExp.test(text)),
    isSupported: regExps.length > 0,
    safeLength: /\)[*+{]/.test(source) || repeats > 2 ? 12 : 200,
    deferred: [],
    failed: new Set(),
  };
}

function tryRegExp(source: string, flags: string): RegExp[] {
  try {
    return [new RegExp(source, flags)];
  } catch {
    return [];
  }
}
