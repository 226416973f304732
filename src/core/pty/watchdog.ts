import { type ChildProcess, spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { isDeepStrictEqual } from 'node:util';
import type { Identity } from './process-table';
import { system } from './shell-process';
import { toolEnvironment } from './tools';

/** Terminals that open or close within this time share one new watchdog. */
const RENEW_MS = 250;
/** The watchdog inherits the terminals as its descriptors from this one on. */
const FIRST_FD = 3;

/**
 * Each line of input is a terminal's pid and its `WatchedTerminal`, or a pid alone for one that has closed. When the
 * input ends, the script gives the newest line of each terminal to the closer, whose command is its arguments.
 */
const SCRIPT = `trap '' HUP INT TERM
while read -r pid line; do
  [ "$pid" = quit ] && exit
  eval "known=\\\${line_$pid+yes} line_$pid=\\$line"
  [ "$known" ] || pids="$pids $pid"
done
for pid in $pids; do eval "line=\\$line_$pid"; printf '%s\\n' "$line"; done | "$@"`;

/** What the closer is told of a terminal. */
export interface WatchedTerminal<Plan> {
  pid: number;
  /** The terminal's master side, unless it opened too recently for the watchdog to have it. */
  fd?: number;
  /** The processes of the job that was last seen in the foreground. The shell may be gone by the time the closer looks. */
  job?: Identity[];
  /** The hang-up has begun, so the shell may have taken the terminal back from that job. */
  isEnding?: boolean;
  plan?: Plan;
}

/**
 * A small `sh` that holds our terminals open, and starts the closer once this process has gone. If nobody held them,
 * the kernel would hang up on every program at that moment, and none could be stopped properly. A descriptor can only be
 * inherited, so a new watchdog replaces the old one when terminals have opened or closed.
 */
class Watchdog {
  private readonly terminals = new Map<number, { master?: number; facts: WatchedTerminal<object> }>();
  private child: ChildProcess | undefined;
  private timer: NodeJS.Timeout | undefined;
  private closer = '';

  watch(pid: number, master: number, closer: string): void {
    this.closer = closer;
    this.terminals.set(pid, { master, facts: { pid } });
    if (!this.child) return this.renew();
    this.report(pid);
    this.renewSoon();
  }

  note(pid: number, changes: Pick<WatchedTerminal<object>, 'job' | 'isEnding' | 'plan'>): void {
    const terminal = this.terminals.get(pid);
    const facts = terminal && { ...terminal.facts, ...changes };
    if (!facts || isDeepStrictEqual(facts, terminal.facts)) return;
    terminal.facts = facts;
    this.report(pid);
  }

  /** Call this or `release` before a terminal's descriptor is closed, since its number may then go to another file. */
  dropTerminal(pid: number): void {
    const terminal = this.terminals.get(pid);
    if (!terminal) return;
    terminal.master = undefined;
    this.note(pid, { plan: undefined });
    this.renewSoon();
  }

  release(pid: number): void {
    if (!this.terminals.delete(pid)) return;
    this.child?.stdin?.write(`${pid}\n`);
    if (this.terminals.size > 0) this.renewSoon();
    else this.renew();
  }

  /** Starts the closer now, for a process that is about to exit. Resolves with whether there is one. */
  async handOver(): Promise<boolean> {
    if (this.timer || !this.child) this.renew();
    const input = this.child?.stdin as Socket | null | undefined;
    this.child = undefined;
    this.terminals.clear();
    if (input) await new Promise((resolve) => input.ref().on('close', resolve).end());
    return Boolean(input);
  }

  private renewSoon(): void {
    this.timer ??= setTimeout(() => this.renew(), RENEW_MS).unref();
  }

  private renew(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    const child = this.terminals.size > 0 ? this.start() : undefined;
    // With no descriptor or process to spare, the old watchdog stays on.
    if (child && !child.pid) return this.renewSoon();
    const old = this.child;
    this.child = child;
    let fd = FIRST_FD;
    // One write for all, since each wakes the watchdog.
    child?.stdin?.cork();
    for (const [pid, { master, facts }] of this.terminals) {
      facts.fd = master === undefined ? undefined : fd++;
      this.report(pid);
    }
    child?.stdin?.uncork();
    // The old watchdog stays on until all of that has been written, in case this process dies meanwhile.
    const dismissOld = (): void => void old?.stdin?.end('quit\n');
    if (child?.stdin) child.stdin.write('', dismissOld);
    else dismissOld();
  }

  private start(): ChildProcess {
    const closer = [process.execPath, this.closer, system.source.psProgram ?? ''];
    const child = spawn('/bin/sh', ['-c', SCRIPT, 'operator-terminal-watchdog', ...closer], {
      stdio: ['pipe', 'ignore', 'ignore', ...[...this.terminals.values()].flatMap(({ master }) => master ?? [])],
      env: { ...toolEnvironment(), ELECTRON_RUN_AS_NODE: '1' },
      cwd: '/',
      detached: true,
    });
    const replace = (): void => {
      if (this.child !== child) return;
      this.child = undefined;
      this.renewSoon();
    };
    child.on('error', replace).on('exit', replace).unref();
    (child.stdin as Socket | null)?.on('error', replace).unref();
    return child;
  }

  private report(pid: number): void {
    this.child?.stdin?.write(`${pid} ${JSON.stringify(this.terminals.get(pid)?.facts)}\n`);
  }
}

export const watchdog = new Watchdog();
