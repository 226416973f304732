import { printable } from '../core/base/text';

export function warn(message: string): void {
  process.stderr.write(`operator-terminal: ${printable(message)}\n`);
}

/** The command that shows a session, for the user to copy. */
export function attachCommand(name: string): string {
  const quoted = process.platform === 'win32' ? `"${name}"` : `'${name.replaceAll("'", `'\\''`)}'`;
  return `operator-terminal attach ${name.startsWith('-') ? '-- ' : ''}${/^[\w.:@/-]+$/.test(name) ? name : quoted}`;
}
