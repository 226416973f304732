import { spawn } from 'node:child_process';
import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { root } from './paths.mjs';

const running = new Set();

/** The full path of a program on PATH, or undefined. */
export function which(name) {
  const suffixes = process.platform === 'win32' ? ['.exe', '.cmd', '.bat'] : [''];
  return (process.env.PATH ?? '')
    .split(delimiter)
    .filter(Boolean)
    .flatMap((directory) => suffixes.map((suffix) => join(directory, name + suffix)))
    .find(isExecutable);
}

export function isExecutable(file) {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

export function start([program, ...args], options = {}) {
  const settings = { cwd: root, stdio: 'inherit', ...options };
  // Node refuses to start a batch file except through a shell, which then needs the quoting.
  const child = /\.(cmd|bat)$/i.test(program)
    ? spawn([program, ...args].map((word) => `"${word}"`).join(' '), { ...settings, shell: true })
    : spawn(program, args, settings);
  running.add(child);
  child.on('close', () => running.delete(child));
  return child;
}

/** Rejects unless the process ends with status 0. */
export function finished(child) {
  return new Promise((resolve, reject) => {
    child.on('error', reject);
    child.on('exit', (status, signal) => {
      if (status === 0) resolve();
      else reject(new Error(`${child.spawnargs.join(' ')} ended with ${signal ?? `status ${status}`}`));
    });
  });
}

export function run(command, options) {
  return finished(start(command, options));
}

/** Runs a script's body: a failure is its message rather than a stack, and a signal reaches the children. */
export async function main(body) {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, () => {
      for (const child of running) child.kill(signal);
      process.exit(130);
    });
  }
  try {
    await body();
  } catch (error) {
    console.error(error.message);
    process.exitCode = 1;
  }
}
