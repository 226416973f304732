import { randomUUID } from 'node:crypto';
import { homedir } from 'node:os';
import { basename, join, sep } from 'node:path';
import * as vscode from 'vscode';
import { buildEnvironment } from '../../core/launch/environment';
import { withIntegration } from '../../core/launch/integration';
import type { Launch } from '../../core/pty/pty';
import { resolveShell } from '../../core/launch/shell';
import type { Folder } from './folders';
import { PLATFORM_KEY, setting, terminalSetting } from './settings';

export interface LaunchOptions {
  /** Variables to set on top of the settings'. `null` deletes one. */
  env?: Record<string, string | null>;
  /** The name of one of `terminal.integrated.profiles.<os>`. */
  profile?: string;
}

export interface PreparedLaunch {
  launch: Launch;
  nonce: string;
  hasIntegration: boolean;
}

/** What to run in a folder, from the settings as they are now. */
export function prepareLaunch(folder: Folder, extensionPath: string): PreparedLaunch;
export function prepareLaunch(
  folder: Folder,
  context: vscode.ExtensionContext,
  options?: LaunchOptions,
): Promise<PreparedLaunch>;
export function prepareLaunch(
  folder: Folder,
  context: vscode.ExtensionContext | string,
  options: LaunchOptions = {},
): PreparedLaunch | Promise<PreparedLaunch> {
  if (typeof context === 'string') return prepareNow(folder, context, options);
  return Promise.resolve().then(() => prepareNow(folder, context.extensionPath, options));
}

function prepareNow(folder: Folder, extensionPath: string, options: LaunchOptions): PreparedLaunch {
  const shell = resolveShell(setting('shellPath'), process.env);
  const args = setting('shellArgs');
  const nonce = randomUUID();
  const plain = buildEnvironment({
    base: process.env,
    overrides: {
      ...gitCredentialPrompt(),
      ...terminalSetting<object>(`env.${PLATFORM_KEY}`, folder.uri),
      ...options.env,
    },
    variables: (name) => resolveVariable(name, folder),
    editorVersion: vscode.version,
    language: vscode.env.language,
    detectLocale: terminalSetting('detectLocale') ?? 'auto',
  });
  const scripts = join(extensionPath, 'shell');
  const env = setting('shellIntegration') ? withIntegration({ shell, args, env: plain, scripts, nonce }) : plain;
  const ptyRoots = [
    join(extensionPath, 'dist', 'node-pty'),
    ...['node_modules', 'node_modules.asar'].map((modules) => join(vscode.env.appRoot, modules, 'node-pty')),
  ];
  return { launch: { shell, args, directory: folder.directory, env, ptyRoots }, nonce, hasIntegration: env !== plain };
}

/**
 * What lets `git push` ask for credentials through the editor, as in the built-in terminal. The Git
 * extension has exposed it only in newer editors, and does not document it.
 */
function gitCredentialPrompt(): Record<string, unknown> {
  const settings = vscode.workspace.getConfiguration('git');
  const git = vscode.extensions.getExtension<{ getAPI(version: 1): { git: { env?: object } } }>('vscode.git');
  if (!git?.isActive || !settings.get('useIntegratedAskPass') || !settings.get('terminalAuthentication')) return {};
  try {
    const variables = Object.entries(git.exports.getAPI(1).git.env ?? {});
    return Object.fromEntries(variables.filter(([name]) => /^(GIT_ASKPASS|VSCODE_GIT_(ASKPASS|IPC)_\w+)$/.test(name)));
  } catch {
    // Git is turned off or not installed.
    return {};
  }
}

function resolveVariable(variable: string, folder: Folder): string | undefined {
  const [, name, argument] = /^([^:]*)(?::(.*))?$/s.exec(variable) ?? [];
  if (name === 'config') {
    const value = vscode.workspace.getConfiguration(undefined, folder.uri).get<unknown>(argument ?? '');
    return ['string', 'number', 'boolean'].includes(typeof value) ? String(value) : undefined;
  }
  const named = vscode.workspace.workspaceFolders?.find((candidate) => candidate.name === argument);
  const root = (argument ? named?.uri : folder.uri)?.fsPath;
  const file = vscode.window.activeTextEditor?.document.uri.fsPath;
  return new Map([
    ['workspaceFolder', root],
    ['workspaceRoot', root],
    ['cwd', root],
    ['workspaceFolderBasename', root && basename(root)],
    ['workspaceRootFolderName', root && basename(root)],
    ['file', file],
    ['fileBasename', file && basename(file)],
    ['fileDirname', file && join(file, '..')],
    ['userHome', homedir()],
    ['execPath', process.execPath],
    ['pathSeparator', sep],
    ['/', sep],
  ]).get(name);
}
