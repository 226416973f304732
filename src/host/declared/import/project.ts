// Gives the readers what only the editor knows of a folder: its tasks, its settings and the user's shell.

import * as vscode from 'vscode';
import type { TerminalError } from '../../../core/base/errors';
import { quoteForShell } from '../../../core/launch/quoting';
import { resolveShell } from '../../../core/launch/shell';
import { allFolders, type Folder } from '../../sessions/folders';
import { PLATFORM_KEY, setting } from '../../sessions/settings';
import { ENV_FILE_KEY } from '../settings-text';
import { findCommands } from './find';
import { firstOf, type Project, type ProjectCommand } from './source';

export interface Findings {
  found: ProjectCommand[];
  /** Why any file or command is not among them. */
  problems: TerminalError[];
  /** Whether `operatorTerminal.envFile` reads the folder's `.env`, or is not set and could. */
  envFile?: 'read' | 'possible';
}

export async function findProjectCommands(folder: Folder): Promise<Findings> {
  const problems: TerminalError[] = [];
  const project: Project = {
    root: folder.directory,
    platform: PLATFORM_KEY,
    quote: (text) => quoteForShell(resolveShell(setting('shellPath'), process.env), text),
    report: (problem) => void problems.push(problem),
  };
  const configuration = vscode.workspace.getConfiguration(undefined, folder.uri);
  const tasks = configuration.inspect('tasks');
  // The editor runs the tasks of a workspace file in the first folder.
  const hasShared = vscode.workspace.workspaceFile && allFolders()[0].key === folder.key;
  const found = await findCommands(project, {
    '.vscode/tasks.json': tasks?.workspaceFolderValue,
    '.code-workspace': hasShared && tasks?.workspaceValue,
  });

  const { workspaceFolderValue, workspaceValue, globalValue } = configuration.inspect(ENV_FILE_KEY) ?? {};
  const given = workspaceFolderValue ?? workspaceValue ?? globalValue;
  if (given !== undefined) {
    return { found, problems, envFile: /["/]\.env"/.test(JSON.stringify(given)) ? 'read' : undefined };
  }
  // A fresh clone has only the example, and the first start offers to copy that.
  return { found, problems, envFile: firstOf(project, ['.env', '.env.example']) ? 'possible' : undefined };
}
