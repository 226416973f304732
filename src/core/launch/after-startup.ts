import type { Environment } from './environment';
import { quoteForCode } from './quoting';
import { isIdentifier } from './variables';

/** A change to a variable, to be made once the user's start-up files have run. */
export interface LateChange {
  /** `ensurePrefix` prepends the value unless the variable already begins with it. */
  kind: 'replace' | 'prepend' | 'append' | 'ensurePrefix';
  name: string;
  value: string;
}

export type IntegratedShell = 'bash' | 'zsh' | 'fish' | 'powershell';

/** The editor passes extensions' late changes in these, as `NAME=value:NAME=value` with a value's colons as `\x3a`. */
const EDITOR_LISTS = [
  ['VSCODE_ENV_REPLACE', 'replace'],
  ['VSCODE_ENV_PREPEND', 'prepend'],
  ['VSCODE_ENV_APPEND', 'append'],
] as const;

/**
 * The Python Environments extension, when set to `shellStartup`, leaves a command in VSCODE_PYTHON_<SHELL>_ACTIVATE.
 * Whoever runs it first sets this variable: we, or the lines that the extension adds to a start-up file.
 */
const PYTHON_GUARD = 'VSCODE_PYTHON_AUTOACTIVATE_GUARD';

interface Syntax {
  /** `value` is already a quoted word. */
  change(kind: LateChange['kind'], name: string, value: string): string;
  unlessPythonGuard(command: string): string;
}

/** What a variable's new value is joined from. */
function partsOf(kind: LateChange['kind'], old: string, value: string): string[] {
  if (kind === 'replace') return [value];
  return kind === 'append' ? [old, value] : [value, old];
}

const BASH_AND_ZSH: Syntax = {
  change(kind, name, value) {
    const old = `"\${${name}-}"`;
    const set = `builtin export ${name}=${partsOf(kind, old, value).join('')}`;
    return kind === 'ensurePrefix' ? `[[ ${old} == ${value}* ]] || ${set}` : set;
  },
  unlessPythonGuard: (command) =>
    `[[ -n \${${PYTHON_GUARD}-} ]] || { builtin export ${PYTHON_GUARD}=1; builtin eval ${command}; }`,
};

const FISH: Syntax = {
  change(kind, name, value) {
    const old = `"$${name}"`;
    const set = `set -gx ${name} ${partsOf(kind, old, value).join('')}`;
    const start = `(string sub --length (string length -- ${value}) -- ${old})`;
    return kind === 'ensurePrefix' ? `contains -- ${value} ${start}; or ${set}` : set;
  },
  unlessPythonGuard: (command) => `if not set -q ${PYTHON_GUARD}; set -gx ${PYTHON_GUARD} 1; eval ${command}; end`,
};

const POWERSHELL: Syntax = {
  change(kind, name, value) {
    const old = `"$env:${name}"`;
    const set = `$env:${name} = ${partsOf(kind, old, value).join(' + ')}`;
    return kind === 'ensurePrefix' ? `if (-not ${old}.StartsWith(${value})) { ${set} }` : set;
  },
  unlessPythonGuard: (command) =>
    `if (-not $env:${PYTHON_GUARD}) { $env:${PYTHON_GUARD} = '1'; Invoke-Expression ${command} }`,
};

const SYNTAXES = { bash: BASH_AND_ZSH, zsh: BASH_AND_ZSH, fish: FISH, powershell: POWERSHELL };

/**
 * Does the part of the editor's own integration scripts that changes the environment. Gives `env` without the editor's
 * lists, and the code that applies them and then `ownChanges`, for our script to run after the start-up files.
 */
export function planAfterStartup(
  shell: IntegratedShell,
  launchEnv: Environment,
  ownChanges: LateChange[],
): { env: Environment; code: string } {
  const env = { ...launchEnv };
  const changes: LateChange[] = [];
  for (const [list, kind] of EDITOR_LISTS) {
    for (const entry of env[list]?.split(':') ?? []) {
      const [name, value = ''] = entry.split(/=(.*)/s);
      changes.push({ kind, name, value: value.replaceAll('\\x3a', ':') });
    }
    delete env[list];
  }

  const syntax = SYNTAXES[shell];
  const lines = [...changes, ...ownChanges]
    .filter(({ name }) => isIdentifier(name))
    .map(({ kind, name, value }) => syntax.change(kind, name, quoteForCode(shell, value)));
  const activation = env[`VSCODE_PYTHON_${shell === 'powershell' ? 'PWSH' : shell.toUpperCase()}_ACTIVATE`];
  if (activation) lines.push(syntax.unlessPythonGuard(quoteForCode(shell, activation)));
  return { env, code: lines.join('\n') };
}
