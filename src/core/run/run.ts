import { basename } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { preciseNow } from '../base/time';
import type { ProcessInfo } from '../pty/process-table';
import { system } from '../pty/shell-process';
import { addressesOf, PrintedAddresses } from '../verdict/addresses';
import type { FailureReport, RunProcess } from '../verdict/problem';
import { type Verdict, Watch, type WatchOptions } from '../verdict/watch';
import type { NamedProcess, RunInfo, RunNotice } from './info';
import { type Members, stillThere } from './members';
import { listeningPorts } from '../pty/ports';
import { isUnderWay, type Machine, type RunState, stateOf } from './state';
import { wakeWith } from './stopper';

/** A detached process whose parent has just stopped gets this long to follow, before the user is told of it. */
const FOLLOW_MS = 500;
/** The option that opens Node's debugger, and the port that it takes unless it is given one. */
const INSPECT = { option: / --inspect(?:-brk|-wait)?(?:=(?:\S*:)?(\d+))?(?= |$)/, port: 9229 };

export interface RunHost {
  handleVerdict(): void;
  /** `kill` is what the notice's offer does. */
  handleNotice(notice: RunNotice, kill?: () => Promise<void>): void;
  /** Takes a process snapshot. Resolves with false where processes cannot be seen. */
  observe(): Promise<boolean>;
}

/** What is known of one command and its processes, in either kind of session: their ports, and what their output says. */
export class Run {
  /** In milliseconds since 1970. Durations go by `ageMs`, which a change of the clock does not affect. */
  readonly startedAt = preciseNow();
  ports: number[] = [];
  readonly watch: Watch;
  private readonly beganAt = performance.now();
  private readonly printed = new PrintedAddresses();
  private hasListened = false;
  private processes = new Map<string, RunProcess>();
  private toldSerial: number | undefined;

  constructor(
    readonly members: Members,
    private readonly host: RunHost,
    rules: Omit<WatchOptions, 'processes'> = {},
  ) {
    const processes = async (): Promise<RunProcess[] | undefined> =>
      (await host.observe()) ? members.withDetached.map(describe) : undefined;
    this.watch = new Watch({ ...rules, processes }, () => this.handleVerdict());
  }

  get ageMs(): number {
    return performance.now() - this.beganAt;
  }

  get verdict(): Verdict {
    return this.watch.verdict;
  }

  /** Its ports, less those of debuggers. */
  get servicePorts(): number[] {
    const asked = [...this.processes.values()].flatMap(({ commandLine }) => {
      const match = INSPECT.option.exec(commandLine);
      return match ? Number(match[1] ?? INSPECT.port) : [];
    });
    return this.ports.filter((port) => !asked.includes(port) && !this.printed.debuggerPorts.includes(port));
  }

  /** Takes the command's output, without the echo of its line. */
  write(output: string): void {
    this.watch.write(output);
    this.printed.write(output);
  }

  /** Call this after each update of `members`. */
  async readPorts(): Promise<void> {
    const all = this.members.withDetached;
    // The image changes with each `exec`, and with it the command line.
    const keyOf = ({ pid, started, image }: ProcessInfo): string => `${pid} ${started} ${image}`;
    const before = this.processes;
    this.processes = new Map(all.map((info) => [keyOf(info), before.get(keyOf(info)) ?? describe(info)]));
    if (all.length !== before.size || all.some((info) => !before.has(keyOf(info)))) {
      this.watch.noteProcesses([...this.processes.values()]);
    }
    this.ports = all.length > 0 ? await listeningPorts(all.map(({ pid }) => pid)).catch(() => this.ports) : [];
    this.hasListened ||= this.servicePorts.length > 0;
  }

  /** What both kinds of session say of a run. */
  infoIn(machine: Machine, status: number | undefined): RunInfo {
    const state = stateOf(machine) ?? 'stopped';
    const isLive = isUnderWay(machine);
    const { problem, revision } = this.verdict;
    const ports = state === 'stopped' ? [] : this.ports;
    return {
      state,
      ports,
      // A run that never held a port may have a container behind it, and then only its output tells the address.
      addresses: this.hasListened
        ? addressesOf(state === 'stopped' ? [] : this.servicePorts, this.printed.all)
        : isLive
          ? this.printed.all
          : [],
      startedAt: this.startedAt,
      status: isLive ? undefined : status,
      hasLeftovers: !isLive && this.members.all.length + ports.length > 0,
      problem: state === 'broken' ? problem : undefined,
      errorsRevision:
        state === 'broken' ? this.startedAt + revision + 1 : state === 'failed' ? this.startedAt : undefined,
    };
  }

  /** The output that says what is wrong. */
  reportsIn(state: RunState | undefined): FailureReport[] {
    return state === 'broken' ? this.watch.reports() : state === 'failed' ? this.watch.exitReports() : [];
  }

  offerKill(kill: () => Promise<void>): void {
    this.host.handleNotice(
      { kind: 'survivors', startedAt: this.startedAt, survivors: this.members.all.map(nameOf) },
      kill,
    );
  }

  /** For after Stop: offers to end the detached processes that still listen. Resolves with their ports. */
  async offerToEndListeners(ofEarlierRuns: ProcessInfo[] = []): Promise<number[]> {
    const detached = [...ofEarlierRuns, ...this.members.detached];
    if (detached.length === 0) return [];
    await delay(FOLLOW_MS, undefined, { ref: false });
    const left = await stillThere(detached);
    const portsOfEach = await Promise.all(left.map(({ pid }) => listeningPorts([pid])));
    const listeners = left.filter((_, index) => portsOfEach[index].length > 0);
    const ports = [...new Set(portsOfEach.flat())];
    const end = async (): Promise<void> => {
      for (const { pid } of await stillThere(listeners)) wakeWith(pid, 'SIGTERM');
    };
    const notice = {
      kind: 'stillListening',
      startedAt: this.startedAt,
      ports,
      listeners: listeners.map(nameOf),
    } as const;
    if (ports.length > 0) this.host.handleNotice(notice, end);
    return ports;
  }

  dispose(): void {
    this.watch.dispose();
  }

  private handleVerdict(): void {
    const { newProblem } = this.verdict;
    this.host.handleVerdict();
    if (!newProblem || newProblem.serial === this.toldSerial) return;
    this.toldSerial = newProblem.serial;
    this.host.handleNotice({ kind: 'broken', problem: newProblem.problem });
  }
}

function describe(info: ProcessInfo): RunProcess {
  const { pid, parent } = info;
  return { pid, parent, commandLine: info.readArguments().join(' '), directory: system.source.peekDirectory(pid) };
}

function nameOf(info: ProcessInfo): NamedProcess {
  return { pid: info.pid, program: basename(info.readArguments()[0]) };
}
