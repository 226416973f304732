// The Search command: a quick pick over the history of every session.

import * as vscode from 'vscode';
import type { SearchMatch, SearchResult } from '../../core/history/search';
import type { SessionState } from '../../core/session/backend';
import { keepItemOrder } from '../editor/picker-order';
import { inBackground } from '../log';
import type { Sessions } from '../sessions/sessions';
import { asText } from '../text';
import { MAX_NAME_LENGTH, qualifiedLabelOf } from '../sessions/labels';

const MAX_MATCHES_PER_SESSION = 50;
const MAX_QUERY_LENGTH = 1000;
/** Each new list sends the picker's focus back to the top, so partial results are shown no more often than this. */
const UPDATE_INTERVAL_MS = 200;

export interface Found {
  state: SessionState;
  match: SearchMatch;
}

interface Item extends vscode.QuickPickItem {
  found?: Found;
}

interface Group extends SearchResult {
  state: SessionState;
}

/** Searches as the user types, and gives the match that they accept. */
export function pickMatch(sessions: Sessions): Promise<Found | undefined> {
  const picker = vscode.window.createQuickPick<Item>();
  picker.placeholder = vscode.l10n.t('Search the output of every session. A capital letter makes case matter.');
  keepItemOrder(picker);

  let current: AbortController | undefined;
  const search = async (query: string): Promise<void> => {
    current?.abort();
    const { signal } = (current = new AbortController());
    picker.busy = true;
    const groups: Group[] = [];
    let shownAt = -Infinity;
    // One session at a time, so that the searches together block the extension host no longer than one does.
    for (const state of query ? sessions.list().sort((a, b) => lastActiveAt(b) - lastActiveAt(a)) : []) {
      // A session may end during the search.
      const result = await sessions.search(state.id, query, MAX_MATCHES_PER_SESSION).catch(() => undefined);
      if (signal.aborted) return;
      if (!result?.total) continue;
      groups.push({ ...result, state });
      if (performance.now() - shownAt < UPDATE_INTERVAL_MS) continue;
      picker.items = itemsOf(groups);
      shownAt = performance.now();
    }
    const noMatches = query ? [{ label: vscode.l10n.t('No matches'), alwaysShow: true }] : [];
    picker.items = groups.length > 0 ? itemsOf(groups) : noMatches;
    picker.busy = false;
  };

  return new Promise((resolve) => {
    picker.onDidChangeValue((query) => inBackground(search(query.slice(0, MAX_QUERY_LENGTH))));
    picker.onDidAccept(() => {
      const found = picker.selectedItems.at(0)?.found;
      if (!found) return;
      resolve(found);
      picker.hide();
    });
    picker.onDidHide(() => {
      current?.abort();
      picker.dispose();
      resolve(undefined);
    });
    picker.show();
  });
}

function lastActiveAt(state: SessionState): number {
  return Math.max(state.commandStartedAt ?? 0, state.detachedAt);
}

/** The session with the newest match comes first. */
function itemsOf(groups: Group[]): Item[] {
  const newestAt = ({ matches, state }: Group): number => matches.at(0)?.time ?? state.startedAt;
  return [...groups].sort((a, b) => newestAt(b) - newestAt(a)).flatMap(itemsOfGroup);
}

/** The picker's own fuzzy filter would hide some true matches, so every item is `alwaysShow`. */
function itemsOfGroup({ state, matches, total }: Group): Item[] {
  const items: Item[] = matches.map((match) => ({
    label: asText(match.text),
    description: asText(match.command ?? '', MAX_NAME_LENGTH),
    alwaysShow: true,
    found: { state, match },
  }));
  if (total > matches.length) {
    const label = vscode.l10n.t('Showing the newest {0} of {1} matches', matches.length, total);
    items.push({ label: `$(ellipsis) ${label}`, alwaysShow: true, found: items.at(-1)?.found });
  }
  return [{ label: qualifiedLabelOf(state), kind: vscode.QuickPickItemKind.Separator }, ...items];
}
