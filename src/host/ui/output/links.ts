import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import * as vscode from 'vscode';
import { LinkFinder } from '../../../core/verdict/file-links';
import type { Sessions } from '../../sessions/sessions';
import { rootOf, uriOfPlace } from '../errors/places';
import type { OutputDocuments } from './documents';

/** The search for links goes from the newest line back, and stops at either of these. */
const MAX_LINKS = 10_000;
const MAX_PATHS = 10_000;
const LINES_PER_TURN = 1000;
/** The editor asks again at each change of a document that follows output. What was seen on disk is kept this long. */
const REUSE_MS = 10_000;

/** Makes `src/app.ts:12:5` in an output document a link, if that file exists. */
export class FileLinks implements vscode.DocumentLinkProvider {
  private readonly finders = new Map<string, LinkFinder>();

  constructor(
    private readonly sessions: Sessions,
    private readonly documents: OutputDocuments,
  ) {}

  async provideDocumentLinks(
    document: vscode.TextDocument,
    token: vscode.CancellationToken,
  ): Promise<vscode.DocumentLink[]> {
    const part = this.documents.partAt(document.uri);
    if (!part) return [];
    const { commands, firstLine } = part;
    const state = this.sessions.find(this.documents.sessionIdOf(document.uri) ?? '');
    const finder = this.finderIn(state ? rootOf(state) : part.directory);
    const links: vscode.DocumentLink[] = [];
    const { version } = document;
    let commandIndex = commands.length - 1;
    for (let index = document.lineCount - 1; index >= 0; index--) {
      if (index % LINES_PER_TURN === 0) await yieldToEventLoop();
      if (token.isCancellationRequested || document.version !== version) return [];
      if (links.length >= MAX_LINKS || finder.pathCount >= MAX_PATHS) break;
      while (commands[commandIndex]?.firstLine > firstLine + index) commandIndex--;
      const { line = state?.declared?.command, directory = part.directory } = commands[commandIndex] ?? {};
      for (const link of await finder.linksIn(document.lineAt(index).text, { line, directory })) {
        links.push(new vscode.DocumentLink(new vscode.Range(index, link.start, index, link.end), uriOfPlace(link)));
      }
    }
    // The editor makes its own link of a file URL, line number and all. Ours replaces that only if ours are in order.
    return links.sort((a, b) => a.range.start.compareTo(b.range.start));
  }

  private finderIn(root: string): LinkFinder {
    const known = this.finders.get(root);
    if (known && known.pathCount < MAX_PATHS) return known;
    const finder = new LinkFinder(root);
    this.finders.set(root, finder);
    setTimeout(() => this.finders.delete(root), REUSE_MS);
    return finder;
  }
}
