import { realpathSync } from 'node:fs';
import { isAbsolute, relative, sep } from 'node:path';
import { createInterface } from 'node:readline';
import type { Found } from './keepers';
import { folderOf, labelOf, tableOf } from './table';

/** The session that `attach` means. Where that could be several, the user is asked. */
export async function chooseSession(sessions: Found[], name: string | undefined): Promise<Found> {
  const matching =
    name === undefined
      ? sessions
      : named(sessions, name, ({ state }) => [state.name, labelOf(state), labelOf({ ...state, command: undefined })]);
  if (matching.length === 0) {
    throw new Error(
      `No kept session is named "${name}". See "operator-terminal list". A session in the editor's memory cannot be reached.`,
    );
  }
  const live = matching.filter(({ state }) => !state.exit);
  const candidates = (live.length > 0 ? live : matching).map((found) => ({ found, nearness: nearnessOf(found) }));
  candidates.sort((a, b) => b.nearness - a.nearness);
  const offered = candidates.filter(({ nearness }) => name === undefined || nearness === candidates[0].nearness);
  return offered.length === 1 ? offered[0].found : ask(offered.map(({ found }) => found));
}

/** The items that have this name, or if none has, those with a name that starts with it. */
export function named<Item>(items: Item[], wanted: string, namesOf: (item: Item) => (string | undefined)[]): Item[] {
  const exact = items.filter((item) => namesOf(item).includes(wanted));
  if (exact.length > 0 || wanted === '') return exact;
  return items.filter((item) => namesOf(item).some((name) => name?.startsWith(wanted)));
}

/** 0 unless the session's folder holds the current directory. Of nested folders, the innermost has the most. */
function nearnessOf({ state }: Found): number {
  try {
    const folder = realpathSync(folderOf(state));
    const path = relative(folder, process.cwd());
    return isAbsolute(path) || path.split(sep)[0] === '..' ? 0 : folder.length;
  } catch {
    // One of the two directories has been deleted.
    return 0;
  }
}

async function ask(sessions: Found[]): Promise<Found> {
  const question = `Attach which (1-${sessions.length})? `;
  const states = sessions.map(({ state }) => state);
  process.stdout.write(tableOf(states, { isNumbered: true }) + question);
  // The terminal's own line editing will do, and then Ctrl-C leaves nothing to put back.
  const lines = createInterface({ input: process.stdin, terminal: false });
  try {
    for await (const line of lines) {
      if (!line.trim()) break;
      const chosen: Found | undefined = sessions[Number(line) - 1];
      if (chosen) return chosen;
      process.stdout.write(question);
    }
  } finally {
    lines.close();
  }
  throw new Error('No session was chosen.');
}
