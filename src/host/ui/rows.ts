// What the Sessions view's rows and their hovers say.

import stringWidth from 'string-width';
import * as vscode from 'vscode';
import { errorFrom } from '../../core/base/errors';
import { isDirectory } from '../../core/base/paths';
import { missingDirectory } from '../../core/project/entries';
import { isActive } from '../../core/run/state';
import { describeUnready } from '../../core/run/words';
import type { SessionState } from '../../core/session/backend';
import type { Services } from '../services';
import { allFolders, folderOf } from '../sessions/folders';
import { setting } from '../sessions/settings';
import type { StoppedSession } from '../declared/stopped';
import { messageOf } from '../errors';
import { asText } from '../text';
import { factsOf, iconFactsOf, iconOf, isFailing, isLeftInMemory, SEPARATOR, STOPPED_ICON, themeIcon } from './facts';
import { folderNameOf, joinLabel, labelOf, MAX_NAME_LENGTH, shortDirectory } from '../sessions/labels';
import { translate } from './run-words';
import { lastLinesOf } from './last-lines';
import { entryOf } from '../declared/binding';
import { declaredIn } from '../declared/setting';
import { addressesToOpen } from './addresses';

/** A label is cut to this many columns, so that the state after it shows in a side bar of the default width. */
const MAX_LABEL_WIDTH = 20;
const END_OF_LABEL_WIDTH = 7;
/** A folder's row shows how many sessions it has from this share of its limit on. */
const NEAR_LIMIT = 0.75;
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
    description: live >= NEAR_LIMIT * limit ? `${live}/${limit}` : undefined,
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
  const spoken = [`${label} ${description}`.trim(), ...iconFactsOf(services, state)];
  return {
    label: description ? fitted(label) : label,
    description,
    accessibilityInformation: { label: spoken.join(', ') },
    iconPath: iconOf(state),
    contextValue: contextOf(services, state),
  };
}

/**
 * The words by which the manifest's menus choose a row's buttons. Buttons line up from the right, and are so ordered
 * that Show Output takes the place of Start or Stop once that has acted. The second click of a double-click is harmless.
 */
function contextOf({ errors }: Services, state: SessionState): string {
  const { run, exit, declared } = state;
  const entry = entryOf(state);
  const isAtWork = !exit && isActive(run?.state);
  const folder = folderOf(state);
  const words = [
    exit ? 'session.exited' : 'session.live',
    !exit && addressesToOpen(state).length > 0 && 'url',
    isFailing(state) && errors.of(state.id).errors.length > 0 && 'error',
    (isAtWork || run?.hasLeftovers) && 'stoppable',
    isAtWork && declared?.command && 'service',
    entry && 'declared',
    entry?.command && !state.isOfEarlierRelease && !isAtWork && 'startable',
    run?.state === 'waiting' && run.wait && run.wait.reason !== 'shell' && 'waiting',
    entry && folder && declaredIn(folder).some(({ dependsOn }) => dependsOn?.includes(entry.name)) && 'needed',
  ];
  return words.filter(Boolean).join('.');
}

/** Cuts out the middle, since long names and commands tend to differ at their ends. */
function fitted(label: string): string {
  const characters = [...label];
  if (stringWidth(label) <= MAX_LABEL_WIDTH) return label;
  const [start, end] = [characters.slice(0, MAX_LABEL_WIDTH), characters.slice(-MAX_LABEL_WIDTH)];
  while (stringWidth(start.join('')) > MAX_LABEL_WIDTH - END_OF_LABEL_WIDTH - 1) start.pop();
  while (stringWidth(end.join('')) > END_OF_LABEL_WIDTH) end.shift();
  return `${start.join('')}…${end.join('')}`;
}

export function lacksDirectory({ declaration }: StoppedSession): boolean {
  return declaration !== undefined && !isDirectory(declaration.directory);
}

export async function sessionHover(services: Services, state: SessionState): Promise<vscode.MarkdownString> {
  const running = state.declared?.command ?? state.command ?? state.lastCommand?.line;
  const restartLine = state.declared?.command ? entryOf(state)?.command : state.restartLine;
  const problem = entryOf(state)?.problem;
  const hover = paragraphs([
    labelOf(state),
    [...factsOf(services, state), ...iconFactsOf(services, state)].join(SEPARATOR),
    state.run?.error ? messageOf(errorFrom(state.run.error)) : asText(state.run?.problem?.cause ?? ''),
    Boolean(problem) && messageOf(problem),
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
  const { declaration } = stopped;
  const problem =
    declaration?.problem ?? (declaration && lacksDirectory(stopped) ? missingDirectory(declaration) : undefined);
  const name = asText(stopped.name ?? '', MAX_NAME_LENGTH);
  const command = asText(stopped.command ?? '', MAX_HOVER_LINE_LENGTH);
  const directory = shortDirectory(stopped.directory, folder?.directory ?? stopped.directory);
  const label = name || joinLabel(directory, stopped.command ?? '') || asText(folder?.name ?? '');
  const description = problem ? vscode.l10n.t('cannot start') : vscode.l10n.t('stopped');
  const icon = stopped.icon ? themeIcon(stopped.icon, 'disabledForeground') : STOPPED_ICON;
  return {
    label: fitted(label),
    description,
    tooltip: [label, description, problem && messageOf(problem), command, asText(stopped.directory)]
      .filter(Boolean)
      .join('\n'),
    accessibilityInformation: { label: `${label} ${description}` },
    iconPath: problem ? themeIcon('warning', 'list.warningForeground') : icon,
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
