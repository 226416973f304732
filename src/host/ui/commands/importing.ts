import type * as vscode from 'vscode';
import type { Services } from '../../services';
import { registerCommands } from './register';

export function registerImportCommands(services: Services): vscode.Disposable {
  return registerCommands(services.tabs, {});
}
