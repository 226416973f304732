// What the Sessions view's rows and their hovers say.

import * as vscode from 'vscode';
import { errorFrom } from '../../core/base/errors';
import { isUp } from '../../core/run/state';
import { describeUnready } from '../../core/run/words';
import type { SessionState } from '../../core/session/backend';
import type { Services } from '../services';
import { allFolders } from '../sessions/folders';
import { setting } from '../sessions/settings';
import type { StoppedSession } from '../declared/stopped';
import { messageOf } from '../errors';
import { asText } from '../text';
import { factsOf, iconFactsOf, iconOf, isFailing, isLeftInMemory, SEPARATOR, STOPPED_ICON, themeIcon } from './facts';
import { folderNameOf, joinLabel, labelOf, MAX_NAME_LENGTH, shortDirectory } from '../sessions/labels';
import { translate } from './run-words';
import { lastLinesOf } from './last-lines';
import { entryOf } from '../declared/binding';

/** A command that stands for a name is cut to this when its state is news, so that shows at the default width. */
const MAX_SHORT_LABEL_LENGTH = 22;
const HOVER_LINES = 8;
const MAX_HOVER_LINE_LENGTH = 500;

export function folderItem(key: string, states: SessionState[]): vscode.TreeItem {
  const folder = allFolders().find((candidate) => candidate.key === key);
  const label = folder || !states[0] ? asText(folder?.name ?? '') : folderNameOf(states[0]);
  const live = states.filter((state) => !state.exit).length;
  const limit = setting('maxTerminalsPerWorkspace', folder?.uri);
  const summary = vscode.l10n.t('{0}: {1} of {2} live sessions', label, live, limit);
  return {
    label,
    description: `${live}/${limit}`,
    tooltip: summary,
    accessibilityInformation: { label: summary },
    iconPath: themeIcon('root-folder'),
    collapsibleState: vscode.TreeItemCollapsibleState.Expanded,
    contextValue: folder ? 'folder' : 'removedFolder',
  };
}

/** The item has no tooltip, so that the editor asks for `sessionHover` when it needs one. */
export function sessionItem(services: Services, state: SessionState, now: number): vscode.TreeItem {
  const label = labelOf(state);
  const description = factsOf(services, state, now).join(SEPARATOR);
  const isNews = isFailing(state) || state.run?.state === 'stopping' || state.run?.state === 'waiting';
  const spoken = [`${label} ${description}`.trim(), ...iconFactsOf(services, state)];
  return {
    label: isNews && !state.name ? asText(label, MAX_SHORT_LABEL_LENGTH) : label,
    description,
    accessibilityInformation: { label: spoken.join(', ') },
    iconPath: iconOf(state),
    contextValue: contextOf(state),
  };
}

/** The words by which the manifest's menus choose a row's buttons. */
function contextOf(state: SessionState): string {
  const { run, exit } = state;
  const isDeclared = Boolean(entryOf(state)?.command) && !state.isOfEarlierRelease;
  const isActive = !exit && (isUp(run?.state) || run?.state === 'waiting' || run?.state === 'stopping');
  const words = [
    exit ? 'session.exited' : 'session.live',
    !exit && run?.addresses.length && 'url',
    (isActive || run?.hasLeftovers) && 'stoppable',
    isActive && state.declared?.command && 'service',
    isDeclared && !isActive && 'startable',
  ];
  return words.filter(Boolean).join('.');
}

export async function sessionHover(services: Services, state: SessionState): Promise<vscode.MarkdownString> {
  const running = state.declared?.command ?? state.command ?? state.lastCommand?.line;
  const restartLine = state.declared?.command ? entryOf(state)?.command : state.restartLine;
  const hover = paragraphs([
    labelOf(state),
    [...factsOf(services, state), ...iconFactsOf(services, state)].join(SEPARATOR),
    state.run?.error ? messageOf(errorFrom(state.run.error)) : asText(state.run?.problem?.cause ?? ''),
    (state.run && describeUnready(translate, state.run)) ?? false,
    Boolean(state.name && running) && vscode.l10n.t('Command: {0}', asText(running ?? '', MAX_HOVER_LINE_LENGTH)),
    Boolean(restartLine && (!state.declared?.command || restartLine !== running)) &&
      vscode.l10n.t('Restart runs: {0}', asText(restartLine ?? '', MAX_HOVER_LINE_LENGTH)),
    !state.command && vscode.l10n.t('Ending this session erases its history.'),
    isLeftInMemory(services.sessions, state) &&
      vscode.l10n.t('This session is in memory, so it ends with this window.'),
    asText(state.title ?? ''),
    state.pid
      ? vscode.l10n.t('{0}, process {1}, in {2}', asText(state.shell), state.pid, asText(state.currentDirectory))
      : asText(state.currentDirectory),
  ]);
  const lines = await lastLinesOf(services.sessions, state.id, HOVER_LINES);
  return lines.length > 0 ? hover.appendMarkdown(codeBlock(lines.join('\n'))) : hover;
}

/** The item has no command: a click that only meant to select the row must not run what a repository declares. */
export function stoppedItem(stopped: StoppedSession): vscode.TreeItem {
  const folder = allFolders().find((candidate) => candidate.key === stopped.folder);
  const problem = stopped.declaration?.problem;
  const name = asText(stopped.name ?? '', MAX_NAME_LENGTH);
  const command = asText(stopped.command ?? '', MAX_HOVER_LINE_LENGTH);
  const directory = shortDirectory(stopped.directory, folder?.directory ?? stopped.directory);
  const label = name || joinLabel(directory, stopped.command ?? '') || asText(folder?.name ?? '');
  const description = vscode.l10n.t('stopped');
  return {
    label,
    description,
    tooltip: [label, description, problem && messageOf(problem), command, asText(stopped.directory)]
      .filter(Boolean)
      .join('\n'),
    accessibilityInformation: { label: `${label} ${description}` },
    iconPath: stopped.icon ? themeIcon(stopped.icon, 'disabledForeground') : STOPPED_ICON,
    contextValue: `stopped.${stopped.origin}`,
  };
}

/** What stands in the place of a row that the user has just removed. It has no buttons. */
export function goneItem({ label }: vscode.TreeItem = {}): vscode.TreeItem {
  return { label, description: vscode.l10n.t('ended'), iconPath: STOPPED_ICON };
}

function paragraphs(texts: (string | false)[]): vscode.MarkdownString {
  const markdown = new vscode.MarkdownString();
  for (const text of texts) if (text) markdown.appendText(text).appendMarkdown('\n\n');
  return markdown;
}

/** The fence is longer than any run of backticks in `text`, so no output can close it. */
function codeBlock(text: string): string {
  const longestRun = Math.max(2, ...(text.match(/`+/g) ?? []).map((run) => run.length));
  const fence = '`'.repeat(longestRun + 1);
  return `${fence}plaintext\n${text}\n${fence}`;
}
