// The names in package.json. test/host/manifest.unit.test.ts checks that the two agree.

export const SECTION = 'operatorTerminal';
export const PROFILE_ID = 'operatorTerminal.profile';
/** The editor matches a default profile by its title, so this is never translated. */
export const PROFILE_TITLE = 'Operator Terminal';
export const TASK_TYPE = 'operatorTerminal';
export const VIEW_ID = 'operatorTerminal.sessions';
export const TAB_ACTIVE_CONTEXT = 'operatorTerminal.tabActive';
export const HAS_OUTDATED_CONTEXT = 'operatorTerminal.hasOutdated';

/** The setting of declared sessions. It is not in `SETTINGS`, because each of its entries is checked by itself. */
export const DECLARED_SETTING = 'sessions';

/** The env files of all of a folder's entries, which are checked with those. */
export const ENV_FILE_SETTING = 'envFile';

export const COMMANDS = [
  'open',
  'new',
  'attach',
  'end',
  'endAll',
  'signal',
  'split',
  'rename',
  'clear',
  'showOutput',
  'endIdle',
  'newWithProfile',
  'search',
  'openUrl',
  'start',
  'startAll',
  'restart',
  'save',
  'dismiss',
  'stop',
  'stopAll',
  'restartAll',
  'import',
  'attachBeside',
  'installCommandLine',
  'restartWithDependents',
  'restartChanged',
  'startAnyway',
  'goToError',
  'editDeclaration',
] as const;

export type CommandName = (typeof COMMANDS)[number];

export function commandId(name: CommandName): string {
  return `${SECTION}.${name}`;
}

export interface SettingRule<Value> {
  default: Value;
  minimum?: number;
  maximum?: number;
  allowsFractions?: boolean;
}

const RULES = {
  enabled: { default: true },
  maxTerminalsPerWorkspace: { default: 32, minimum: 1, maximum: 1000 },
  scrollbackMaxBytes: { default: 1_048_576, minimum: 0, maximum: 268_435_456 },
  shellPath: { default: '' },
  shellArgs: { default: [] as string[] },
  disposeGraceMs: { default: 3000, minimum: 0, maximum: 60_000 },
  shellIntegration: { default: true },
  notifyWhenDetached: { default: true },
  keepAliveMinutes: { default: 0, minimum: 0, maximum: 43_200, allowsFractions: true },
  notifyAfterSeconds: { default: 10, minimum: 0, allowsFractions: true },
  rememberSessions: { default: true },
  stopGraceSeconds: { default: 10, minimum: 0, maximum: 3600, allowsFractions: true },
  replaceEditorCommands: { default: true },
};

export type Settings = { [Name in keyof typeof RULES]: (typeof RULES)[Name]['default'] };
export const SETTINGS: { [Name in keyof Settings]: SettingRule<Settings[Name]> } = RULES;
