import * as vscode from 'vscode';
import type { SessionState } from '../../core/session/backend';
import { nameOf } from './labels';
import type { Sessions } from '../sessions/sessions';

const SCHEME = 'operator-terminal';

/** A session's history as a read-only document. Unlike an untitled one, the editor never backs it up to disk. */
export class OutputDocuments implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  private readonly registration = vscode.workspace.registerTextDocumentContentProvider(SCHEME, this);
  /** Only what the user opened can be read: a session's id alone is not enough for another extension. */
  private readonly opened = new Map<string, string>();

  constructor(private readonly sessions: Sessions) {}

  async show(state: SessionState): Promise<void> {
    const path = `/${nameOf(state).replace(/[\\/]/g, '∕')}.txt`;
    const uri = vscode.Uri.from({ scheme: SCHEME, path, query: state.id });
    for (const [key, id] of this.opened) if (!this.sessions.find(id)) this.opened.delete(key);
    this.opened.set(uri.toString(), state.id);
    this.refresh(state.id);
    const document = await vscode.workspace.openTextDocument(uri);
    const end = document.lineAt(document.lineCount - 1).range;
    await vscode.window.showTextDocument(document, { preview: false, selection: end });
  }

  refresh(id: string): void {
    for (const { uri } of vscode.workspace.textDocuments) {
      if (this.opened.get(uri.toString()) === id) this.changed.fire(uri);
    }
  }

  provideTextDocumentContent(uri: vscode.Uri): Promise<string> | string {
    const id = this.opened.get(uri.toString());
    if (id && this.sessions.find(id)) return this.sessions.text(id);
    return vscode.l10n.t('This output is no longer available.');
  }

  dispose(): void {
    this.registration.dispose();
    this.changed.dispose();
  }
}
