// Works out a shell's jobs from the process table, so that it needs no help from the shell.

import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import type { ProcessInfo, ProcessSource } from './process-table';
import type { Job, Processes } from './pty';
import { requireNotHidden, type Sighting } from './shell-process';

const MAX_COMMAND_LINE = 1024;
/** A login shell has a `-` before its name, and some are installed with a version after it. */
const SHELL_NAME = /^-?((a|ba|da|k|mk|ok|ya|z|c|tc|fi|xon|pw|elvi)?sh|nu)(-?[\d.]+|-static)?$/;
const OPTION_WITH_VALUE = /^([-+][a-z]*[oO]|-C|--rcfile|--init-file|--init-command|--features)$/;
const COMMAND_OPTION = /^(-[a-zA-Z]*c[a-zA-Z]*|--command(=.*)?)$/;
const STDIN = 0;
const STDOUT = 1;
const STDERR = 2;

/** `launched` is the shell and its arguments, as the session started it. */
export function findJobs(sighting: Sighting, source: ProcessSource, launched: string[]): Processes {
  const { shell, table } = sighting;
  const words = shell.readArguments();
  // A script shows with its interpreter in front.
  const isAsLaunched = shell.isFork || ` ${words.join(' ')}`.endsWith(` ${launched.filter(Boolean).join(' ')}`);
  const isInteractive = isInteractiveShell(words);
  const isHelper = helperTest(shell, source);
  // A child on another terminal or on none is a worker of the prompt, or a daemon.
  const children = table.childrenOf(shell.pid).filter((child) => child.terminal === shell.terminal);
  children.sort((a, b) => a.started - b.started || a.pid - b.pid);

  let foreground: ProcessInfo | undefined;
  if (sighting.foreground === shell.pid) {
    // Without job control, as in a script or a start-up file, a command stays in the shell's own group.
    const isCommand = (child: ProcessInfo): boolean =>
      !isInteractive || (readsTerminal(child, source) && !isHelper(child));
    foreground = children.find((child) => child.group === shell.pid && isCommand(child));
  } else {
    // The first program of a pipeline leads the group, and may have finished.
    const group = sighting.foreground;
    foreground = table.get(group) ?? table.membersOf(group)[0] ?? requireNotHidden({ group });
  }

  // A nested shell is not in the background just because its own job has the terminal.
  const taken = new Set([shell.group]);
  for (let info = foreground; info && info !== shell; info = table.get(info.parent)) taken.add(info.group);
  const otherJobs: Processes['otherJobs'] = [];
  for (const group of new Set(children.map((child) => child.group))) {
    const members = children.filter((child) => child.group === group);
    if (taken.has(group) || members.every(isHelper)) continue;
    const state = members.some((member) => member.isStopped) ? 'suspended' : 'background';
    otherJobs.push({ ...jobOf(members.find(({ pid }) => pid === group) ?? members[0]), state });
  }

  const replacement = isAsLaunched || isInteractive ? undefined : jobOf(shell);
  return {
    // The children of a replacement are part of it.
    foreground: foreground && !(replacement && foreground.group === shell.pid) ? jobOf(foreground) : undefined,
    otherJobs,
    replacement,
    image: `${shell.image} ${words.join(' ').slice(0, MAX_COMMAND_LINE)}`,
    directory: source.peekDirectory(shell.pid),
  };
}

/** Whether these arguments start a shell that prompts, and not one that runs a script or a `-c` command. */
export function isInteractiveShell([program, ...args]: string[]): boolean {
  if (!SHELL_NAME.test(basename(program))) return false;
  return args.every((arg, index) => {
    if (index > 0 && OPTION_WITH_VALUE.test(args[index - 1])) return true;
    return /^[-+]/.test(arg) && !COMMAND_OPTION.test(arg);
  });
}

/**
 * Tells the children that serve the shell itself, as a prompt's workers do: their input or output is a pipe whose
 * other end the shell holds. A pipe that a job merely inherited as the same stream is no such sign.
 */
function helperTest(shell: ProcessInfo, source: ProcessSource): (child: ProcessInfo) => boolean {
  let shellFiles: Map<number, string> | undefined;
  return (child) =>
    [...source.openFiles(child.pid, [STDIN, STDOUT])].some(([fd, file]) => {
      if (!file.startsWith('pipe:')) return false;
      const files = (shellFiles ??= source.openFiles(shell.pid));
      const isInherited = (fd === STDIN ? [STDIN] : [STDOUT, STDERR]).some((own) => files.get(own) === file);
      return !isInherited && [...files.values()].includes(file);
    });
}

function readsTerminal({ pid }: ProcessInfo, source: ProcessSource): boolean {
  return /^\/dev\/(pts|tty)/.test(source.openFiles(pid, [STDIN]).get(STDIN) ?? '');
}

function jobOf(info: ProcessInfo): Job {
  const words = info.readArguments();
  return { group: info.group, program: programOf(words), commandLine: words.join(' ').slice(0, MAX_COMMAND_LINE) };
}

/** A lone word with spaces is a path, or else the whole command line of a program that renamed itself. */
function programOf([first, ...rest]: string[]): string {
  return basename(rest.length > 0 || !first.includes(' ') || existsSync(first) ? first : first.split(' ')[0]);
}
