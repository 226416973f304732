// Finds and runs programs. Every script imports this module, and importing it installs the dependencies.

import { ensureDependencies } from './dependencies.mjs';
import { root } from './paths.mjs';

// Node resolves static imports before it runs any code, and a fresh clone has no packages yet. So here and in
// every other script, packages are imported dynamically.
ensureDependencies();
const { execa } = await import('execa');
const { default: findProgram } = await import('which');

/** The full path of an executable, given its path or its name on PATH. Undefined if there is none. */
export function which(name) {
  return findProgram.sync(name, { nothrow: true }) ?? undefined;
}

/**
 * Starts a program, and rejects unless it ends with status 0. It is stopped if this process exits first.
 * The options are execa's, except that `env` is the whole environment.
 */
export function run([program, ...args], options = {}) {
  return execa(program, args, { cwd: root, stdio: 'inherit', extendEnv: false, ...options });
}

/** Runs a script's body, and reports a failure as its message rather than a stack. */
export async function main(body) {
  // Dying of the signal would skip the exit handlers that remove temporary files.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(130));
  try {
    await body();
  } catch (error) {
    console.error(error.message);
    process.exitCode = 1;
  }
}
