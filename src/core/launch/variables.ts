// Sets an entry's variables. A value may refer to what the start-up files have set, so the shell itself expands it.

import type { Assignment, ValuePart } from './assignment';
import type { Environment } from './environment';
import type { ScriptedShell } from './kind';
import { quoteForCode } from './quoting';

/** A name is written into code, so it has to be one that every shell reads as a name. */
const IDENTIFIER = /^(?!__operator_terminal)[a-z_]\w*$/i;
/** The shell variable in which each value is put together. */
const VALUE = '__operator_terminal_value';

/** Each of the functions gives a statement, except that `read`, `isSet` and `isFilled` give part of one. */
interface Syntax {
  begin: string;
  end: string;
  append(word: string): string;
  read(name: string): string;
  isSet(name: string): string;
  isFilled(name: string): string;
  choose(condition: string, then: string, otherwise: string): string;
  store(name: string): string;
  remove(name: string): string;
}

const POSIX: Syntax = {
  begin: `${VALUE}=`,
  end: `unset ${VALUE}`,
  append: (word) => `${VALUE}=\${${VALUE}}${word}`,
  read: (name) => `"\${${name}-}"`,
  isSet: (name) => `[ -n "\${${name}+set}" ]`,
  isFilled: (name) => `[ -n "\${${name}-}" ]`,
  choose: (condition, then, otherwise) => `if ${condition}; then ${then}; else ${otherwise}; fi`,
  // `unset` drops the integer attribute, with which bash would evaluate the value. It fails for a read-only variable.
  store: (name) => `command unset -v ${name} 2>/dev/null && command export "${name}=$${VALUE}"`,
  remove: (name) => `command unset -v ${name} 2>/dev/null`,
};

/** Assigning one of these changes the user or the group of a zsh. */
const ZSH_IDENTITY = /^(?:E?UID|E?GID|USERNAME)$/;

const ZSH: Syntax = {
  ...POSIX,
  // zsh would evaluate what is given to one of its numeric variables, unless that is a number.
  store: (name) =>
    `[[ \${(t)${name}-} == (array*|association*|*readonly*) || (\${(t)${name}-} == (integer*|float*) && $${VALUE} != <->) ]] ` +
    `|| builtin export "${name}=$${VALUE}"`,
  remove: (name) => `[[ \${(t)${name}-} == *readonly* ]] || builtin unset ${name}`,
};

const FISH: Syntax = {
  begin: `set -g ${VALUE} ''`,
  end: `set -eg ${VALUE}`,
  append: (word) => `set -g ${VALUE} "$${VALUE}"${word}`,
  read: (name) => `"$${name}"`,
  isSet: (name) => `set -q ${name}`,
  isFilled: (name) => `test -n "$${name}"`,
  choose: (condition, then, otherwise) => `if ${condition}; ${then}; else; ${otherwise}; end`,
  store: (name) => `set -gx ${name} "$${VALUE}" 2>/dev/null`,
  // A universal variable belongs to every fish, so it is only hidden.
  remove: (name) => `set -eg ${name} 2>/dev/null; set -qU ${name}; and set -gx ${name}`,
};

const POWERSHELL: Syntax = {
  begin: `$${VALUE} = ''`,
  end: `Remove-Variable ${VALUE}`,
  append: (word) => `$${VALUE} += ${word}`,
  read: (name) => `"$env:${name}"`,
  isSet: (name) => `Test-Path Env:${name}`,
  isFilled: (name) => `$env:${name}`,
  choose: (condition, then, otherwise) => `if (${condition}) { ${then} } else { ${otherwise} }`,
  store: (name) => `$env:${name} = $${VALUE}`,
  remove: (name) => `Remove-Item Env:${name} -ErrorAction Ignore`,
};

const SYNTAXES = { bash: POSIX, sh: POSIX, zsh: ZSH, fish: FISH, powershell: POWERSHELL };

export function isIdentifier(name: string): boolean {
  return IDENTIFIER.test(name);
}

/** Code that makes the assignments in order. A name that the shell reserves, or cannot spell, is left out. */
export function assignmentCode(kind: ScriptedShell, assignments: Assignment[]): string {
  const syntax = SYNTAXES[kind];
  const appendText = (text: string): string => syntax.append(quoteForCode(kind, text));
  const appendAll = (parts: ValuePart[]): string => parts.map(append).join('; ') || appendText('');
  const append = (part: ValuePart): string => {
    if (typeof part === 'string') return appendText(part);
    const { name, fallback, isBare } = part;
    const value = syntax.append(syntax.read(name));
    if (fallback) return syntax.choose(syntax.isFilled(name), value, appendAll(fallback));
    return isBare ? syntax.choose(syntax.isSet(name), value, appendText(`$${name}`)) : value;
  };
  const lines = assignments
    .filter(({ name }) => isIdentifier(name) && !(kind === 'zsh' && ZSH_IDENTITY.test(name)))
    .map(({ name, value }) =>
      value ? [syntax.begin, appendAll(value), syntax.store(name)].join('; ') : syntax.remove(name),
    );
  return [...lines, syntax.begin, syntax.end].join('\n');
}

/** The same as that code does, for where no shell can do it. */
export function withAssignments(base: Environment, assignments: Assignment[]): Environment {
  const env = { ...base };
  const expand = (part: ValuePart): string => {
    if (typeof part === 'string') return part;
    const value = valueIn(env, part.name);
    if (part.fallback) return value || part.fallback.map(expand).join('');
    return value ?? (part.isBare ? `$${part.name}` : '');
  };
  for (const { name, value } of assignments) {
    if (value) env[keyIn(env, name)] = value.map(expand).join('');
    else delete env[keyIn(env, name)];
  }
  return env;
}

export function valueIn(env: Environment, name: string): string | undefined {
  return Object.hasOwn(env, keyIn(env, name)) ? env[keyIn(env, name)] : undefined;
}

/** On Windows `Path` and `PATH` are one variable. */
export function keyIn(env: Environment, name: string): string {
  return (
    (process.platform === 'win32' && Object.keys(env).find((key) => key.toUpperCase() === name.toUpperCase())) || name
  );
}

/** Each `${NAME}` that has no default and no earlier assignment, and so counts on the shell's environment. */
export function requiredNames(assignments: Assignment[]): string[] {
  const [assigned, required] = [new Set<string>(), new Set<string>()];
  for (const { name, value } of assignments) {
    for (const part of value ?? []) {
      if (typeof part !== 'string' && !part.fallback && !part.isBare && !assigned.has(part.name))
        required.add(part.name);
    }
    assigned.add(name);
  }
  return [...required];
}
