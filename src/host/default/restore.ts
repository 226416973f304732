import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { SessionState } from '../../core/session/backend';
import type { BuiltInTerminals } from '../editor/built-in-terminals';
import { closeDeadTabs, deadTabs } from '../editor/dead-tabs';
import { findPlaceholder, isEarlierPlaceholder } from '../editor/placeholder-terminal';
import { nextEvent } from '../editor/next-event';
import { roundTrip } from '../editor/round-trip';
import { inBackground } from '../log';
import type { Services } from '../services';
import { restoreEditors, restorePanel, revealFrontOfPanel } from './layout';
import { OtherWindows } from './other-windows';
import { Restorer } from './restorer';

/** How long the window before this one may take to let go of its tabs. */
const HANDOVER_MS = 10_000;
/** A tab that is closed in another window detaches first, and gives up its placement within this long. */
const RELEASING_MS = 300;
/** The longest wait for a terminal to close. */
const CLOSED_MS = 5000;
/** How long the editor itself waits to find its shells. */
const FINDING_SHELLS_MS = 20_000;

/** Connects a `Restorer` to this window, and starts it. No tab is made before `mayOpen` resolves. */
export function restoreTabs(
  { context, sessions, tabs }: Services,
  builtIns: BuiltInTerminals,
  mayOpen: Promise<void>,
): Restorer {
  const otherWindows = new OtherWindows(context.logUri.fsPath, sessions.list());
  const placeholderChecks: unknown[] = [];
  // `env.shell` is empty until the editor has found its shells.
  const shellsFound = vscode.env.shell
    ? Promise.resolve()
    : nextEvent(vscode.env.onDidChangeShell, FINDING_SHELLS_MS).then(() => undefined);

  const openTabs = async (wanted: SessionState[]): Promise<void> => {
    const isStarting = restorer.state === 'starting';
    await mayOpen;
    const states = wanted.filter(({ id }) => sessions.find(id) && !tabs.has(id));
    const inPanel = states.filter(({ placement }) => placement?.column === undefined);
    const inEditors = states.filter((state) => !inPanel.includes(state));
    const laidOut = nextEvent(tabs.onDidLayOut, undefined, (id) => inPanel.some((state) => state.id === id));
    await tabs.placements.whilePaused(async () => {
      await restorePanel(tabs, inPanel);
      const mayHavePlaceholder = isStarting && inPanel.length > 0;
      const tidied = mayHavePlaceholder && shellsFound.then(async () => close(await findPlaceholder(builtIns)));
      placeholderChecks.push(tidied);
      // The dead tabs stay until the new ones are there, because the panel closes with its last tab.
      const deadAreGone = close(deadTabs());
      inBackground(revealFrontOfPanel(tabs, inPanel, Promise.allSettled([tidied, deadAreGone, laidOut])));
      await deadAreGone;
      await restoreEditors(tabs, inEditors);
    });
    tabs.review();
    await Promise.all(states.map(({ id }) => tabs.whenShowing(id)));
  };

  const restorer: Restorer = new Restorer({
    listSessions: () => sessions.list().filter(({ id }) => !otherWindows.has(id)),
    hasTab: (id) => tabs.has(id),
    openTabs: (states) => {
      const opened = openTabs(states);
      inBackground(opened);
      return opened.catch(() => undefined);
    },
    handleStarted: () => inBackground(Promise.allSettled(placeholderChecks).then(() => builtIns.finishLoading())),
    shellsFound,
    rollCall: sessions.rollCall,
    handoverEnded: delay(HANDOVER_MS),
  });
  const listening = sessions.onEvent((event) => {
    if (event.type !== 'changed' || !event.state.placement) return;
    if (tabs.has(event.state.id)) restorer.noteTab(event.state.id);
    else if (!event.state.tab) setTimeout(() => restorer.restore(), RELEASING_MS);
  });
  context.subscriptions.push(
    sessions.onEvent((event) => event.type === 'changed' && otherWindows.note(event.state, tabs.has(event.state.id))),
  );
  const closeIfPlaceholder = async (terminal: vscode.Terminal): Promise<void> => {
    if (restorer.hasFilledPanel && (await isEarlierPlaceholder(terminal, builtIns))) terminal.dispose();
  };
  const watching = vscode.window.onDidOpenTerminal((terminal) => inBackground(closeIfPlaceholder(terminal)));
  const endHandover = (): void => {
    listening.dispose();
    watching.dispose();
    otherWindows.endHandover(sessions.list().filter(({ id }) => !tabs.has(id)));
  };
  inBackground(restorer.run().finally(endHandover));
  if (!restorer.hasRestored) closeDeadTabs();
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
  await roundTrip();
}
