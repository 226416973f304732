import { basename } from 'node:path';
import { preciseNow } from '../base/time';
import type { TerminalSnapshot } from '../pty/pty';
import { addressesOf, PrintedAddresses } from '../verdict/addresses';
import type { Declaration } from '../project/declaration';
import { stampOf } from '../project/env-file';
import type { Problem, RunProcess } from '../verdict/problem';
import type { NamedProcess } from './info';
import { type Admission, Members } from './members';
import { listenerOn, listeningPorts } from './ports';
import { Watch } from '../verdict/watch';

/** The shell mark that comes between a command line, as it was echoed, and the command's output. */
const OUTPUT_MARK = /\x1b\](?:633|133);C/g;

export interface RunHost {
  handleVerdict(): void;
  /** The run's processes now, or nothing where processes cannot be seen. */
  processes(): Promise<RunProcess[] | undefined>;
}

/** What is known of one command line and its processes: who they are, their ports, and what their output says. */
export class Run {
  readonly startedAt = preciseNow();
  readonly members: Members;
  ports: number[] = [];
  hasStaleEnv = false;
  /** Whether nobody else was seen to listen on `ready.port`, so that a later listener must be the run's doing. */
  wasPortFree = false;
  private readonly watch: Watch;
  private readonly printed = new PrintedAddresses();
  private readonly envStamp: string;
  private hasListened = false;
  private isPortReady = false;
  /** What ends the echo of the command line, which must not be taken for output. */
  private echoEnd: 'mark' | 'lineFeed' | undefined;

  /** `declaration` is the one whose command this is. */
  constructor(
    readonly declaration: Declaration | undefined,
    earlier: TerminalSnapshot | undefined,
    { handleVerdict, processes }: RunHost,
  ) {
    this.members = new Members(earlier?.others);
    this.envStamp = stampOf(declaration?.envFile ?? []);
    const { brokenWhen, fixedWhen, ready } = declaration ?? {};
    this.watch = new Watch({ brokenWhen, fixedWhen, readyText: ready?.text, processes }, handleVerdict);
  }

  get problem(): Problem | undefined {
    return this.watch.verdict.problem;
  }

  get isWatcher(): boolean {
    return this.watch.verdict.isWatcher;
  }

  /** The declaration has a `ready` that has not held yet. */
  get isStarting(): boolean {
    const rule = this.declaration?.ready;
    return rule !== undefined && !(rule.port ? this.isPortReady : this.watch.verdict.hasReadyText);
  }

  /** Whether it has become ready, finishing aside. */
  get hasBeenReady(): boolean {
    return this.declaration?.ready ? !this.isStarting : this.hasListened || this.watch.verdict.hasBuilt;
  }

  /** A run that never held a port may have a container behind it, and then only its output tells the address. */
  get addresses(): string[] {
    return this.hasListened ? addressesOf(this.ports, this.printed.all) : this.printed.all;
  }

  get namedMembers(): NamedProcess[] {
    return this.members.all.map((info) => ({ pid: info.pid, program: basename(info.readArguments()[0]) }));
  }

  /** The output up to there, in the next piece or pieces, is the echo of the command line. */
  skipEchoUntil(end: 'mark' | 'lineFeed'): void {
    this.echoEnd = end;
  }

  write(output: string): void {
    let start = 0;
    if (this.echoEnd === 'mark') start = [...output.matchAll(OUTPUT_MARK)].at(-1)?.index ?? 0;
    if (this.echoEnd === 'lineFeed') start = output.indexOf('\n');
    if (start < 0) return;
    this.echoEnd = undefined;
    this.watch.write(output.slice(start));
    this.printed.write(output.slice(start));
  }

  /** `snapshot` is missing where processes cannot be seen. */
  async observe(
    snapshot: TerminalSnapshot | undefined,
    admission: Admission,
    hasReplacedShell: boolean,
  ): Promise<void> {
    if (snapshot) this.members.update(snapshot, admission);
    if (snapshot && hasReplacedShell) this.members.all = [snapshot.shell, ...snapshot.others];
    const pids = this.members.all.map(({ pid }) => pid);
    this.ports = pids.length > 0 ? await listeningPorts(pids).catch(() => this.ports) : [];
    this.hasListened ||= this.ports.length > 0;
    this.hasStaleEnv = stampOf(this.declaration?.envFile ?? []) !== this.envStamp;
    const port = this.declaration?.ready?.port;
    if (port && !this.isPortReady) this.isPortReady = this.ports.includes(port) || (await this.isPublished(port));
  }

  dispose(): void {
    this.watch.dispose();
  }

  /** A port that a container publishes is held by no process of the run. */
  private async isPublished(port: number): Promise<boolean> {
    try {
      const isListenedOn = (await listenerOn(port)) !== undefined;
      this.wasPortFree ||= !isListenedOn;
      return this.wasPortFree && isListenedOn;
    } catch {
      return false;
    }
  }
}
