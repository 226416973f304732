import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import { describeError } from '../../core/base/errors';
import { findVenv, hasVenvUpTo } from '../../core/launch/venv';
import { log } from '../log';
import type { Folder } from './folders';

/** The Python extensions answer only once they have searched for interpreters, which a shell should not wait out. */
const TIMEOUT_MS = 2000;
const ENVIRONMENTS_ID = 'ms-python.vscode-python-envs';

/** What we use of ms-python.vscode-python-envs. It exports nothing while it is turned off. */
interface EnvironmentsApi {
  getEnvironment?(scope?: vscode.Uri): Promise<{ sysPrefix?: string; environmentPath?: vscode.Uri } | undefined>;
}

/** What we use of ms-python.python. The path is that of an interpreter, or of an environment that has none. */
interface PythonApi {
  environments?: { getActiveEnvironmentPath(scope?: vscode.Uri): { path: string } | undefined };
}

/** The venv that the Python extensions have selected for a session's directory, if terminals are to start in it. */
export async function selectedVenv(folder: Folder): Promise<string | undefined> {
  if (!activatesTerminals(folder)) return undefined;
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

/** As in the Python Environments extension, its own setting decides if it is set, and otherwise the older one. */
function activatesTerminals({ uri }: Folder): boolean {
  const settings = vscode.workspace.getConfiguration(undefined, uri);
  const type = settings.inspect<string>('python-envs.terminal.autoActivationType');
  const explicit = type?.workspaceFolderValue ?? type?.workspaceValue ?? type?.globalValue;
  if (explicit === 'off') return false;
  if (explicit && vscode.extensions.getExtension(ENVIRONMENTS_ID)) return true;
  return settings.get('python.terminal.activateEnvironment') !== false;
}

async function selectedPath(folder: Folder): Promise<string | undefined> {
  const directory = folder.uri && vscode.Uri.file(folder.directory);
  const environments = await apiOf<EnvironmentsApi>(ENVIRONMENTS_ID, folder);
  const environment = await environments?.getEnvironment?.(directory);
  if (environment) return environment.sysPrefix ?? environment.environmentPath?.fsPath;
  const python = await apiOf<PythonApi>('ms-python.python', folder);
  return python?.environments?.getActiveEnvironmentPath(directory)?.path;
}

/** Starts the extension only where there is a venv, because a window's first terminal can get ahead of it. */
async function apiOf<Api>(id: string, { uri, directory }: Folder): Promise<Api | undefined> {
  const extension = vscode.extensions.getExtension<Api | undefined>(id);
  if (!extension || extension.isActive) return extension?.exports;
  return uri && hasVenvUpTo(directory, uri.fsPath) ? await extension.activate() : undefined;
}
