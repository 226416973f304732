// Writes command lines that mean the same in bash, zsh and fish, since colleagues with any of those share the setting.

import type { Project } from './source';

/** Plain words, quotes with plain text in them, `&&`, and `$PORT`, which is always set and always one word. */
const PORTABLE = /^(?:[\w ./:@,+-]|(?<=\w)=|&&|\$PORT(?= |$)|"[^"$`\\\n]*"|'[^'\\\n]*')*$/;
/** Commands that are built into `sh`, and that fish lacks or takes differently. */
const BUILT_IN = /(?:^|&&) *(?:\.|source|set|unset|export|eval|trap|ulimit|\w+=\S*(?= *(?:&&|$)))(?: |&|$)/;
/** `$$`, or a reference to a variable, in a Compose or process-compose file. */
const INTERPOLATION = /(\$\$|\$[A-Za-z_]\w*|\$\{(?:[^{}]|\{[^{}]*\})*\})/;

/** The line that runs `script` as `shell` would. Windows has no such shell, so there it stays as it is. */
export function runBy({ platform }: Project, shell: string, script: string): string {
  const line = withPlainSpaces(script);
  return platform === 'windows' || isPortable(line) ? line : `${shell} -c ${singleQuoted(line)}`;
}

/** A no-break space comes with text that was copied from a web page, and a shell takes it for a letter. */
export function withPlainSpaces(script: string): string {
  return script.replace(/("[^"]*"|'[^']*')|\p{Zs}/gu, (_, quoted?: string) => quoted ?? ' ').trim();
}

export function isPortable(line: string): boolean {
  return PORTABLE.test(line) && !BUILT_IN.test(line);
}

/** The line that runs a program with exactly these arguments. */
export function lineOfWords({ platform, quote }: Project, words: string[]): string {
  const line = words.map((word) => (platform === 'windows' && !isPlain(word) ? quote(word) : asWord(word))).join(' ');
  // PowerShell would only print a quoted program.
  return platform === 'windows' && line.startsWith("'") ? `& ${line}` : line;
}

/** A text of a Compose or process-compose file as one word for `sh`, which then fills in its variables. */
export function interpolatedWord(text: string): string {
  if (!hasReference(text)) return asWord(withoutEscapes(text));
  const pieces = text.split(INTERPOLATION);
  return pieces.map((piece, index) => (index % 2 ? `"${withoutEscapes(piece)}"` : piece && asWord(piece))).join('');
}

export function hasReference(text: string): boolean {
  return /\$[{A-Za-z_]/.test(text.replaceAll('$$', ''));
}

/** Compose and process-compose write a literal `$` as `$$`. */
export function withoutEscapes(text: string): string {
  return text.split('$$').join('$');
}

function asWord(text: string): string {
  return isPlain(text) ? text : singleQuoted(text);
}

function isPlain(text: string): boolean {
  return /^[\w./-][\w=:./-]*$/.test(text);
}

/** fish reads a backslash inside single quotes as an escape, so that goes outside them, as a quote does. */
function singleQuoted(text: string): string {
  return `'${text.replace(/['\\]/g, "'\\$&'")}'`;
}
