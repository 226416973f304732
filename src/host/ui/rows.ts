// What the Sessions view's rows say.

import * as vscode from 'vscode';
import type { SessionState } from '../../core/session/backend';
import { allFolders } from '../sessions/folders';
import { factsOf, folderNameOf, iconOf, nameOf } from './labels';
import { setting } from '../sessions/settings';
import { asText } from '../text';

export function folderItem(key: string, states: SessionState[]): vscode.TreeItem {
  const folder = allFolders().find((candidate) => candidate.key === key);
  const label = folder || !states[0] ? asText(folder?.name ?? '') : folderNameOf(states[0]);
  const live = states.filter((state) => !state.exit).length;
  const limit = setting('maxTerminalsPerWorkspace', folder?.uri);
  const summary = vscode.l10n.t('{0}: {1} of {2} live sessions', label, live, limit);
  return {
    id: `folder ${key}`,
    label,
    description: `${live}/${limit}`,
    tooltip: summary,
    accessibilityInformation: { label: summary },
    iconPath: new vscode.ThemeIcon('root-folder'),
    collapsibleState: vscode.TreeItemCollapsibleState.Expanded,
    contextValue: folder ? 'folder' : 'removedFolder',
  };
}

export function sessionItem(state: SessionState, hasTabHere: boolean, clickCommand: string): vscode.TreeItem {
  const label = nameOf(state);
  const facts = factsOf(state, hasTabHere);
  const { id, colour } = iconOf(state);
  return {
    id: state.id,
    label,
    description: facts.join(' · '),
    tooltip: [label, ...facts, vscode.l10n.t('{0}, process {1}', asText(state.shell), state.pid)].join('\n'),
    accessibilityInformation: { label: [label, ...facts].join(', ') },
    iconPath: new vscode.ThemeIcon(id, colour ? new vscode.ThemeColor(colour) : undefined),
    contextValue: state.exit ? 'session.exited' : 'session.live',
    command: { command: clickCommand, title: vscode.l10n.t('Attach a Session') },
  };
}
