import type { IPty } from 'node-pty';
import type { Signal } from '../../api';
import { TerminalError } from '../base/errors';
import type { Size } from '../base/size';
import type { Library } from './load';
import type { Job, Launch, Pty, PtyListener } from './pty';

/** ConPTY has no signals and no foreground group. Closing the console is its hang-up. */
export class WindowsPty implements Pty {
  /** node-pty queues input itself, and does not say how much. */
  readonly waiting = 0;
  readonly starting: Promise<void>;
  private readonly child: IPty;
  private readonly exited: Promise<void>;
  private isOver = false;

  constructor(library: Library, launch: Launch, size: Size, listener: PtyListener) {
    const { shell, args, directory, env } = launch;
    this.child = library.spawn(shell, args, { cwd: directory, env, cols: size.columns, rows: size.rows });
    this.child.onData((data) => listener.handleData(data));
    // node-pty connects later, and the console always begins by setting its modes.
    this.starting = new Promise((resolve) => {
      this.child.onData(() => resolve());
      this.child.onExit(() => resolve());
    });
    this.exited = new Promise((resolve) => {
      this.child.onExit(({ exitCode }) => {
        this.isOver = true;
        listener.handleExit({ exitCode });
        resolve();
      });
    });
  }

  get pid(): number {
    return this.child.pid;
  }

  write(data: Buffer): void {
    if (!this.isOver) this.child.write(data);
  }

  resize({ columns, rows }: Size): void {
    if (!this.isOver) this.child.resize(columns, rows);
  }

  pause(): void {
    this.child.pause();
  }

  resume(): void {
    this.child.resume();
  }

  clear(): void {
    if (!this.isOver) this.child.clear();
  }

  job(): Promise<Job | undefined> {
    return Promise.resolve(undefined);
  }

  inspect(): Promise<never> {
    return Promise.reject(new Error('Windows does not say which program has the terminal.'));
  }

  currentDirectory(): Promise<undefined> {
    return Promise.resolve(undefined);
  }

  async signal(signal: Signal): Promise<void> {
    if (signal === 'SIGTSTP') throw new TerminalError('BAD_ARGUMENT', 'Windows cannot suspend a job.');
    if (signal === 'SIGINT' || signal === 'SIGQUIT') this.write(Buffer.from('\x03'));
    else await this.end(0);
  }

  async end(graceMs: number): Promise<void> {
    if (!this.isOver) this.child.kill();
    this.isOver = true;
    let timer: NodeJS.Timeout | undefined;
    await Promise.race([this.exited, new Promise((resolve) => (timer = setTimeout(resolve, graceMs)))]);
    clearTimeout(timer);
  }
}
