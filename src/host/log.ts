import * as vscode from 'vscode';
import { describeError } from '../core/base/errors';

/** For lifecycle events and errors. Never give it output, input, a title or a command line. */
export const log = vscode.window.createOutputChannel('Operator Terminal', { log: true });

/** For work that nobody waits for, and whose failure the user cannot act on. */
export function inBackground(work: Thenable<unknown> | undefined): void {
  work?.then(undefined, (error) => log.warn(describeError(error)));
}
