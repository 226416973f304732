import type { Job } from '../pty/pty';
import { shortenConsoleTitle } from '../pty/windows-title';

const MAX_TITLE_LENGTH = 256;

/** The newest title, and who set it. Output does not say who, so the next process snapshot decides. */
type Newest =
  | { owner: 'undecided'; text: string }
  | { owner: 'shell'; text: string }
  | { owner: 'job'; text: string; group: number };

/** Chooses the title to show: a job's while that job runs, and the shell's at the prompt. */
export class Titles {
  private newest: Newest | undefined;
  private shellTitle: string | undefined;

  set(text: string): void {
    this.newest = { owner: 'undecided', text: shortenConsoleTitle(text.slice(0, MAX_TITLE_LENGTH)) };
  }

  /** A line was entered at the prompt, and the prompt's title must not pass for that of the job that it starts. */
  leavePrompt(): void {
    if (this.newest?.owner !== 'undecided') this.newest = undefined;
  }

  /** The title to show, given the job that is in the foreground now. */
  choose(job: Job | undefined): string | undefined {
    if (this.newest?.owner === 'undecided') {
      const { text } = this.newest;
      this.newest = job ? { owner: 'job', text, group: job.group } : { owner: 'shell', text };
      if (!job) this.shellTitle = text;
    }
    if (this.newest?.owner === 'job' && this.newest.group !== job?.group) this.newest = undefined;
    return (job ? this.newest?.text : this.shellTitle) || undefined;
  }
}
