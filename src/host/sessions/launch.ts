import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { buildEnvironment, type Overrides } from '../../core/launch/environment';
import { integrate } from '../../core/launch/integration';
import type { ShellChoice } from '../../core/launch/profile';
import { resolveShell } from '../../core/launch/shell';
import { enterVenv } from '../../core/launch/venv';
import { withAssignments } from '../../core/launch/variables';
import type { Declaration, UserShell } from '../../core/project/declaration';
import { assignmentsOf } from '../../core/project/env-file';
import type { ShellSpec } from '../../core/shell/spec';
import { BuiltInEnvironment } from './built-in-environment';
import type { Folder } from './folders';
import { shellOfProfile } from './profiles';
import { selectedVenv } from './python';
import { PLATFORM_KEY, setting, terminalSetting } from './settings';
import { resolveVariable } from './variables';

export interface LaunchOptions {
  /** Variables to set on top of all the others. */
  env?: Overrides;
  /** The name of one of `terminal.integrated.profiles.<os>`. */
  profile?: string;
}

/** Made for the window's first session, so that a window with none observes nothing. */
let builtInEnvironment: BuiltInEnvironment | undefined;

/** The shell of a new shell session, with shell integration and with the variables that `folder` carries. */
export async function prepareShell(
  folder: Folder,
  context: vscode.ExtensionContext,
  options: LaunchOptions,
): Promise<ShellSpec> {
  const assignments = await assignmentsOf(folder.variables ?? {});
  const { launch, lateChanges } = await userShell(folder, context, {
    ...options,
    env: folder.variables?.env ?? options.env,
  });
  const nonce = randomUUID();
  const scripts = context.asAbsolutePath('shell');
  const integration = setting('shellIntegration')
    ? integrate({ ...launch, scripts, nonce, lateChanges, assignments })
    : undefined;
  const changes = integration ?? { env: withAssignments(launch.env, assignments) };
  return { launch: { ...launch, ...changes }, nonce, hasIntegration: integration !== undefined };
}

/** The shell that is to run an entry's command. */
export function prepareCommandShell(
  folder: Folder,
  context: vscode.ExtensionContext,
  { directory, env }: Declaration,
): Promise<UserShell> {
  return userShell({ ...folder, directory }, context, { env });
}

/** What to run in a folder, from the settings and other extensions as they are now. */
async function userShell(folder: Folder, context: vscode.ExtensionContext, options: LaunchOptions): Promise<UserShell> {
  const choice = options.profile === undefined ? defaultShell() : shellOfProfile(options.profile, folder);
  const overrides = { ...terminalSetting<object>(`env.${PLATFORM_KEY}`, folder.uri), ...choice.env };
  builtInEnvironment ??= new BuiltInEnvironment(context);
  const [builtIn, venv] = await Promise.all([
    builtInEnvironment.get(folder, overrides),
    options.env?.VIRTUAL_ENV === undefined ? selectedVenv(folder) : undefined,
  ]);
  const built = buildEnvironment({
    base: process.env,
    overrides,
    builtIn,
    sessionOverrides: options.env,
    variables: (name) => resolveVariable(name, folder),
    editorVersion: vscode.version,
    language: vscode.env.language,
    detectLocale: terminalSetting('detectLocale') ?? 'auto',
  });
  const { env, lateChanges } = venv ? enterVenv(built, venv) : { env: built, lateChanges: [] };
  const files = { ptyRoots: ptyRoots(context), closer: context.asAbsolutePath('dist/closer.js') };
  return {
    launch: { shell: choice.shell, args: choice.args, env, directory: folder.directory, ...files },
    lateChanges,
  };
}

export function defaultShell(): ShellChoice {
  return { shell: resolveShell(setting('shellPath'), process.env), args: setting('shellArgs'), env: {} };
}

/** Our own copy of node-pty, and then the editor's. */
function ptyRoots(context: vscode.ExtensionContext): string[] {
  const editors = ['node_modules', 'node_modules.asar'].map((modules) => join(vscode.env.appRoot, modules, 'node-pty'));
  return [join(context.extensionPath, 'dist', 'node-pty'), ...editors];
}
