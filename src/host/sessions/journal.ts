import type * as vscode from 'vscode';
import type { SessionState } from '../../core/session/backend';
import { log } from '../log';
import type { Sessions } from './sessions';

/** Writes each session's lifecycle to the log. Names are left out, since a program can set them. */
export function keepJournal(sessions: Sessions): vscode.Disposable {
  const known = new Map<string, SessionState>();
  return sessions.onEvent((event) => {
    if (event.type === 'changed') {
      const { id, shell, pid, tab, run } = event.state;
      const before = known.get(id);
      known.set(id, event.state);
      if (!before) log.info(`Session ${id} runs ${shell}${pid ? ` as process ${pid}` : ''}`);
      else if (tab !== before.tab) log.info(`Session ${id} ${tab ? 'attached' : 'detached'}`);
      if (run && run.state !== before?.run?.state) log.info(`Session ${id}: the run is ${run.state}`);
    } else if (event.type === 'exited') {
      log.info(`Session ${event.id} exited with status ${event.exit.exitCode}`);
    } else if (event.type === 'removed') {
      known.delete(event.id);
      log.info(`Session ${event.id} ${event.isLost ? 'was lost with the keeper' : 'ended'}`);
    }
  });
}
