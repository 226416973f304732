import * as vscode from 'vscode';
import { commandId } from '../../ids';
import type { Sessions } from '../../sessions/sessions';
import type { OutputDocuments } from './documents';
import type { OutputFollower } from './follower';

/** New text moves the cursor off the end for a moment, and that should not show. */
const SETTLE_MS = 150;

/** Says when an output document on show has stopped following its session, or holds only a part of the history. */
export function createOutputStatus(
  sessions: Sessions,
  documents: OutputDocuments,
  follower: OutputFollower,
): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('operatorTerminal.output', vscode.StatusBarAlignment.Left);
  item.name = vscode.l10n.t('Operator Terminal: Show Output');
  /** After the last line, which is where the user waits for more. */
  const endNote = vscode.window.createTextEditorDecorationType({
    after: { color: new vscode.ThemeColor('editorCodeLens.foreground'), fontStyle: 'italic' },
  });
  const noteAtEnd = (editor: vscode.TextEditor, contentText: string | undefined): void => {
    const { range } = editor.document.lineAt(editor.document.lineCount - 1);
    editor.setDecorations(endNote, contentText ? [{ range, renderOptions: { after: { contentText } } }] : []);
  };

  const draw = (): void => {
    const shown = vscode.window.visibleTextEditors.flatMap((editor) => {
      const sessionId = documents.sessionIdOf(editor.document.uri);
      if (!sessionId) return [];
      const { earlier = false, later = false } = documents.partAt(editor.document.uri)?.omits ?? {};
      const isGone = !sessions.find(sessionId);
      const isPaused = !isGone && !follower.isFollowing(editor);
      if (isGone) noteAtEnd(editor, vscode.l10n.t('This session has ended.'));
      else if (!isPaused || later) noteAtEnd(editor, undefined);
      else noteAtEnd(editor, vscode.l10n.t('Not following. Put the cursor here to follow new output.'));
      return isGone ? [] : { sessionId, isPaused, isPart: earlier || later };
    });

    const paused = shown.find(({ isPaused }) => isPaused);
    if (paused) {
      item.text = `$(debug-pause) ${vscode.l10n.t('Not following output')}`;
      item.tooltip = vscode.l10n.t('Go to the newest output, and follow it');
      item.command = { title: '', command: commandId('showOutput'), arguments: [paused.sessionId] };
    } else {
      item.text = `$(ellipsis) ${vscode.l10n.t('Newest output only')}`;
      item.tooltip = vscode.l10n.t('Search the whole history, and open any other part');
      item.command = commandId('search');
    }
    if (paused || shown.some(({ isPart }) => isPart)) item.show();
    else item.hide();
  };

  // `refresh` starts the wait anew, also after the timer has fired.
  const timer = setTimeout(draw, SETTLE_MS);
  return vscode.Disposable.from(
    item,
    endNote,
    follower.onDidReview(() => timer.refresh()),
    sessions.onEvent(({ type }) => type === 'removed' && timer.refresh()),
    { dispose: () => clearTimeout(timer) },
  );
}
