import { isDeepStrictEqual } from 'node:util';
import { isSameDirectory } from '../base/paths';
import type { Processes, Pty } from '../pty/pty';
import type { CommandEvent } from '../screen/commands';
import { Activity, type CommandResult } from './activity';
import { Poller } from './poller';
import type { ShellSpec } from './spec';

/** A job in the background ends without a word, so a process snapshot is taken this often while there is one. */
const BACKGROUND_POLL_MS = 2000;
/** Titles that follow each other within this time are a job's progress, and no sign that the job has changed. */
const STEADY_TITLE_MS = 1000;
/** PowerShell keeps its location to itself, and its process stays where it started. */
const KEEPS_OWN_DIRECTORY = /(?:pwsh|powershell)[^\\/]*$/i;

export interface MonitorListener {
  /** A command finished. The change to the state follows. */
  handleResult(result: CommandResult): void;
  handleChange(): void;
}

/** Keeps a session's `Activity` up to date: passes on what happens, and takes process snapshots when it is time. */
export class Monitor {
  readonly activity: Activity;
  lastOutputAt = performance.now();
  private readonly poller = new Poller(() => void this.refresh());
  private lastTitleAt = -Infinity;
  private isStopped = false;

  constructor(
    private readonly spec: ShellSpec,
    private readonly pty: Pty,
    private readonly listener: MonitorListener,
  ) {
    this.activity = new Activity(spec, (result) => listener.handleResult(result));
  }

  handleOutput(): void {
    this.lastOutputAt = performance.now();
    this.poller.pollAfterOutput();
  }

  handleTitle(title: string): void {
    this.activity.handleTitle(title);
    if (performance.now() - this.lastTitleAt > STEADY_TITLE_MS) this.poller.pollSoon();
    this.lastTitleAt = performance.now();
  }

  handleMark(event: CommandEvent): void {
    // A command that was typed ahead may `exec` at once, and that shows only against the shell as it was before.
    if (event.kind === 'prompt' && !this.activity.isMarked) void this.refresh();
    this.activity.handleMark(event);
    this.poller.pollSoon();
  }

  handleEnter(): void {
    this.activity.handleEnter();
    this.poller.pollSoon();
  }

  handleInterrupt(suspends: boolean): void {
    this.activity.handleInterrupt(suspends);
    this.poller.pollSoon();
  }

  /** Takes a process snapshot now. If `isThorough`, it also finds the directory of a shell without marks, where that is costly. */
  async refresh(isThorough = false): Promise<void> {
    if (this.isStopped) return;
    const processes = await this.inspect(isThorough).catch(() => undefined);
    if (this.isStopped) return;
    const before = this.activity.state;
    this.activity.handleProcesses(processes);
    if (this.activity.state.jobs.length > 0) this.poller.pollWithin(BACKGROUND_POLL_MS);
    if (!isDeepStrictEqual(before, this.activity.state)) this.listener.handleChange();
  }

  stop(): void {
    this.isStopped = true;
    this.poller.stop();
    this.activity.handleExit();
  }

  /** Any output can claim a directory, so the process's own wins, unless the claim is another name for it. */
  private async inspect(isThorough: boolean): Promise<Processes> {
    const left = [...this.activity.leftGroups];
    const processes = await this.pty.inspect(!this.activity.isMarked || left.length > 0);
    // Looking for orphans lists every process, so it ends with the last of them.
    for (const group of left) {
      if (!processes.orphans?.some((job) => job.group === group)) this.activity.leftGroups.delete(group);
    }
    const asks = isThorough && !this.activity.isMarked;
    const directory = processes.directory ?? (asks ? await this.pty.currentDirectory() : undefined);
    const isNews =
      directory &&
      !KEEPS_OWN_DIRECTORY.test(this.spec.launch.shell) &&
      !isSameDirectory(directory, this.activity.knownDirectory);
    return { ...processes, directory: isNews ? directory : undefined };
  }
}
