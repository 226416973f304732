// Puts a variable in the place of each argument that is plainly a secret. Without the argument, a command would do
// something else, such as connect to another database.

import { shellKindOf } from '../../core/launch/kind';

const SECRET_NAME = /(?:pass(?:word|wd|phrase)|(?:^|[-_]|require)pass|secret|token|(?:api|access|secret)[-_]?key)$/i;
/** An option that takes the next word as its value. One such as `--no-password` takes none. */
const OPTION = /^--?(?!(?:no|ask|use|with|skip)-)[a-z][\w.-]*(?=\s)/i;
/** `--name=value` or `NAME=value`. In quotes and with a space, it is more likely a script than one value. */
const NAMED = /^(["'](?=\S+$))?(-{0,2}[A-Za-z][\w.-]*)=(.*)/s;
const URL_WITH_PASSWORD = /^(["']?)([a-z][\w+.-]*):\/\/[^\s:/@]*:([^\s/?@]+)@/i;
/** A value that is empty, or that the shell fills in. */
const NOT_LITERAL = /^(?:["']*$|"?(?:\$[\w{(]|%\w+%|`)|\()/;

/** Each word has its white space after it. The names of the new variables are added to `variables`. */
export function withoutSecretArguments(words: string[], shell: string, variables: string[]): string[] {
  return words.map((written, index) => {
    const [, word, space] = /^(.*?)((?:\s|\\\n)*)$/s.exec(written)!;
    const [, quote = '', key, rest = word] = NAMED.exec(word) ?? [];
    const option = /^[-<>]|^\d>/.test(word) ? undefined : OPTION.exec(words[index - 1] ?? '')?.[0];
    const isOfOption = option !== undefined && SECRET_NAME.test(option);
    const wanted = isOfOption ? nameFor(word, option) : nameFor(quote + rest, key);
    if (!wanted) return written;
    let name = wanted;
    for (let count = 2; variables.includes(name); count++) name = `${wanted}_${count}`;
    variables.push(name);
    return `${key && !isOfOption ? `${key}=` : ''}"${referenceTo(name, shell)}"${space}`;
  });
}

/** The variable for a value that is given under `key`, or nothing if it is no secret. */
function nameFor(value: string, key = ''): string | undefined {
  const [, quote, scheme, password] = URL_WITH_PASSWORD.exec(value) ?? [];
  const [name, secret] = scheme ? [`${scheme}_URL`, quote + password] : [SECRET_NAME.test(key) ? key : '', value];
  return name && !NOT_LITERAL.test(secret) ? name.replace(/^-+/, '').replace(/\W/g, '_').toUpperCase() : undefined;
}

/** With `:?` the shell refuses to run the command until the variable is set. An empty token may turn a check off. */
function referenceTo(name: string, shell: string): string {
  const kind = shellKindOf(shell);
  if (kind === 'powershell') return `$env:${name}`;
  if (kind === 'cmd') return `%${name}%`;
  return kind === 'fish' || !kind ? `$${name}` : `\${${name}:?}`;
}
