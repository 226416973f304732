import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

const TIMEOUT_MS = 5000;
/** `ps` prints the whole command line of every process. */
const MAX_OUTPUT = 64 * 1024 * 1024;

/** What one of the system's own tools prints. Rejects if it cannot be run, or fails. */
export async function outputOf(tool: string, args: string[]): Promise<string> {
  const options = { env: toolEnvironment(), cwd: '/', timeout: TIMEOUT_MS, maxBuffer: MAX_OUTPUT };
  return (await promisify(execFile)(tool, args, options)).stdout;
}

/** Gives English output, which can be parsed, with names in UTF-8 left as they are and times in one zone. */
export function toolEnvironment(): Record<string, string> {
  return { PATH: `/usr/bin:/bin:/usr/sbin:${process.env.PATH ?? ''}`, LC_CTYPE: 'en_US.UTF-8', TZ: 'UTC0' };
}
