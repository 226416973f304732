import { Mutex } from 'async-mutex';
import * as vscode from 'vscode';
import type { SearchMatch } from '../../../core/screen/history/search';
import type { TranscriptOptions } from '../../../core/screen/history/transcript';
import type { SessionState } from '../../../core/session/backend';
import { nextEvent } from '../../editor/next-event';
import { inBackground } from '../../log';
import { labelOf } from '../../sessions/labels';
import type { Sessions } from '../../sessions/sessions';
import { fromLabel } from '../../text';
import { optionsFor, type Part, placeOf, readPart } from './part';

export const OUTPUT_SCHEME = 'operator-terminal';
/** The editor does not report a change to a document that is closing. */
const CHANGE_TIMEOUT_MS = 3000;

interface Entry {
  sessionId: string;
  uri: vscode.Uri;
  /** Held only while the document is open. */
  part?: Part;
}

/** Sessions' histories as read-only documents. Unlike an untitled one, the editor never backs these up to disk. */
export class OutputDocuments implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  private readonly showing = new vscode.EventEmitter<string>();
  /** Gives the id of a session whose document is about to be opened with a selection. */
  readonly onWillShow = this.showing.event;
  private readonly subscriptions = [
    this.changed,
    this.showing,
    vscode.workspace.registerTextDocumentContentProvider(OUTPUT_SCHEME, this),
    vscode.workspace.onDidCloseTextDocument((document) => this.handleClose(document)),
  ];
  /** Only what the user opened can be read: a session's id alone is not enough for another extension. */
  private entries: Entry[] = [];
  /** Keeps an update from replacing the text between the loading of a match and its selection. */
  private readonly changing = new Mutex();

  constructor(private readonly sessions: Sessions) {}

  /** Opens the session's output with `match` selected, or else with the cursor at the end. */
  show(state: SessionState, match?: SearchMatch): Promise<void> {
    return this.changing.runExclusive(async () => {
      this.showing.fire(state.id);
      const entry = this.entryFor(state);
      const part = await this.load(entry, optionsFor(match));
      const place = match && placeOf(match, part);
      // The editor moves a position that is out of range to the nearest one in range.
      const start = new vscode.Position(place?.line ?? part.text.length, place?.column ?? 0);
      const selection = new vscode.Range(start, start.translate(0, place && match.length));
      // Unlike `showTextDocument`, this lets the editor drop the text as soon as its tab is closed.
      await vscode.commands.executeCommand('vscode.open', entry.uri, { preview: false, selection });
      if (match && !place) void vscode.window.showInformationMessage(vscode.l10n.t('That line has left the history.'));
      if (!part.omits.later) this.markSeen(state.id);
    });
  }

  /** Lets the editor open the session's document, and gives its address. `uri` is the address of a tab that it has. */
  allow(state: SessionState, uri?: vscode.Uri): vscode.Uri {
    return this.entryFor(state, uri).uri;
  }

  /** Puts the newest output in the session's document, if that is open and `isWanted` holds when its turn comes. */
  update(sessionId: string, bytes?: number, isWanted = (): boolean => true): Promise<void> {
    return this.changing.runExclusive(async () => {
      const entry = this.entries.find((candidate) => candidate.sessionId === sessionId && documentAt(candidate.uri));
      if (!entry || !this.sessions.find(sessionId) || !isWanted()) return;
      await this.load(entry, { bytes: bytes ?? optionsFor().bytes });
      if (!documentAt(entry.uri)) entry.part = undefined;
    });
  }

  markSeen(sessionId: string): void {
    const state = this.sessions.find(sessionId);
    if (state?.hasUnseenResult || state?.hasNewOutput) inBackground(this.sessions.markSeen(sessionId));
  }

  sessionIdOf(uri: vscode.Uri): string | undefined {
    return this.entryAt(uri)?.sessionId;
  }

  partAt(uri: vscode.Uri): Part | undefined {
    return this.entryAt(uri)?.part;
  }

  async provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    const entry = this.entryAt(uri);
    if (entry && this.sessions.find(entry.sessionId)) entry.part ??= await this.read(entry, optionsFor());
    return entry?.part?.text ?? vscode.l10n.t('This output is no longer available.');
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private entryAt(uri: vscode.Uri): Entry | undefined {
    return this.entries.find((entry) => entry.uri.toString() === uri.toString());
  }

  /** A document that has a tab keeps its title, so that a session whose label has changed does not get a second. */
  private entryFor(state: SessionState, uri = uriFor(state)): Entry {
    const withTab = new Set(outputTabs().map((tab) => tab.uri.toString()));
    const isOpen = (entry: Entry): unknown => withTab.has(entry.uri.toString()) || documentAt(entry.uri);
    const canBeReopened = ({ sessionId }: Entry): unknown => sessionId !== state.id && this.sessions.find(sessionId);
    this.entries = this.entries.filter((entry) => isOpen(entry) || canBeReopened(entry));
    const entry = this.entries.find(({ sessionId }) => sessionId === state.id) ?? { sessionId: state.id, uri };
    if (!this.entries.includes(entry)) this.entries.push(entry);
    return entry;
  }

  private read({ sessionId }: Entry, options: TranscriptOptions): Promise<Part> {
    return readPart(this.sessions, this.sessions.get(sessionId), options, {
      earlier: vscode.l10n.t('[Earlier output is left out. Search All Sessions opens any part of it.]'),
      later: vscode.l10n.t('[Later output is left out. Show Output as Text opens the newest.]'),
    });
  }

  /** Reads a part of the session's history, and waits until an open document shows it. */
  private async load(entry: Entry, options: TranscriptOptions): Promise<Part> {
    const part = await this.read(entry, options);
    const document = documentAt(entry.uri);
    const isOutdated = document && (entry.part?.text ?? document.getText()) !== part.text;
    entry.part = part;
    if (isOutdated) {
      this.changed.fire(entry.uri);
      const isOurs = (event: vscode.TextDocumentChangeEvent): boolean =>
        event.document.uri.toString() === entry.uri.toString();
      await nextEvent(vscode.workspace.onDidChangeTextDocument, CHANGE_TIMEOUT_MS, isOurs);
    }
    return part;
  }

  /** A change of language is reported as a close too, but leaves the document open. */
  private handleClose({ uri, isClosed }: vscode.TextDocument): void {
    const entry = this.entryAt(uri);
    if (entry && isClosed) entry.part = undefined;
  }
}

/** The tabs of output documents. One in the background may have no open document yet. */
export function outputTabs(): { tab: vscode.Tab; uri: vscode.Uri }[] {
  return vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .flatMap((tab) =>
      tab.input instanceof vscode.TabInputText && tab.input.uri.scheme === OUTPUT_SCHEME
        ? { tab, uri: tab.input.uri }
        : [],
    );
}

/** The query of the address is the session's id. */
function uriFor(state: SessionState): vscode.Uri {
  const path = `/${fromLabel(labelOf(state)).replace(/[\\/]/g, '∕')}.txt`;
  return vscode.Uri.from({ scheme: OUTPUT_SCHEME, path, query: state.id });
}

function documentAt(uri: vscode.Uri): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find((document) => document.uri.toString() === uri.toString());
}
