import * as vscode from 'vscode';
import { isUp } from '../../../core/run/state';
import { endableIdle, isBusy, type SessionState } from '../../../core/session/backend';
import type { Sessions } from '../../sessions/sessions';
import { asText } from '../../text';
import { labelOf } from '../../sessions/labels';
import { listAtMost } from '../lists';

const MAX_LISTED = 12;

/** Asks first, if ending the sessions could lose work. */
export async function confirmEnd(sessions: Sessions, states: SessionState[], question: string): Promise<boolean> {
  const busy = (await inspectAll(sessions, states)).filter(isBusy);
  if (busy.length === 0) return true;
  const lines = listAtMost(MAX_LISTED, busy, (state) => `${labelOf(state)} — ${describeWork(state)}`);
  lines.push('', vscode.l10n.t('Ending a session erases its history. Stop Command keeps the session and its history.'));
  const options = { modal: true, detail: lines.join('\n') };
  return (await vscode.window.showWarningMessage(question, options, vscode.l10n.t('End'))) !== undefined;
}

export async function endEach(sessions: Sessions, states: SessionState[]): Promise<void> {
  await Promise.all(states.map(({ id }) => sessions.end(id, { stopsRun: true })));
}

/** Ends the idle, detached sessions that have no name, in one folder or in all. Returns how many that was. */
export async function endIdle(sessions: Sessions, folderKey: string | undefined): Promise<number> {
  const candidates = sessions.list().filter((state) => folderKey === undefined || state.folder === folderKey);
  const idle = endableIdle(await inspectAll(sessions, candidates));
  await Promise.all(idle.map(({ id }) => sessions.end(id)));
  return idle.length;
}

/** The states as they are this moment. A session that cannot be looked at does not count as idle. */
function inspectAll(sessions: Sessions, states: SessionState[]): Promise<SessionState[]> {
  return Promise.all(
    states.map((state) => sessions.inspect(state.id).catch((): SessionState => ({ ...state, status: 'unknown' }))),
  );
}

function describeWork({ command, jobs, run, restartLine }: SessionState): string {
  const work = jobs.map((job) =>
    job.state === 'suspended'
      ? vscode.l10n.t('suspended: {0}', asText(job.command, 80))
      : vscode.l10n.t('in the background: {0}', asText(job.command, 80)),
  );
  if (command) work.unshift(vscode.l10n.t('still running: {0}', asText(command, 80)));
  else if (work.length === 0 && restartLine && (isUp(run?.state) || run?.hasLeftovers))
    work.push(vscode.l10n.t('in the background: {0}', asText(restartLine, 80)));
  return work.join('; ') || vscode.l10n.t('something may still be running');
}
