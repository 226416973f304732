import * as vscode from 'vscode';
import { inBackground } from '../../log';
import type { Sessions } from '../../sessions/sessions';
import { OUTPUT_SCHEME, type OutputDocuments } from './documents';

const MIN_UPDATE_INTERVAL_MS = 250;
/** The pause after an update is this many times as long as the update took, so a flood leaves the editor usable. */
const PAUSE_FACTOR = 2;
/**
 * The editor replaces the whole text at each update, and freezes for as long as that takes. So when more than this
 * has been printed since the last update, the document shows only this much, until the output slows down.
 */
const FLOOD_BYTES = 128 * 1024;

/**
 * Keeps an output document up to date while it is on show with its cursor at the end. With the cursor anywhere else
 * the text stays still, and nothing listens to the session's output.
 */
export class OutputFollower implements vscode.Disposable {
  private readonly reviewed = new vscode.EventEmitter<void>();
  /** Fires when the editors on show, or which of them follow, may have changed. */
  readonly onDidReview = this.reviewed.event;
  private readonly subscriptions: vscode.Disposable[];
  private followed = new Set<string>();
  /** The sessions whose documents need an update, with how much each has printed since its last. */
  private outdated = new Map<string, number>();
  private listening: vscode.Disposable | undefined;
  /** Set from the first new output until the update that it causes is done. */
  private timer: NodeJS.Timeout | undefined;
  private intervalMs = MIN_UPDATE_INTERVAL_MS;

  constructor(
    private readonly sessions: Sessions,
    private readonly documents: OutputDocuments,
  ) {
    this.subscriptions = [
      this.reviewed,
      vscode.window.onDidChangeVisibleTextEditors(() => this.review()),
      vscode.window.onDidChangeTextEditorSelection(
        ({ textEditor }) => textEditor.document.uri.scheme === OUTPUT_SCHEME && this.review(),
      ),
      vscode.window.onDidChangeWindowState(() => this.followed.forEach((id) => this.markSeenIfShown(id))),
    ];
    this.review();
  }

  /** A part from the middle of the history never follows: its end is not the end of the output. */
  isFollowing(editor: vscode.TextEditor): boolean {
    return isAtEnd(editor) && !this.documents.partAt(editor.document.uri)?.omits.later;
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.followed.clear();
    this.listening?.dispose();
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private followingEditors(): { editor: vscode.TextEditor; sessionId: string }[] {
    return vscode.window.visibleTextEditors.flatMap((editor) => {
      const sessionId = this.documents.sessionIdOf(editor.document.uri);
      return sessionId && this.isFollowing(editor) ? { editor, sessionId } : [];
    });
  }

  private review(): void {
    const before = this.followed;
    this.followed = new Set(this.followingEditors().map(({ sessionId }) => sessionId));
    // A document that starts following again has missed the output in between.
    for (const id of this.followed) if (!before.has(id)) this.markOutdated(id);
    if (this.followed.size > 0) {
      this.listening ??= vscode.Disposable.from(
        this.sessions.onOutput(({ id, data }) => this.markOutdated(id, data.length)),
        // A result can come with no output, as when the shell exits.
        this.sessions.onEvent(
          (event) => event.type === 'changed' && event.state.hasUnseenResult && this.markOutdated(event.state.id),
        ),
      );
    } else {
      this.listening?.dispose();
      this.listening = undefined;
    }
    this.reviewed.fire();
  }

  private markOutdated(sessionId: string, printed = 0): void {
    if (!this.followed.has(sessionId)) return;
    this.outdated.set(sessionId, (this.outdated.get(sessionId) ?? 0) + printed);
    this.timer ??= setTimeout(() => inBackground(this.update()), this.intervalMs);
  }

  private async update(): Promise<void> {
    const startedAt = performance.now();
    const due = this.outdated;
    this.outdated = new Map();
    try {
      for (const [sessionId, printed] of due) {
        const isFlood = printed > FLOOD_BYTES;
        await this.advance(sessionId, isFlood ? FLOOD_BYTES : undefined);
        if (isFlood) this.markOutdated(sessionId);
        this.markSeenIfShown(sessionId);
      }
    } finally {
      this.intervalMs = Math.max(MIN_UPDATE_INTERVAL_MS, PAUSE_FACTOR * (performance.now() - startedAt));
      this.timer = undefined;
      for (const id of this.outdated.keys()) this.markOutdated(id);
      this.reviewed.fire();
    }
  }

  private async advance(sessionId: string, bytes: number | undefined): Promise<void> {
    const following = new Set<vscode.TextEditor>();
    // A move that the new text causes has no kind.
    const watching = vscode.window.onDidChangeTextEditorSelection(({ textEditor, kind }) => {
      if (kind !== undefined && !isAtEnd(textEditor)) following.delete(textEditor);
    });
    let version = 0;
    const isWanted = (): boolean => {
      for (const each of this.followingEditors()) if (each.sessionId === sessionId) following.add(each.editor);
      version = [...following].at(0)?.document.version ?? 0;
      return following.size > 0;
    };
    await this.documents.update(sessionId, bytes, isWanted).finally(() => watching.dispose());
    for (const editor of following) if (editor.document.version !== version) moveToEnd(editor);
  }

  /** Output counts as seen only when no more is waiting, so that steady output does not redraw its row each time. */
  private markSeenIfShown(sessionId: string): void {
    const isUpToDate = this.followed.has(sessionId) && !this.outdated.has(sessionId);
    const hasResult = this.followed.has(sessionId) && this.sessions.find(sessionId)?.hasUnseenResult;
    if (vscode.window.state.focused && (isUpToDate || hasResult)) this.documents.markSeen(sessionId);
  }
}

export function moveToEnd(editor: vscode.TextEditor): void {
  const { end } = editor.document.lineAt(editor.document.lineCount - 1).range;
  editor.selection = new vscode.Selection(end, end);
  editor.revealRange(editor.selection);
}

function isAtEnd({ selection, document }: vscode.TextEditor): boolean {
  return selection.isEmpty && selection.active.line >= document.lineCount - 1;
}
