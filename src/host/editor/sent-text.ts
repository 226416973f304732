// A Pseudoterminal gets an extension's `sendText` and the user's paste as the same kind of input (1.96 to 1.139). All
// extensions in a host share one `Terminal` object, though, so their calls can be observed on it.
// test/ui/tab-workarounds.test.ts notices if that stops working.

import * as vscode from 'vscode';

/** Calls `listener` whenever an extension in this host sends text to the terminal. Undefined if that cannot be seen. */
export function watchSentText(terminal: vscode.Terminal, listener: () => void): vscode.Disposable | undefined {
  if (!observe(terminal, 'sendText', listener)) return undefined;
  const subscription = vscode.window.onDidChangeTerminalShellIntegration((event) => {
    if (event.terminal !== terminal) return;
    subscription.dispose();
    observe(event.shellIntegration, 'executeCommand', listener);
  });
  return subscription;
}

function observe(object: object, method: string, listener: () => void): boolean {
  const original = Reflect.get(object, method) as (...args: unknown[]) => unknown;
  return Reflect.set(object, method, (...args: unknown[]) => {
    listener();
    return original.apply(object, args);
  });
}
