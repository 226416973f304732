// A backend is where sessions live: this process, or a keeper. This file is what the editor side knows of either.

import type { Signal } from '../../api';
import { TerminalError } from '../base/errors';
import type { Event } from '../base/events';
import type { Size } from '../base/size';
import type { SearchOptions, TranscriptOptions } from '../screen/history/reader';
import type { SearchResult } from '../screen/history/search';
import type { Transcript } from '../screen/history/transcript';
import type { Exit } from '../pty/pty';
import type { Declaration, StartOptions, StartOutcome, StopOptions } from '../project/declaration';
import type { DeclaredInfo, RunInfo } from '../run/info';
import type { ScreenOptions } from '../screen/options';
import type { ActivityState } from '../shell/activity';
import type { LocatedErrors } from '../verdict/locate';
import type { Notice } from './notices';
import type { SessionSpec } from './spec';

export type { Notice };

export const MAX_WAITING_INPUT = 64 * 1024 * 1024;

/** The token of a tab begins with this if the tab is `operator-terminal attach` in some other terminal. */
export const COMMAND_LINE_TAB = 'cli:';

export function tooMuchInput(): TerminalError {
  return new TerminalError(
    'BAD_ARGUMENT',
    'More than 64 MiB of input would be waiting, so this input was not sent. Wait for the program to read, or press Ctrl-C.',
  );
}

export interface OpenRequest {
  spec: SessionSpec;
  /** The most live sessions that the spec's folder may have. */
  limit: number;
  /** The folder's live sessions in another backend, which count towards the limit too. */
  liveElsewhere: number;
  size: Partial<Size>;
  screen: ScreenOptions;
  /** If the folder has a live session with the spec's declaration, or else its name, that one is returned and none is started. */
  adopt?: boolean;
}

/** Where a session's tab was when its window went away. */
export interface Placement {
  /** The editor column, or none for the panel. */
  column?: number;
  /** The name that the tab showed. */
  label: string;
  /** The tab's position among the panel's tabs, or in its editor group. */
  order?: number;
  /** Panel tabs that share this are split side by side. */
  group?: string;
  /** Whether the tab was the one in front, in the panel or in its editor group. */
  isActive?: boolean;
}

export interface SessionState
  extends
    Size,
    ActivityState,
    Pick<SessionSpec, 'folder' | 'folderName' | 'name' | 'icon' | 'color' | 'nonce' | 'staysUntilDown'> {
  id: string;
  shell: string;
  /** Where the shell started. `currentDirectory` is where it is now. */
  directory: string;
  /** The first process on the session's terminal. A command session has none between its runs. */
  pid?: number;
  /** It runs an entry's command, and has no prompt. */
  isCommand?: boolean;
  /** A keeper of an earlier release has it, so it can only be shown, typed into and ended. */
  isOfEarlierRelease?: boolean;
  startedAt: number;
  exit?: Exit;
  /** The user left the shell with a bare `exit` or Ctrl-D, so its status is only that of the command before. */
  wasLeft?: boolean;
  /** The token of the tab that shows the session, in whichever window. */
  tab?: string;
  /** When the session last lost its tab, or else when it started. */
  detachedAt: number;
  /** Whether the session has printed since it lost its tab. */
  hasNewOutput: boolean;
  /** Whether the session has rung the bell since it lost its tab. */
  hasRung: boolean;
  /** Whether the user has yet to see how `lastCommand` ended, or that the shell exited. */
  hasUnseenResult: boolean;
  /** Whether `takeNotices` has something to give. */
  hasNotices: boolean;
  placement?: Placement;
  /** Absent until a command has run or been asked for. */
  run?: RunInfo;
  declared?: DeclaredInfo;
  /** The line that Restart would run, and where. */
  restartLine?: string;
  restartDirectory?: string;
  /** A shell that was started as any new terminal would be, and has had no input since. */
  isUntouched?: boolean;
  /** A line that was left at the prompt for the user to confirm, until they press a key. */
  offeredLine?: string;
}

/** A live session whose shell has no run, no job of any kind and no unfinished line. In doubt, a session is not idle. */
export function isIdle(state: SessionState): boolean {
  return !state.exit && state.status === 'idle';
}

/** A live session that is not idle, so that ending it could lose work. */
export function isBusy(state: SessionState): boolean {
  return !state.exit && !isIdle(state);
}

/** Whether a live session is the one that `wanted` would start. A declared session is so whatever it is called now. */
export function isSameSession(state: SessionState, wanted: Pick<SessionSpec, 'name' | 'declaration'>): boolean {
  const name = (wanted.declaration && state.declared?.name) ?? state.name;
  const isSameKind = Boolean(state.isCommand) === Boolean(wanted.declaration?.command);
  return isSameKind && name !== undefined && name === (wanted.declaration?.name ?? wanted.name);
}

/** The scratch shells among `states`: idle, detached and unnamed. */
export function endableIdle(states: SessionState[]): SessionState[] {
  return states.filter((state) => isIdle(state) && !state.tab && !state.name && !state.declared);
}

export type SessionEvent =
  | { type: 'changed'; state: SessionState }
  /** `isLost` says that the session was not ended, but went with a keeper that died. */
  | { type: 'removed'; id: string; isLost?: boolean }
  | { type: 'exited'; id: string; exit: Exit }
  | { type: 'paint'; id: string; tab: string; data: string };

export interface Output {
  id: string;
  data: string;
}

/** The calls that act on one session. The events that a call causes come before its result. */
export interface SessionCalls {
  write(id: string, data: string): Promise<void>;
  /** Holds the input until the shell has shown its first prompt, so that no start-up file can swallow it. */
  writeAtFirstPrompt(id: string, data: string): Promise<void>;
  resize(id: string, size: Size): Promise<void>;
  signal(id: string, signal: Signal): Promise<void>;
  replay(id: string): Promise<string>;
  text(id: string): Promise<string>;
  transcript(id: string, fromLine: number, options?: TranscriptOptions | null): Promise<Transcript>;
  search(id: string, query: string, limit: number, options?: SearchOptions | null): Promise<SearchResult>;
  lastLines(id: string, count: number): Promise<string[]>;
  /** Looks at the session's processes now. The state in a list may be up to a second old. */
  inspect(id: string): Promise<SessionState>;
  /** Hands out each waiting notice once, to whichever window asks first. */
  takeNotices(id: string): Promise<Notice[]>;
  markSeen(id: string): Promise<void>;
  /** Where the errors of a run that is `broken` or `failed` are. */
  errors(id: string): Promise<LocatedErrors>;
  /** Ties a shell session to an entry: for good if that has no command, and otherwise while its present run lasts. */
  declare(id: string, declaration: Declaration): Promise<void>;
  /** Asks for the session's command to run. It resolves at once, and the run's state tells the rest. */
  start(id: string, options: StartOptions): Promise<StartOutcome>;
  /** Begins to stop the run, or takes the next step of that. Resolves at once, with whether there was any to stop. */
  stop(id: string, options: StopOptions): Promise<boolean>;
  rename(id: string, name: string): Promise<void>;
  clear(id: string): Promise<void>;
  configure(id: string, options: ScreenOptions, stopGraceMs?: number | null): Promise<void>;
  place(id: string, placement: Placement | null): Promise<void>;
  /** Takes the session from any other tab, and repaints this one. */
  attach(id: string, tab: string, size: Partial<Size>): Promise<void>;
  /** Does nothing unless `tab` is the one that has the session. */
  detach(id: string, tab: string): Promise<void>;
  /** Keys and replies from a tab. Does nothing unless `tab` is the one that has the session. */
  input(id: string, tab: string, data: string): Promise<void>;
  /** Hangs up, and kills what is left after the grace. With `stopsRun`, part of the grace goes to stopping the run. */
  close(id: string, graceMs: number, stopsRun?: boolean | null): Promise<void>;
}

export interface Backend extends SessionCalls {
  readonly onEvent: Event<SessionEvent>;
  /** Raw output. A keeper sends it only while this has listeners. */
  readonly onOutput: Event<Output>;
  list(): SessionState[];
  stateOf(id: string): SessionState | undefined;
  open(request: OpenRequest): Promise<SessionState>;
}
