// Gives a shell code to run through its environment. Arguments would show an env file's secrets to every user in `ps`.

import type { Environment } from './environment';
import type { ScriptedShell } from './kind';

/** Windows takes 32,767 UTF-16 units in a variable, and Linux 128 KiB. This many code points fit in both. */
const PIECE = /[^]{1,16000}/gu;

/** The variables that hold `code`, and the short line that runs it. The code begins by removing those variables. */
export function carry(kind: ScriptedShell, code: string): { env: Environment; loader: string } {
  const pieces = ['', ...(code.match(PIECE) ?? [])];
  const names = pieces.map((_, index) => `OPERATOR_TERMINAL_CODE_${index}`);
  const remove = (name: string): string =>
    kind === 'powershell' ? `$env:${name} = $null` : kind === 'fish' ? `set -eg ${name}` : `unset ${name}`;
  pieces[0] = names.map((name) => `${remove(name)}\n`).join('');
  return {
    env: Object.fromEntries(names.map((name, index) => [name, pieces[index]])),
    loader:
      kind === 'powershell'
        ? `Invoke-Expression (${names.map((name) => `$env:${name}`).join(' + ')})`
        : `eval "${names.map((name) => `$${name}`).join('')}"`,
  };
}
