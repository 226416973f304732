import { TerminalError } from '../base/errors';
import { type ScriptedShell, shellKindOf } from './kind';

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

/** As `quoteForShell`, for code. In a PowerShell expression, even a plain word needs quotes. */
export function quoteForCode(kind: ScriptedShell, text: string): string {
  const word = quoteForShell(kind, text);
  return kind === 'powershell' && word === text ? `'${word}'` : word;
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
 * The one line to type at a prompt so that `command` runs as it would in a script. An ordinary command comes back as
 * it is, less the space around it. So does any command for an unknown shell, even one with several lines.
 */
export function asTypedLine(shellPath: string, command: string): string {
  const kind = shellKindOf(shellPath);
  // A space after a backslash is part of the last word.
  const text = command.replaceAll('\r\n', '\n').replace(/^[ \t\n]+|(?<![\\ \t\n])[ \t\n]+$/g, '');
  if (kind === undefined) return text;
  if (kind === 'cmd') return joinForCmd(text);
  if (kind === 'powershell') return CONTROL.test(text) ? evaluateInPowerShell(text) : text;

  const hasHistoryExpansion = kind !== 'fish' && /!|^\^/.test(text);
  const hasZshComment = kind === 'zsh' && /(?:^|[\s;&|()])#/.test(text);
  if (!CONTROL.test(text) && !hasHistoryExpansion && !hasZshComment && !seemsUnfinished(text)) return text;
  const word =
    (kind === 'bash' || kind === 'zsh') && CONTROL.test(text) ? dollarQuote(text) : quoteForShell(shellPath, text);
  // fish has no subshells. An open quote needs one because in `eval` it corrupts the memory of bash 5.2.
  if (kind === 'fish' || !(text.includes('\n') || seemsUnfinished(text))) return `eval ${word}`;
  // A subshell makes the lines one job, so Ctrl-Z suspends them all. The trap abandons the remaining lines even when
  // a program answers Ctrl-C by exiting normally.
  if (kind !== 'bash') return `(trap 'exit 130' INT; eval ${word})`;
  // bash runs that trap only in a background subshell, which by default has no aliases, input or SIGQUIT.
  return `(trap wait INT; (trap 'exit 130' INT QUIT; shopt -s expand_aliases; eval ${word}) <&0 & wait $! )`;
}

/** An open quote or a final operator would make a prompt wait for more, where a script reports an error. */
function seemsUnfinished(line: string): boolean {
  return /['"\\]|(?:\||&&)$/.test(withoutQuoted(line));
}

function withoutQuoted(line: string): string {
  return line.replace(/\\.|'[^']*'|"(?:\\.|[^"\\])*"/g, '_');
}

/** The `$'…'` of bash and zsh, which keeps a text of several lines readable. */
function dollarQuote(text: string): string {
  const short: Record<string, string> = { '\n': '\\n', '\t': '\\t', '\\': '\\\\', "'": "\\'" };
  return `$'${text.replace(/[\p{Cc}\\']/gu, (character) => short[character] ?? octalEscapes(character))}'`;
}

/** Invoke-Expression succeeds whatever its last command did, so a silent error passes a failure on to the prompt. */
function evaluateInPowerShell(text: string): string {
  const script = quoteForPowerShell(`${text}\n$__succeeded = $?`);
  return `$__succeeded = $false; Invoke-Expression ${script}; if (-not $__succeeded) { Write-Error '' -ErrorAction Ignore }`;
}

/** cmd has no `eval`. A comment is left out, because it would swallow the commands after it. */
function joinForCmd(text: string): string {
  const lines = text.replaceAll('^\n', '').split('\n');
  const commands = lines.length > 1 ? lines.filter((line) => !/^\s*(?:$|::|@?rem(?:\s|$))/i.test(line)) : lines;
  return commands.join('& ').replace(/\p{Cc}/gu, ' ');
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
