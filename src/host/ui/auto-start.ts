// Starts the declared sessions that have `autoStart`, but only what the user has seen and agreed to.

import * as vscode from 'vscode';
import { inform } from '../buttons';
import { inBackground } from '../log';
import type { Services } from '../services';
import { declaredIn } from '../declared/setting';
import type { DeclaredSession } from '../../core/project/entries';
import { pathOf } from '../../core/project/env-file';
import { digestOf, type Disclosure, disclosureOf, spellOut } from './disclosure';
import type { EndedSession } from '../declared/remembered';
import type { Folder } from '../sessions/folders';
import { PLATFORM_KEY, setting } from '../sessions/settings';
import type { StoppedSession } from '../declared/stopped';
import { resolveVariables } from '../sessions/variables';
import { asText } from '../text';
import { startEach } from './commands/starting';

/** In the editor's global state, followed by a folder's URI. A repository cannot write there. */
const ANSWER_KEY = 'autoStartAnswer';
/** More than this may not fit in a dialog, and what the user cannot see they cannot agree to. */
const MAX_DISCLOSURE = { characters: 2500, lines: 40 };

interface Answer {
  /** The SHA-256 of the disclosure that was shown. */
  digest: string;
  isAllowed: boolean;
  /** In milliseconds since 1970. 0.2.0 did not store it. */
  answeredAt?: number;
}

export class AutoStart {
  /** The disclosure that this window last dealt with, by folder. */
  private readonly handled = new Map<string, string>();

  constructor(private readonly services: Services) {}

  /** For a folder that has just been opened. Resolves once what was agreed to earlier has started. */
  async handleOpen(folder: Folder): Promise<void> {
    const disclosure = this.takeIfNew(folder);
    if (!disclosure) return;
    const answer = this.answerTo(folder, disclosure);
    if (answer === undefined) inBackground(this.ask(folder));
    else if (answer.isAllowed) await startEach(this.services, this.stoppedIn(folder));
  }

  /** For an edit of the settings, which starts nothing by itself and must not be interrupted by a dialog. */
  handleEdit(folder: Folder): void {
    const disclosure = this.takeIfNew(folder);
    if (!disclosure || this.answerTo(folder, disclosure) !== undefined) return;
    const message = vscode.l10n.t('{0} has changed which sessions start automatically.', asText(folder.name));
    inform(message, { [vscode.l10n.t('Review')]: () => this.ask(folder) });
  }

  /**
   * The names of the declared sessions that the user was asked about and has not agreed to. One that they started by
   * hand after saying no, and that `ended` with the command that it still has, is not among them.
   */
  refusedIn(folder: Folder, ended: EndedSession[]): Set<string> {
    const disclosure = disclosureFor(folder);
    const answer = this.answerTo(folder, disclosure);
    const wasStartedSince = ({ name, command }: Disclosure['sessions'][number]): boolean => {
      const past = ended.find((session) => session.folder === folder.key && session.recipe.name === name);
      // Without `wasUp`, a record of 0.3.0 may give a command that was only offered at the prompt.
      const wasRun = past?.recipe.command === command && (!command || past?.recipe.wasUp);
      return Boolean(answer && past && past.startedAt > (answer.answeredAt ?? 0) && wasRun);
    };
    const refused = answer?.isAllowed ? [] : disclosure.sessions.filter((session) => !wasStartedSince(session));
    return new Set(refused.map(({ name }) => name));
  }

  /** The folder's disclosure, unless it is the one already dealt with or would start nothing. */
  private takeIfNew(folder: Folder): Disclosure | undefined {
    const disclosure = disclosureFor(folder);
    const isNew = this.handled.get(folder.key) !== digestOf(disclosure);
    this.handled.set(folder.key, digestOf(disclosure));
    return isNew && setting('enabled') && this.stoppedIn(folder).length > 0 ? disclosure : undefined;
  }

  private answerTo(folder: Folder, disclosure: Disclosure): Answer | undefined {
    const answer = this.services.context.globalState.get<Answer>(`${ANSWER_KEY} ${folder.key}`);
    return answer?.digest === digestOf(disclosure) ? answer : undefined;
  }

  private stoppedIn(folder: Folder): StoppedSession[] {
    return this.services.stopped.listIn(folder).filter(({ declaration }) => declaration?.autoStart);
  }

  private async ask(folder: Folder): Promise<void> {
    const disclosure = disclosureFor(folder);
    if (disclosure.sessions.length === 0) return;
    const detail = describe(disclosure);
    if (detail.length > MAX_DISCLOSURE.characters || detail.split('\n').length > MAX_DISCLOSURE.lines) {
      const message = vscode.l10n.t(
        'What {0} would start automatically is too long to show, so nothing was started. Read operatorTerminal.sessions, then use Start All Sessions.',
        asText(folder.name),
      );
      return void vscode.window.showWarningMessage(message);
    }
    const start = vscode.l10n.t('Start');
    const question = vscode.l10n.t('Start these sessions whenever {0} is opened?', asText(folder.name));
    const options = { modal: true, detail };
    const choice = await vscode.window.showWarningMessage(question, options, start, vscode.l10n.t('Do Not Start'));
    if (!choice) return;
    const answer: Answer = { digest: digestOf(disclosure), isAllowed: choice === start, answeredAt: Date.now() };
    await this.services.context.globalState.update(`${ANSWER_KEY} ${folder.key}`, answer);
    if (!answer.isAllowed) return;
    // The settings may have changed while the question was open.
    if (digestOf(disclosureFor(folder)) !== answer.digest) await this.ask(folder);
    else await startEach(this.services, this.stoppedIn(folder));
  }
}

function disclosureFor(folder: Folder): Disclosure {
  const terminal = vscode.workspace.getConfiguration('terminal.integrated', folder.uri);
  const given = terminal.inspect<object>(`env.${PLATFORM_KEY}`);
  const variables = Object.entries({ ...given?.workspaceValue, ...given?.workspaceFolderValue });
  const resolved = variables.map(([name, value]) => [
    name,
    typeof value === 'string' ? resolveVariables(value, folder) : null,
  ]);
  return disclosureOf(declaredIn(folder), Object.fromEntries(resolved) as Disclosure['workspaceEnv']);
}

function describe({ sessions, workspaceEnv }: Disclosure): string {
  const describeVariables = (env: DeclaredSession['env']): string[] =>
    Object.entries(env ?? {}).map(([name, value]) =>
      value === null
        ? vscode.l10n.t('Environment: without {0}', spellOut(name))
        : vscode.l10n.t('Environment: {0}', spellOut(`${name}=${value}`)),
    );
  const each = (texts: string[] | undefined, sentence: (text: string) => string): string[] =>
    (texts ?? []).map((text) => sentence(spellOut(text)));
  const paragraphs = sessions.map(({ name, command, directory, env, envFile, dependsOn, ready, ...rest }) => [
    vscode.l10n.t('Session: {0}', spellOut(name)),
    ...(command ? [vscode.l10n.t('Command: {0}', spellOut(command))] : []),
    vscode.l10n.t('Directory: {0}', spellOut(directory)),
    ...describeVariables(env),
    ...each(envFile?.map(pathOf), (file) => vscode.l10n.t('Environment: whatever is in {0}', file)),
    ...(dependsOn?.length ? [vscode.l10n.t('Also starts, and waits for: {0}', spellOut(dependsOn.join(', ')))] : []),
    ...(ready?.port ? [vscode.l10n.t('Ready when it listens on port {0}', spellOut(`${ready.port}`))] : []),
    ...(ready?.text ? [vscode.l10n.t('Ready when it prints: {0}', spellOut(ready.text))] : []),
    ...(ready?.command ? [vscode.l10n.t('Ready when this command succeeds: {0}', spellOut(ready.command))] : []),
    ...(rest.stop ? [vscode.l10n.t('Stopped with this command: {0}', spellOut(rest.stop))] : []),
    ...each(rest.restartOn, (glob) => vscode.l10n.t('Runs again when this changes: {0}', glob)),
    ...(rest.restartOnFailure ? [vscode.l10n.t('Runs again when it fails')] : []),
    ...each(rest.brokenWhen, (text) => vscode.l10n.t('Broken when it prints: {0}', text)),
    ...each(rest.fixedWhen, (text) => vscode.l10n.t('Fixed when it prints: {0}', text)),
  ]);
  const shared = describeVariables(workspaceEnv);
  if (shared.length > 0) paragraphs.push([vscode.l10n.t("For all of them, from the workspace's settings:"), ...shared]);
  return paragraphs.map((lines) => lines.join('\n')).join('\n\n');
}
