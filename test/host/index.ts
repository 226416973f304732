import * as vscode from 'vscode';
import { SUITE_BANNER } from '../support/host-log';
import { runSelectedTests } from '../support/mocha';

/** What the editor calls for `extensionTestsPath`, on desktop and on the web alike. */
export function run(): Promise<void> {
  console.log(`${SUITE_BANNER} ${vscode.version}, Node ${process.versions.node}`);
  return runSelectedTests();
}
