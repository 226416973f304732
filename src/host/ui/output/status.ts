import * as vscode from 'vscode';
import { commandId } from '../../ids';
import type { Sessions } from '../../sessions/sessions';
import type { OutputDocuments } from './documents';
import type { OutputFollower } from './follower';

/** New text moves the cursor off the end for a moment, and that should not show. */
const SETTLE_MS = 150;

/** Says when an output document on show has stopped following its session, or holds only a part of the history. */
export class OutputStatus implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem('operatorTerminal.output', vscode.StatusBarAlignment.Left);
  /** After the last line, which is where the user waits for more. */
  private readonly endNote = vscode.window.createTextEditorDecorationType({
    after: { color: new vscode.ThemeColor('editorCodeLens.foreground'), fontStyle: 'italic' },
  });
  private readonly subscriptions: vscode.Disposable[];
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly sessions: Sessions,
    private readonly documents: OutputDocuments,
    private readonly follower: OutputFollower,
  ) {
    this.item.name = vscode.l10n.t('Operator Terminal: Show Output');
    this.subscriptions = [
      this.item,
      this.endNote,
      follower.onDidReview(() => this.drawSoon()),
      sessions.onEvent(({ type }) => type === 'removed' && this.drawSoon()),
    ];
    this.drawSoon();
  }

  dispose(): void {
    clearTimeout(this.timer);
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private drawSoon(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.draw(), SETTLE_MS);
  }

  private draw(): void {
    const shown = vscode.window.visibleTextEditors.flatMap((editor) => {
      const sessionId = this.documents.sessionIdOf(editor.document.uri);
      if (!sessionId) return [];
      const { earlier = false, later = false } = this.documents.partAt(editor.document.uri)?.omits ?? {};
      const isGone = !this.sessions.find(sessionId);
      const isPaused = !isGone && !this.follower.isFollowing(editor);
      if (isGone) this.noteAtEnd(editor, vscode.l10n.t('This session has ended.'));
      else if (!isPaused || later) this.noteAtEnd(editor, undefined);
      else this.noteAtEnd(editor, vscode.l10n.t('Not following. Put the cursor here to follow new output.'));
      return isGone ? [] : { sessionId, isPaused, isPart: earlier || later };
    });

    const paused = shown.find(({ isPaused }) => isPaused);
    if (paused) {
      this.item.text = `$(debug-pause) ${vscode.l10n.t('Not following output')}`;
      this.item.tooltip = vscode.l10n.t('Go to the newest output, and follow it');
      this.item.command = { title: '', command: commandId('showOutput'), arguments: [paused.sessionId] };
    } else {
      this.item.text = `$(ellipsis) ${vscode.l10n.t('Newest output only')}`;
      this.item.tooltip = vscode.l10n.t('Search the whole history, and open any other part');
      this.item.command = commandId('search');
    }
    if (paused || shown.some(({ isPart }) => isPart)) this.item.show();
    else this.item.hide();
  }

  private noteAtEnd(editor: vscode.TextEditor, contentText: string | undefined): void {
    const { range } = editor.document.lineAt(editor.document.lineCount - 1);
    editor.setDecorations(this.endNote, contentText ? [{ range, renderOptions: { after: { contentText } } }] : []);
  }
}
