// No API reads what other extensions add to a terminal's environment (1.96 to 1.139). A built-in terminal gets it all,
// so a hidden one reports its own. test/ui/environment.test.ts notices if that stops working.

import { existsSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { Environment, Overrides } from '../../core/launch/environment';
import { readReport, reportCommand } from '../../core/launch/report';

const NAME = 'Operator Terminal (environment)';
const POLL_MS = 5;
/** A window's first built-in terminal has to start the editor's PTY host, which has taken 3 s. */
const REPORT_TIMEOUT_MS = 8000;
const CLOSE_TIMEOUT_MS = 1000;

/**
 * A remote 1.96 gives every terminal the collections of the active file's folder, whatever its `cwd`, and 1.114 no
 * longer does. Before that, a report holds only while this value stays the same.
 */
export function folderThatEditorPrefers(): string | undefined {
  const isAffected = vscode.env.remoteName !== undefined && /^1\.(?:9\d|10\d|11[0-3])\./.test(vscode.version);
  const file = vscode.window.activeTextEditor?.document.uri;
  const folder = isAffected && file ? vscode.workspace.getWorkspaceFolder(file) : undefined;
  // With no active file, it is the first folder.
  return folder?.index ? folder.uri.toString() : undefined;
}

/** The environment of a built-in terminal in `folder` whose profile has `env`. The helper is gone when this settles. */
export async function readBuiltInEnvironment(folder: vscode.Uri, env: Overrides): Promise<Environment> {
  // Only this user can enter it.
  const directory = await mkdtemp(join(tmpdir(), 'operator-terminal-env-'));
  let terminal: vscode.Terminal | undefined;
  try {
    const { program, args, variables } = reportCommand(directory);
    // The editor would show an error of its own for either.
    for (const path of [program, folder.fsPath]) if (!existsSync(path)) throw new Error(`${path} does not exist`);
    terminal = vscode.window.createTerminal({
      name: NAME,
      shellPath: program,
      shellArgs: args,
      // As a Uri, this chooses the folder whose collections apply.
      cwd: folder,
      env: { ...env, ...variables },
      hideFromUser: true,
      isTransient: true,
    });
    const helper = terminal;
    // Its exit would be a simpler signal, but the editor holds that back for 250 ms.
    await poll(() => readReport(directory) ?? helper.exitStatus, REPORT_TIMEOUT_MS);
    const report = readReport(directory);
    if (!report || Object.keys(report).length === 0) throw new Error('The helper terminal gave no report');
    return report;
  } finally {
    await Promise.all([terminal && close(terminal), rm(directory, { recursive: true, force: true, maxRetries: 3 })]);
  }
}

async function close(terminal: vscode.Terminal): Promise<void> {
  terminal.dispose();
  await poll(() => !vscode.window.terminals.includes(terminal), CLOSE_TIMEOUT_MS);
}

/** Counts polls and not the clock, because at start-up other extensions can block this process for seconds. */
async function poll(isDone: () => unknown, timeoutMs: number): Promise<void> {
  for (let waited = 0; waited < timeoutMs && !isDone(); waited += POLL_MS) await delay(POLL_MS);
}
