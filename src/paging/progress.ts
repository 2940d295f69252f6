/** Decides whether a walk goes on after a page, and what kind of end it has reached if it does not. */
import type { Page } from "./page.ts";
import { isCounter } from "./page-input.ts";
import { queryOf } from "./step.ts";

/** `whole` needs evidence. `unknown` is an end without it, and `broken` is a promise of more that was not kept. */
export type WalkVerdict = "continue" | "whole" | "unknown" | "broken";

export interface Progress {
  page: Page;
  /** The pages in a row, this one included, that brought nothing new. */
  fruitless: number;
  /** It is the same as the page before it. */
  isStuck: boolean;
  /** Its next request has been sent before. */
  loops: boolean;
  /** A step has led to new items. */
  isProven: boolean;
  /** The last page that brought new items was shorter than an earlier one, or a total says that all have come. */
  looksFinished: boolean;
}

/** A filter can empty many pages in a row, but some servers offer a next page for ever. */
const MAX_EMPTY_PAGES = 1000;
const MAX_EMPTY_NUMBERED_PAGES = 3;
/** Items that are added at the front of a list push whole pages of known ones back. */
const MAX_REPEATED_PAGES = 20;

export function judgeProgress(progress: Progress): WalkVerdict {
  const { more, step } = progress.page.next;
  if (more === "no")
    return progress.fruitless && progress.page.count && !progress.isProven ? judgeRepeat(progress, "whole") : "whole";
  if (!step) return { yes: "broken" as const, maybe: "unknown" as const, unlikely: "whole" as const }[more];
  if (!progress.fruitless) return "continue";
  return progress.page.count ? judgeRepeat(progress, "continue") : judgeEmpty(progress);
}

function judgeEmpty({ page, fruitless, loops }: Progress): WalkVerdict {
  const { more, step } = page.next;
  if (more !== "yes") return fruitless > 1 || loops ? "whole" : "continue";
  if (page.hasFlag) return loops || fruitless > MAX_EMPTY_PAGES ? "broken" : "continue";
  // Some servers link to a next page whether or not there is one.
  if (loops) return "whole";
  const isNumbered = step && ("input" in step ? isCounter(step.input) : hasOnlyNumbers(step.url));
  if (isNumbered) return fruitless >= MAX_EMPTY_NUMBERED_PAGES ? "whole" : "continue";
  return fruitless > MAX_EMPTY_PAGES ? "unknown" : "continue";
}

/** True for a link that holds a position as a small number, and no token. */
const hasOnlyNumbers = (url: string) =>
  [...queryOf(url)].some(([, value]) => /^\d{1,9}$/.test(value)) &&
  ![...queryOf(url).keys()].some((name) => /cursor|token|after|marker|contin/i.test(name));

/** Judges a page whose items have all come before. */
function judgeRepeat(progress: Progress, otherwise: WalkVerdict): WalkVerdict {
  const { page, fruitless, isStuck, loops, isProven, looksFinished } = progress;
  const { more, step } = page.next;
  const isCounted = !!step && "input" in step && isCounter(step.input);
  const isPromised = more === "yes" && (page.hasFlag || !isCounted);
  // Past the end, servers repeat their last page or go back to their first.
  if (looksFinished && !isPromised) return "whole";
  const hasEnded = loops || fruitless > MAX_REPEATED_PAGES || (isStuck && (fruitless > 1 || !isProven));
  if (!hasEnded) return otherwise;
  return isPromised ? judgeRepeatedPromise(progress) : judgeRepeatedSilence(progress);
}

function judgeRepeatedPromise({ page, isProven, looksFinished }: Progress): WalkVerdict {
  if (page.hasFlag || !isProven) return "broken";
  return looksFinished ? "whole" : "unknown";
}

/** A server that ignores the request repeats its page too, so only a scheme that has worked shows an end this way. */
function judgeRepeatedSilence({ page, isProven, fruitless }: Progress): WalkVerdict {
  if (!isProven) return page.next.more === "yes" ? "broken" : "unknown";
  return fruitless > MAX_REPEATED_PAGES ? "unknown" : "whole";
}
