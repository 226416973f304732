import type { Job } from '../pty/pty';
import type { CommandEvent } from '../screen/marks';

/** No event says that the foreground changed, so look soon after anything happens, and never when idle. */
const LOOK_AFTER_MS = 100;
/** A program that prints nothing may still be starting at the first look. */
const LOOK_AGAIN_MS = 600;
const MAX_TEXT_LENGTH = 256;

export interface Doing {
  /** The title that the program in the foreground set. */
  title?: string;
  /** The name of the foreground job's program, if a job is running. */
  program?: string;
  /** The running command as it was typed, or else the job's arguments. */
  command?: string;
}

/** Follows what a session is doing, from its foreground job, its title and its shell's marks. */
export class Activity {
  doing: Doing = {};
  private job: Job | undefined;
  private typed: string | undefined;
  private shellTitle: string | undefined;
  /** The title set since the last command began, and the job that was running then, once that is known. */
  private recentTitle: { text: string; group?: number | null } | undefined;
  private timer: NodeJS.Timeout | undefined;
  private looksLeft = 0;
  private isStopped = false;

  constructor(
    private readonly findJob: () => Promise<Job | undefined>,
    private readonly handleChange: () => void,
  ) {}

  handleTitle(title: string): void {
    this.recentTitle = { text: title.slice(0, MAX_TEXT_LENGTH) };
  }

  handleCommand(event: CommandEvent): void {
    // A shell that has replaced itself never says that the command finished.
    const isRunning = event.kind === 'start' && !/^\s*exec\s/.test(event.line ?? '');
    this.typed = isRunning ? event.line?.slice(0, MAX_TEXT_LENGTH) : undefined;
  }

  handleEnter(): void {
    if (!this.job && this.recentTitle?.group !== undefined) this.recentTitle = undefined;
    this.stir();
  }

  stir(): void {
    if (this.looksLeft === 2 || this.isStopped) return;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.handleTimer(), LOOK_AFTER_MS);
    this.looksLeft = 2;
  }

  async look(): Promise<void> {
    const job = (this.job = await this.findJob());
    if (this.isStopped) return;
    const recent = this.recentTitle;
    if (recent && recent.group === undefined) {
      recent.group = job?.group ?? null;
      if (!job) this.shellTitle = recent.text;
    }
    // A job's title goes when the job does.
    if (recent?.group && recent.group !== job?.group) this.recentTitle = undefined;

    const title = (job ? this.recentTitle?.text : this.shellTitle) || undefined;
    const command = this.typed ?? job?.commandLine.slice(0, MAX_TEXT_LENGTH);
    if (title === this.doing.title && job?.program === this.doing.program && command === this.doing.command) return;
    this.doing = { title, program: job?.program, command };
    this.handleChange();
  }

  stop(): void {
    clearTimeout(this.timer);
    this.isStopped = true;
    this.doing = { title: this.shellTitle };
  }

  private handleTimer(): void {
    if (--this.looksLeft > 0) this.timer = setTimeout(() => this.handleTimer(), LOOK_AGAIN_MS);
    void this.look();
  }
}
