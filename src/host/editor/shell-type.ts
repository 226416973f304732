// The editor takes a terminal's shell type only from a real process, and its Suggest offers nothing without one. The
// extension behind Suggest reads the type from `terminal.state.shell`, a plain field in this extension host, so we fill
// that in (1.114 to 1.139; 1.96 has no such field). It is not documented. If it stops working a tab has no suggestions,
// and test/ui/default-terminal.test.ts notices.
// Filling it in raises no event, so it prompts no extension to type. Copilot only describes a terminal by it, and
// Python Environments chooses its syntax by it, in terminals that it would activate anyway, which ours are not.

import type * as vscode from 'vscode';
import { type ShellKind, shellKindOf } from '../../core/launch/kind';

/** The editor's names for the shells that its Suggest knows. */
const SHELL_TYPES: Partial<Record<ShellKind, string>> = {
  bash: process.platform === 'win32' ? 'gitbash' : 'bash',
  zsh: 'zsh',
  fish: 'fish',
  powershell: 'pwsh',
};

export function declareShellType({ state }: vscode.Terminal, shellPath: string): void {
  const kind = shellKindOf(shellPath);
  if (kind && 'shell' in state) Reflect.set(state, 'shell', SHELL_TYPES[kind]);
}
