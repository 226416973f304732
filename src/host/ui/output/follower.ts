import * as vscode from 'vscode';
import { inBackground } from '../../log';
import type { Sessions } from '../../sessions/sessions';
import { OUTPUT_SCHEME, type OutputDocuments } from './documents';

const MIN_UPDATE_INTERVAL_MS = 250;
/** The pause after an update is this many times as long as the update took, so a flood leaves the editor usable. */
const PAUSE_FACTOR = 4;

/**
 * Keeps an output document up to date while it is on show with its cursor at the end. With the cursor anywhere else
 * the text stays still, and nothing listens to the session's output.
 */
export class OutputFollower implements vscode.Disposable {
  private readonly subscriptions: vscode.Disposable[];
  private followed = new Set<string>();
  private readonly outdated = new Set<string>();
  private listening: vscode.Disposable | undefined;
  /** Set from the first new output until the update that it causes is done. */
  private timer: NodeJS.Timeout | undefined;
  private intervalMs = MIN_UPDATE_INTERVAL_MS;

  constructor(
    private readonly sessions: Sessions,
    private readonly documents: OutputDocuments,
  ) {
    this.subscriptions = [
      vscode.window.onDidChangeVisibleTextEditors(() => this.review()),
      vscode.window.onDidChangeTextEditorSelection(
        ({ textEditor }) => textEditor.document.uri.scheme === OUTPUT_SCHEME && this.review(),
      ),
    ];
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.outdated.clear();
    this.listening?.dispose();
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private followingEditors(): { editor: vscode.TextEditor; sessionId: string }[] {
    return vscode.window.visibleTextEditors.flatMap((editor) => {
      const sessionId = this.documents.sessionIdOf(editor.document.uri);
      return sessionId && isAtEnd(editor) ? { editor, sessionId } : [];
    });
  }

  private review(): void {
    const before = this.followed;
    this.followed = new Set(this.followingEditors().map(({ sessionId }) => sessionId));
    // A document that starts following again has missed the output in between.
    for (const id of this.followed) if (!before.has(id)) this.markOutdated(id);
    if (this.followed.size > 0) {
      this.listening ??= this.sessions.onOutput(({ id }) => this.followed.has(id) && this.markOutdated(id));
    } else {
      this.listening?.dispose();
      this.listening = undefined;
    }
  }

  private markOutdated(sessionId: string): void {
    this.outdated.add(sessionId);
    this.timer ??= setTimeout(() => inBackground(this.update()), this.intervalMs);
  }

  private async update(): Promise<void> {
    const startedAt = performance.now();
    const due = this.followingEditors().filter(({ sessionId }) => this.outdated.has(sessionId));
    this.outdated.clear();
    try {
      for (const { editor, sessionId } of due) await this.advance(editor, sessionId);
    } finally {
      this.intervalMs = Math.max(MIN_UPDATE_INTERVAL_MS, PAUSE_FACTOR * (performance.now() - startedAt));
      this.timer = undefined;
      for (const id of this.outdated) this.markOutdated(id);
    }
  }

  private async advance(editor: vscode.TextEditor, sessionId: string): Promise<void> {
    const { version } = editor.document;
    let hasUserMoved = false;
    // A move that the new text causes has no kind.
    const watching = vscode.window.onDidChangeTextEditorSelection(({ textEditor, kind }) => {
      if (textEditor === editor && kind !== undefined) hasUserMoved = !isAtEnd(editor);
    });
    await this.documents.update(sessionId).finally(() => watching.dispose());
    if (hasUserMoved || editor.document.version === version) return;
    const { end } = editor.document.lineAt(editor.document.lineCount - 1).range;
    editor.selection = new vscode.Selection(end, end);
    editor.revealRange(editor.selection);
  }
}

function isAtEnd({ selection, document }: vscode.TextEditor): boolean {
  return selection.isEmpty && selection.active.line >= document.lineCount - 1;
}
