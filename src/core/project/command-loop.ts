import { setImmediate as nextTurn, setTimeout as delay } from 'node:timers/promises';
import { Mutex } from 'async-mutex';
import { dataOf, type ErrorData, TerminalError } from '../base/errors';
import { isDirectory } from '../base/paths';
import { withAssignments } from '../launch/variables';
import type { RunInfo, Wait } from '../run/info';
import { isListenedOn, listenerOn } from '../pty/ports';
import type { ProcessInfo } from '../pty/process-table';
import { stillThere } from '../run/members';
import { isUnderWay, isUp } from '../run/state';
import { CommandRun, type CommandRunHost, type Setup } from './command-run';
import type { Declaration, StartOptions, StartOutcome, StopOptions, UserShell } from './declaration';
import { missingDirectory } from './entries';
import { assignmentsOf } from './env-file';
import { FileRestarts } from './file-restarts';
import { isEndingElsewhere } from './presence';
import type { Member, Project } from './project';
import { portOf } from './readiness';
import { Retries } from './retries';

/** After waiting for this long, the user is told once. */
const LONG_WAIT_MS = 60_000;
/** No event says that another process's run has gone. */
const ELSEWHERE_POLL_MS = 100;
/** How programs say that their port is taken, with the port somewhere in the same line. */
const PORT_TAKEN = /^(?=.*(?:EADDRINUSE|already in use)).*(?::|port )(\d{2,5})\b/i;

/** Starting a process blocks for milliseconds, so when many runs are due, other work gets a turn between them. */
const spawning = new Mutex();

export interface CommandLoopHost extends CommandRunHost {
  /** A run is about to begin. Resolves once the screen has taken all earlier output. */
  handleBegin(declaration: Declaration, changedFile: string | undefined): Promise<void>;
}

interface Request extends Omit<StartOptions, 'entry' | 'graceMs'> {
  changedFile?: string;
  /** What is left of the last run is stopped only after the sessions that depend on it. */
  inOrder?: boolean;
}

/** The life of a command session: wait for its turn, start, wait for the end, decide, and back off. */
export class CommandLoop {
  /** The last run, which may have ended. */
  run: CommandRun | undefined;
  /** Set from the moment that a run is asked for until it begins. */
  private wait: Wait | undefined;
  /** How the session stands if it was stopped, or could not start, before a run began. */
  private outcome: { state: 'stopped' | 'failed'; error?: ErrorData } | undefined;
  private living = new AbortController();
  private readonly waiters = new Set<() => void>();
  private readonly retries = new Retries();
  private files: FileRestarts | undefined;
  private notes: Pick<RunInfo, 'changedFile' | 'loopingFile' | 'gaveUpAfter'> = {};
  private longWait: NodeJS.Timeout | undefined;
  private reachedAt: number | undefined;
  /** The `ready.port` that a run of this session was seen to open. */
  private ownPort: number | undefined;
  /** The detached processes of the runs before the last, which Stop names too if they listen. */
  private detached: ProcessInfo[] = [];

  constructor(
    private entry: { declaration: Declaration; shell: UserShell },
    public graceMs: number,
    private readonly member: Member,
    private readonly project: Project,
    private readonly host: CommandLoopHost,
  ) {}

  get declaration(): Declaration {
    return this.entry.declaration;
  }

  get info(): RunInfo {
    const { run, wait, outcome, notes } = this;
    const none = { ports: [], addresses: [] };
    if (run && (isUnderWay(run.machine) || !(wait ?? outcome))) return { ...run.info, ...notes };
    return wait ? { state: 'waiting', ...none, wait, ...notes } : { state: 'stopped', ...none, ...outcome };
  }

  /** The user's own Start or Restart, which alone takes up a changed entry. */
  start({ entry, graceMs, ...request }: StartOptions): StartOutcome {
    const { run, info } = this;
    this.graceMs = graceMs;
    const isBooting = run?.machine.phase === 'live' && !run.hasReached;
    // A server that is winding down after Ctrl-C is as good as stopped.
    const isRunning = (isUp(info.state) || isBooting) && !info.isSuspended && (info.isReady || !run?.wasInterrupted);
    const isDone = request.leavesFinished && info.state === 'finished' && info.isReady;
    const isLeftAlone = (isRunning || isDone) && !request.restarts;
    if (!isLeftAlone) this.entry = entry ?? this.entry;
    if (!isLeftAlone || !this.files) this.watchFiles();
    if (isLeftAlone) return 'running';
    this.notes = {};
    this.ask(request);
    return 'accepted';
  }

  /** Runs the command again as it was last started. */
  restartInOrder(): void {
    this.ask({ inOrder: true });
  }

  /** Returns whether there was anything to stop. */
  stop({ graceMs, inOrder }: StopOptions): boolean {
    const { run, wait } = this;
    this.graceMs = graceMs;
    this.dispose();
    if (wait) [this.wait, this.outcome] = [undefined, { state: 'stopped' }];
    const hasWork = Boolean(wait) || Boolean(run?.isAnyLeft) || Boolean(run?.info.hasLeftovers);
    if (!inOrder) run?.stopper?.hurry(wait !== undefined);
    const hadEnded = run && !isUnderWay(run.machine);
    run?.stop(graceMs, inOrder ? this.project.turnToStop(this.declaration.name) : undefined, true);
    if (run && isUnderWay(run.machine)) this.outcome = undefined;
    if (hadEnded) void this.untilOver(run).then(() => !this.wait && void this.tellOfListeners(run));
    this.handleChange();
    return hasWork || this.ownPort !== undefined;
  }

  /** Nothing starts after this, until the user's next Start. */
  dispose(): void {
    this.living.abort();
    clearTimeout(this.longWait);
    this.files?.dispose();
    this.files = undefined;
  }

  private untilOver(run: CommandRun): Promise<void> {
    return this.until(() => !isUnderWay(run.machine));
  }

  /** Resolves once the condition holds. It is checked whenever the run changes. */
  private until(condition: () => unknown): Promise<void> {
    return new Promise((resolve) => {
      const check = (): void => {
        if (!condition()) return;
        this.waiters.delete(check);
        resolve();
      };
      this.waiters.add(check);
      check();
    });
  }

  private ask(request: Request): void {
    this.living.abort();
    clearTimeout(this.longWait);
    const { signal } = (this.living = new AbortController());
    this.retries.reset();
    const [{ changedFile }, { loopingFile }] = [request, this.notes];
    this.notes = { changedFile, loopingFile: loopingFile === changedFile ? undefined : loopingFile };
    this.live(request, signal).catch((error) => signal.aborted || this.refuse(error));
  }

  /** Each `await` may end with `signal` aborted, by Stop or by a newer request. */
  private async live(request: Request, signal: AbortSignal): Promise<void> {
    const { name } = this.declaration;
    const dependents = request.spreads ? this.project.upAndDependingOn(name) : [];
    for (let retryMs = 0; ;) {
      const last = this.run;
      this.waitFor(retryMs > 0 ? { reason: 'retry', until: Date.now() + retryMs } : { reason: 'shell' });
      if (retryMs > 0) await delay(retryMs, undefined, { signal });
      last?.stop(this.graceMs, request.inOrder ? this.project.turnToStop(name) : undefined);
      await this.until(() => !last?.isAnyLeft);
      signal.throwIfAborted();

      const run = await this.begin(request, signal);
      const isOver = (): boolean => !isUnderWay(run.machine);
      // A service's own restart for a changed file does not spread. That of a step does, once it has finished.
      const isDue = (): unknown => run.info.isReady && (!request.changedFile || isOver());
      if (request.spreads) await this.until(() => isOver() || isDue());
      if (request.spreads && isDue() && !signal.aborted) this.spread(dependents);
      await this.until(isOver);
      signal.throwIfAborted();

      if (run.machine.phase === 'stopped') this.dispose();
      retryMs = run.machine.phase === 'failed' ? this.decideAfterFailure(run) : 0;
      if (retryMs === 0) return;
    }
  }

  /** Waits for the session's turn, and starts a run. */
  private async begin({ afterStops, skipsWait, changedFile }: Request, signal: AbortSignal): Promise<CommandRun> {
    const { declaration, project, host } = this;
    clearTimeout(this.longWait);
    this.longWait = setTimeout(() => {
      const { wait } = this.info;
      if (wait && wait.reason !== 'retry') host.handleNotice({ kind: 'longWait', wait });
    }, LONG_WAIT_MS).unref();
    if (!skipsWait) {
      const handleWait = (wait: Wait): void => this.waitFor(wait);
      while (!signal.aborted && (await isEndingElsewhere(project.folder, declaration.name))) {
        if (!signal.aborted) handleWait({ reason: 'stops', names: [declaration.name] });
        await delay(ELSEWHERE_POLL_MS);
      }
      signal.throwIfAborted();
      await project.turnToStart(this.member, { declaration, afterStops, handleWait }, signal);
    }
    signal.throwIfAborted();
    const setup = await this.prepare();
    const known = [...this.detached, ...(this.run?.run.members.detached ?? [])];
    const detached = known.length > 0 ? await stillThere(known).catch(() => known) : [];
    return spawning.runExclusive(async () => {
      await nextTurn();
      signal.throwIfAborted();
      await host.handleBegin(declaration, changedFile);
      signal.throwIfAborted();
      const run = new CommandRun(setup, { ...host, handleChange: () => this.handleChange() });
      this.run?.dispose();
      this.detached = detached;
      [this.run, this.wait, this.outcome, this.reachedAt] = [run, undefined, undefined, undefined];
      const isLeftStopped = (): boolean => run.machine.phase === 'stopped' && !this.wait;
      void this.untilOver(run).then(() => isLeftStopped() && void this.tellOfListeners(run));
      this.handleChange();
      return run;
    });
  }

  private async prepare(): Promise<Setup> {
    const { declaration, shell: given } = this.entry;
    const { directory, ready, stop } = declaration;
    if (!isDirectory(directory)) throw missingDirectory(declaration);
    const shell = { ...given, launch: { ...given.launch, directory }, assignments: await assignmentsOf(declaration) };
    const port = portOf(ready, () => withAssignments(shell.launch.env, shell.assignments));
    const holder = port && port !== this.ownPort ? await listenerOn(port).catch(() => undefined) : undefined;
    // A command that has a `stop` may find its own container running. If the port is another's, it fails by itself.
    if (port && holder && !stop) this.host.handleNotice({ kind: 'portTaken', port, holder });
    const order = this.project.orderOf(declaration);
    return { declaration, shell, port, isPortFree: !holder, graceMs: this.graceMs, order };
  }

  /** Tells of the failure, and returns the time until the next try, or 0 for none. */
  private decideAfterFailure(run: CommandRun): number {
    const { host, retries } = this;
    const { error } = run.info;
    if (error) host.handleNotice({ kind: 'cannotStart', error });
    if (error) return 0;
    const cause = run.run.watch.causeOfExit();
    const retry = this.declaration.restartOnFailure ? retries.afterFailure(run.run.ageMs) : undefined;
    // Only the first failure in a row is announced, and not even that if the run was known to be broken.
    if (retries.failures <= 1 && !run.machine.isBroken) {
      host.handleNotice({ kind: 'failed', status: run.status, cause });
      const port = Number(PORT_TAKEN.exec(cause ?? '')?.[1]);
      const tell = (holder?: object): unknown => holder && host.handleNotice({ kind: 'portTaken', port, holder });
      if (port && port !== run.setup.port) listenerOn(port).then(tell, () => undefined);
    }
    if (retry !== 'giveUp') return retry?.delayMs ?? 0;
    this.notes = { ...this.notes, gaveUpAfter: retries.failures };
    host.handleNotice({ kind: 'gaveUp', failures: retries.failures, cause });
    return 0;
  }

  /** `upBefore` were up when the run was asked for. One of them may have died meanwhile of what the run was to mend. */
  private spread(upBefore: Member[]): void {
    const failed = upBefore.filter(({ info, isLive }) => isLive && info?.state === 'failed');
    for (const member of [...this.project.upAndDependingOn(this.declaration.name), ...failed])
      member.restartInOrder?.();
  }

  private watchFiles(): void {
    this.files?.dispose();
    const warn = (error: TerminalError): void => this.host.handleNotice({ kind: 'warning', error: dataOf(error) });
    const listener = {
      runAgeMs: () =>
        this.wait ? undefined : this.outcome?.error ? Infinity : this.reachedAt && performance.now() - this.reachedAt,
      handleChange: (changedFile: string) => {
        const { state } = this.info;
        const isWanted = isUp(state) && !this.run?.isWindingDown(this.graceMs);
        const isDue = isWanted || state === 'failed' || (state === 'finished' && this.project.isUp);
        if (isDue) this.ask({ changedFile, spreads: true });
        return isDue;
      },
      handleLoop: (loopingFile: string) => {
        this.notes = { ...this.notes, loopingFile };
        warn(writesOwnTrigger(loopingFile));
        this.handleChange();
      },
      handleError: warn,
    };
    this.files = this.declaration.restartOn?.length ? new FileRestarts(this.declaration, listener) : undefined;
  }

  /** After Stop, names what still listens: a detached process, or whatever a command such as `pg_ctl start` has left. */
  private async tellOfListeners({ run }: CommandRun): Promise<void> {
    const { ownPort } = this;
    const told = await run.offerToEndListeners(this.detached).catch((): number[] => []);
    if (!ownPort || told.includes(ownPort)) return;
    if (!(await isListenedOn(ownPort).catch(() => false))) this.ownPort = undefined;
    else if (!this.wait)
      this.host.handleNotice({ kind: 'stillListening', startedAt: run.startedAt, ports: [ownPort], listeners: [] });
  }

  private waitFor(wait: Wait): void {
    if (JSON.stringify(wait) === JSON.stringify(this.wait)) return;
    this.wait = wait;
    this.handleChange();
  }

  private refuse(cause: unknown): void {
    const error = dataOf(cause);
    [this.wait, this.outcome] = [undefined, { state: 'failed', error }];
    this.host.handleNotice({ kind: 'cannotStart', error });
    this.handleChange();
  }

  private handleChange(): void {
    const { run } = this;
    if (run?.hasReached) this.reachedAt ??= performance.now();
    const port = run?.setup.port;
    // A port that a process on the terminal holds goes with the run.
    if (port && run.status === 0 && run.info.isReady) this.ownPort = port;
    for (const check of this.waiters) check();
    this.host.handleChange();
  }
}

function writesOwnTrigger(file: string): TerminalError {
  return new TerminalError(
    'BAD_ARGUMENT',
    '{0} has changed in every run, so the command seems to write it, and it causes no more restarts. Leave it out of "restartOn".',
    file,
  );
}
