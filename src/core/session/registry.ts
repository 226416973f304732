import type { Signal } from '../../api';
import { TerminalError } from '../base/errors';
import { Emitter, type Event, type Log } from '../base/events';
import type { Declaration } from '../project/declaration';
import { withEnvFiles } from '../run/launcher';
import { restartAsReleased, type RestartOutcome } from '../run/released-restart';
import type { StartOptions, StartOutcome, StopOptions } from '../run/requests';
import { Supervisor } from '../project/supervisor';
import {
  type Backend,
  isSameSession,
  type Notice,
  type OpenRequest,
  type Output,
  type Placement,
  type SessionEvent,
  type SessionState,
} from './backend';
import type { SearchOptions, TranscriptOptions } from '../screen/history/reader';
import type { SearchResult } from '../screen/history/search';
import type { Transcript } from '../screen/history/transcript';
import type { ScreenOptions } from '../screen/options';
import { Session } from './session';
import type { Size } from '../base/size';

const MAX_EXITED_PER_FOLDER = 8;
/** The editor gives an extension five seconds to stop. */
export const MAX_SHUTDOWN_GRACE_MS = 2000;

export function unknownSession(id: string): TerminalError {
  return new TerminalError('NO_TERMINAL', 'There is no session with the id {0}. It may have been ended.', id);
}

/** The sessions of one process. Each method does its work before it returns; the promise carries the result. */
export class Registry implements Backend {
  readonly onEvent: Event<SessionEvent>;
  readonly onOutput: Event<Output>;
  private readonly events: Emitter<SessionEvent>;
  private readonly outputs: Emitter<Output>;
  private readonly sessions = new Map<string, Session>();
  /** Exited sessions, oldest exit first. */
  private readonly exited = new Set<Session>();
  /** The sessions being ended, each with the promise of that. */
  private readonly ending = new Map<Session, Promise<void>>();
  private readonly supervisor = new Supervisor(() => [...this.sessions.values(), ...this.ending.keys()]);

  constructor(private readonly log: Log) {
    this.events = new Emitter(log);
    this.outputs = new Emitter(log);
    this.onEvent = this.events.event;
    this.onOutput = this.outputs.event;
  }

  list(): SessionState[] {
    return [...this.sessions.values()].map((session) => session.state);
  }

  stateOf(id: string): SessionState | undefined {
    return this.sessions.get(id)?.state;
  }

  /** Nothing is awaited between the count and the start, so simultaneous opens cannot pass the limit. */
  async open(request: OpenRequest): Promise<SessionState> {
    const spec = request.spec.declaration?.envFile ? await withEnvFiles(request.spec) : request.spec;
    const live = [...this.sessions.values()].filter((session) => session.spec.folder === spec.folder && session.isLive);
    const namesake = request.adopt && live.find(({ state }) => isSameSession(state, spec));
    if (namesake) return namesake.started();
    if (live.length + request.liveElsewhere >= request.limit) {
      throw new TerminalError(
        'TOO_MANY_TERMINALS',
        '{0} has reached its limit of {1} live sessions. End one, or raise operatorTerminal.maxTerminalsPerWorkspace.',
        spec.folderName,
        request.limit,
      );
    }
    const session = new Session({ ...request, spec }, this.log, {
      handleEvent: (event) => this.handleEvent(event),
      handleOutput: (output) => this.outputs.fire(output),
      nameHolder: (notice) => ({
        ...notice,
        session: this.list().find(({ run }) => run?.ports.includes(notice.port))?.id,
      }),
    });
    this.sessions.set(session.id, session);
    this.handleEvent({ type: 'changed', state: session.state });
    return session.started();
  }

  async write(id: string, data: string): Promise<void> {
    this.find(id).write(Buffer.from(data));
  }

  async writeAtFirstPrompt(id: string, data: string): Promise<void> {
    await this.find(id).writeAtFirstPrompt(Buffer.from(data));
  }

  async resize(id: string, size: Size): Promise<void> {
    this.find(id).resize(size);
  }

  async signal(id: string, signal: Signal): Promise<void> {
    await this.find(id).signal(signal);
  }

  async replay(id: string): Promise<string> {
    return this.find(id).screen.replay();
  }

  async text(id: string): Promise<string> {
    return this.find(id).screen.reader.text();
  }

  async transcript(id: string, fromLine: number, options?: TranscriptOptions | null): Promise<Transcript> {
    return this.find(id).screen.reader.transcript(fromLine, options);
  }

  async search(id: string, query: string, limit: number, options?: SearchOptions | null): Promise<SearchResult> {
    return this.find(id).screen.reader.search(query, limit, options);
  }

  async lastLines(id: string, count: number): Promise<string[]> {
    return this.find(id).screen.lastLines(count);
  }

  async inspect(id: string): Promise<SessionState> {
    return this.find(id).inspect();
  }

  async takeNotices(id: string): Promise<Notice[]> {
    return this.sessions.get(id)?.takeNotices() ?? [];
  }

  async markSeen(id: string): Promise<void> {
    this.sessions.get(id)?.markSeen();
  }

  async declare(id: string, declaration: Declaration): Promise<void> {
    (await this.find(id).liveRunner()).declare(declaration);
  }

  async start(id: string, options: StartOptions): Promise<StartOutcome> {
    return (await this.find(id).liveRunner()).start(options);
  }

  async stop(id: string, options: StopOptions): Promise<boolean> {
    return (await this.find(id).liveRunner()).stop(options);
  }

  async restart(id: string, kill: boolean): Promise<RestartOutcome> {
    return restartAsReleased(await this.find(id).liveRunner(), kill);
  }

  async rename(id: string, name: string): Promise<void> {
    this.find(id).rename(name);
  }

  async clear(id: string): Promise<void> {
    this.find(id).clear();
  }

  async configure(id: string, options: ScreenOptions): Promise<void> {
    this.sessions.get(id)?.screen.configure(options);
  }

  async place(id: string, placement: Placement | null): Promise<void> {
    this.sessions.get(id)?.place(placement ?? undefined);
  }

  async attach(id: string, tab: string, size: Partial<Size>): Promise<void> {
    this.find(id).attach(tab, size);
  }

  async detach(id: string, tab: string): Promise<void> {
    this.sessions.get(id)?.detach(tab);
  }

  async input(id: string, tab: string, data: string): Promise<void> {
    this.sessions.get(id)?.input(tab, data);
  }

  async close(id: string, graceMs: number, stopsRun?: boolean | null): Promise<void> {
    const session = this.sessions.get(id);
    if (!session) return;
    this.sessions.delete(id);
    this.exited.delete(session);
    const ended = stopsRun && session.isLive ? session.stopAndEnd(graceMs) : session.end(graceMs);
    this.ending.set(session, ended);
    void ended.then(() => this.ending.delete(session));
    this.handleEvent({ type: 'removed', id });
  }

  /** Stops reading a session's output until the returned function is called. */
  hold(id: string): () => void {
    return this.find(id).intake.hold();
  }

  /** Ends every session, and waits until their processes are gone. */
  async shutDown(graceMs: number): Promise<void> {
    const grace = Math.min(graceMs, MAX_SHUTDOWN_GRACE_MS);
    for (const id of [...this.sessions.keys()]) void this.close(id, grace);
    await this.settle(grace);
  }

  /** Waits for the sessions being ended, for no longer than their own grace or `graceMs`. */
  async settle(graceMs = Infinity): Promise<void> {
    await Promise.all(
      [...this.ending].map(([session, ended]) => (graceMs === Infinity ? ended : session.end(graceMs))),
    );
  }

  private find(id: string): Session {
    const session = this.sessions.get(id);
    if (!session) throw unknownSession(id);
    return session;
  }

  private handleEvent(event: SessionEvent): void {
    this.events.fire(event);
    if (event.type !== 'paint') this.supervisor.reviewSoon();
    const session = event.type === 'exited' && this.sessions.get(event.id);
    if (!session) return;
    this.exited.add(session);
    const inFolder = [...this.exited].filter((other) => other.state.folder === session.state.folder);
    for (const old of inFolder.slice(0, -MAX_EXITED_PER_FOLDER)) void this.close(old.id, 0);
  }
}
