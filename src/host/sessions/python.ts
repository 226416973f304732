import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import { describeError } from '../../core/base/errors';
import { findVenv } from '../../core/launch/venv';
import { log } from '../log';
import type { Folder } from './folders';

/** The Python extensions answer only once they have searched for interpreters, which a shell should not wait out. */
const TIMEOUT_MS = 2000;

/** What we use of ms-python.vscode-python-envs. It exports nothing while it is turned off. */
interface EnvironmentsApi {
  getEnvironment?(folder?: vscode.Uri): Promise<{ sysPrefix?: string; environmentPath?: vscode.Uri } | undefined>;
}

/** What we use of ms-python.python. The path is that of an interpreter, or of an environment that has none. */
interface PythonApi {
  environments?: { getActiveEnvironmentPath(folder?: vscode.Uri): { path: string } | undefined };
}

/** The directory of the venv that the Python extensions have selected for a folder, if terminals are to start in it. */
export async function selectedVenv(folder: Folder): Promise<string | undefined> {
  const settings = vscode.workspace.getConfiguration(undefined, folder.uri);
  if (settings.get('python.terminal.activateEnvironment') === false) return undefined;
  if (settings.get('python-envs.terminal.autoActivationType') === 'off') return undefined;
  const timeout = new AbortController();
  try {
    const selected = await Promise.race([selectedPath(folder), delay(TIMEOUT_MS, undefined, timeout)]);
    return selected && findVenv(selected);
  } catch (error) {
    log.warn(`The Python extension did not give its environment: ${describeError(error)}`);
    return undefined;
  } finally {
    timeout.abort();
  }
}

async function selectedPath(folder: Folder): Promise<string | undefined> {
  const environments = await apiOf<EnvironmentsApi>('ms-python.vscode-python-envs', folder);
  const environment = await environments?.getEnvironment?.(folder.uri);
  if (environment) return environment.sysPrefix ?? environment.environmentPath?.fsPath;
  const python = await apiOf<PythonApi>('ms-python.python', folder);
  return python?.environments?.getActiveEnvironmentPath(folder.uri)?.path;
}

/** Starts the extension only for a folder with a venv in it, where a window's first terminal can get ahead of it. */
async function apiOf<Api>(id: string, { uri }: Folder): Promise<Api | undefined> {
  const extension = vscode.extensions.getExtension<Api | undefined>(id);
  if (!extension || extension.isActive) return extension?.exports;
  const hasVenv = uri && ['.venv', 'venv'].some((name) => existsSync(join(uri.fsPath, name)));
  return hasVenv ? await extension.activate() : undefined;
}
