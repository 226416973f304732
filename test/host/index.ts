import * as vscode from 'vscode';
import { SUITE_BANNER } from '../support/host-log';
import { hasLostFolders } from '../support/lost-folders';
import { runSelectedTests } from '../support/mocha';

/** What the editor calls for `extensionTestsPath`, on desktop and on the web alike. */
export function run(): Promise<void> {
  // After the reload the editor calls this again.
  if (hasLostFolders(vscode)) return new Promise(() => vscode.commands.executeCommand('workbench.action.reloadWindow'));
  console.log(`${SUITE_BANNER} ${vscode.version}, Node ${process.versions.node}`);
  return runSelectedTests();
}
