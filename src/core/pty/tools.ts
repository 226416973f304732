import { execFile } from 'node:child_process';

const TIMEOUT_MS = 5000;

/** What one of the system's own tools prints, which is nothing if it cannot be run. */
export function outputOf(tool: string, args: string[]): Promise<string> {
  const options = { env: toolEnvironment(), cwd: '/', timeout: TIMEOUT_MS };
  return new Promise<string>((resolve) => execFile(tool, args, options, (_, text) => resolve(text))).catch(() => '');
}

/** English output, which can be parsed, with names in UTF-8 left as they are. */
export function toolEnvironment(): Record<string, string> {
  return { PATH: `/usr/bin:/bin:${process.env.PATH ?? ''}`, LC_CTYPE: 'en_US.UTF-8' };
}

/** Whether the terminal at `path` turns `key` into a signal. In doubt it does, so that Ctrl-C is never held up. */
export async function raisesSignal(path: string, key: Buffer): Promise<boolean> {
  if (key.length > 1) return false;
  // Node has no call that reads a terminal's modes.
  const modes = await outputOf('stty', [process.platform === 'linux' ? '-F' : '-f', path, '-a']);
  const caret = `^${String.fromCharCode(key[0] + 64)}`;
  const isBound = ['intr', 'quit', 'susp'].some((name) => modes.includes(`${name} = ${caret};`));
  return !modes || (isBound && !modes.includes('-isig'));
}
