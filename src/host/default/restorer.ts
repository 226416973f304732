import type { SessionState } from '../../core/session/backend';

export type RestorerState =
  /** The window is loading. An editor that finds its terminal panel open and empty asks for a terminal now. */
  | 'starting'
  /** The window has loaded, but the one before it may still be letting go of its tabs. */
  | 'handover'
  /** A session that loses its window from now on was another window's, and stays detached. */
  | 'done';

/** What the restorer needs of its window. */
export interface RestorerWindow {
  listSessions(): SessionState[];
  hasTab(id: string): boolean;
  /** Gives each session a tab at its placement. Resolves once they show, and never rejects. */
  openTabs(states: SessionState[]): Promise<void>;
  /** The state `starting` is over. */
  handleStarted(): void;
  /** Resolves once the editor has found its shells. It asks for no terminal before that. */
  shellsFound: Promise<void>;
  /** Resolves once every other window has either answered or lost its tabs. */
  rollCall: Promise<void>;
  /** Resolves when the window before this one has had long enough to let go of its tabs. */
  handoverEnded: Promise<void>;
}

/** Decides which kept sessions get back the tabs that they had when their window went away, and when. */
export class Restorer {
  state: RestorerState = 'starting';
  /** Whether any tab has been asked for, and whether any of those was for the panel. */
  hasRestored = false;
  hasFilledPanel = false;
  /** The sessions that have had a tab in this window. One that the user then closes must not come back. */
  private readonly seen = new Set<string>();
  private opened: Promise<unknown> = Promise.resolve();

  constructor(private readonly window: RestorerWindow) {}

  /** Goes through the states, and resolves at `done`. */
  async run(): Promise<void> {
    this.restore();
    await Promise.all([this.window.shellsFound, this.window.rollCall]);
    this.restore();
    // The editor asks for no terminal once it has a tab, and a request on its way arrives before that tab has painted.
    await this.opened;
    this.state = 'handover';
    this.window.handleStarted();
    await this.window.handoverEnded;
    this.state = 'done';
  }

  /** Whether a request for a terminal is the editor's own at start-up, which the returning tabs make needless. */
  async isRequestNeedless(): Promise<boolean> {
    if (this.state !== 'starting') return false;
    if (!this.hasFilledPanel) await this.window.rollCall;
    this.restore();
    return this.hasFilledPanel;
  }

  /** Tells the restorer that a session has a tab in this window. */
  noteTab(id: string): void {
    this.seen.add(id);
  }

  /** Opens a tab for each session that has a placement, and no tab in any window. */
  restore(): void {
    if (this.state === 'done') return;
    const wanted = this.window.listSessions().filter((state) => this.isWanted(state));
    if (wanted.length === 0) return;
    for (const { id } of wanted) this.seen.add(id);
    this.hasRestored = true;
    this.hasFilledPanel ||= wanted.some(({ placement }) => placement?.column === undefined);
    this.opened = Promise.all([this.opened, this.window.openTabs(wanted)]);
  }

  private isWanted({ id, placement, tab, exit }: SessionState): boolean {
    return placement !== undefined && !tab && exit?.exitCode !== 0 && !this.window.hasTab(id) && !this.seen.has(id);
  }
}
