// Finds the process that is left waiting for changes after its program has died.

import { basename, extname } from 'node:path';
import type { RunProcess } from './problem';
import { BUILDER, HELPER, INTERPRETER, LAUNCHER, PYTHON, RELAY, saysItWatches, SHELL, TEST_RUNNER } from './programs';
import type { Trace } from './traces';

/** What a parent might say when its program has died, if it is not getting on with something else. */
const PARENT_WORDS = /wait|watch|chang|exit|crash|died|status|code/i;

export interface Death {
  trace: Trace;
  /** The lines that came just after the trace. */
  after: string[];
  /** The processes that ended at about that time. One that dies at once is often never seen. */
  ended: RunProcess[];
  /** The processes that waited after the last crash. */
  earlier: RunProcess[];
}

/** The live processes that may have run the dead program, and run nothing now. */
export function waitersAfter({ trace, after, ended, earlier }: Death, live: RunProcess[]): RunProcess[] {
  const idle = live.filter((process) => isIdle(process, live) && canWait(process.commandLine));
  const parents = ended.filter(isProgram).map((process) => liveAncestor(process, ended));
  const known = idle.filter(({ pid }) => parents.includes(pid) || earlier.some((other) => other.pid === pid));
  if (known.length > 0 || live.some(isRelay)) return known;

  const programs = live.filter((process) => isProgram(process) && !BUILDER.test(process.commandLine));
  const named = idle.filter((process) => programs.includes(process) && saysItWatches(process.commandLine));
  if (named.length > 0) return named;
  // Otherwise the parent is known only if the run has no other program, and nothing else explains the trace.
  const [only] = programs;
  if (programs.length !== 1 || !idle.includes(only) || parents.length > 0) return [];
  const mayBeItsOwn = trace.pythonScript !== undefined && PYTHON.test(only.commandLine);
  return mayBeItsOwn || !after.every((line) => PARENT_WORDS.test(line)) ? [] : [only];
}

/** Whether the program that printed the trace may still run, having caught the exception. */
export function hasSurvived({ pythonScript }: Trace, live: RunProcess[]): boolean {
  const stem = (path: string): string => basename(path, extname(path));
  return live.some(({ commandLine }) => {
    if (pythonScript === undefined || !PYTHON.test(commandLine)) return false;
    const script = commandLine
      .replace(PYTHON, '')
      .split(' ')
      .find((word) => !word.startsWith('-'));
    return stem(script ?? '') === stem(pythonScript);
  });
}

export function isIdle({ pid }: RunProcess, live: RunProcess[]): boolean {
  return !live.some(({ parent, commandLine }) => parent === pid && !HELPER.test(commandLine));
}

/** Whether it does work of its own, unlike a shell or a package manager. */
export function isProgram({ commandLine }: RunProcess): boolean {
  return ![SHELL, LAUNCHER, HELPER].some((pattern) => pattern.test(commandLine));
}

function isRelay({ commandLine }: RunProcess): boolean {
  return RELAY.test(commandLine) && !saysItWatches(commandLine);
}

/** A shell or an interpreter with no script is at a prompt, where the user has seen the trace. */
function canWait(commandLine: string): boolean {
  if (TEST_RUNNER.test(commandLine) || LAUNCHER.test(commandLine)) return false;
  const interpreter = [INTERPRETER, SHELL].find((pattern) => pattern.test(commandLine));
  if (!interpreter) return saysItWatches(commandLine);
  const args = commandLine.replace(interpreter, '');
  return /(?:^| )[^- ]/.test(args) && !/--(?:rcfile|init-file|interactive)|(?:^| )-i(?: |$)/.test(args);
}

/** The pid of the nearest ancestor that is not among those that ended. */
function liveAncestor(process: RunProcess, ended: RunProcess[]): number {
  const others = ended.filter((other) => other !== process);
  const parent = others.find(({ pid }) => pid === process.parent);
  return parent ? liveAncestor(parent, others) : process.parent;
}
