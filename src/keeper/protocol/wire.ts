// The data that crosses the keeper's socket. Released versions depend on every name here, so these types are written
// out apart from the internal ones, and the compiler checks that the two fit. docs/keeper.md says how they may change.

import * as v from 'valibot';

/** Two sides of different versions cannot talk. */
export const PROTOCOL_VERSION = 1;
/** Counts the additions within the version. Release 0.1.0 names no revision, and is revision 1. */
export const REVISION = 3;

/** The largest message that a keeper accepts. */
export const MAX_MESSAGE_BYTES = 4 * 1024 * 1024;
/** Longer input goes in parts. Even escaped as JSON, six bytes a character, a part fits in a message. */
export const MAX_PART_LENGTH = 512 * 1024;

/** The environment variables that name a socket belonging to one window. */
export const WINDOW_SOCKETS = ['VSCODE_IPC_HOOK_CLI', 'SSH_AUTH_SOCK'];

// From a window to the keeper. The keeper validates these.

/** An object that lets unknown fields through, since a newer window may send them. Its type has only the known ones. */
function openObject<Entries extends v.ObjectEntries>(entries: Entries): v.ObjectSchema<Entries, undefined> {
  return v.looseObject(entries) as never;
}

export const Amount = v.pipe(v.number(), v.finite(), v.minValue(0));
const Strings = v.array(v.string());
/** JSON writes NaN and Infinity as null. A session keeps its present size for any of them. */
const Dimension = v.pipe(
  v.nullable(v.number()),
  v.transform((value) => value ?? NaN),
);

export const Size = v.object({ columns: Dimension, rows: Dimension });
export const PartialSize = v.partial(Size);
export const Signal = v.picklist(['SIGINT', 'SIGTERM', 'SIGKILL', 'SIGQUIT', 'SIGHUP', 'SIGTSTP']);

export const Placement = openObject({
  column: v.optional(v.pipe(v.number(), v.integer())),
  label: v.string(),
  // Since revision 2. Revision 1 stores them too, since it stores whatever it is given.
  order: v.optional(v.number()),
  group: v.optional(v.string()),
  isActive: v.optional(v.boolean()),
});
export type Placement = v.InferOutput<typeof Placement>;

export const ScreenOptions = openObject({
  scrollbackLines: Amount,
  scrollbackMaxBytes: Amount,
  unicodeVersion: v.picklist(['6', '11']),
  tabStopWidth: Amount,
  kittyKeyboard: v.boolean(),
  theme: v.record(v.string(), v.tuple([v.number(), v.number(), v.number()])),
  cellPixels: v.object({ width: Amount, height: Amount }),
  scrollsOnErase: v.boolean(),
  savesModes: v.boolean(),
  dropsSoftHyphens: v.boolean(),
});

// Since revision 3.
export const Declaration = v.object({
  name: v.string(),
  directory: v.string(),
  command: v.optional(v.string()),
  env: v.optional(v.record(v.string(), v.nullable(v.string()))),
  envFile: v.optional(Strings),
  dependsOn: v.optional(Strings),
  ready: v.optional(v.object({ port: v.optional(Amount), text: v.optional(v.string()) })),
  restartOnFailure: v.optional(v.boolean()),
  brokenWhen: v.optional(Strings),
  fixedWhen: v.optional(Strings),
  digest: v.optional(v.string()),
});
export type Declaration = v.InferOutput<typeof Declaration>;
const Flag = v.optional(v.boolean());
export const StartOptions = v.object({
  declaration: v.optional(Declaration),
  restarts: Flag,
  afterStops: Flag,
  skipsWait: Flag,
  graceMs: Amount,
});
export const StopOptions = v.object({ graceMs: Amount, inOrder: Flag, kills: v.optional(v.number()) });

export const OpenRequest = openObject({
  folder: v.string(),
  folderName: v.string(),
  name: v.optional(v.string()),
  launch: openObject({
    shell: v.string(),
    args: Strings,
    directory: v.string(),
    env: v.record(v.string(), v.string()),
    ptyRoots: Strings,
  }),
  nonce: v.string(),
  limit: Amount,
  liveElsewhere: Amount,
  size: PartialSize,
  screen: ScreenOptions,
  // Since revision 2.
  icon: v.optional(v.string()),
  color: v.optional(v.string()),
  hasIntegration: v.optional(v.boolean()),
  command: v.optional(openObject({ line: v.string(), submit: v.boolean() })),
  adopt: v.optional(v.boolean()),
  // Since revision 3.
  declaration: v.optional(Declaration),
});
export type OpenRequest = v.InferOutput<typeof OpenRequest>;

/** What a window tells the keeper about itself, on joining and whenever it changes. */
export const WindowInfo = v.object({
  workspace: v.string(),
  folders: Strings,
  /** For the sessions that this window owns. 0 leaves their time as it is. */
  keepAliveMs: Amount,
  graceMs: Amount,
  /** The values of `WINDOW_SOCKETS`. */
  sockets: v.record(v.string(), v.optional(v.string())),
  /** Where the extension is installed, unless it runs from its source. */
  installation: v.optional(v.object({ directory: v.string(), id: v.string() })),
  // Since revision 2.
  revision: v.optional(Amount),
  /** The same in every window of one editor profile. */
  profile: v.optional(v.string()),
  /** `operatorTerminal.enabled` is false, so the window inherits no sessions. */
  isDisabled: v.optional(v.boolean()),
  // Since revision 3.
  /** The client is the command line, and no window. */
  isCommandLine: v.optional(v.boolean()),
});
export type WindowInfo = v.InferOutput<typeof WindowInfo>;

// From the keeper to a window. A window trusts a keeper that has proved itself, so these are types alone.

export interface Greeting {
  protocol: number;
  pid: number;
  proof: string;
  challenge: string;
  revision?: number;
}

export interface Exit {
  exitCode: number;
  signal?: number;
}

export interface Revision1State {
  id: string;
  folder: string;
  folderName: string;
  name?: string;
  shell: string;
  directory: string;
  pid: number;
  nonce: string;
  columns: number;
  rows: number;
  startedAt: number;
  exit?: Exit;
  tab?: string;
  detachedAt: number;
  hasNewOutput: boolean;
  hasRung: boolean;
  placement?: Placement;
  title?: string;
  program?: string;
  command?: string;
}

export interface State extends Revision1State {
  currentDirectory: string;
  icon?: string;
  color?: string;
  status: 'idle' | 'busy' | 'unknown';
  isAtPrompt: boolean;
  jobs: { state: 'background' | 'suspended'; command: string }[];
  commandStartedAt?: number;
  lastCommand?: { line?: string; status?: number; durationMs: number; wasInterrupted: boolean };
  hasUnseenResult: boolean;
  url?: string;
  restartLine?: string;
  restartDirectory?: string;
  hasNotices: boolean;
  // Since revision 3.
  run?: Run;
  declared?: { name: string; digest?: string; command?: string };
  hasTypedText?: boolean;
  offeredLine?: string;
}

export interface Run {
  state: 'waiting' | 'starting' | 'running' | 'broken' | 'stopping' | 'stopped' | 'failed' | 'finished';
  ports: number[];
  addresses: string[];
  startedAt?: number;
  status?: number;
  isReady?: boolean;
  isSuspended?: boolean;
  hasLeftovers?: boolean;
  hasStaleEnv?: boolean;
  wait?: Wait;
  problem?: Problem;
  error?: ErrorData;
}

type Wait =
  | { reason: 'dependencies' | 'blocked' | 'stops'; names: string[] }
  | { reason: 'retry'; until: number }
  | { reason: 'program'; program: string }
  | { reason: 'shell' | 'typedText' };

type Problem = { kind: 'errors' | 'failing' | 'crashed'; count?: number; cause?: string };
type NamedProcess = { pid?: number; program?: string };

export type Revision1Notice = { kind: 'bell' } | { kind: 'failure'; command?: string; status: number };

export type Notice =
  | { kind: 'bell' }
  | { kind: 'result'; line?: string; status?: number; durationMs: number }
  | { kind: 'exit'; exitCode: number }
  | { kind: 'message'; title?: string; body: string }
  // Since revision 3. An earlier window passes over these.
  | { kind: 'failed'; status?: number; cause?: string }
  | { kind: 'broken'; problem: Problem }
  | { kind: 'cannotStart'; error: ErrorData }
  | { kind: 'gaveUp'; failures: number; cause?: string }
  | { kind: 'longWait'; wait: Wait }
  | { kind: 'portTaken'; port: number; holder: NamedProcess; session?: string }
  | { kind: 'survivors'; startedAt: number; survivors: NamedProcess[] };

export type Event<SessionState = State> =
  | { type: 'changed'; state: SessionState }
  | { type: 'removed'; id: string }
  | { type: 'exited'; id: string; exit: Exit }
  | { type: 'paint'; id: string; tab: string; data: string };

export type Revision1Event = Event<Revision1State> | { type: 'notice'; id: string; notice: Revision1Notice };

export interface Output {
  id: string;
  data: string;
}

/** The `data` of an error that a user can act on. */
export interface ErrorData {
  code: string;
  template: string;
  args: string[];
}
