import { type ChildProcess, spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { type ShellProcess, system } from './shell-process';
import { toolEnvironment } from './tools';
import { WATCHDOG_SCRIPT } from './watchdog-script';

/**
 * Ends our shells if this process is killed outright. Closing the terminals would not be enough:
 * node-pty's descriptors leak into every child that any extension spawns, and keep them open.
 */
class Watchdog {
  private child: ChildProcess | undefined;
  /** Each watched shell, with the group last seen in its foreground. */
  private readonly foregrounds = new Map<ShellProcess, number>();

  /** Starts the script unless it is running. Call this before opening a terminal, so that it does not inherit that. */
  start(): void {
    if (this.child) return;
    const args = ['-c', WATCHDOG_SCRIPT, 'operator-terminal-watchdog', system.source.psProgram ?? ''];
    const child = spawn('/bin/sh', args, {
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
    // If an earlier script was killed, this one takes over its shells.
    for (const shell of this.foregrounds.keys()) this.report(shell);
  }

  watch(shell: ShellProcess): void {
    if (shell.pid <= 1) return;
    this.foregrounds.set(shell, shell.pid);
    this.report(shell);
  }

  /** If our death closes the terminal, the kernel forgets its foreground before the script can look. */
  noteForeground(shell: ShellProcess, group: number): void {
    if (!this.foregrounds.has(shell) || this.foregrounds.get(shell) === group) return;
    this.foregrounds.set(shell, group);
    this.report(shell);
  }

  /** Tells the script how a watched shell stands. Call this when it has exited but its job may live on. */
  report(shell: ShellProcess): void {
    const group = this.foregrounds.get(shell);
    if (group) this.send(`${shell.pid} ${shell.hasExited ? 'exited' : 'live'} ${group}`);
  }

  release(shell: ShellProcess): void {
    if (this.foregrounds.delete(shell)) this.send(`${shell.pid} released`);
    this.stopIfIdle();
  }

  stopIfIdle(): void {
    if (this.foregrounds.size > 0) return;
    this.child?.stdin?.end();
    this.child = undefined;
  }

  private send(line: string): void {
    this.child?.stdin?.write(`${line}\n`);
  }
}

export const watchdog = new Watchdog();
