// The editor restores no tab of a document that an extension provides, so a reload would close every output document.

import * as vscode from 'vscode';
import { inBackground } from '../../log';
import type { Sessions } from '../../sessions/sessions';
import { type OutputDocuments, outputTabs } from './documents';
import { moveToEnd } from './follower';

const STORAGE_KEY = 'outputTabs';

/** It holds no output, and no title, since that can be a command line. */
interface StoredTab {
  sessionId: string;
  column: number;
  isInFront: boolean;
}

/** Opens the output documents that the window last had, if their sessions are still there, and notes later ones. */
export function reopenAfterReload(
  storage: vscode.Memento,
  sessions: Sessions,
  documents: OutputDocuments,
): vscode.Disposable {
  let stored = storage.get<StoredTab[]>(STORAGE_KEY, []);
  /** The editor gives a tab in the background no selection, so each of these goes to its end when first shown. */
  const unshown = new Set<string>();

  const missing = stored.flatMap((tab) => {
    const state = sessions.find(tab.sessionId);
    if (!state) return [];
    // When only the extension host has restarted, the tab is still there.
    const open = outputTabs().find(({ uri }) => uri.query === state.id);
    const uri = documents.allow(state, open?.uri);
    return open ? [] : { ...tab, uri };
  });
  const reopen = async (): Promise<void> => {
    for (const { uri, sessionId, column, isInFront } of missing) {
      unshown.add(sessionId);
      const options = { viewColumn: column, background: !isInFront, preserveFocus: true, preview: false };
      await vscode.commands.executeCommand('vscode.open', uri, options);
    }
  };
  inBackground(reopen());

  const store = (): void => {
    const tabs = outputTabs().flatMap(({ tab, uri }) => {
      const sessionId = documents.sessionIdOf(uri);
      return sessionId ? { sessionId, column: tab.group.viewColumn, isInFront: tab.isActive } : [];
    });
    if (JSON.stringify(tabs) !== JSON.stringify(stored)) inBackground(storage.update(STORAGE_KEY, (stored = tabs)));
  };
  return vscode.Disposable.from(
    vscode.window.tabGroups.onDidChangeTabs(store),
    vscode.window.tabGroups.onDidChangeTabGroups(store),
    documents.onWillShow((sessionId) => unshown.delete(sessionId)),
    vscode.window.onDidChangeVisibleTextEditors((editors) => {
      for (const editor of editors) {
        if (unshown.delete(documents.sessionIdOf(editor.document.uri) ?? '')) moveToEnd(editor);
      }
    }),
  );
}
