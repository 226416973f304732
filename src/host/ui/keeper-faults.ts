import * as vscode from 'vscode';
import type { KeeperFault, Sessions } from '../sessions/sessions';
import { asText } from '../text';

/** Warns that new sessions will not be kept. Each kind of fault is told once, until a session is kept again. */
export function reportKeeperFaults(sessions: Sessions): vscode.Disposable {
  const told = new Set<KeeperFault['kind']>();
  return vscode.Disposable.from(
    sessions.onKeeperFault((fault) => {
      if (!told.has(fault.kind)) void vscode.window.showWarningMessage(messageFor(fault));
      told.add(fault.kind);
    }),
    sessions.onEvent((event) => event.type === 'changed' && sessions.isKept(event.state.id) && told.clear()),
  );
}

function messageFor(fault: KeeperFault): string {
  return fault.kind === 'silent'
    ? vscode.l10n.t(
        'The keeper does not answer, so new sessions run in memory and end with this window. The sessions that it keeps for operatorTerminal.keepAliveMinutes cannot be used until it does.',
      )
    : vscode.l10n.t(
        'The keeper for operatorTerminal.keepAliveMinutes could not start, so new sessions run in memory and end with this window. ({0})',
        asText(fault.reason, 500),
      );
}
