import { homedir } from 'node:os';
import * as vscode from 'vscode';
import { describeError } from '../../core/base/errors';
import type { Environment, Overrides } from '../../core/launch/environment';
import { watchCollections } from '../editor/collection-changes';
import { readBuiltInEnvironment } from '../editor/helper-terminal';
import { log } from '../log';
import type { Folder } from './folders';
import { PLATFORM_KEY, terminalSetting } from './settings';
import { resolveVariables } from './variables';

/** A helper terminal that hangs delays one open in this time, and not each of them. */
const RETRY_AFTER_MS = 30_000;

interface Reading {
  environment: Promise<Environment>;
  expiresAt: number;
}

/**
 * The environment that a built-in terminal would get. Reading it takes as long as opening one, so it is read only when
 * a session needs it, and kept until something changes.
 */
export class BuiltInEnvironment {
  private readonly readings = new Map<string, Reading>();
  private readonly seesChanges: boolean;

  constructor(context: vscode.ExtensionContext) {
    const forget = (): void => this.readings.clear();
    const watcher = watchCollections(context.environmentVariableCollection, forget);
    this.seesChanges = watcher !== undefined;
    context.subscriptions.push(
      ...(watcher ? [watcher] : []),
      vscode.extensions.onDidChange(forget),
      vscode.workspace.onDidChangeWorkspaceFolders(forget),
    );
  }

  /** Empty if it cannot be read. */
  get(folder: Folder, profileEnv: Overrides): Promise<Environment> {
    const settings = [`env.${PLATFORM_KEY}`, 'inheritEnv', 'detectLocale'].map((name) => terminalSetting(name));
    // Resolved, because a variable such as ${file} changes while the setting does not.
    const key = resolveVariables(JSON.stringify([folder.key, settings, profileEnv]), folder);
    const known = this.readings.get(key);
    if (known && Date.now() < known.expiresAt) return known.environment;

    const reading: Reading = {
      expiresAt: Infinity,
      environment: readBuiltInEnvironment(folder.uri ?? vscode.Uri.file(homedir()), profileEnv).catch((error) => {
        log.warn(`Other extensions' environment could not be read: ${describeError(error)}`);
        reading.expiresAt = Date.now() + RETRY_AFTER_MS;
        return {};
      }),
    };
    if (this.seesChanges) this.readings.set(key, reading);
    return reading.environment;
  }
}
