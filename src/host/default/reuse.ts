import { relative } from 'node:path';
import { isIdle, type SessionState } from '../../core/session/backend';

/**
 * Whether a session can stand in for a new one that would start in `directory`, so that a line typed into it does
 * exactly what it would there. An older keeper does not say whether anything is typed, and its sessions never can.
 */
export function isAsGoodAsNew(state: SessionState, directory: string): boolean {
  const isScratch = !state.name && !state.declared;
  const isAtEmptyPrompt = isIdle(state) && state.hasTypedText === false;
  return isScratch && isAtEmptyPrompt && relative(state.currentDirectory, directory) === '';
}
