import * as path from 'node:path';

/** The shells whose syntax we know. `sh` is any other that follows POSIX. */
export type ShellKind = 'bash' | 'zsh' | 'fish' | 'sh' | 'powershell' | 'cmd';

/** Those that can run code of ours after their start-up files. */
export type ScriptedShell = Exclude<ShellKind, 'cmd'>;

const KINDS = new Map<string, ShellKind>([
  ['bash', 'bash'],
  ['zsh', 'zsh'],
  ['fish', 'fish'],
  ['pwsh', 'powershell'],
  ['pwsh-preview', 'powershell'],
  ['powershell', 'powershell'],
  ['cmd', 'cmd'],
  ...['sh', 'dash', 'ash', 'ksh', 'mksh', 'rbash'].map((name) => [name, 'sh'] as const),
]);

/** Goes by the name that a shell is started under, not the file behind it: as `sh`, bash behaves quite differently. */
export function shellKindOf(shellPath: string): ShellKind | undefined {
  const name = path.win32.basename(shellPath).toLowerCase();
  return KINDS.get(name.replace(/\.exe$/, '').replace(/-?\d[\d.]*$/, ''));
}
