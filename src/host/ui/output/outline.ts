import * as vscode from 'vscode';
import type { TranscriptCommand } from '../../../core/screen/history/transcript';
import { asText } from '../../text';
import { formatDuration } from '../durations';
import type { OutputDocuments } from './documents';

/** The status that a shell gives a command which Ctrl-C ended: 128 plus SIGINT. */
const STATUS_INTERRUPTED = 130;
/** The same for Ctrl-Z: 128 plus SIGTSTP, which is 20 on Linux and 18 on macOS. */
const STATUS_SUSPENDED = process.platform === 'darwin' ? 146 : 148;

interface Section {
  title: string;
  result: string;
  range: vscode.Range;
  /** The line on which the command's prompt begins. */
  heading: vscode.Range;
}

/** Puts each command of an output document in the outline, lets it fold, and shows its result beside it. */
export class CommandOutline
  implements vscode.DocumentSymbolProvider, vscode.FoldingRangeProvider, vscode.InlayHintsProvider
{
  constructor(private readonly documents: OutputDocuments) {}

  provideDocumentSymbols(document: vscode.TextDocument): vscode.DocumentSymbol[] {
    return this.sectionsOf(document).map(
      ({ title, result, range, heading }) =>
        new vscode.DocumentSymbol(title, result, vscode.SymbolKind.Function, range, heading),
    );
  }

  provideFoldingRanges(document: vscode.TextDocument): vscode.FoldingRange[] {
    const sections = this.sectionsOf(document).filter(({ range }) => !range.isSingleLine);
    return sections.map(({ range }) => new vscode.FoldingRange(range.start.line, range.end.line));
  }

  provideInlayHints(document: vscode.TextDocument, visible: vscode.Range): vscode.InlayHint[] {
    const sections = this.sectionsOf(document).filter(({ heading }) => visible.contains(heading.end));
    return sections.map(({ heading, result }) =>
      Object.assign(new vscode.InlayHint(heading.end, result), { paddingLeft: true }),
    );
  }

  private sectionsOf(document: vscode.TextDocument): Section[] {
    const part = this.documents.partAt(document.uri);
    if (!part) return [];
    // For a moment the part can be newer than the document.
    const lineAt = (line: number): vscode.Range =>
      document.lineAt(Math.min(Math.max(line - part.firstLine, 0), document.lineCount - 1)).range;
    const isShown = ({ firstLine, lastLine }: TranscriptCommand): boolean =>
      lastLine >= part.firstLine + part.linesOfNote && firstLine <= part.lastLine;
    return part.commands.filter(isShown).map((command) => ({
      title: asText(command.line ?? '') || vscode.l10n.t('(unknown command)'),
      result: resultOf(command),
      range: lineAt(command.firstLine).union(lineAt(command.lastLine)),
      heading: lineAt(command.firstLine),
    }));
  }
}

function resultOf({ status, durationMs }: TranscriptCommand): string {
  if (durationMs === undefined) return vscode.l10n.t('running');
  return `${outcomeOf(status)} · ${formatDuration(durationMs)}`;
}

function outcomeOf(status: number | undefined): string {
  if (status === STATUS_INTERRUPTED || status === STATUS_SUSPENDED) return vscode.l10n.t('interrupted');
  return status ? vscode.l10n.t('failed ({0})', status) : vscode.l10n.t('finished');
}
