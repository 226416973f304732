// What a keeper accepts on its socket. What it sends has the types of `core`. docs/internals/keeper.md says how both may
// change.

import * as v from 'valibot';

/** A keeper serves only clients of its own version. Releases 0.1.0 to 0.3.0 have version 1. */
export const PROTOCOL_VERSION = 2;

/** The largest message that a keeper accepts. */
export const MAX_MESSAGE_BYTES = 4 * 1024 * 1024;
/** Longer input goes in parts. Even escaped as JSON, six bytes a character, a part fits in a message. */
export const MAX_PART_LENGTH = 512 * 1024;

/** The environment variables that name a socket belonging to one window. */
export const WINDOW_SOCKETS = ['VSCODE_IPC_HOOK_CLI', 'SSH_AUTH_SOCK'];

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
  order: v.optional(v.number()),
  group: v.optional(v.string()),
  isActive: v.optional(v.boolean()),
});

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

export const TranscriptOptions = v.nullish(
  v.object({ bytes: Amount, line: v.optional(Amount), column: v.optional(Amount) }),
);
export const SearchOptions = v.nullish(v.object({ bytes: Amount, beforeLine: v.optional(Amount) }));

const Flag = v.optional(v.boolean());
const Text = v.optional(v.string());

export const Declaration = v.object({
  name: v.string(),
  directory: v.string(),
  command: Text,
  env: v.optional(v.record(v.string(), v.nullable(v.string()))),
  envFile: v.optional(v.array(v.union([v.string(), v.object({ path: v.string(), required: v.literal(false) })]))),
  dependsOn: v.optional(Strings),
  ready: v.optional(v.object({ port: v.optional(v.union([Amount, v.string()])), text: Text, command: Text })),
  stop: Text,
  restartOn: v.optional(Strings),
  restartOnFailure: Flag,
  brokenWhen: v.optional(Strings),
  fixedWhen: v.optional(Strings),
  digest: Text,
});

const UserShell = {
  launch: v.object({
    shell: v.string(),
    args: Strings,
    directory: v.string(),
    env: v.record(v.string(), v.string()),
    ptyRoots: Strings,
    closer: v.string(),
  }),
  lateChanges: v.optional(
    v.array(
      v.object({
        kind: v.picklist(['replace', 'prepend', 'append', 'ensurePrefix']),
        name: v.string(),
        value: v.string(),
      }),
    ),
  ),
};
const How = { restarts: Flag, leavesFinished: Flag, afterStops: Flag, skipsWait: Flag, spreads: Flag };

export const StartOptions = v.object({
  ...How,
  entry: v.optional(v.object({ declaration: Declaration, shell: v.object(UserShell) })),
  graceMs: Amount,
});
export const StopOptions = v.object({ graceMs: Amount, inOrder: Flag, kills: v.optional(v.number()) });

export const OpenRequest = v.object({
  spec: v.object({
    ...UserShell,
    folder: v.string(),
    folderName: v.string(),
    name: Text,
    icon: Text,
    color: Text,
    nonce: v.string(),
    hasIntegration: Flag,
    command: v.optional(v.object({ line: v.string(), submit: v.boolean() })),
    declaration: v.optional(Declaration),
    how: v.optional(v.object(How)),
    stopGraceMs: Amount,
    isCustom: Flag,
    staysUntilDown: Flag,
    translations: v.optional(v.record(v.string(), v.string())),
  }),
  limit: Amount,
  liveElsewhere: Amount,
  size: PartialSize,
  screen: ScreenOptions,
  adopt: Flag,
});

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
  /** The same in every window of one editor profile. */
  profile: v.optional(v.string()),
  /** `operatorTerminal.enabled` is false, so the window inherits no sessions. */
  isDisabled: v.optional(v.boolean()),
  /** The client is the command line, and no window. */
  isCommandLine: v.optional(v.boolean()),
});
export type WindowInfo = v.InferOutput<typeof WindowInfo>;

export interface Greeting {
  protocol: number;
  pid: number;
  proof: string;
  challenge: string;
  /** Only in protocol 1, where 3 is release 0.3.0. */
  revision?: number;
}
