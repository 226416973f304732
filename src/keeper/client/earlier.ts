// What is kept for a keeper of an earlier release: its sessions are listed, and can be shown, typed into and ended.

import { TerminalError } from '../../core/base/errors';
import type { SessionEvent, SessionState } from '../../core/session/backend';
import type { SessionCallName } from '../protocol/calls';

export const EARLIER_PROTOCOL = 1;

/** Those that every release has, and that mean the same in each. */
const COMMON_CALLS: SessionCallName[] = [
  'attach',
  'detach',
  'input',
  'write',
  'resize',
  'signal',
  'replay',
  'text',
  'place',
  'rename',
  'clear',
  'close',
];

export function requireCommonCall(name: SessionCallName): void {
  if (COMMON_CALLS.includes(name)) return;
  throw new TerminalError(
    'BAD_ARGUMENT',
    'This session belongs to an earlier version of Operator Terminal, so it can only be shown, typed into and ended. End it, then start it again.',
  );
}

/** Keeps of a state only what can be relied on. Gives nothing for an event that only an earlier window understands. */
export function fromEarlierRelease(event: SessionEvent): SessionEvent | undefined {
  if (event.type !== 'changed') return ['paint', 'exited', 'removed'].includes(event.type) ? event : undefined;
  const { run, restartLine, offeredLine, lastCommand, ...common } = event.state;
  const state: SessionState = {
    ...common,
    isOfEarlierRelease: true,
    currentDirectory: common.directory,
    status: 'unknown',
    isAtPrompt: false,
    jobs: [],
    hasUnseenResult: false,
    hasNotices: false,
  };
  return { type: 'changed', state };
}
