import { closeSync, constants, openSync, readSync, writeSync } from 'node:fs';
import type { SocketConstructorOpts } from 'node:net';
import { StringDecoder } from 'node:string_decoder';
import { ReadStream } from 'node:tty';
import type { Signal } from '../../api';
import { errnoOf, TerminalError } from '../base/errors';
import type { Size } from '../base/size';
import { HangUp } from './hang-up';
import { InputQueue } from './input';
import { findJobs } from './jobs';
import type { Native } from './load';
import { readModes } from './modes';
import { type Family, identitiesOf } from './process-table';
import type { Exit, Launch, Processes, Pty, PtyListener, TerminalSnapshot } from './pty';
import { lookUpFailed, ShellProcess } from './shell-process';
import { sendSignal } from './signals';
import { watchdog } from './watchdog';

/** Bounds the read at the exit, when a background job goes on writing. No kernel buffers this much. */
const MAX_DRAIN = 1024 * 1024;
/** As a user or group id, this tells node-pty to leave ours as it is. */
const UNCHANGED = -1;
/** Every read is decoded before the next, so all terminals can share it. */
const readBuffer = Buffer.allocUnsafe(64 * 1024);

/** Drives node-pty's native binding directly, with both ends of the terminal in our hands. */
export class UnixPty implements Pty {
  readonly pid: number;
  private readonly shell: ShellProcess;
  /** The shell and its arguments. */
  private readonly launched: string[];
  private readonly master: number;
  /** Held open so that the kernel keeps the last output when the shell closes its own side. */
  private slave: number | undefined;
  private readonly stream: ReadStream;
  private readonly decoder = new StringDecoder('utf8');
  private readonly input: InputQueue;
  private ending: HangUp | undefined;

  constructor(
    private readonly native: Native,
    helperPath: string,
    launch: Launch,
    size: Size,
    private readonly listener: PtyListener,
  ) {
    const { shell, args, directory } = launch;
    const env = Object.entries({ ...launch.env, PWD: directory }).map(([name, value]) => `${name}=${value}`);
    let onExit = (code: number, signal: number): void =>
      this.handleExit(signal ? { exitCode: 128 + signal, signal } : { exitCode: code });

    let child: ReturnType<Native['fork']> | undefined;
    try {
      const [uid, gid, isUtf8] = [UNCHANGED, UNCHANGED, true];
      const handleExit = (code: number, signal: number): void => onExit(code, signal);
      child = native.fork(
        shell,
        args,
        env,
        directory,
        size.columns,
        size.rows,
        uid,
        gid,
        isUtf8,
        helperPath,
        handleExit,
      );
      this.slave = openSync(child.pty, constants.O_RDWR | constants.O_NOCTTY | constants.O_NONBLOCK);
    } catch (error) {
      onExit = (): void => undefined;
      if (child) sendSignal({ pid: child.pid }, 'SIGKILL');
      if (child) closeSync(child.fd);
      throw error;
    }
    this.pid = child.pid;
    this.master = child.fd;
    this.shell = new ShellProcess(this.pid, ({ foreground, table }) => {
      // A shell that has been hung up on takes the terminal back as it exits, but its job may still be there.
      if (this.ending && foreground === this.pid) return;
      watchdog.note(this.pid, { job: identitiesOf(table.membersOf(foreground)) });
    });
    this.launched = [shell, ...args];
    watchdog.watch(this.pid, this.master, launch.closer);
    // The first process snapshot notes the shell's start time. If it fails, the next one does.
    this.shell.look().catch(() => undefined);

    const slavePath = child.pty;
    this.input = new InputQueue({
      write: (data) => this.writeNow(data),
      takeUnread: () => this.takeUnreadInput(),
      readModes: () => readModes(slavePath),
    });
    // With `onread` the stream buffers nothing, so whatever is unread at the exit is still in the kernel.
    const onread = { buffer: readBuffer, callback: (length: number) => this.deliver(readBuffer.subarray(0, length)) };
    this.stream = new ReadStream(this.master, { onread } as SocketConstructorOpts);
    // macOS revokes the terminal as the shell exits. The exit itself is reported by node-pty.
    this.stream.on('error', () => watchdog.dropTerminal(this.pid)).resume();
  }

  get waiting(): number {
    return this.input.waiting;
  }

  /** Once the stream has closed the descriptor, its number may belong to another terminal. */
  private get isOpen(): boolean {
    return !this.stream.destroyed;
  }

  write(data: Buffer): void {
    if (this.isOpen) this.input.push(data);
  }

  resize({ columns, rows }: Size): void {
    if (!this.isOpen) return;
    try {
      this.native.resize(this.master, columns, rows, 0, 0);
    } catch {
      // The copy of node-pty in older editors takes no size in pixels.
      this.native.resize(this.master, columns, rows);
    }
  }

  pause(): void {
    if (this.isOpen) this.stream.pause();
  }

  resume(): void {
    if (this.isOpen) this.stream.resume();
  }

  clear(): void {
    // A Unix terminal keeps no screen of its own.
  }

  async inspect(findsOrphans = false): Promise<Processes> {
    try {
      const sighting = await this.shell.look(findsOrphans ? { pids: [] } : 'around');
      return sighting ? findJobs(sighting, this.shell.source, this.launched) : { otherJobs: [], image: '' };
    } catch (error) {
      throw lookUpFailed(error);
    }
  }

  listProcesses(family?: Family): Promise<TerminalSnapshot | undefined> {
    return this.shell.snapshot(family);
  }

  leavePlan(plan: object | undefined): void {
    watchdog.note(this.pid, { plan });
  }

  async currentDirectory(): Promise<string | undefined> {
    const sighting = await this.shell.look().catch(() => undefined);
    if (!sighting || sighting.shell.isFork) return undefined;
    return this.shell.source.readDirectory(this.pid).catch(() => undefined);
  }

  async signal(signal: Signal): Promise<void> {
    const sighting = await this.shell.look().catch((error) => Promise.reject(lookUpFailed(error)));
    if (!sighting) return;
    const { shell, foreground, table } = sighting;
    // Just after the fork the shell has no group of its own yet.
    const outcome = sendSignal(shell.group === this.pid ? { group: foreground } : { pid: this.pid }, signal);
    // macOS also forbids signalling a group of zombies, which the table does not list.
    if (outcome === 'forbidden' && table.membersOf(foreground).length > 0) {
      throw new TerminalError(
        'BAD_ARGUMENT',
        'The job runs as another user, so {0} could not be sent to it. Press Ctrl-C in its tab, or use sudo kill.',
        signal,
      );
    }
  }

  async end(graceMs: number): Promise<void> {
    if (this.shell.hasExited && !this.ending) return;
    this.input.clear();
    // This leaves a descriptor to look up the job with, even if the process has run out of them.
    this.closeSlave();
    watchdog.note(this.pid, { isEnding: true });
    this.ending ??= new HangUp(this.shell);
    this.ending.killAfter(graceMs);
    await this.ending.done;
    watchdog.release(this.pid);
    // After `exec sudo`, say, the shell is not ours to signal. Closing the terminal makes the kernel hang up on it.
    this.stream.destroy();
  }

  private writeNow(data: Buffer): number {
    try {
      return this.isOpen ? writeSync(this.master, data) : data.length;
    } catch (error) {
      // Any other error means that the terminal is gone, and so is the input's reader.
      return errnoOf(error) === 'EAGAIN' ? 0 : data.length;
    }
  }

  /**
   * Taking input back needs several reads. A shell that read in between would get pieces of different lines, and run
   * them as one, so it is stopped meanwhile. A job cannot be, because its shell would take that for Ctrl-Z.
   */
  private takeUnreadInput(): Buffer {
    if (this.slave === undefined) return Buffer.alloc(0);
    sendSignal({ pid: this.pid }, 'SIGSTOP');
    const unread = drain(this.slave);
    sendSignal({ pid: this.pid }, 'SIGCONT');
    return unread;
  }

  private closeSlave(): void {
    if (this.slave !== undefined) closeSync(this.slave);
    this.slave = undefined;
  }

  private deliver(bytes: Buffer): void {
    const data = this.decoder.write(bytes);
    this.input.retryNow();
    if (data) this.listener.handleData(data);
  }

  private handleExit(exit: Exit): void {
    this.shell.hasExited = true;
    this.input.clear();
    const rest = this.decoder.end(this.isOpen ? drain(this.master) : undefined);
    // A job that outlasts the shell stays watched until its grace is over.
    if (this.ending) watchdog.dropTerminal(this.pid);
    else watchdog.release(this.pid);
    this.stream.destroy();
    this.closeSlave();
    this.ending?.handleShellExit();
    if (rest) this.listener.handleData(rest);
    this.listener.handleExit(exit);
  }
}

/** Reads what a non-blocking descriptor has ready. */
function drain(fd: number): Buffer {
  const chunks: Buffer[] = [];
  const chunk = Buffer.allocUnsafe(4096);
  try {
    // An end-of-file key reads as nothing, with more behind it, so count each read as at least a line.
    for (let total = 0; total < MAX_DRAIN;) {
      const length = readSync(fd, chunk);
      chunks.push(Buffer.from(chunk.subarray(0, length)));
      total += length || 1024;
    }
  } catch {
    // EAGAIN, or EIO from a terminal that is gone: either way there is no more.
  }
  return Buffer.concat(chunks);
}
