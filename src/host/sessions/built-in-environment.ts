import { homedir } from 'node:os';
import * as vscode from 'vscode';
import { describeError } from '../../core/base/errors';
import { type Environment, type Overrides, substitute } from '../../core/launch/environment';
import { watchCollections } from '../editor/collection-changes';
import { folderThatEditorPrefers, readBuiltInEnvironment } from '../editor/helper-terminal';
import { log } from '../log';
import type { Folder } from './folders';
import { PLATFORM_KEY, setting, terminalSetting } from './settings';
import { resolveVariable } from './variables';

/** A helper terminal that hangs delays one open in this time, and not each of them. */
const RETRY_AFTER_MS = 30_000;
/** An extension makes several changes in a row. The environment is read ahead once they have paused for this long. */
const READ_AHEAD_MS = 200;
const SETTINGS = ['env', 'inheritEnv', 'detectLocale'].map((name) => `terminal.integrated.${name}`);

interface Reading {
  environment: Promise<Environment>;
  expiresAt: number;
}

/**
 * The environment that a built-in terminal would get. Reading it takes as long as opening one, so it is kept until
 * something changes, and then read ahead for the next session.
 */
export class BuiltInEnvironment {
  private readonly readings = new Map<string, Reading>();
  private readonly seesChanges: boolean;
  /**
   * The folder of the last session, until it has been read ahead. That is done once for each session, since an extension
   * may change its collection whenever a terminal opens, the helper included.
   */
  private nextFolder: Folder | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(context: vscode.ExtensionContext) {
    const forget = (): void => {
      this.readings.clear();
      this.readAheadSoon();
    };
    const watcher = watchCollections(context.environmentVariableCollection, forget);
    this.seesChanges = watcher !== undefined;
    context.subscriptions.push(
      ...(watcher ? [watcher] : []),
      { dispose: () => clearTimeout(this.timer) },
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (SETTINGS.some((name) => event.affectsConfiguration(name))) this.readAheadSoon();
      }),
      vscode.extensions.onDidChange(forget),
      vscode.workspace.onDidChangeWorkspaceFolders(forget),
    );
  }

  /** `overrides` are the settings' and the profile's. The result is empty if it cannot be read. */
  get(folder: Folder, overrides: Record<string, unknown>): Promise<Environment> {
    clearTimeout(this.timer);
    this.nextFolder = folder;
    return this.read(folder, overrides);
  }

  private readAheadSoon(): void {
    const folder = this.nextFolder;
    if (!folder || !this.seesChanges) return;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.nextFolder = undefined;
      if (setting('enabled')) void this.read(folder, { ...terminalSetting<object>(`env.${PLATFORM_KEY}`, folder.uri) });
    }, READ_AHEAD_MS);
  }

  private read(folder: Folder, overrides: Record<string, unknown>): Promise<Environment> {
    const env = resolveForFolder(overrides, folder);
    const settings = [terminalSetting('inheritEnv'), terminalSetting('detectLocale')];
    const key = JSON.stringify([folder.key, folderThatEditorPrefers(), env, settings]);
    const known = this.readings.get(key);
    if (known && Date.now() < known.expiresAt) return known.environment;

    const reading: Reading = {
      expiresAt: Infinity,
      environment: readBuiltInEnvironment(folder.uri ?? vscode.Uri.file(homedir()), env).catch((error) => {
        log.warn(`Other extensions' environment could not be read: ${describeError(error)}`);
        reading.expiresAt = Date.now() + RETRY_AFTER_MS;
        return {};
      }),
    };
    if (this.seesChanges) this.readings.set(key, reading);
    return reading.environment;
  }
}

/**
 * Resolves the variables that depend on the folder or the active file: the editor may take another folder, and a
 * reading must not outlast their values. `${env:...}` is left to the editor, which has more of those than we do.
 */
function resolveForFolder(overrides: Record<string, unknown>, folder: Folder): Overrides {
  const resolve = (name: string): string | undefined =>
    name.startsWith('env:') ? undefined : resolveVariable(name, folder);
  return Object.fromEntries(
    Object.entries(overrides).map(([name, value]) => [
      name,
      typeof value === 'string' ? substitute(value, resolve) : null,
    ]),
  );
}
