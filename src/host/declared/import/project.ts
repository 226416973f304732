import * as vscode from 'vscode';
import { TerminalError } from '../../../core/base/errors';
import { quoteForShell } from '../../../core/launch/quoting';
import { resolveShell } from '../../../core/launch/shell';
import { isTypable } from '../../../core/session/spec';
import { allFolders, type Folder } from '../../sessions/folders';
import { PLATFORM_KEY, setting } from '../../sessions/settings';
import { findProcesses } from './procfile';
import { findScripts } from './scripts';
import type { ProjectCommand } from './source';
import { findTasks } from './tasks';

/** Every command that the folder defines, and why any file or command is not among them. */
export async function findProjectCommands(
  folder: Folder,
): Promise<{ found: ProjectCommand[]; problems: TerminalError[] }> {
  const problems: TerminalError[] = [];
  const project = {
    root: folder.directory,
    quote: (text: string) => quoteForShell(resolveShell(setting('shellPath'), process.env), text),
    report: (problem: TerminalError) => void problems.push(problem),
  };
  const tasks = vscode.workspace.getConfiguration(undefined, folder.uri).inspect('tasks');
  // The editor runs the tasks of a workspace file in the first folder.
  const hasShared = vscode.workspace.workspaceFile && allFolders()[0].key === folder.key;
  const found = [
    ...(await findProcesses(project)),
    ...(await findScripts(project)),
    ...findTasks(project, tasks?.workspaceFolderValue, '.vscode/tasks.json', PLATFORM_KEY),
    ...findTasks(project, hasShared && tasks?.workspaceValue, '.code-workspace', PLATFORM_KEY),
  ];
  for (const { entry, file } of found) if (!isTypable(entry.command)) problems.push(untypable(entry.name, file));
  return { found: found.filter(({ entry }) => isTypable(entry.command)), problems };
}

function untypable(name: string, file: string): TerminalError {
  return new TerminalError(
    'BAD_ARGUMENT',
    '"{0}" of {1} is not offered, because its command has a control character.',
    name,
    file,
  );
}
