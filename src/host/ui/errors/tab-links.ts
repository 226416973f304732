import * as vscode from 'vscode';
import type { Transcript } from '../../../core/screen/history/transcript';
import type { SessionState } from '../../../core/session/backend';
import { type FileLink, LinkFinder } from '../../../core/verdict/file-links';
import { findFileReferences } from '../../../core/verdict/file-references';
import { showError } from '../../errors';
import type { Sessions } from '../../sessions/sessions';
import { tabIn } from '../../tabs/tab-index';
import { PART_BYTES } from '../output/part';
import { openPlace, rootOf } from './places';

/** The editor asks for each line that the pointer crosses, so what was read is used again for this long. */
const REUSE_MS = 2000;
/** A line may have been printed by any number of commands. Only the newest of them are looked at. */
const MAX_COMMANDS = 20;

type TabLink = vscode.TerminalLink & { place: FileLink };

interface Reading {
  sessionId: string;
  finder: LinkFinder;
  transcript: Promise<Transcript>;
}

/** Makes `src/app.ts:12:5` in a tab a link. The editor's own links know only the shell's directory. */
export class TabLinks implements vscode.TerminalLinkProvider<TabLink> {
  private reading: Reading | undefined;

  constructor(private readonly sessions: Sessions) {}

  async provideTerminalLinks({ terminal, line }: vscode.TerminalLinkContext): Promise<TabLink[]> {
    const state = this.sessions.find(tabIn(terminal)?.sessionId ?? '');
    if (!state || findFileReferences(line).length === 0) return [];
    const { finder, transcript } = this.read(state);
    // The editor gives only the line's text. If two commands printed that, it may mean the file of either.
    const byEnd = new Map<number, FileLink>();
    for (const command of commandsThatPrinted(line.trim(), await transcript, state)) {
      for (const link of await finder.linksIn(line, command)) {
        const other = byEnd.get(link.end);
        byEnd.set(link.end, { ...other, ...link, files: [...new Set([...(other?.files ?? []), ...link.files])] });
      }
    }
    const tooltip = vscode.l10n.t('Open file in editor');
    return [...byEnd.values()].map((place) => ({
      startIndex: place.start,
      length: place.end - place.start,
      tooltip,
      place,
    }));
  }

  async handleTerminalLink({ place }: TabLink): Promise<void> {
    await openPlace(place).catch(showError);
  }

  private read(state: SessionState): Reading {
    if (this.reading?.sessionId === state.id) return this.reading;
    setTimeout(() => (this.reading = undefined), REUSE_MS);
    const transcript = this.sessions.transcript(state.id, 0, { bytes: PART_BYTES });
    return (this.reading = { sessionId: state.id, finder: new LinkFinder(rootOf(state)), transcript });
  }
}

/** The newest first. For a line that no known command printed, it is whatever the session runs now. */
function commandsThatPrinted(
  text: string,
  transcript: Transcript,
  state: SessionState,
): { line?: string; directory: string }[] {
  const lines = transcript.text.split('\n');
  const indexOf = (line: number): number => Math.max(line - transcript.firstLine, 0);
  const commands = transcript.commands
    .filter(({ firstLine, lastLine }) =>
      lines.slice(indexOf(firstLine), indexOf(lastLine + 1)).some((line) => line.includes(text)),
    )
    .slice(-MAX_COMMANDS)
    .reverse()
    .map(({ line, directory = state.currentDirectory }) => ({ line, directory }));
  return commands.length > 0
    ? commands
    : [{ line: state.declared?.command ?? state.command, directory: state.currentDirectory }];
}
