import * as vscode from 'vscode';
import type { SearchMatch } from '../../../core/history/search';
import type { Transcript } from '../../../core/history/transcript';
import type { SessionState } from '../../../core/session/backend';
import { inBackground } from '../../log';
import type { Sessions } from '../../sessions/sessions';
import { fromLabel } from '../../text';
import { labelOf } from '../../sessions/labels';

export const OUTPUT_SCHEME = 'operator-terminal';
/** The editor does not report a change to a document that is closing, or that is too large for extensions. */
const CHANGE_TIMEOUT_MS = 3000;

/** What an output document shows. */
export interface Snapshot {
  transcript: Transcript;
  /** The shell's directory when the transcript was read. */
  directory: string;
}

interface Entry {
  sessionId: string;
  uri: vscode.Uri;
  /** Held only while the document is open. */
  snapshot?: Snapshot;
}

/** Sessions' histories as read-only documents. Unlike an untitled one, the editor never backs these up to disk. */
export class OutputDocuments implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  private readonly subscriptions = [
    this.changed,
    vscode.workspace.registerTextDocumentContentProvider(OUTPUT_SCHEME, this),
    vscode.workspace.onDidCloseTextDocument((document) => this.handleClose(document)),
  ];
  /** Only what the user opened can be read: a session's id alone is not enough for another extension. */
  private entries: Entry[] = [];

  constructor(private readonly sessions: Sessions) {}

  /** Opens the session's output with the line of `match` selected, or else with the cursor at the end. */
  async show(state: SessionState, match?: SearchMatch): Promise<void> {
    const entry = this.entryToShow(state);
    const { text, firstLine } = (await this.load(entry)).transcript;
    const start = match && match.line >= firstLine ? match.line - firstLine : undefined;
    // The editor moves a position that is out of range to the nearest one in range.
    const end = new vscode.Position(start ?? text.length, text.length);
    const selection = new vscode.Range(start === undefined ? end : new vscode.Position(start, 0), end);
    // Unlike `showTextDocument`, this also opens a document that is too large for extensions.
    await vscode.commands.executeCommand('vscode.open', entry.uri, { preview: false, selection });
  }

  /** Brings the session's document up to date, if it is open. */
  async update(sessionId: string): Promise<void> {
    const entry = this.entries.find((candidate) => candidate.sessionId === sessionId && candidate.snapshot);
    if (entry && this.sessions.find(sessionId)) await this.load(entry);
  }

  sessionIdOf(uri: vscode.Uri): string | undefined {
    return this.entryAt(uri)?.sessionId;
  }

  snapshotOf(uri: vscode.Uri): Snapshot | undefined {
    return this.entryAt(uri)?.snapshot;
  }

  async provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    const entry = this.entryAt(uri);
    const snapshot = entry?.snapshot ?? (entry && this.sessions.find(entry.sessionId) && (await this.load(entry)));
    return snapshot ? snapshot.transcript.text : vscode.l10n.t('This output is no longer available.');
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private entryAt(uri: vscode.Uri): Entry | undefined {
    return this.entries.find((entry) => entry.uri.toString() === uri.toString());
  }

  /** A document that is open keeps its title, so that a session whose label has changed does not get a second. */
  private entryToShow(state: SessionState): Entry {
    const open = this.entries.find((entry) => entry.sessionId === state.id && entry.snapshot);
    if (open) return open;
    const path = `/${fromLabel(labelOf(state)).replace(/[\\/]/g, '∕')}.txt`;
    const entry = { sessionId: state.id, uri: vscode.Uri.from({ scheme: OUTPUT_SCHEME, path, query: state.id }) };
    const isStillNeeded = ({ sessionId, snapshot }: Entry): unknown =>
      sessionId !== state.id && (snapshot ?? this.sessions.find(sessionId));
    this.entries = [...this.entries.filter(isStillNeeded), entry];
    return entry;
  }

  /** Reads the session's transcript, and waits until an open document shows it. */
  private async load(entry: Entry): Promise<Snapshot> {
    const { currentDirectory } = this.sessions.get(entry.sessionId);
    const transcript = await this.sessions.transcript(entry.sessionId, 0);
    const isOutdated = entry.snapshot !== undefined && entry.snapshot.transcript.text !== transcript.text;
    const snapshot = (entry.snapshot = { transcript, directory: currentDirectory });
    if (isOutdated) {
      this.changed.fire(entry.uri);
      await nextChangeOf(entry.uri);
    }
    if (this.sessions.find(entry.sessionId)?.hasUnseenResult) inBackground(this.sessions.markSeen(entry.sessionId));
    return snapshot;
  }

  /** A change of language is reported as a close too, but leaves the document open. */
  private handleClose({ uri, isClosed }: vscode.TextDocument): void {
    const entry = this.entryAt(uri);
    if (entry && isClosed) entry.snapshot = undefined;
  }
}

function nextChangeOf(uri: vscode.Uri): Promise<void> {
  return new Promise((resolve) => {
    const finish = (): void => {
      clearTimeout(timer);
      listening.dispose();
      resolve();
    };
    const timer = setTimeout(finish, CHANGE_TIMEOUT_MS);
    const listening = vscode.workspace.onDidChangeTextDocument(
      ({ document }) => document.uri.toString() === uri.toString() && finish(),
    );
  });
}
