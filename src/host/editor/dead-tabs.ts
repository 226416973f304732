// When only the extension host restarts, VS Code 1.96 to 1.139 leave its Pseudoterminals on screen, where they look
// alive and swallow keys. The new host is told nothing of them but the name that each was made with. So ours are made
// with a name that ends in a signature, which the editor leaves out of titles. A terminal without it is never closed.

import * as vscode from 'vscode';

const SIGNATURE = '\t\t\t';

export function signName(name: string): string {
  return name + SIGNATURE;
}

export function withoutSignature(name: string): string {
  return name.endsWith(SIGNATURE) ? name.slice(0, -SIGNATURE.length) : name;
}

/** The tabs that this extension made in an earlier extension host. One of this host's would have its `pty`. */
export function deadTabs(): vscode.Terminal[] {
  return vscode.window.terminals.filter(
    ({ creationOptions }) => creationOptions.name?.endsWith(SIGNATURE) && !('pty' in creationOptions),
  );
}

export function closeDeadTabs(): void {
  for (const terminal of deadTabs()) terminal.dispose();
}
