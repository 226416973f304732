import * as vscode from 'vscode';
import type { SessionState } from '../../../core/session/backend';
import { showError } from '../../errors';
import { commandId } from '../../ids';
import { inBackground } from '../../log';
import type { Sessions } from '../../sessions/sessions';
import { labelOf } from '../../sessions/labels';

/** Restarts the session's command, and says why if that did not happen. It does not wait for an answer to that. */
export async function restart(sessions: Sessions, state: SessionState, kill = false): Promise<void> {
  const outcome = await sessions.restart(state.id, kill);
  if (outcome === 'noCommand') {
    const message = vscode.l10n.t(
      '{0} has no command to restart. Only a declared command is run again, or one that the shell reported through shell integration.',
      labelOf(state),
    );
    void vscode.window.showInformationMessage(message);
  } else if (outcome === 'didNotStop') {
    offerToKill(sessions, state).catch(showError);
  }
}

async function offerToKill(sessions: Sessions, { id }: SessionState): Promise<void> {
  const state = sessions.find(id);
  if (!state || state.exit) return;
  const kill = vscode.l10n.t('Kill and Restart');
  const message = vscode.l10n.t('The command in {0} did not stop, so it was not restarted.', labelOf(state));
  const choice = await vscode.window.showWarningMessage(message, kill, vscode.l10n.t('Show'));
  // The question may have waited for hours, and is only about the command that was running when it was asked.
  const isSameRun = sessions.find(id)?.restartLine === state.restartLine;
  if (choice === kill && isSameRun) await restart(sessions, state, true);
  else if (choice) inBackground(vscode.commands.executeCommand(commandId('attach'), id));
}
