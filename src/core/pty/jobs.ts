// Works out a shell's jobs from the process table, so that it needs no help from the shell.

import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import type { ProcessInfo, ProcessSource } from './process-table';
import type { Job, Processes } from './pty';
import { requireNotHidden, type Sighting } from './shell-process';

const MAX_COMMAND_LINE = 1024;
/** Shells with job control. A login shell has a `-` before its name, and some have a version after it. */
const SHELL_NAME = /^-?(sh|ash|bash|csh|dash|elvish|fish|ksh|mksh|nu|oksh|tcsh|xonsh|yash|zsh)(-?[\d.]+|-static)?$/;
const POWERSHELL_NAME = /^-?pwsh(-preview)?$/;
const OPTION_WITH_VALUE = /^([-+][a-z]*[oO]|-C|--rcfile|--init-file|--init-command|--features)$/;
const COMMAND_OPTION = /^(-[a-zA-Z]*c[a-zA-Z]*|--command(=.*)?)$/;
/** Pids that are further apart than half of the smallest usual range have wrapped around. */
const WRAPPED_GAP = 16_384;
const STDIN = 0;
const STDOUT = 1;
const STDERR = 2;

/** `launched` is the shell and its arguments, as the session started it. */
export function findJobs(sighting: Sighting, source: ProcessSource, launched: string[]): Processes {
  const { shell, table } = sighting;
  const words = shell.readArguments();
  // A script shows with its interpreter in front.
  const isAsLaunched = shell.isFork || ` ${words.join(' ')}`.endsWith(` ${launched.filter(Boolean).join(' ')}`);
  const replacement = isAsLaunched || isInteractiveShell(words) ? undefined : jobOf(shell);

  // A child on another terminal, or on none, is a worker of the prompt or a daemon.
  const children = table.childrenOf(shell.pid).filter((child) => child.terminal === shell.terminal);
  children.sort(oldestFirst);

  let foreground: ProcessInfo | undefined;
  if (sighting.foreground !== shell.pid) {
    // The first program of a pipeline leads the group, and may have finished.
    const group = sighting.foreground;
    foreground = table.get(group) ?? table.membersOf(group)[0] ?? requireNotHidden({ group });
  } else if (!replacement) {
    // Without job control, as in a script, every command runs in the shell's own group.
    const hasJobControl = SHELL_NAME.test(basename(words[0])) && isInteractiveShell(words);
    const inOwnGroup = children.filter((child) => child.group === shell.pid);
    foreground = inOwnGroup.find((child) => !hasJobControl || isCommand(child, shell, source));
  }

  // A nested shell is not in the background just because its own job has the terminal.
  const groupsSeen = new Set([shell.group]);
  for (let info = foreground; info && info !== shell; info = table.get(info.parent)) groupsSeen.add(info.group);
  const otherJobs: Processes['otherJobs'] = [];
  for (const first of children) {
    if (groupsSeen.has(first.group)) continue;
    groupsSeen.add(first.group);
    const members = children.filter((child) => child.group === first.group);
    if (members.every((member) => isPipedToShell(member, shell, source))) continue;
    otherJobs.push({ ...jobOf(first), state: members.some(({ isStopped }) => isStopped) ? 'suspended' : 'background' });
  }

  const orphans: Job[] = [];
  // Just after the fork the shell is still on our own terminal.
  for (const info of shell.group === shell.pid ? table.all : []) {
    const isOrphan = info.terminal === shell.terminal && table.get(info.parent)?.terminal !== shell.terminal;
    if (!isOrphan || groupsSeen.has(info.group)) continue;
    groupsSeen.add(info.group);
    orphans.push(jobOf(info));
  }

  return {
    foreground: foreground && jobOf(foreground),
    otherJobs,
    orphans,
    replacement,
    isAnotherShell: !isAsLaunched && !replacement,
    isShellInFront: sighting.foreground === shell.pid,
    image: `${shell.image} ${words.join(' ').slice(0, MAX_COMMAND_LINE)}`,
    // A fork may still be in our own directory.
    directory: shell.isFork ? undefined : source.peekDirectory(shell.pid),
  };
}

/** `ps` gives a start only to the second, and then the pids decide. Those rise, and wrap around to low ones. */
export function oldestFirst(a: ProcessInfo, b: ProcessInfo): number {
  const gap = a.pid - b.pid;
  return a.started - b.started || (Math.abs(gap) > WRAPPED_GAP ? -gap : gap);
}

/** Whether these arguments start a shell that prompts, and not one that runs a script or a `-c` command. */
export function isInteractiveShell([program, ...args]: string[]): boolean {
  if (POWERSHELL_NAME.test(basename(program))) {
    return args.some((arg) => /^-noe/i.test(arg)) || args.every((arg) => arg.startsWith('-'));
  }
  if (!SHELL_NAME.test(basename(program))) return false;
  return args.every((arg, index) => {
    if (index > 0 && OPTION_WITH_VALUE.test(args[index - 1])) return true;
    return /^[-+]/.test(arg) && !COMMAND_OPTION.test(arg);
  });
}

/**
 * Whether an interactive shell is waiting for a child in its own group. That group holds `$(command)` and fish's
 * `builtin | command`, but also a start-up file's `helper &`, which reads /dev/null, and `exec 3< <(helper)`. Only
 * their open files tell these apart, so where those cannot be seen, none counts.
 */
function isCommand(child: ProcessInfo, shell: ProcessInfo, source: ProcessSource): boolean {
  const input = source.openFiles(child.pid, [STDIN]).get(STDIN);
  if (!input || input === '/dev/null') return false;
  return !isPipedToShell(child, shell, source) || source.isWaitingOnPipe(shell.pid);
}

/**
 * Whether a child's input or output is a pipe whose other end the shell holds, as with a prompt's workers. A pipe that
 * the child merely inherited, as the same stream that it is to the shell, does not count.
 */
function isPipedToShell(child: ProcessInfo, shell: ProcessInfo, source: ProcessSource): boolean {
  const pipes = [...source.openFiles(child.pid, [STDIN, STDOUT])].filter(([, file]) => file.startsWith('pipe:'));
  if (pipes.length === 0) return false;
  const shellFiles = source.openFiles(shell.pid);
  return pipes.some(([fd, pipe]) => {
    const isInherited = (fd === STDIN ? [STDIN] : [STDOUT, STDERR]).some((own) => shellFiles.get(own) === pipe);
    return !isInherited && [...shellFiles.values()].includes(pipe);
  });
}

function jobOf(info: ProcessInfo): Job {
  const words = info.readArguments();
  return { group: info.group, program: programOf(words), commandLine: words.join(' ').slice(0, MAX_COMMAND_LINE) };
}

/** A lone word with spaces is a path, or else the whole command line of a program that renamed itself. */
function programOf([first, ...rest]: string[]): string {
  return basename(rest.length > 0 || !first.includes(' ') || existsSync(first) ? first : first.split(' ')[0]);
}
