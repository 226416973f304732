// As soon as a profile has answered, the editor (1.96 to 1.139) makes the panel's last terminal the active one. For a
// split, it has by then normally looked up the active terminal to split. In a remote window it has not: the request
// for the tab and the answer arrive in one packet, and the split lands beside the last terminal instead.
// A filler between the two messages is too long for one packet, so the editor finishes the first before the second.

import * as vscode from 'vscode';
import { inBackground } from '../log';

/** The longest WebSocket message that the editor's server sends. */
const PACKET_BYTES = 256 * 1024;

/** Gives a profile's options that, if they are used for a split, split the terminal that is active now. */
export function keepingSplitParent(options: vscode.ExtensionTerminalOptions): vscode.ExtensionTerminalOptions {
  let needsFiller = vscode.env.remoteName !== undefined && vscode.window.terminals.length > 1;
  return {
    ...options,
    // The editor reads this as it sends the request for the tab. The answer follows a microtask later.
    get color() {
      if (needsFiller) queueMicrotask(sendFiller);
      needsFiller = false;
      return options.color;
    },
  };
}

function sendFiller(): void {
  inBackground(vscode.commands.executeCommand('noop', ' '.repeat(PACKET_BYTES)));
}
