import type { Signal } from '../../api';
import { TerminalError } from '../base/errors';
import { Emitter, type Event, type Log } from '../base/events';
import type { Declaration, StartOptions, StartOutcome, StopOptions } from '../project/declaration';
import { PresenceWriter, runsElsewhere } from '../project/presence';
import { Project } from '../project/project';
import { watchdog } from '../pty/watchdog';
import type { PortOwner } from '../run/info';
import type { LocatedErrors } from '../verdict/locate';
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
import { CommandSession } from './command-session';
import type { Session } from './session';
import { ShellSession } from './shell-session';
import type { Size } from '../base/size';

const MAX_EXITED_PER_FOLDER = 8;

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
  private readonly projects = new Map<string, Project>();
  private readonly presence: PresenceWriter;

  constructor(
    private readonly log: Log,
    isKeeper = false,
  ) {
    this.presence = new PresenceWriter(isKeeper);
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
    const { spec } = request;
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
    const project = this.projects.get(spec.folder) ?? new Project(spec.folder);
    const home = {
      log: this.log,
      project,
      handleEvent: (event: SessionEvent) => this.handleEvent(event),
      handleOutput: (output: Output) => this.outputs.fire(output),
      ownerOf: (port: number) => this.ownerOf(port),
    };
    const { declaration } = spec;
    const session = declaration?.command
      ? new CommandSession(request, declaration, home)
      : new ShellSession(request, home);
    this.projects.set(spec.folder, project);
    project.members.add(session);
    project.reviewSoon();
    this.sessions.set(session.id, session);
    this.handleEvent({ type: 'changed', state: session.state });
    return session.started();
  }

  async write(id: string, data: string): Promise<void> {
    this.find(id).write(Buffer.from(data));
  }

  async writeAtFirstPrompt(id: string, data: string): Promise<void> {
    const session = this.find(id);
    if (session instanceof ShellSession) await session.writeAtFirstPrompt(Buffer.from(data));
  }

  async resize(id: string, size: Size): Promise<void> {
    this.find(id).resize(size);
  }

  async signal(id: string, signal: Signal): Promise<void> {
    const session = this.find(id);
    session.requireLive();
    await session.signal(signal);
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
    const session = this.find(id);
    await session.refresh();
    return session.state;
  }

  async takeNotices(id: string): Promise<Notice[]> {
    return this.sessions.get(id)?.takeNotices() ?? [];
  }

  async markSeen(id: string): Promise<void> {
    this.sessions.get(id)?.markSeen();
  }

  async errors(id: string): Promise<LocatedErrors> {
    return this.find(id).errors();
  }

  async declare(id: string, declaration: Declaration): Promise<void> {
    const session = await this.refreshed(id);
    if (session instanceof ShellSession) session.declare(declaration);
  }

  async start(id: string, options: StartOptions): Promise<StartOutcome> {
    // Whether a command is left alone may depend on a port that has only just closed.
    const session = options.restarts && options.entry ? this.find(id) : await this.refreshed(id);
    return session.start(options);
  }

  async stop(id: string, options: StopOptions): Promise<boolean> {
    // A shell without marks shows only in its processes that it has a run.
    const session = this.find(id) instanceof ShellSession ? await this.refreshed(id) : this.find(id);
    if (options.kills === undefined) return session.stop(options);
    await session.takeOffer(options.kills);
    return true;
  }

  async rename(id: string, name: string): Promise<void> {
    this.find(id).rename(name);
  }

  async clear(id: string): Promise<void> {
    this.find(id).clear();
  }

  async configure(id: string, options: ScreenOptions, stopGraceMs?: number | null): Promise<void> {
    const session = this.sessions.get(id);
    session?.screen.configure(options);
    if (session) session.stopGraceMs = stopGraceMs ?? session.stopGraceMs;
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
    this.remove(id, (session) => (stopsRun && session.isLive ? session.stopAndEnd(graceMs) : session.end(graceMs)));
  }

  /** Ends sessions that the user did not end. Their runs are first stopped as by Stop All, which `settle` waits for. */
  retire(ids: string[], graceMs: number): void {
    for (const id of ids) this.remove(id, (session) => (session.isLive ? session.retire(graceMs) : session.end(0)));
  }

  /** Stops reading a session's output until the returned function is called. */
  hold(id: string): () => void {
    return this.find(id).intake.hold();
  }

  /**
   * Retires every session, for a process that is about to exit. The closer takes that over, so this resolves at once.
   * Windows has no closer, so there it resolves once the sessions are gone.
   */
  async shutDown(graceMs: number): Promise<void> {
    const sessions = [...this.sessions.values(), ...this.ending.keys()];
    for (const session of sessions) this.notePresence(session, true);
    if (await watchdog.handOver()) {
      for (const session of sessions) session.abandon();
      await this.presence.flushed;
    } else {
      this.retire([...this.sessions.keys()], graceMs);
      await this.settle();
    }
  }

  /** Waits for the sessions being ended. */
  async settle(): Promise<void> {
    await Promise.all(this.ending.values());
    await this.presence.flushed;
  }

  private remove(id: string, end: (session: Session) => Promise<void>): void {
    const session = this.sessions.get(id);
    if (!session) return;
    this.sessions.delete(id);
    this.exited.delete(session);
    this.notePresence(session, true);
    const ended = end(session).finally(() => {
      const project = this.projects.get(session.spec.folder);
      this.ending.delete(session);
      this.presence.note(id, undefined);
      project?.members.delete(session);
      project?.reviewSoon();
    });
    this.ending.set(session, ended);
    this.handleEvent({ type: 'removed', id });
  }

  private notePresence({ id, spec, declaration, pty, info, isAnyLeft }: Session, isEnding = false): void {
    const { folder, folderName } = spec;
    const name = declaration?.command && isAnyLeft ? declaration.name : undefined;
    const pid = pty?.pid;
    this.presence.note(
      id,
      name && pid ? { folder, folderName, name, ports: info?.ports ?? [], pid, isEnding } : undefined,
    );
  }

  private async ownerOf(port: number): Promise<PortOwner | undefined> {
    const own = this.list().find(({ run }) => run?.ports.includes(port));
    if (own) return { id: own.id, name: own.name ?? own.command ?? '', folderName: own.folderName };
    const other = (await runsElsewhere()).find(({ ports }) => ports.includes(port));
    return other && { name: other.name, folderName: other.folderName };
  }

  /** A session whose shell has not exited, with its facts up to date. */
  private async refreshed(id: string): Promise<Session> {
    await this.find(id).refresh();
    const session = this.find(id);
    session.requireLive();
    return session;
  }

  private find(id: string): Session {
    const session = this.sessions.get(id);
    if (!session) throw unknownSession(id);
    return session;
  }

  private handleEvent(event: SessionEvent): void {
    this.events.fire(event);
    const changed = event.type === 'changed' && this.sessions.get(event.state.id);
    if (changed) this.notePresence(changed);
    const session = event.type === 'exited' && this.sessions.get(event.id);
    if (!session) return;
    this.exited.add(session);
    const inFolder = [...this.exited].filter((other) => other.state.folder === session.state.folder);
    for (const old of inFolder.slice(0, -MAX_EXITED_PER_FOLDER)) void this.close(old.id, 0);
  }
}
