import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { OutputDocuments } from './documents';
import { findFileReferences } from '../../../core/verdict/file-references';

/** The search for links goes from the newest line back, and stops at either of these. */
const MAX_LINKS = 10_000;
const MAX_PATHS = 5000;
const LINES_PER_TURN = 1000;
const MAX_LINE_LENGTH = 2000;

/** Makes `src/app.ts:12:5` in an output document a link, if that file exists where its command ran. */
export class FileLinks implements vscode.DocumentLinkProvider {
  constructor(private readonly documents: OutputDocuments) {}

  async provideDocumentLinks(
    document: vscode.TextDocument,
    token: vscode.CancellationToken,
  ): Promise<vscode.DocumentLink[]> {
    const part = this.documents.partAt(document.uri);
    if (!part) return [];
    const { commands, firstLine } = part;
    const links: vscode.DocumentLink[] = [];
    const isFileByPath = new Map<string, boolean>();
    const firstFileOf = async (paths: string[]): Promise<string | undefined> => {
      for (const path of paths) {
        if (!isFileByPath.has(path)) isFileByPath.set(path, await isFile(path));
        if (isFileByPath.get(path)) return path;
      }
      return undefined;
    };

    const { version } = document;
    let commandIndex = commands.length - 1;
    for (let index = document.lineCount - 1; index >= 0; index--) {
      if (index % LINES_PER_TURN === 0) await yieldToEventLoop();
      if (token.isCancellationRequested || document.version !== version) return [];
      if (links.length >= MAX_LINKS || isFileByPath.size >= MAX_PATHS) break;
      while (commands[commandIndex]?.firstLine > firstLine + index) commandIndex--;
      // After `cd web && make`, the paths are relative to where the command ended, which is where the next one began.
      const endedIn = commands[commandIndex + 1]?.directory ?? part.directory;
      const beganIn = commands[commandIndex]?.directory ?? endedIn;
      for (const { start, end, path, line, column } of findFileReferences(
        document.lineAt(index).text.slice(0, MAX_LINE_LENGTH),
      )) {
        const file = await firstFileOf([resolve(beganIn, path), resolve(endedIn, path)]);
        if (!file) continue;
        const target = vscode.Uri.file(file).with({ fragment: `L${line},${column ?? 1}` });
        links.push(new vscode.DocumentLink(new vscode.Range(index, start, index, end), target));
      }
    }
    // The editor makes its own link of a file URL, line number and all. Ours replaces that only if ours are in order.
    return links.sort((a, b) => a.range.start.compareTo(b.range.start));
  }
}

function isFile(path: string): Promise<boolean> {
  return stat(path).then(
    (stats) => stats.isFile(),
    () => false,
  );
}
