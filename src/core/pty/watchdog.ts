import { type ChildProcess, spawn } from 'node:child_process';
import type { Socket } from 'node:net';

// Reads lines of pids until we die, then ends the last line's shells as `Ending` would. A process is
// killed only if its start time is unchanged.
const SCRIPT = `
trap '' HUP INT TERM
while read -r line; do shells=$line; done
[ -n "$shells" ] || exit 0
look() {
  leader= foreground= started=
  if [ -r /proc/self/stat ]; then
    read -r stat < "/proc/$1/stat" || return
    set -- \${stat##*) }
    leader=$3 foreground=$6 started=\${20}
  else
    set -- $(ps -o pgid= -o tpgid= -o lstart= -p "$1")
    leader=$1 foreground=$2 started=$5$6
  fi
}
for shell in $shells; do
  look "$shell"
  [ "$leader" = "$shell" ] || continue
  left="$left $shell=$started"
  group=$foreground
  kill -s HUP "$shell"
  [ "$group" -gt 1 ] || continue
  look "$group"
  left="$left -$group=$started"
  kill -s HUP -- "-$group"
done
sleep 2
for entry in $left; do
  target=\${entry%%=*}
  look "\${target#-}"
  [ "$started" = "\${entry#*=}" ] && kill -s KILL -- "$target"
done
`;

/**
 * Ends our shells if this process is killed outright. Closing the terminals would not be enough:
 * node-pty's descriptors leak into every child that any extension spawns, and keep them open.
 */
class Watchdog {
  private child: ChildProcess | undefined;
  private readonly shells = new Set<number>();

  /** Call this before opening a terminal, so that the watchdog does not inherit it. */
  prepare(): void {
    if (this.child) return;
    const child = spawn('/bin/sh', ['-c', SCRIPT, 'operator-terminal-watchdog'], {
      stdio: ['pipe', 'ignore', 'ignore'],
      env: { PATH: `/usr/bin:/bin:${process.env.PATH ?? ''}` },
      cwd: '/',
      detached: true,
    });
    const forget = (): void => {
      if (this.child === child) this.child = undefined;
    };
    child.on('error', forget).on('exit', forget).unref();
    (child.stdin as Socket | null)?.on('error', forget).unref();
    this.child = child;
  }

  watch(pid: number): void {
    if (pid > 1) this.shells.add(pid);
    this.tell();
  }

  /** Without a pid, after a launch that failed. */
  release(pid?: number): void {
    if (pid) this.shells.delete(pid);
    this.tell();
  }

  private tell(): void {
    this.child?.stdin?.write(`${[...this.shells].join(' ')}\n`);
    if (this.shells.size > 0) return;
    this.child?.stdin?.end();
    this.child = undefined;
  }
}

export const watchdog = new Watchdog();
