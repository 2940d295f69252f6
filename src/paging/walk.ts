/** Follows a list from page to page. It ends as whole only on evidence; otherwise it says so, or fails. */
import { toError } from "../base/errors.ts";
import type { CountMismatch } from "../model/result.ts";
import { type FirstReply, incomplete, readLater, type Visit } from "./fetch-page.ts";
import { countedItems, type Part, partKey } from "./list.ts";
import type { Doubt, Next } from "./next.ts";
import { isCounter } from "./page-input.ts";
import type { Pager } from "./pager.ts";
import { forecast, type Prefetcher } from "./prefetch.ts";
import { judgeProgress, type WalkVerdict } from "./progress.ts";
import { countShared, createSifter, hasEqualItems, isSamePage } from "./repeats.ts";
import { applyStep, type InputStep, queryOf, requestKey, type Step } from "./step.ts";
import { findMismatch, noteTotal, type Tally } from "./tally.ts";

/** A place in a list, from which a command can go on. */
export interface Position {
  /** The way to its page. It is absent where only a walk from the command's own first page leads there. */
  step?: Step;
  /** The page size that the step holds for, if Reins chose it. */
  size?: InputStep;
  /** The items to leave out on that page. */
  skip: number;
  /** The number of items before it, from the command's own first page. */
  index: number;
}

export interface WalkOptions extends Pager {
  prefetcher: Prefetcher;
  skipItems: number;
  maxItems: number;
  maxPages: number;
  /** Tells how to go on after a page has failed. */
  hintFor(position: Position): string | undefined;
  /** Tells how to declare a scheme. */
  declareHint(doubt?: Doubt): string;
}

/** The new items of one page. */
export interface Batch {
  parts: Part[];
  /** The size of the page's reply. */
  bytes: number;
}

/** How a walk ended. */
export interface Ending {
  /** The number of items that it gave. */
  count: number;
  total?: number;
  /** Where a limit stopped it. */
  stoppedAt?: Position;
  /** Nothing shows that the list is whole. */
  isUnknown?: boolean;
  doubt?: Doubt;
  mismatch?: CountMismatch;
}

/** Past the end of a list, some servers answer with one of these. */
const PAST_THE_END = [400, 404, 416, 422];

export class Walk {
  /** It is final once the batches have ended. */
  readonly ending: Ending = { count: 0 };

  private readonly options: WalkOptions;
  private readonly first: Visit;
  private readonly size?: InputStep;
  private readonly tally: Tally = { received: 0, doubtful: 0 };
  private readonly sifters = new Map<string, ReturnType<typeof createSifter>>();
  private readonly sent = new Set<string>();
  private toSkip: number;
  private pages = 0;
  private longest = 0;
  private fruitless = 0;
  private isProven = false;
  private looksFinished = false;

  constructor({ size, ...first }: FirstReply & Pick<Visit, "value" | "page">, options: WalkOptions) {
    this.options = options;
    this.first = first;
    this.size = size;
    this.toSkip = options.skipItems;
  }

  async *batches(): AsyncGenerator<Batch> {
    let visit: Visit | undefined = this.first;
    let previous: Visit | undefined;
    try {
      while (visit) {
        this.sent.add(requestKey(visit.request));
        const loops = this.loops(visit);
        yield { parts: this.take(visit, this.isRerun(visit, previous, loops)), bytes: visit.reply.head.length };
        const goesOn: boolean =
          !this.ending.stoppedAt && this.judge(visit, previous, loops) && !this.stopsAtLimit(visit);
        previous = visit;
        visit = goesOn ? await this.fetchNext(visit) : undefined;
      }
    } finally {
      this.options.prefetcher.close();
    }
    const isAtEnd = !this.ending.stoppedAt && !this.ending.isUnknown;
    this.ending.total = this.tally.total;
    this.ending.mismatch = findMismatch(this.tally, isAtEnd ? this.first.page.before.most : undefined);
  }

  /** True where the request for the next page has been sent before. */
  private loops({ page, request }: Visit): boolean {
    const { step } = page.next;
    return step !== undefined && this.sent.has(requestKey(applyStep(request, step)));
  }

  /** True for a page that is an earlier one over again, as far as items with no ids can show that. */
  private isRerun({ page, step }: Visit, previous: Visit | undefined, loops: boolean): boolean {
    if (!previous || !step) return false;
    const items = countedItems(page.list);
    const repeats = (earlier: Visit) => isSamePage(items, countedItems(earlier.page.list));
    const isPromised = previous.page.next.more === "yes";
    const isCounted = "input" in step && isCounter(step.input);
    // A server that names a new page is believed, and so is a promised page of readings that are all alike.
    if (isPromised && !loops && (!isCounted || page.hasFlag)) return false;
    return (repeats(previous) || repeats(this.first)) && !(isPromised && !loops && hasEqualItems(items));
  }

  /** A page's items, less those that have come before or that the limits leave out. */
  private take(visit: Visit, isRerun: boolean): Part[] {
    const { page } = visit;
    const { tally, ending } = this;
    const before = { received: tally.received, count: ending.count };
    noteTotal(tally, page);
    ending.doubt ??= page.partial;
    ending.isUnknown ||= page.partial !== undefined;
    let offset = 0;
    const parts = page.list.parts.map((part) => {
      const kept = this.select(part, { isRerun, hasOthers: page.list.parts.length > 1 }, (index) =>
        this.positionAt(visit.step, offset + index),
      );
      if (!part.isRelated) offset += part.items.length;
      return kept;
    });

    const isFruitful = tally.received > before.received;
    if (ending.count > before.count || !page.count) this.pages++;
    this.fruitless = isFruitful ? 0 : this.fruitless + 1;
    this.isProven ||= isFruitful && visit.step !== undefined;
    if (isFruitful) this.looksFinished = page.next.more === "unlikely" || page.count < this.longest;
    this.longest = Math.max(this.longest, page.count);
    return parts;
  }

  private select(
    part: Part,
    { isRerun, hasOthers }: { isRerun: boolean; hasOthers: boolean },
    positionOf: (index: number) => Position,
  ): Part {
    const sift = this.sifters.get(partKey(part)) ?? createSifter();
    this.sifters.set(partKey(part), sift);
    const { isRepeat, doubtful } = sift(part, hasOthers);
    if (!isRerun) this.tally.doubtful += doubtful;
    const keeps = part.items.map((_, index) => {
      if (isRepeat[index] || isRerun) return false;
      return part.isRelated || this.admit(() => positionOf(index));
    });
    const kept = (_: unknown, index: number) => keeps[index];
    return { ...part, items: part.items.filter(kept), keys: part.keys?.filter(kept) };
  }

  /** Counts a new item, and tells whether it lies between `--skip-items` and `--max-items`. */
  private admit(position: () => Position): boolean {
    if (this.ending.count >= this.options.maxItems) {
      this.ending.stoppedAt ??= position();
      return false;
    }
    this.tally.received++;
    if (this.toSkip > 0) {
      this.toSkip--;
      return false;
    }
    this.ending.count++;
    return true;
  }

  private positionAt(step: Step | undefined, skip: number): Position {
    const index = this.tally.received + this.toSkip;
    return { step, size: this.size, skip: step ? skip + this.toSkip : index, index };
  }

  /** True if there is a next page to ask for. Otherwise it notes what kind of end this is, or throws. */
  private judge(visit: Visit, previous: Visit | undefined, loops: boolean): boolean {
    const { page, request } = visit;
    const { fruitless, isProven, looksFinished } = this;
    const isStuck = !!previous && isSamePage(countedItems(page.list), countedItems(previous.page.list));
    let verdict: WalkVerdict = judgeProgress({ page, fruitless, isStuck, loops, isProven, looksFinished });
    if (verdict === "whole" && previous && endsTooSoon(previous, visit)) verdict = "unknown";
    // Where only a total promises more, the items are worth having, and the figures are given with them.
    if (
      verdict === "broken" &&
      !page.next.step &&
      !page.hasFlag &&
      findMismatch(this.tally, this.first.page.before.most)
    )
      verdict = "whole";
    // A write has succeeded, and must not look as if it had failed.
    if (verdict === "broken" && !this.options.mayProbe) verdict = "unknown";
    const doubt = page.next.doubt ?? this.first.page.next.doubt;
    if (verdict === "broken") {
      const problem = page.next.step ? "asking for it brings nothing new" : "not how to get it";
      const error = incomplete(request, `The reply says that there is more, but ${problem}.`);
      throw Object.assign(error, { hint: this.options.declareHint(doubt) });
    }
    if (verdict === "unknown") this.giveUp(doubt);
    return verdict === "continue";
  }

  private giveUp(doubt: Doubt | undefined): undefined {
    this.ending.isUnknown = true;
    this.ending.doubt ??= doubt;
  }

  private stopsAtLimit({ page: { next } }: Visit): boolean {
    // With enough items and no word from the server, one more page tells whether the list is whole.
    const hasEnough = this.ending.count >= this.options.maxItems && next.more === "yes";
    if (!hasEnough && this.pages < this.options.maxPages) return false;
    if (next.more !== "unlikely") this.ending.stoppedAt = this.positionAfter(next);
    return true;
  }

  private positionAfter({ step, isGuess }: Next): Position {
    return this.positionAt(isGuess ? undefined : step, 0);
  }

  /** The next page, or `undefined` if the attempt to get it shows that there is none. */
  private async fetchNext(visit: Visit): Promise<Visit | undefined> {
    const { next } = visit.page;
    try {
      const found = next.isGuess ? await this.tryGuesses(visit) : await this.fetch(visit, next);
      if (found?.page.count === 0 && !this.isProven) await this.checkOffset(visit);
      return found;
    } catch (thrown) {
      const error = toError(thrown);
      const isRefused = next.more !== "yes" && PAST_THE_END.includes(error.status ?? 0);
      if (isRefused && this.looksFinished) return undefined;
      if (isRefused && next.isGuess && isTentative(next)) return this.giveUp(next.doubt);
      error.hint = this.options.hintFor(this.positionAfter(next)) ?? error.hint;
      throw error;
    }
  }

  private async fetch(previous: Visit, { step, scheme, isGuess }: Next): Promise<Visit> {
    if (!step) throw incomplete(previous.request, "The reply does not say how to get the next page.");
    const { prefetcher, maxItems, maxPages, mayProbe } = this.options;
    const { page } = previous;
    const request = applyStep(previous.request, step);
    const itemsWanted = maxItems - this.ending.count + this.toSkip;
    const wanted = Math.min(maxPages - this.pages, Math.ceil(itemsWanted / (page.count || 1)));
    const upcoming = mayProbe && !isGuess ? forecast({ ...previous, step, wanted }) : [];
    const reply = await prefetcher.get(request, upcoming);
    const { least, most } = this.first.page.before;
    const before = { least: least + this.tally.received, most: most + this.tally.received };
    return { ...(await readLater({ request, reply, previous, before, scheme }, this.options)), step };
  }

  /** An empty second page does not show that an offset counts items: in some APIs it counts pages. One item less does. */
  private async checkOffset(first: Visit): Promise<void> {
    const { next, list, count } = first.page;
    const { step, more } = next;
    if (more !== "maybe" || count < 2 || !step || !("input" in step) || !step.input.roles.includes("offset")) return;
    const { page } = await this.fetch(first, {
      ...next,
      isGuess: true,
      step: { ...step, value: Number(step.value) - 1 },
    });
    if (!countShared(page.list.items, list.items)) this.giveUp({ name: step.input.name, isInput: true });
  }

  /** The first guess that leads on. If none does, an empty page is the best evidence, and else the first guess's page. */
  private async tryGuesses(visit: Visit): Promise<Visit | undefined> {
    const { items } = visit.page.list;
    const { next } = visit.page;
    const tried: Visit[] = [];
    for (const guess of [next, ...(next.others ?? [])]) {
      const found = await this.fetch(visit, guess);
      const shared = countShared(found.page.list.items, items);
      // An inclusive cursor repeats one item.
      if (shared < found.page.count && shared <= 1) return found;
      if (shared > 0 && isPageNumber(guess) && !next.others) return this.restart(visit, found);
      tried.push(found);
    }
    return tried.find(({ page }) => !page.count) ?? tried.find(({ page }) => page.count === 1) ?? tried[0];
  }

  /** Page 1 was the first page again, so pages count from 1. Its length may differ, as when no number means no paging. */
  private async restart(first: Visit, pageOne: Visit): Promise<Visit | undefined> {
    if (pageOne.page.count === first.page.count) {
      const { more } = first.page.next;
      return pageOne.page.next.step
        ? this.fetch(
            { ...pageOne, page: { ...pageOne.page, before: first.page.before } },
            { ...pageOne.page.next, more },
          )
        : undefined;
    }
    this.toSkip += this.tally.received;
    this.tally.received = 0;
    this.sifters.clear();
    return pageOne;
  }
}

const isPageNumber = ({ step }: Next) => !!step && "input" in step && step.input.roles.includes("page");

/** True for a guess at which input pages, and not only at where its numbers start. */
const isTentative = (next: Next) => !isPageNumber(next) || next.doubt !== undefined;

/** True where a page has no links at all, though the page before it linked to a last page further on. */
function endsTooSoon({ page: { next }, reply: earlier }: Visit, { request, reply }: Visit): boolean {
  if (!next.lastUrl || !earlier.headers.link || reply.headers.link) return false;
  const sent = queryOf(request.url);
  return [...queryOf(next.lastUrl)].some(([name, value]) => Number(value) > Number(sent.get(name) ?? Infinity));
}
