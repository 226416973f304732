// Starts the user's shell with one command. docs/internals/command-sessions.md gives the reasons for each step.

import type { Launch } from '../pty/pty';
import { type LateChange, planAfterStartup } from './after-startup';
import type { Assignment } from './assignment';
import { carry } from './carrier';
import { type ScriptedShell, shellKindOf } from './kind';
import { asTypedLine, quoteForCode, quoteForShell } from './quoting';
import { assignmentCode, isIdentifier, requiredNames, withAssignments } from './variables';

const IS_UNIX = process.platform !== 'win32';
/** What `untilSuccess` prints before a status. */
export const FAILED_TRY = 'operator-terminal-try:';

/** The user's shell, and all that it is to set after its start-up files. */
export interface CommandShell {
  launch: Launch;
  lateChanges?: LateChange[];
  assignments: Assignment[];
}

/** What our own code says about a run, in an escape sequence among the run's output. */
export type Report =
  /** The start-up files are done. Processes from `firstPid` on are the command's. `unset` are missing variables. */
  { kind: 'reached'; firstPid: number; shellPid: number; unset: string[] } | { kind: 'exited'; status: number };

/** `fields` is what follows `OSC 633;P;Run=`. Output could print anything there, so it must begin with the run's token. */
export function parseReport(fields: string, token: string): Report | undefined {
  const [given, kind, first, second, names = ''] = fields.split(';');
  if (given !== token) return undefined;
  if (kind === 'exited') return { kind, status: Number(first) };
  return { kind: 'reached', firstPid: Number(first), shellPid: Number(second), unset: names.match(/\w+/g) ?? [] };
}

/** Goes back to the entry's directory, which a start-up file may have left. */
const ENTER: Record<ScriptedShell, (word: string) => string> = {
  bash: (word) => `[[ . -ef ${word} ]] || builtin cd ${word} || builtin exit`,
  zsh: (word) => `[[ . -ef ${word} ]] || builtin cd ${word} || builtin exit`,
  sh: (word) => `[ . -ef ${word} ] || command cd ${word} || exit`,
  fish: (word) => `test "$PWD" = ${word}; or builtin cd ${word}; or exit`,
  powershell: (word) => `try { Set-Location -LiteralPath ${word} -ErrorAction Stop } catch { exit 1 }`,
};

/** Prompt hooks load direnv and its kind. What they print is meant for a prompt, and an error in one ends only that one. */
const HOOKS: Record<ScriptedShell, string> = {
  // A hook or an EXIT trap may write the history, which bash does not read when it is given a command. A DEBUG trap
  // would show the values of the entry's variables, and some are set by a hook.
  bash: `builtin history -c; builtin history -r 2>/dev/null
  for __operator_terminal_hook in "\${PROMPT_COMMAND[@]-}"; do
    builtin eval "$__operator_terminal_hook" >/dev/null
  done; trap - DEBUG`,
  zsh: `for __operator_terminal_hook in precmd \${precmd_functions[@]-}; do
    (( \${+functions[$__operator_terminal_hook]} )) && builtin eval '"$__operator_terminal_hook"' >/dev/null
  done`,
  fish: 'function fish_greeting; end; emit fish_prompt',
  powershell: 'try { $null = prompt } catch { }',
  sh: '',
};

/**
 * Without job control, Ctrl-Z cannot let the rest of a line go ahead. The shell then shares the program's signals. Ctrl-C
 * and Stop's SIGURG make it abandon that rest once the program has exited, and it outlives a script's `kill 0`.
 */
const RUN: Record<ScriptedShell, (word: string) => string> = {
  // An interactive bash runs such a trap only in a background subshell, which by default has no aliases or input.
  bash: (word) => `set +m; trap : INT; (
    trap : INT TERM
    (trap 'builtin exit' INT QUIT URG; trap : TERM; shopt -s expand_aliases; eval ${word}) <&0 &
    while builtin wait $!; set -- $?; builtin kill -0 $! 2>/dev/null; do :; done
    builtin exit $1
  )`,
  zsh: (word) => `unsetopt monitor hup; trap 'builtin exit' INT URG; eval ${word}`,
  fish: (word) => `status job-control none
    function __operator_terminal_interrupt -s INT -s URG; exit 130; end
    function __operator_terminal_terminate -s TERM; end
    eval ${word}`,
  // After a syntax error outside a subshell, dash would show a prompt.
  sh: (word) => `set +m; trap : INT TERM; (trap exit INT URG; trap : TERM; eval ${word})`,
  powershell: (word) => `$global:LASTEXITCODE = 0; $__succeeded = $false
    try { Invoke-Expression ('' + ${word} + [char]10 + '$__succeeded = $?') }
    catch { Write-Error -ErrorRecord $_ -ErrorAction Continue }
    if ($__succeeded) { exit 0 } elseif ($LASTEXITCODE) { exit $LASTEXITCODE } else { exit 1 }`,
};

/** How to start the shell so that it runs `command` after its start-up files, and exits with that command's status. */
export function commandLaunch(given: CommandShell, command: string, token: string): Launch {
  const { launch, lateChanges = [], assignments } = given;
  const { shell, args } = launch;
  const kind = shellKindOf(shell);
  if (kind === undefined || kind === 'cmd') {
    const env = withAssignments(launch.env, assignments);
    if (kind === 'cmd') return { ...launch, env, verbatim: `/s /c "${asTypedLine(shell, command)}"` };
    return { ...launch, env, args: [...args, '-i', '-c', command] };
  }
  const late = kind === 'sh' ? { env: launch.env, code: '' } : planAfterStartup(kind, launch.env, lateChanges);
  const report = `/bin/sh -c ${quoteForShell(shell, reportReached(token, requiredNames(assignments)))}`;
  const run = RUN[kind](quoteForCode(kind, command.replaceAll('\r\n', '\n')));
  // A start-up file's `set -e` is not meant for our code.
  const tolerate = kind !== 'fish' && kind !== 'powershell' && 'set +e';
  const enter = ENTER[kind](quoteForShell(shell, launch.directory));
  const lines = [tolerate, enter, late.code, HOOKS[kind], IS_UNIX && report];
  const carried = carry(kind, [...lines, assignmentCode(kind, assignments), run].filter(Boolean).join('\n'));
  const unspellable = Object.entries(withAssignments(launch.env, assignments)).filter(([name]) => !isIdentifier(name));
  return {
    ...launch,
    args: [...args, ...(kind === 'powershell' ? ['-Command'] : ['-i', '-c']), carried.loader],
    env: { ...late.env, ...Object.fromEntries(unspellable), ...carried.env },
  };
}

/**
 * A command that tries `command` until it succeeds, and prints only the status of each failure. A new shell for each try
 * would run the start-up files each time, and leave as many of whatever they start, such as `ssh-agent`.
 */
export function untilSuccess({ shell }: Launch, command: string): string {
  const kind = shellKindOf(shell);
  if (kind === undefined || kind === 'cmd' || kind === 'powershell') return command;
  const attempt = `eval ${quoteForShell(shell, command.replaceAll('\r\n', '\n'))}`;
  return kind === 'fish'
    ? `while true; ${attempt} >/dev/null 2>&1; and exit 0; echo "${FAILED_TRY}$status"; sleep 0.5; or exit; end`
    : `until (${attempt}) >/dev/null 2>&1; do echo "${FAILED_TRY}$?"; sleep 0.5 || exit; done`;
}

/** Whether `commandLaunch` makes the shell report that it has reached the command. */
export function reportsReaching({ shell }: Launch): boolean {
  return IS_UNIX && ![undefined, 'cmd'].includes(shellKindOf(shell));
}

/**
 * Puts a small `sh` at the head of the terminal, which reports the shell's status and then stays. If the shell itself
 * were at the head, its exit would hang up on a child that is still cleaning up.
 *
 * The `sh` also turns Ctrl-Z off, and tags every process of the run with a limit on file locks. Linux does not enforce
 * that limit, and shows it for any process, even a daemon that has overwritten its environment.
 */
export function underLeader(launch: Launch, token: string, tag: number): Launch {
  const script = [
    `trap : INT QUIT TERM`,
    process.platform === 'linux' && `{ ulimit -S -x ${tag} || ulimit -S -w ${tag}; } 2>/dev/null`,
    `PATH=/usr/bin:/bin:$PATH stty susp undef 2>/dev/null`,
    `"$@"`,
    `status=$?`,
    `trap '' INT QUIT TSTP TTOU`,
    `printf '\\033]633;P;Run=${token};exited;%s\\a' $status`,
    `PATH=/usr/bin:/bin:$PATH exec sleep 2147483647`,
  ];
  return throughSh(launch, script.filter(Boolean).join('\n'));
}

/** Has `sh` run a script, in which `"$@"` starts the launch. */
export function throughSh(launch: Launch, script: string): Launch {
  // dash drops a variable whose name it cannot spell, so `env` sets those again.
  const unspellable = Object.entries(launch.env).filter(([name]) => !isIdentifier(name));
  const carriers = unspellable.map(([name, value], index) => [`OPERATOR_TERMINAL_KEPT_${index}`, `${name}=${value}`]);
  const words = carriers.map(([name]) => `"$${name}"`).join(' ');
  const restore = words && `set -- /usr/bin/env ${words} "$@"; unset ${carriers.map(([name]) => name).join(' ')}\n`;
  return {
    ...launch,
    shell: '/bin/sh',
    args: ['-c', restore + script, 'operator-terminal-run', launch.shell, ...launch.args],
    env: { ...launch.env, ...Object.fromEntries(carriers) },
  };
}

/** A script for `sh`. Its own pid is higher than that of any job of the start-up files, and lower than the command's. */
function reportReached(token: string, required: string[]): string {
  const checks = required.map((name) => `[ -n "\${${name}+set}" ] || set -- "$1 ${name}"; `).join('');
  return `${checks}printf '\\033]633;P;Run=${token};reached;%s;%s;%s\\a' $$ $PPID "$1"`;
}
