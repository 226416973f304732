import { TerminalError } from '../base/errors';
import { shellKindOf } from './kind';

/** A line editor would take these as keys: Enter, Tab, Ctrl-U, the start of an escape sequence. */
const CONTROL = /\p{Cc}/u;
/** Text that means only itself in every shell. */
const PLAIN = /^[\p{L}\p{N}\p{M}_./-]+$/u;
/** The same for PowerShell and cmd, whose paths have a drive and backslashes. */
const PLAIN_ON_WINDOWS = /^[\p{L}\p{N}\p{M}_./\\:-]+$/u;

/**
 * `text` as one word to type at that shell's prompt, with no control character in it. Throws where the shell has no
 * way that we know to write it: a control character or `"` in cmd, or more than plain quotes in an unknown shell.
 */
export function quoteForShell(shellPath: string, text: string): string {
  if (PLAIN.test(text)) return text;
  switch (shellKindOf(shellPath)) {
    case 'bash':
    case 'zsh':
      return quoteForUnix(text, (control) => `$'${octalEscapes(control)}'`);
    case 'fish':
      return quoteForUnix(text, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`);
    case 'sh':
      // A command substitution would drop a newline, which is also the third character of the default IFS.
      return quoteForUnix(text, (control) =>
        control === '\n' ? '"${IFS#??}"' : `"$(printf '${octalEscapes(control)}')"`,
      );
    case 'powershell':
      return quoteForPowerShell(text);
    case 'cmd':
      if (CONTROL.test(text) || text.includes('"')) throw cannotQuote(shellPath, text);
      // cmd expands %name% and !name! inside quotes too, so those characters are escaped outside them.
      return PLAIN_ON_WINDOWS.test(text) ? text : `"${text.replace(/[%!]/g, '"^$&"')}"`;
    case undefined:
      if (CONTROL.test(text) || /['!]|\\(?:\\|$)/.test(text)) throw cannotQuote(shellPath, text);
      return `'${text}'`;
  }
}

/** The command line that takes the shell to `directory`, which is absolute. */
export function changeDirectoryLine(shellPath: string, directory: string): string {
  const kind = shellKindOf(shellPath);
  const command = kind === 'powershell' ? 'Set-Location -LiteralPath' : kind === 'cmd' ? 'cd /d' : 'cd';
  return `${command} ${quoteForShell(shellPath, directory)}`;
}

/** The command line that runs the program at `file`. Without `&`, PowerShell would only print a quoted path. */
export function runFileLine(shellPath: string, file: string): string {
  const word = quoteForShell(shellPath, file);
  return shellKindOf(shellPath) === 'powershell' && word !== file ? `& ${word}` : word;
}

/**
 * Single quotes, with `'` and `\` escaped outside them. That reads the same in fish as in a POSIX shell, and so stays
 * safe when one has been started from the other.
 */
function quoteForUnix(text: string, escapeControl: (control: string) => string): string {
  const quoted = text.replace(/(\p{Cc})|(['\\])|[^\p{Cc}'\\]+/gu, (piece, control?: string, special?: string) => {
    if (control) return escapeControl(control);
    return special ? `\\${special}` : `'${piece}'`;
  });
  return quoted || "''";
}

function octalEscapes(character: string): string {
  return [...Buffer.from(character)].map((byte) => `\\${byte.toString(8).padStart(3, '0')}`).join('');
}

/** PowerShell takes the typographic quotes for quotes too. */
function quoteForPowerShell(text: string): string {
  if (PLAIN_ON_WINDOWS.test(text)) return text;
  if (!CONTROL.test(text)) return `'${text.replace(/['‘’‚‛]/g, '$&$&')}'`;
  const escaped = text.replace(/[`$"“”„]/g, '`$&');
  return `"${escaped.replace(/\p{Cc}/gu, (control) => `$([char]${control.charCodeAt(0)})`)}"`;
}

function cannotQuote(shellPath: string, text: string): TerminalError {
  return new TerminalError(
    'NO_SHELL',
    'The path {0} has characters that cannot be typed safely into {1}. Rename it, or quote it yourself.',
    text,
    shellPath,
  );
}
