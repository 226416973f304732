import type { Socket } from 'node:net';
import type { IPty } from 'node-pty';
import type { Signal } from '../../api';
import { TerminalError } from '../base/errors';
import type { Size } from '../base/size';
import { CTRL_C } from '../base/keys';
import type { Library } from './load';
import type { Launch, Pty, PtyListener } from './pty';

/**
 * The private parts of node-pty 1.2 that it neither guards nor releases (node-pty issues 887 and 947). Each is
 * optional, so that a version without it only leaks. The windows suite would notice the leak.
 */
interface Agent {
  inSocket?: Socket;
  outSocket?: Socket;
  /** The thread that reads the console's output. */
  _conoutSocketWorker?: { dispose?(): void };
}

type State =
  /** node-pty is still connecting to the console. `size` is one that was asked for meanwhile. */
  | { kind: 'starting'; size?: Size }
  | { kind: 'running' }
  /** The shell has exited, or has been told to. */
  | { kind: 'over' };

/** A shell on ConPTY, which has no signals and no foreground group. Closing the console is its hang-up. */
export class WindowsPty implements Pty {
  /** node-pty queues input itself, and does not say how much. */
  readonly waiting = 0;
  readonly starting: Promise<void>;
  private readonly child: IPty;
  private readonly exited: Promise<void>;
  private state: State = { kind: 'starting' };

  constructor(library: Library, launch: Launch, size: Size, listener: PtyListener) {
    this.child = spawnOnConsole(library, launch, size);
    const agent = (this.child as { _agent?: Agent })._agent;
    // A pipe breaks when the console goes, and an error with no listener would be thrown. The exit follows anyway.
    for (const socket of [agent?.inSocket, agent?.outSocket]) socket?.on('error', () => undefined);

    this.child.onData((data) => listener.handleData(data));
    this.exited = new Promise((resolve) => {
      this.child.onExit(({ exitCode }) => {
        this.state = { kind: 'over' };
        // Not through `kill`, which may end whatever process has by now been given the shell's pid.
        agent?.inSocket?.destroy();
        agent?._conoutSocketWorker?.dispose?.();
        // There is no status if the console went before the shell did.
        listener.handleExit({ exitCode: exitCode ?? 1 });
        resolve();
      });
    });
    // A console always begins by setting its modes, so the first output means that it is connected.
    const connected = new Promise<void>((resolve) => this.child.onData(() => resolve()));
    this.starting = Promise.race([connected, this.exited]).then(() => this.handleStart());
  }

  get pid(): number {
    return this.child.pid;
  }

  write(data: Buffer): void {
    if (this.state.kind !== 'over') this.child.write(data);
  }

  resize(size: Size): void {
    // node-pty would put the call off, and then throw where it cannot be caught if the shell had exited.
    if (this.state.kind === 'starting') this.state.size = size;
    if (this.state.kind !== 'running') return;
    try {
      this.child.resize(size.columns, size.rows);
    } catch {
      // The shell has exited. node-pty reports that only after the last output.
    }
  }

  pause(): void {
    this.child.pause();
  }

  resume(): void {
    this.child.resume();
  }

  clear(): void {
    if (this.state.kind !== 'over') this.child.clear();
  }

  inspect(): Promise<never> {
    return Promise.reject(new Error('Windows does not say which program has the terminal.'));
  }

  currentDirectory(): Promise<undefined> {
    return Promise.resolve(undefined);
  }

  async signal(signal: Signal): Promise<void> {
    if (signal === 'SIGTSTP') throw new TerminalError('BAD_ARGUMENT', 'Windows cannot suspend a job.');
    if (signal === 'SIGINT' || signal === 'SIGQUIT') this.write(Buffer.from(CTRL_C));
    else await this.end(0);
  }

  async end(graceMs: number): Promise<void> {
    if (this.state.kind !== 'over') this.child.kill();
    this.state = { kind: 'over' };
    let timer: NodeJS.Timeout | undefined;
    await Promise.race([this.exited, new Promise((resolve) => (timer = setTimeout(resolve, graceMs)))]);
    clearTimeout(timer);
  }

  private handleStart(): void {
    if (this.state.kind !== 'starting') return;
    const { size } = this.state;
    this.state = { kind: 'running' };
    if (size) this.resize(size);
  }
}

/**
 * Prefers the conpty.dll that ships with node-pty. The system's ConPTY cannot be cleared, and its conhost.exe may
 * stay after the shell exits (node-pty issue 965).
 */
function spawnOnConsole(library: Library, launch: Launch, size: Size): IPty {
  const { shell, directory, env, verbatim } = launch;
  const args = verbatim === undefined ? launch.args : [...launch.args, verbatim].join(' ');
  // The editor's paths have a lower-case drive letter. Tools that compare paths as text expect Windows' upper case.
  const cwd = directory.replace(/^[a-z]:/, (drive) => drive.toUpperCase());
  const options = { cwd, env, cols: size.columns, rows: size.rows };
  try {
    return library.spawn(shell, args, { ...options, useConptyDll: true });
  } catch {
    return library.spawn(shell, args, options);
  }
}
