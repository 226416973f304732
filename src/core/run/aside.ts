// Runs an entry's `stop` or `ready.command`: in the user's shell like its command, but on no terminal.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { reportsReaching, throughSh } from '../launch/command';
import type { Launch } from '../pty/pty';
import { outputOf } from '../pty/tools';

/** The script's input closes when we are done with it, or have died. Its whole process group is then killed. */
const SCRIPT = `exec 3<&0
{ read -r _ <&3; kill -s KILL -- "-$$"; } >/dev/null 2>&1 &
"$@" </dev/null 3<&- 2>&1`;
/** The report that the start-up files are done. What they printed before it is left out. */
const REACHED = /\x1b\]633;P;Run=[^\x07]*\x07/;
const MAX_REPORT_LENGTH = 4096;

/** Resolves with the exit status, or with nothing if the command did not run or was cut short. Nothing of it is left. */
export async function runAside(
  launch: Launch,
  signal: AbortSignal,
  handleOutput?: (text: string) => void,
): Promise<number | undefined> {
  const isWindows = process.platform === 'win32';
  const { shell, args, verbatim, directory, env } = isWindows ? launch : throughSh(launch, SCRIPT);
  const child = spawn(shell, verbatim === undefined ? args : [...args, verbatim], {
    cwd: directory,
    env,
    stdio: [isWindows ? 'ignore' : 'pipe', 'pipe', isWindows ? 'pipe' : 'ignore'],
    detached: !isWindows,
    windowsHide: true,
    windowsVerbatimArguments: verbatim !== undefined,
  });
  let startUp = reportsReaching(launch) ? '' : undefined;
  const take = (text: string): void => {
    if (startUp === undefined) return handleOutput?.(text);
    const [before, after] = (startUp + text).split(REACHED) as [string, string?];
    startUp = after === undefined ? before.slice(-MAX_REPORT_LENGTH) : undefined;
    if (after) handleOutput?.(after);
  };
  for (const stream of [child.stdout, child.stderr]) stream?.setEncoding('utf8').on('data', take);
  child.stdin?.on('error', () => undefined);
  const end = (): void => {
    child.stdin?.destroy();
    if (isWindows && child.pid) outputOf('taskkill', ['/pid', `${child.pid}`, '/t', '/f']).catch(() => child.kill());
  };
  // A daemon that a start-up file has started may keep the output open for good.
  child.on('exit', () => setTimeout(() => [child.stdout, child.stderr].forEach((stream) => stream?.destroy()), 100));
  if (signal.aborted) end();
  signal.addEventListener('abort', end);
  const [status] = (await once(child, 'close').catch(() => [null])) as [number | null];
  signal.removeEventListener('abort', end);
  return startUp === undefined && !signal.aborted ? (status ?? undefined) : undefined;
}
