import { Mutex } from 'async-mutex';
import type { SearchResult } from '../../../core/screen/history/search';
import type { SessionCalls, SessionState } from '../../../core/session/backend';

const MAX_MATCHES_PER_SESSION = 50;
/** A history of the default size is one page, so its matches are all counted. A page takes about 10 ms. */
const PAGE_BYTES = 2 * 1024 * 1024;
/** Results that are not yet complete are reported no more often than this. */
const REPORT_INTERVAL_MS = 200;

/** What has been found in one session so far. */
export interface Group extends SearchResult {
  state: SessionState;
}

/** Gets the sessions that have a match, the one with the newest match first. It never gets the same list twice. */
type Report = (groups: Group[]) => void;

/** Searches many sessions a page at a time. Only one page is ever under way, and a new search ends the one before. */
export class Searcher {
  private readonly paging = new Mutex();
  private current: AbortController | undefined;

  constructor(private readonly sessions: Pick<SessionCalls, 'search'>) {}

  /** Resolves with whether the search ran to its end. */
  search(states: SessionState[], query: string, report: Report): Promise<boolean> {
    this.stop();
    const { signal } = (this.current = new AbortController());
    return this.paging.runExclusive(async () => {
      const groups: Group[] = states.map((state) => ({ state, total: 0, matches: [] }));
      let reported: { at: number; counts?: string } = { at: -Infinity };
      const reportChanges = (): void => {
        const found = newestFirst(groups);
        const counts = found.map(countOf).join();
        if (signal.aborted || counts === reported.counts) return;
        report(found);
        reported = { at: performance.now(), counts };
      };
      // Sessions take turns, so that a long history does not hold up the matches in a short one.
      const waiting = [...groups];
      for (let group = waiting.shift(); group && !signal.aborted; group = waiting.shift()) {
        await this.addPage(group, query);
        if (group.nextBeforeLine !== undefined && group.total <= MAX_MATCHES_PER_SESSION) waiting.push(group);
        const isDue = performance.now() - reported.at >= REPORT_INTERVAL_MS;
        if (isDue && groups.some(({ total }) => total > 0)) reportChanges();
      }
      reportChanges();
      return !signal.aborted;
    });
  }

  stop(): void {
    this.current?.abort();
  }

  private async addPage(group: Group, query: string): Promise<void> {
    const room = MAX_MATCHES_PER_SESSION - group.matches.length;
    const options = { bytes: PAGE_BYTES, beforeLine: group.nextBeforeLine };
    // A session may end during the search.
    const page = await this.sessions.search(group.state.id, query, room, options).catch(() => undefined);
    group.total += page?.total ?? 0;
    group.matches.push(...(page?.matches ?? []));
    group.nextBeforeLine = page?.nextBeforeLine;
  }
}

function newestFirst(groups: Group[]): Group[] {
  // A line's time is rough, and can be before the exact time at which its command started.
  const newestAt = ({ matches: [{ printedAt = 0, time = 0 }], state }: Group): number =>
    Math.max(printedAt, time, state.startedAt);
  return groups.filter(({ total }) => total > 0).sort((a, b) => newestAt(b) - newestAt(a));
}

/** What the list says of a group's size. It says "at least" only if some matches are left out. */
function countOf({ total, matches, nextBeforeLine }: Group): string {
  return total > matches.length && nextBeforeLine !== undefined ? `${total}+` : `${total}`;
}
