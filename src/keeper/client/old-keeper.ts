import { setTimeout as delay } from 'node:timers/promises';
import { TerminalError } from '../../core/base/errors';
import { search } from '../../core/screen/history/search';
import { unknownSession } from '../../core/session/registry';
import type { ArgumentsOf, CallName, Methods, ResultOf, SessionCallName } from '../protocol/calls';
import type { Transcript } from '../protocol/reading';
import type * as wire from '../protocol/wire';

/** OSC 633;B, which the shell integration prints where the prompt ends. */
const PROMPT_END = '\x1b]633;B';
const PROMPT_POLL_MS = 100;
/** Without that mark, a shell counts as ready once it has run nothing and shown the same screen for this long. */
const QUIET_PROMPT_MS = 500;
/** The same where the mark is expected, but the user's start-up files may have turned the integration off. */
const UNMARKED_PROMPT_MS = 10_000;
const MAX_NOTICES = 8;

export interface OldKeeperHost {
  call<Name extends CallName>(name: Name, ...args: ArgumentsOf<Name>): Promise<ResultOf<Name>>;
  publish(event: wire.Event): void;
}

/** A session as revision 1 describes it, and what this window remembers in the keeper's place. */
interface Entry {
  state: wire.Revision1State;
  notices: wire.Notice[];
  icon?: string;
  color?: string;
  hasUnseenResult?: boolean;
}

/** Makes a keeper of revision 1 (release 0.1.0) look like today's, as far as the calls that it has allow. */
export class OldKeeper {
  private readonly entries = new Map<string, Entry>();

  /** What answers each call that such a keeper lacks. */
  readonly standIns: Partial<Methods<SessionCallName>> = {
    writeAtFirstPrompt: (id, data) => this.host.call('write', id, data),
    inspect: async (id) => {
      const command = await this.host.call('runningCommand', id);
      const state = this.stateOf(id);
      // Revision 1 cannot see background or suspended jobs, so it can never vouch that a shell is idle.
      return command || state.exit ? state : { ...state, status: 'unknown' };
    },
    takeNotices: async (id) => {
      const notices = this.entries.get(id)?.notices ?? [];
      if (notices.length > 0) this.update(id, { notices: [] });
      return notices;
    },
    markSeen: async (id) => this.update(id, { hasUnseenResult: false }),
    restart: async () => {
      throw new TerminalError(
        'BAD_ARGUMENT',
        'This session is kept by an older version of Operator Terminal, which cannot restart a command. Restart it in its tab. New sessions can be restarted once all the old ones have ended.',
      );
    },
    transcript: (id, fromLine) => this.transcript(id, fromLine),
    search: async (id, query, limit) => search(await this.transcript(id, 0), query, limit),
    lastLines: async (id, count) => {
      const lines = (await this.linesOf(id)).filter((line) => line.trim());
      return lines.slice(Math.max(lines.length - count, 0));
    },
  };

  constructor(private readonly host: OldKeeperHost) {}

  translate(event: wire.Revision1Event): wire.Event[] {
    if (event.type === 'changed') {
      const { state } = event;
      const entry = { notices: [], ...this.entries.get(state.id), state };
      if (state.tab) entry.hasUnseenResult = false;
      this.entries.set(state.id, entry);
      return [this.changed(state.id)];
    }
    if (event.type === 'notice') return this.addNotice(event.id, toNotice(event.notice));
    const entry = this.entries.get(event.id);
    if (event.type !== 'exited' || !entry || entry.state.tab || event.exit.exitCode === 0) return [event];
    entry.hasUnseenResult = true;
    return [...this.addNotice(event.id, { kind: 'exit', exitCode: event.exit.exitCode }), event];
  }

  forget(id: string): void {
    this.entries.delete(id);
  }

  async open(request: wire.OpenRequest): Promise<wire.State> {
    const { folder, name, icon, color, command, adopt } = request;
    const isNamesake = ({ state }: Entry): boolean => state.folder === folder && state.name === name && !state.exit;
    const adopted = adopt && name ? [...this.entries.values()].find(isNamesake) : undefined;
    if (adopted) return this.stateOf(adopted.state.id);

    const { id } = await this.host.call('open', request);
    if (icon || color) this.update(id, { icon, color });
    // It fails only if the session has ended meanwhile.
    if (command) this.typeAtPrompt(id, command, request.hasIntegration).catch(() => undefined);
    return this.stateOf(id);
  }

  private async typeAtPrompt(id: string, command: { line: string; submit: boolean }, isMarked = false): Promise<void> {
    let previous = '';
    for (let quietMs = 0; quietMs < (isMarked ? UNMARKED_PROMPT_MS : QUIET_PROMPT_MS);) {
      await delay(PROMPT_POLL_MS);
      const screen = await this.host.call('replay', id);
      if (screen.includes(PROMPT_END)) break;
      const isQuiet = screen === previous && !(await this.host.call('runningCommand', id));
      quietMs = isQuiet ? quietMs + PROMPT_POLL_MS : 0;
      previous = screen;
    }
    // A tab would ask the shell to complete a word.
    const keys = command.line.replaceAll('\t', ' ').replaceAll('\n', '\r');
    if (command.submit) await this.host.call('write', id, `${keys}\r`);
    // A line that the user is to confirm must not run by a line break of its own.
    else if (!keys.includes('\r')) await this.host.call('write', id, keys);
  }

  private async transcript(id: string, firstLine: number): Promise<Transcript> {
    const text = (await this.linesOf(id)).slice(firstLine).join('\n');
    // Revision 1 does not number its lines, so any of them may be different next time.
    return { firstLine, oldestLine: 0, screenLine: 0, text, commands: [] };
  }

  private async linesOf(id: string): Promise<string[]> {
    return (await this.host.call('text', id)).split('\n');
  }

  private addNotice(id: string, notice: wire.Notice): wire.Event[] {
    const entry = this.entries.get(id);
    if (!entry) return [];
    entry.notices = [...entry.notices, notice].slice(-MAX_NOTICES);
    return [this.changed(id)];
  }

  private update(id: string, changes: Partial<Entry>): void {
    const entry = this.entries.get(id);
    if (!entry) return;
    Object.assign(entry, changes);
    this.host.publish(this.changed(id));
  }

  private changed(id: string): wire.Event {
    return { type: 'changed', state: this.stateOf(id) };
  }

  private stateOf(id: string): wire.State {
    const entry = this.entries.get(id);
    if (!entry) throw unknownSession(id);
    const { state, icon, color } = entry;
    return {
      ...state,
      icon,
      color,
      currentDirectory: state.directory,
      status: state.command ? 'busy' : 'idle',
      isAtPrompt: !state.command && !state.exit,
      jobs: [],
      hasUnseenResult: entry.hasUnseenResult ?? false,
      hasNotices: entry.notices.length > 0,
    };
  }
}

function toNotice(notice: wire.Revision1Notice): wire.Notice {
  return notice.kind === 'bell'
    ? notice
    : { kind: 'result', line: notice.command, status: notice.status, durationMs: 0 };
}
