import { accessSync, constants, existsSync, readFileSync, statSync } from 'node:fs';
import * as path from 'node:path';
import { type IntegratedShell, type LateChange, planAfterStartup } from './after-startup';
import type { Environment } from './environment';
import type { Assignment } from './assignment';
import { carry } from './carrier';
import { shellKindOf } from './kind';
import { assignmentCode } from './variables';

interface IntegrationOptions {
  shell: string;
  args: string[];
  env: Environment;
  /** The absolute path of the `shell` directory. */
  scripts: string;
  /** Lets the editor tell the shell's own reports of a command line from a program's output. */
  nonce: string;
  lateChanges?: LateChange[];
  /** An entry's variables, which win over the start-up files. */
  assignments?: Assignment[];
}

/** Gives the variables that make a shell load our script, or undefined where that would change how it starts. */
type Loader = (options: IntegrationOptions) => Environment | undefined;

const LOADERS: Record<IntegratedShell, Loader> = {
  bash: loadBash,
  zsh: loadZsh,
  fish: loadFish,
  powershell: loadPowerShell,
};

/**
 * No variable names a start-up file for PowerShell, so it alone gets arguments. They run after the user's profiles.
 * The script is read as text because Windows PowerShell's default execution policy refuses every script file.
 */
const POWERSHELL_ARGS = [
  '-NoExit',
  '-Command',
  'Get-Content -Raw -LiteralPath $env:OPERATOR_TERMINAL_POWERSHELL_SCRIPT | Invoke-Expression',
];

/** The options of PowerShell that leave it an ordinary interactive shell, without and with a value. */
const POWERSHELL_SWITCH = /^--?(?:nologo|nol|noprofile|nop|noprofileloadtime|login|l|interactive|i|mta|sta)$/i;
const POWERSHELL_OPTION = /^--?(?:executionpolicy|ep|ex|workingdirectory|wd|settingsfile)$/i;

/** Only known arguments are accepted: with another, our script might never run, and so never remove our variables. */
const LOGIN_OR_INTERACTIVE = /^(?:-[il]+|--login)$/;

/** Several times the size of a static bash with symbols, and still read in milliseconds. */
const MAX_BASH_BYTES = 32 * 1024 * 1024;

/** By a binary's size, change time and path, so that starting many sessions searches it once. */
const filesNamedInBash = new Map<string, string[] | undefined>();

const SYSTEM_ZSHENV = ['/etc/zshenv', '/etc/zsh/zshenv', '/usr/local/etc/zshenv', '/opt/homebrew/etc/zshenv'];

/**
 * The arguments and environment with which `shell` reports its prompts, commands and directory. Each script begins by
 * removing the variables that are added here. Undefined where no script can load safely.
 */
export function integrate(options: IntegrationOptions): { args: string[]; env: Environment } | undefined {
  const { shell, args, scripts, nonce, lateChanges = [], assignments = [] } = options;
  const kind = shellKindOf(shell);
  if (kind === undefined || kind === 'sh' || kind === 'cmd') return undefined;
  // The Unix shells that run on Windows, such as Git Bash, have paths of their own kind.
  if (process.platform === 'win32' && kind !== 'powershell') return undefined;
  let loading: Environment | undefined;
  try {
    loading = LOADERS[kind](options);
  } catch {
    // A script or the shell itself cannot be read.
  }
  if (!loading) return undefined;
  const { env, code } = planAfterStartup(kind, options.env, lateChanges);
  const carried = assignments.length > 0 ? carry(kind, assignmentCode(kind, assignments)) : undefined;
  return {
    args: kind === 'powershell' ? [...args, ...POWERSHELL_ARGS] : args,
    env: {
      ...env,
      ...loading,
      ...carried?.env,
      OPERATOR_TERMINAL_SCRIPTS: scripts,
      OPERATOR_TERMINAL_NONCE: nonce,
      OPERATOR_TERMINAL_AFTER_STARTUP: carried ? `${code}\n${carried.loader}` : code,
    },
  };
}

/**
 * The only variable that names a start-up file for an interactive bash is ENV, and only in POSIX mode, where it is
 * read instead of all the others. So the script leaves that mode and reads the files that bash would have.
 */
function loadBash({ shell, args, env, scripts }: IntegrationOptions): Environment | undefined {
  const userFile = bashUserFile(args);
  if (userFile === undefined || !survivesPosixMode(env)) return undefined;
  const build = inspectBash(shell);
  if (!build) return undefined;
  requireReadable(scripts, 'bash/startup.bash', 'bash/marks.bash', 'bash/before-command.bash');
  return {
    ...saved(env, 'ENV'),
    POSIXLY_CORRECT: 'y',
    // bash expands ENV, so a path with `$` or a backquote in it has to come from another variable.
    ENV: '${OPERATOR_TERMINAL_SCRIPTS}/bash/startup.bash',
    OPERATOR_TERMINAL_SYSTEM_RC: build.systemRc ?? '',
    OPERATOR_TERMINAL_SYSTEM_PROFILE: build.systemProfile,
    OPERATOR_TERMINAL_USER_FILE: userFile,
    // For `exec zsh`.
    OPERATOR_TERMINAL_ZSH_LOADS: canLoadZsh(scripts) ? 'yes' : '',
  };
}

/** The user's start-up file that bash reads with these arguments: empty for none, and undefined if we cannot tell. */
function bashUserFile(args: string[]): string | undefined {
  let isLogin = false;
  let readsProfile = true;
  let readsRc = true;
  let rc = '~/.bashrc';
  for (let index = 0; index < args.length; index++) {
    const arg = args[index];
    if (LOGIN_OR_INTERACTIVE.test(arg)) isLogin ||= arg.includes('l');
    else if (arg === '--noprofile') readsProfile = false;
    else if (arg === '--norc') readsRc = false;
    else if (arg === '--rcfile' || arg === '--init-file') rc = args[++index];
    else if (arg !== '--noediting') return undefined;
  }
  // The script can expand `~/`, but not `~name/`.
  if (!rc || /^~(?!\/)/.test(rc)) return undefined;
  if (isLogin) return readsProfile ? '~/.bash_profile' : '';
  return readsRc ? rc : '';
}

/** Whether bash can start in POSIX mode and leave it again without a trace. */
function survivesPosixMode(env: Environment): boolean {
  if ('POSIXLY_CORRECT' in env || 'POSIX_PEDANTIC' in env) return false;
  const inheritedOptions = `${env.SHELLOPTS ?? ''}:${env.BASHOPTS ?? ''}`;
  if (/posix|privileged|allexport|errexit|xtrace|verbose/.test(inheritedOptions)) return false;
  // POSIX mode refuses to import a function whose name is not an identifier.
  return Object.keys(env).every((name) => !name.startsWith('BASH_FUNC_') || /^\w+(?:%%|\(\))$/.test(name));
}

/**
 * Which system-wide files a bash reads is fixed when it is compiled, and it has no way to say: Debian's reads
 * /etc/bash.bashrc, while conda's on the same machine does not. The names are in the binary, and so is its version.
 */
function inspectBash(shell: string): { systemRc?: string; systemProfile: string } | undefined {
  const { size, ctimeMs } = statSync(shell);
  if (size > MAX_BASH_BYTES) return undefined;
  const key = `${size} ${ctimeMs} ${shell}`;
  if (!filesNamedInBash.has(key)) filesNamedInBash.set(key, readFilesNamedInBash(shell));
  const files = filesNamedInBash.get(key)?.filter((file) => existsSync(file));
  if (!files) return undefined;
  return {
    systemRc: files.find((file) => file.endsWith('bashrc')),
    systemProfile: files.find((file) => file.endsWith('profile')) ?? '/etc/profile',
  };
}

/** Undefined for a bash that is too old, and for a file that is not bash. */
function readFilesNamedInBash(shell: string): string[] | undefined {
  const binary = readFileSync(shell, 'latin1');
  const version = /@\(#\)Bash version (\d+)\.(\d+)/.exec(binary);
  // PS0 came with 4.4. A wrapper script has no version, and must not be run in POSIX mode itself.
  if (!version || Number(version[1]) * 100 + Number(version[2]) < 404) return undefined;
  // Copies, because a match would keep the whole binary in memory.
  return structuredClone([...(binary.match(/(?<=\0)\/[!-~]*(?:bashrc|\/profile)(?=\0)/g) ?? [])]);
}

/** zsh looks at ZDOTDIR anew for each file, so once our .zshenv has put it back, zsh reads the rest by itself. */
function loadZsh({ args, env, scripts }: IntegrationOptions): Environment | undefined {
  if (!args.every((arg) => LOGIN_OR_INTERACTIVE.test(arg) || arg === '--interactive')) return undefined;
  if (!canLoadZsh(scripts)) return undefined;
  requireReadable(scripts, 'zsh/.zshenv', 'zsh/marks.zsh');
  return { ...saved(env, 'ZDOTDIR'), ZDOTDIR: path.join(scripts, 'zsh') };
}

function canLoadZsh(scripts: string): boolean {
  // The system's zshenv runs before ours. It would be misled by our ZDOTDIR, or replace it and leave the nonce behind.
  const systemFiles = SYSTEM_ZSHENV.filter((file) => existsSync(file));
  if (systemFiles.some((file) => /^[^#\n]*ZDOTDIR/m.test(readFileSync(file, 'utf8')))) return false;
  // zsh 5.9 takes this byte in ZDOTDIR for its own escape character, and would then read no start-up file at all.
  return !Buffer.from(scripts).includes(0x83);
}

/** fish finds vendors' scripts in the `fish` directory under each of XDG_DATA_DIRS. */
function loadFish({ args, env, scripts }: IntegrationOptions): Environment | undefined {
  const others = args.filter((arg) => !LOGIN_OR_INTERACTIVE.test(arg));
  if (!others.every((arg) => ['--interactive', '--private', '-P'].includes(arg))) return undefined;
  if (scripts.includes(':')) return undefined;
  requireReadable(scripts, 'fish/vendor_conf.d/operator-terminal.fish', 'fish/early.fish', 'fish/marks.fish');
  return {
    ...saved(env, 'XDG_DATA_DIRS'),
    XDG_DATA_DIRS: env.XDG_DATA_DIRS === undefined ? scripts : `${scripts}:${env.XDG_DATA_DIRS}`,
  };
}

function loadPowerShell({ args, scripts }: IntegrationOptions): Environment | undefined {
  for (let index = 0; index < args.length; index++) {
    if (POWERSHELL_OPTION.test(args[index]) && index + 1 < args.length) index++;
    else if (!POWERSHELL_SWITCH.test(args[index])) return undefined;
  }
  requireReadable(scripts, 'powershell/marks.ps1');
  return { OPERATOR_TERMINAL_POWERSHELL_SCRIPT: path.join(scripts, 'powershell', 'marks.ps1') };
}

/** Keeps a variable's value for the script to put back. Unset and empty are different things to a shell. */
function saved(env: Environment, name: string): Environment {
  return name in env ? { [`OPERATOR_TERMINAL_SAVED_${name}`]: env[name] } : {};
}

function requireReadable(directory: string, ...files: string[]): void {
  for (const file of files) accessSync(path.join(directory, file), constants.R_OK);
}
