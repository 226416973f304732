// A backend is where sessions live: this process, or a keeper. These types cross the keeper's socket, so
// they are plain data, and docs/keeper.md says how they may change.

import type { Signal } from '../../api';
import type { Doing } from './activity';
import type { Event } from '../base/events';
import type { Exit, Launch } from '../pty/pty';
import type { ScreenOptions } from '../screen/options';
import type { Size } from '../base/size';

export const MAX_WAITING_INPUT = 64 * 1024 * 1024;

export interface OpenRequest {
  /** The folder's URI, or empty when no folder is open. */
  folder: string;
  folderName: string;
  limit: number;
  /** The folder's live sessions in another backend, which count towards the limit too. */
  liveElsewhere: number;
  name?: string;
  size: Partial<Size>;
  launch: Launch;
  /** Proves to the editor that a command line comes from the shell and not from a program's output. */
  nonce: string;
  screen: ScreenOptions;
}

/** Where a session's tab was when its window went away. */
export interface Placement {
  /** The editor column, or none for the panel. */
  column?: number;
  /** The name that the tab showed. */
  label: string;
}

export interface SessionState extends Size, Doing {
  id: string;
  folder: string;
  folderName: string;
  /** The name that the user gave. */
  name?: string;
  shell: string;
  /** Where it started: its folder, or a folder inside that. */
  directory: string;
  pid: number;
  nonce: string;
  startedAt: number;
  exit?: Exit;
  /** The tab that shows it, in whichever window. */
  tab?: string;
  /** When it last lost its tab, or else when it started. */
  detachedAt: number;
  /** These two are since it was last attached. */
  hasNewOutput: boolean;
  hasRung: boolean;
  placement?: Placement;
}

/** Something that a detached session did, and that its user may want to know. */
export type Notice = { kind: 'bell' } | { kind: 'failure'; command?: string; status: number };

export type SessionEvent =
  | { type: 'changed'; state: SessionState }
  /** `isLost`: its keeper died. */
  | { type: 'removed'; id: string; isLost?: boolean }
  | { type: 'exited'; id: string; exit: Exit }
  | { type: 'notice'; id: string; notice: Notice }
  | { type: 'paint'; id: string; tab: string; data: string };

export interface Output {
  id: string;
  data: string;
}

/** Each of these acts on one session. The events that it causes come before its result. */
export interface SessionCalls {
  write(id: string, data: string): Promise<void>;
  resize(id: string, size: Size): Promise<void>;
  signal(id: string, signal: Signal): Promise<void>;
  replay(id: string): Promise<string>;
  text(id: string): Promise<string>;
  /** Looks now, where the state may be a moment old. */
  runningCommand(id: string): Promise<string | undefined>;
  rename(id: string, name: string): Promise<void>;
  clear(id: string): Promise<void>;
  configure(id: string, options: ScreenOptions): Promise<void>;
  place(id: string, placement: Placement | null): Promise<void>;
  /** Takes the session from any other tab, and repaints this one. */
  attach(id: string, tab: string, size: Partial<Size>): Promise<void>;
  /** These two do nothing unless `tab` is the session's. */
  detach(id: string, tab: string): Promise<void>;
  input(id: string, tab: string, data: string): Promise<void>;
  close(id: string, graceMs: number): Promise<void>;
}

export interface Backend extends SessionCalls {
  readonly onEvent: Event<SessionEvent>;
  /** Raw output. A keeper sends it only while this has listeners. */
  readonly onOutput: Event<Output>;
  list(): SessionState[];
  stateOf(id: string): SessionState | undefined;
  open(request: OpenRequest): Promise<SessionState>;
}
