import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = resolve(fileURLToPath(import.meta.url), '../../..');

/** Downloads live outside the checkout, so that every clone shares them. */
export const cache = process.env.OPERATOR_TERMINAL_CACHE || join(homedir(), '.cache', 'operator-terminal');

let scratch;

/** A directory that only this process writes to, so that runs in one checkout do not disturb each other. */
export function scratchDirectory() {
  if (!scratch) {
    mkdirSync(join(root, 'out'), { recursive: true });
    scratch = mkdtempSync(join(root, 'out', 'run-'));
    process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));
  }
  return scratch;
}
