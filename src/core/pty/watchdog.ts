import { type ChildProcess, spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import type { ShellProcess } from './shell-process';
import { toolEnvironment } from './tools';

// Reads lines of `shell:foreground:state` entries until we die, then ends the last line's as `Ending` would. A shell is
// killed only if its start time is unchanged, and with /proc a group only if it is still in the shell's session.
const SCRIPT = `
trap '' HUP INT TERM
while read -r line; do entries=$line; done
[ -n "$entries" ] || exit 0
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
holds() {
  [ "$2" -gt 1 ] && kill -s 0 -- "-$2" || return
  [ -r /proc/self/stat ] || return 0
  for file in /proc/[0-9]*/stat; do
    read -r stat < "$file" || continue
    set -- "$1" "$2" \${stat##*) }
    [ "$6:$5" = "$1:$2" ] || continue
    [ "$1" = "$2" ] && [ "\${file%stat}fd/0" -ef /dev/null ] || return 0
  done
  return 1
}
for entry in $entries; do
  shell=\${entry%%:*} group=\${entry#*:}
  group=\${group%:*}
  look "$shell"
  if [ "\${entry##*:}" = live ] && [ "$leader" = "$shell" ]; then
    shells="$shells $shell:$started"
    [ "$foreground" -gt 1 ] && group=$foreground
    kill -s HUP "$shell"
  fi
  holds "$shell" "$group" || continue
  groups="$groups $shell:$group"
  kill -s HUP -- "-$group"
done
sleep 2
for entry in $groups; do
  holds "\${entry%:*}" "\${entry#*:}" && kill -s KILL -- "-\${entry#*:}"
done
for entry in $shells; do
  look "\${entry%%:*}"
  [ "$started" = "\${entry#*:}" ] && kill -s KILL "\${entry%%:*}"
done
`;

/**
 * Ends our shells if this process is killed outright. Closing the terminals would not be enough:
 * node-pty's descriptors leak into every child that any extension spawns, and keep them open.
 */
class Watchdog {
  private child: ChildProcess | undefined;
  /** Each with the group last seen in its foreground. */
  private readonly shells = new Map<ShellProcess, number>();

  /** Call this before opening a terminal, so that the watchdog does not inherit it. */
  prepare(): void {
    if (this.child) return;
    const child = spawn('/bin/sh', ['-c', SCRIPT, 'operator-terminal-watchdog'], {
      stdio: ['pipe', 'ignore', 'ignore'],
      env: toolEnvironment(),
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

  watch(shell: ShellProcess): void {
    if (shell.pid > 1) this.shells.set(shell, shell.pid);
    this.update();
  }

  /** If our death closes the terminal, the kernel forgets its foreground before the watchdog can look. */
  noteForeground(shell: ShellProcess, group: number): void {
    if ((this.shells.get(shell) ?? group) === group) return;
    this.shells.set(shell, group);
    this.update();
  }

  release(shell: ShellProcess): void {
    this.shells.delete(shell);
    this.update();
  }

  /** Tells it how things stand, and lets it go if there is nothing to watch. */
  update(): void {
    const entries = [...this.shells].map(
      ([shell, group]) => `${shell.pid}:${group}:${shell.hasExited ? 'gone' : 'live'}`,
    );
    this.child?.stdin?.write(`${entries.join(' ')}\n`);
    if (this.shells.size > 0) return;
    this.child?.stdin?.end();
    this.child = undefined;
  }
}

export const watchdog = new Watchdog();
