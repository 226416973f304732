// What a window of revision 1 (release 0.1.0) needs, and today's windows do not.

import type { Notice, SessionState } from '../../core/session/backend';
import type { Registry } from '../../core/session/registry';
import type { Revision1Notice } from '../protocol/wire';
import type { Peer } from './peer';

/** An old window never takes notices, so they are sent to it as events, unless a newer window is there to take them. */
export async function forwardNotices(state: SessionState, watchers: Peer[], registry: Registry): Promise<void> {
  if (!state.hasNotices || watchers.length === 0 || watchers.some(({ info }) => info.revision)) return;
  const { id } = state;
  for (const notice of (await registry.takeNotices(id)).flatMap(toRevision1)) {
    for (const peer of watchers) peer.sendEvent({ type: 'notice', id, notice });
  }
}

/** An old window learns of an exit from the `exited` event, and has no way to show a success or a message. */
function toRevision1(notice: Notice): Revision1Notice[] {
  if (notice.kind === 'bell') return [notice];
  if (notice.kind === 'result' && notice.status)
    return [{ kind: 'failure', command: notice.line, status: notice.status }];
  return [];
}
