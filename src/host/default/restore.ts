import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { SessionState } from '../../core/session/backend';
import type { BuiltInTerminals } from '../editor/built-in-terminals';
import { closeDeadTabs, deadTabs } from '../editor/dead-tabs';
import { findPlaceholder } from '../editor/placeholder-terminal';
import { nextEvent } from '../editor/next-event';
import { inBackground } from '../log';
import type { Services } from '../services';
import { restoreEditors, restorePanel, revealFrontOfPanel } from './layout';
import { Restorer } from './restorer';

/** How long the window before this one may take to let go of its tabs. */
const HANDOVER_MS = 10_000;
/** A tab that is closed in another window detaches first, and gives up its placement within this long. */
const RELEASING_MS = 300;
/** The longest wait for a terminal to close. */
const CLOSED_MS = 5000;
/** How long the editor itself waits to find its shells. */
const FINDING_SHELLS_MS = 20_000;

/** Connects a `Restorer` to this window, and starts it. */
export function restoreTabs({ sessions, tabs }: Services, builtIns: BuiltInTerminals): Restorer {
  // `env.shell` is empty until the editor has found its shells.
  const shellsFound = vscode.env.shell
    ? Promise.resolve()
    : nextEvent(vscode.env.onDidChangeShell, FINDING_SHELLS_MS).then(() => undefined);

  const openTabs = async (states: SessionState[]): Promise<void> => {
    const isStarting = restorer.state === 'starting';
    const inPanel = states.filter(({ placement }) => placement?.column === undefined);
    const inEditors = states.filter((state) => !inPanel.includes(state));
    const laidOut = nextEvent(tabs.onDidLayOut, undefined, (id) => inPanel.some((state) => state.id === id));
    await tabs.placements.whilePaused(async () => {
      await restorePanel(tabs, inPanel);
      const mayHavePlaceholder = isStarting && inPanel.length > 0;
      const tidied = mayHavePlaceholder && shellsFound.then(async () => close(await findPlaceholder(builtIns)));
      // Not before now: the panel closes with its last tab.
      const deadAreGone = close(deadTabs());
      inBackground(revealFrontOfPanel(tabs, inPanel, Promise.allSettled([tidied, deadAreGone, laidOut])));
      await deadAreGone;
      await restoreEditors(tabs, inEditors);
    });
    tabs.review();
    await Promise.all(states.map(({ id }) => tabs.whenShowing(id)));
  };

  const restorer: Restorer = new Restorer({
    listSessions: () => sessions.list(),
    hasTab: (id) => tabs.has(id),
    openTabs: (states) => {
      const opened = openTabs(states);
      inBackground(opened);
      return opened.catch(() => undefined);
    },
    shellsFound,
    rollCall: sessions.rollCall,
    handoverEnded: delay(HANDOVER_MS),
  });
  const listening = sessions.onEvent((event) => {
    if (event.type !== 'changed' || !event.state.placement) return;
    if (tabs.has(event.state.id)) restorer.noteTab(event.state.id);
    else if (!event.state.tab) setTimeout(() => restorer.restore(), RELEASING_MS);
  });
  inBackground(restorer.run().finally(() => listening.dispose()));
  if (!sessions.list().some(({ id }) => tabs.has(id))) closeDeadTabs();
  return restorer;
}

/** Closes terminals, and resolves once the editor has told all that follows from it. */
async function close(terminals: vscode.Terminal[]): Promise<void> {
  if (terminals.length === 0) return;
  const closed = terminals.map((terminal) =>
    nextEvent(vscode.window.onDidCloseTerminal, CLOSED_MS, (other) => other === terminal),
  );
  for (const terminal of terminals) terminal.dispose();
  await Promise.all(closed);
  // The active terminal and the list of editors change just afterwards. A round trip lets those changes arrive.
  await vscode.commands.executeCommand('noop');
}
