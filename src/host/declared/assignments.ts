// Takes the variables that a command line sets out of it, since their values are often secrets.

import { withoutSecretArguments } from './secret-arguments';

/** Programs and keywords after which a word such as `A=1` still sets a variable. */
const PREFIX = /^(env|sudo|cross-env|npx|time|nohup|exec|command|if|then|else|do|while|until|[{!])$/;
/** Commands that do nothing but set variables. `set` is fish's and cmd's, and `set -e` is neither. */
const DECLARES = /^(export|declare|typeset|local|readonly|setenv|set)$/;
const ASSIGNMENT = /^["']?(?:\$env:)?([A-Za-z_]\w*)\+?=/i;
const CLOSERS: Record<string, string | undefined> = { '"': '"', "'": "'", "$'": "'", '`': '`', '$(': ')', '${': '}' };

/** Words, with the white space after each, and the operator that ends them. */
interface SimpleCommand {
  words: string[];
  end: string;
}

/**
 * The line without its assignments and secret arguments, and the names of the variables that it then needs. No command
 * is left if it only set variables.
 */
export function withoutSecrets(line: string, shell: string): { command?: string; variables: string[] } {
  const variables: string[] = [];
  const kept = simpleCommandsOf(line).map(({ words, end }) => {
    const [program = '', ...rest] = words.map((word) => word.trim());
    const operands = rest.filter((word) => !word.startsWith('-'));
    const before = variables.length;
    let left: string[] = [];
    if (/^\$env:\w+$/i.test(program) && rest[0]?.startsWith('=')) {
      variables.push(program.slice('$env:'.length));
    } else if (DECLARES.test(program) && operands.some((word) => ASSIGNMENT.test(word))) {
      variables.push(...operands.flatMap((word) => ASSIGNMENT.exec(word)?.[1] ?? []));
    } else if (program.startsWith('set') && DECLARES.test(program) && operands.length > 1) {
      variables.push(operands[0]);
    } else {
      left = withoutSecretArguments(withoutLeading(words, variables), shell, variables);
    }
    if (left.length > 0 || variables.length === before) return left.join('') + end;
    // A parenthesis that closes a group must stay.
    return end.startsWith(')') ? `true${end}` : '';
  });
  if (variables.length === 0) return { command: line || undefined, variables };
  const command = kept.join('').replace(/(&&|\|\||;)?\s*$/, '');
  return { command: command || undefined, variables: [...new Set(variables)] };
}

/** Adds the names of the assignments before the program to `variables`. */
function withoutLeading(words: string[], variables: string[]): string[] {
  let isLeading = true;
  let previous = '';
  return words.filter((word) => {
    const name = isLeading ? ASSIGNMENT.exec(word)?.[1] : undefined;
    if (name) variables.push(name);
    // An option of `env` or `sudo` may have a value.
    else isLeading &&= PREFIX.test(word.trim()) || word.startsWith('-') || /^-[uCg]\s/.test(previous);
    previous = word;
    return !name;
  });
}

function simpleCommandsOf(line: string): SimpleCommand[] {
  const commands: SimpleCommand[] = [];
  let words: string[] = [];
  for (let rest = line; rest;) {
    const operator = /^(?:&&|\|\||[;&|()\n])\s*/.exec(rest)?.[0];
    const length = operator?.length ?? wordLength(rest);
    if (operator) {
      commands.push({ words, end: operator });
      words = [];
    } else words.push(rest.slice(0, length));
    rest = rest.slice(length);
  }
  return [...commands, { words, end: '' }];
}

/** The length of the first word and the white space after it. Quotes and substitutions may nest in it. */
function wordLength(text: string): number {
  const open: string[] = [];
  for (const { 0: token, index } of text.matchAll(/\\[^]|\$['({]|[^]/g)) {
    const inner = open.at(-1);
    if (!inner && /^[\s;&|)]$/.test(token)) return index + /^(?:[^\S\n]|\\\n)*/.exec(text.slice(index))![0].length;
    // Inside single quotes a backslash escapes nothing.
    if (inner === "'" ? token.endsWith("'") : inner && token === CLOSERS[inner]) open.pop();
    else if (inner?.endsWith("'") || (inner === '"' && token.endsWith("'"))) continue;
    else if (CLOSERS[token]) open.push(token);
    // This is fish's command substitution, or an array.
    else if (token === '(' && inner !== '"') open.push('$(');
  }
  return text.length;
}
