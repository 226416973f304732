import * as vscode from 'vscode';
import type { SessionState } from '../../../core/session/backend';
import type { LocatedErrors } from '../../../core/verdict/locate';
import type { Services } from '../../services';
import { labelOf } from '../../sessions/labels';
import { showFor, targetOf } from '../commands/arguments';
import { isFailing, withRows } from '../facts';
import { openPlace } from './places';

const STATUS_MESSAGE_MS = 5000;

/** Go to Error. Run again, it goes to the next error. With no session named, it goes through all that are failing. */
export class ErrorWalk {
  private last: { id: string; located: LocatedErrors; index: number } | undefined;

  constructor(private readonly services: Services) {}

  async next(argument: unknown): Promise<void> {
    const { sessions, errors, tabs } = this.services;
    const { sessionId } = targetOf(argument);
    const states = sessionId === undefined ? await this.failing() : [sessions.get(sessionId)];
    if (states.length === 0) return void vscode.window.showInformationMessage(vscode.l10n.t('No session is failing.'));

    const { state, index } = await this.stepIn(states);
    const located = await errors.latestOf(state.id);
    const count = located.errors.length;
    this.last = { id: state.id, located, index };
    if (count === 0 && state.run?.state !== 'failed' && !isFailing(state)) {
      return void vscode.window.showInformationMessage(vscode.l10n.t('{0} is not failing.', labelOf(state)));
    }
    if (count === 0) {
      say(vscode.l10n.t('The output of {0} names no place in the project.', labelOf(state)));
      return showFor(tabs, argument, state.id);
    }
    if (!(await openPlace(located.errors[index % count]))) return;
    say(vscode.l10n.t('{0}: error {1} of {2}', labelOf(state), (index % count) + 1, count + located.leftOut));
    if (index >= count - 1 && sessions.find(state.id)) await sessions.markSeen(state.id);
  }

  /** Those whose errors have a place come first. The active tab's command counts, although its failure has been seen. */
  private async failing(): Promise<SessionState[]> {
    const { sessions, errors, tabs } = this.services;
    const states = withRows(sessions.list());
    await Promise.all(states.map(({ id }) => errors.latestOf(id)));
    const hasPlace = ({ id }: SessionState): boolean => errors.of(id).errors.length > 0;
    return [
      ...states.filter((state) => hasPlace(state) && (isFailing(state) || state.id === tabs.activeId)),
      ...states.filter((state) => !hasPlace(state) && isFailing(state)),
    ];
  }

  private async stepIn(states: SessionState[]): Promise<{ state: SessionState; index: number }> {
    const { last } = this;
    const at = states.findIndex(({ id }) => id === last?.id);
    if (!last || at < 0) return { state: states[0], index: 0 };
    // After a new build with other errors, the walk begins again at the first of them.
    if ((await this.services.errors.latestOf(last.id)) !== last.located) return { state: states[at], index: 0 };
    if (last.index + 1 < last.located.errors.length) return { state: states[at], index: last.index + 1 };
    return { state: states[(at + 1) % states.length], index: 0 };
  }
}

function say(message: string): void {
  vscode.window.setStatusBarMessage(message, STATUS_MESSAGE_MS);
}
