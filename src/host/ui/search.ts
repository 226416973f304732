// The Search command: a quick pick over the history of every session.

import * as vscode from 'vscode';
import { EXCERPT_BEFORE, type SearchMatch } from '../../core/screen/history/search';
import type { SessionState } from '../../core/session/backend';
import { keepItemOrder } from '../editor/picker-order';
import { inBackground } from '../log';
import type { Sessions } from '../sessions/sessions';
import { asText } from '../text';
import { MAX_NAME_LENGTH, qualifiedLabelOf } from '../sessions/labels';
import { formatDuration } from './durations';
import { type Group, Searcher } from './output/searcher';

const MAX_QUERY_LENGTH = 1000;
/** The picker cuts a row off at its end, so a longer label would hide when the line was printed. */
const MAX_LABEL_LENGTH = 56;
/** History knows when a line was printed only to within this long. */
const MINUTE_MS = 60_000;

export interface Found {
  state: SessionState;
  match: SearchMatch;
}

interface Item extends vscode.QuickPickItem {
  found?: Found;
}

/** Searches as the user types, and gives the match that they accept. */
export function pickMatch(sessions: Sessions): Promise<Found | undefined> {
  const picker = vscode.window.createQuickPick<Item>();
  picker.placeholder = vscode.l10n.t('Search the output of every session. A capital letter makes case matter.');
  keepItemOrder(picker);

  const searcher = new Searcher(sessions);
  const search = async (query: string): Promise<void> => {
    picker.busy = true;
    let shown: Item[] = [];
    const states = query ? sessions.list().sort((a, b) => lastActiveAt(b) - lastActiveAt(a)) : [];
    const isDone = await searcher.search(states, query, (groups) => {
      const noMatches = query ? [{ label: vscode.l10n.t('No matches'), alwaysShow: true }] : [];
      // A new list sends the picker's focus to the top, so the focus is put back where the user has moved it.
      const belowTop = shown.filter((item) => item.found).slice(1);
      const chosen = belowTop.find((item) => picker.activeItems.includes(item))?.found?.match;
      picker.items = shown = groups.length > 0 ? groups.flatMap(itemsOfGroup) : noMatches;
      if (chosen) picker.activeItems = shown.filter((item) => item.found?.match === chosen).slice(0, 1);
    });
    if (isDone) picker.busy = false;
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
      searcher.stop();
      picker.dispose();
      resolve(undefined);
    });
    picker.show();
  });
}

function lastActiveAt(state: SessionState): number {
  return Math.max(state.commandStartedAt ?? 0, state.detachedAt);
}

/** The picker's own fuzzy filter would hide some true matches, so every item is `alwaysShow`. */
function itemsOfGroup({ state, matches, total, nextBeforeLine }: Group): Item[] {
  const items: Item[] = matches.map((match) => ({
    label: asText(match.text, Math.max(MAX_LABEL_LENGTH, EXCERPT_BEFORE + match.length + 1)),
    description: [ageOf(match), asText(match.command ?? '', MAX_NAME_LENGTH)].filter(Boolean).join(' · '),
    alwaysShow: true,
    found: { state, match },
  }));
  if (total > matches.length) {
    const label =
      nextBeforeLine === undefined
        ? vscode.l10n.t('Showing the newest {0} of {1} matches', matches.length, total)
        : vscode.l10n.t('Showing the newest {0} of at least {1} matches', matches.length, total);
    items.push({ label: `$(ellipsis) ${label}`, alwaysShow: true, found: items.at(-1)?.found });
  }
  return [{ label: qualifiedLabelOf(state), kind: vscode.QuickPickItemKind.Separator }, ...items];
}

function ageOf({ printedAt }: SearchMatch): string | undefined {
  if (printedAt === undefined) return undefined;
  const ageMs = Date.now() - printedAt;
  return ageMs < MINUTE_MS ? vscode.l10n.t('just now') : vscode.l10n.t('{0} ago', formatDuration(ageMs));
}
