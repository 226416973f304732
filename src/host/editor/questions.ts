import { checkpoint, FIRST_UNUSED_MODE, type Reply } from '../../core/feed/tab-input';

/** The first unused mode is the feed's. The next begins each answer, and those above it end one answer each. */
const ANSWER_START = FIRST_UNUSED_MODE + 1;

/** Writes queries to a tab, and calls back with the replies to them. A tab ignores a query that it cannot answer. */
export type Ask = (queries: string, handleAnswer: (replies: Reply[]) => void) => void;

/** The window's own queries to a tab. Each goes between two checkpoints, which keep its replies from the feed's. */
export class Questions {
  private readonly waiting = new Map<number, (replies: Reply[]) => void>();
  private lastMode = ANSWER_START;
  /** The replies so far, while an answer is arriving. */
  private answer: Reply[] | undefined;

  constructor(private readonly write: (data: string) => void) {}

  readonly ask: Ask = (queries, handleAnswer) => {
    this.waiting.set(++this.lastMode, handleAnswer);
    this.write(checkpoint(ANSWER_START) + queries + checkpoint(this.lastMode));
  };

  /** Returns whether the reply was part of an answer. */
  take(reply: Reply): boolean {
    if (reply.kind !== 'checkpoint') {
      this.answer?.push(reply);
      return this.answer !== undefined;
    }
    if (reply.mode === ANSWER_START) this.answer = [];
    if (reply.mode > ANSWER_START) this.finish(reply.mode);
    return reply.mode >= ANSWER_START;
  }

  /** A tab answers in order, so any earlier question that is still waiting was lost. */
  private finish(endMode: number): void {
    const replies = this.answer ?? [];
    this.answer = undefined;
    for (const [mode, handleAnswer] of this.waiting) {
      if (mode > endMode) break;
      this.waiting.delete(mode);
      handleAnswer(mode === endMode ? replies : []);
    }
  }
}
