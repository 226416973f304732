// Starts the declared sessions that have `autoStart`, but only what the user has seen and agreed to.

import { createHash } from 'node:crypto';
import * as vscode from 'vscode';
import { inBackground } from '../log';
import type { Services } from '../services';
import { declaredIn } from '../declared/setting';
import type { DeclaredSession } from '../declared/entries';
import type { Folder } from '../sessions/folders';
import { PLATFORM_KEY, setting } from '../sessions/settings';
import type { StoppedSession } from '../declared/stopped';
import { resolveVariables } from '../sessions/variables';
import { asText } from '../text';
import { startEach } from './commands/starting';
import { spellOut } from './disclosure';

/** In the editor's global state, followed by a folder's URI. A repository cannot write there. */
const ANSWER_KEY = 'autoStartAnswer';
/** More than this may not fit in a dialog, and what the user cannot see they cannot agree to. */
const MAX_DISCLOSURE = { characters: 2500, lines: 40 };

interface Answer {
  /** The SHA-256 of the plan that was shown. */
  digest: string;
  isAllowed: boolean;
}

/** All that a repository contributes to what would run. */
interface Plan {
  sessions: Pick<DeclaredSession, 'name' | 'directory' | 'command' | 'env'>[];
  /** The workspace's own `terminal.integrated.env.<os>`, which can run code too, as through PROMPT_COMMAND. */
  workspaceEnv: Record<string, string | null>;
}

export class AutoStart {
  /** The plan that this window last dealt with, by folder. */
  private readonly handled = new Map<string, string>();

  constructor(private readonly services: Services) {}

  /** For a folder that has just been opened. Resolves once what was agreed to earlier has started. */
  async handleOpen(folder: Folder): Promise<void> {
    const plan = this.takeNewPlan(folder);
    if (!plan) return;
    const answer = this.answerTo(folder, plan);
    if (answer === undefined) inBackground(this.ask(folder));
    else if (answer) await startEach(this.services, this.stoppedIn(folder));
  }

  /** For an edit of the settings, which starts nothing by itself and must not be interrupted by a dialog. */
  handleEdit(folder: Folder): void {
    const plan = this.takeNewPlan(folder);
    if (!plan || this.answerTo(folder, plan) !== undefined) return;
    const message = vscode.l10n.t('{0} has changed which sessions start automatically.', asText(folder.name));
    const answer = vscode.window.showInformationMessage(message, vscode.l10n.t('Review'));
    inBackground(answer.then((choice) => (choice ? this.ask(folder) : undefined)));
  }

  /** The folder's plan, unless it is the one already dealt with or would start nothing. */
  private takeNewPlan(folder: Folder): Plan | undefined {
    const plan = planOf(folder);
    const isNew = this.handled.get(folder.key) !== digestOf(plan);
    this.handled.set(folder.key, digestOf(plan));
    return isNew && setting('enabled') && this.stoppedIn(folder).length > 0 ? plan : undefined;
  }

  private answerTo(folder: Folder, plan: Plan): boolean | undefined {
    const answer = this.services.context.globalState.get<Answer>(`${ANSWER_KEY} ${folder.key}`);
    return answer?.digest === digestOf(plan) ? answer.isAllowed : undefined;
  }

  private stoppedIn(folder: Folder): StoppedSession[] {
    return this.services.stopped.listIn(folder).filter(({ declaration }) => declaration?.autoStart);
  }

  private async ask(folder: Folder): Promise<void> {
    const plan = planOf(folder);
    if (plan.sessions.length === 0) return;
    const detail = describe(plan);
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
    const answer: Answer = { digest: digestOf(plan), isAllowed: choice === start };
    await this.services.context.globalState.update(`${ANSWER_KEY} ${folder.key}`, answer);
    if (!answer.isAllowed) return;
    // The settings may have changed while the question was open.
    if (digestOf(planOf(folder)) !== answer.digest) await this.ask(folder);
    else await startEach(this.services, this.stoppedIn(folder));
  }
}

function planOf(folder: Folder): Plan {
  const terminal = vscode.workspace.getConfiguration('terminal.integrated', folder.uri);
  const given = terminal.inspect<object>(`env.${PLATFORM_KEY}`);
  const variables = Object.entries({ ...given?.workspaceValue, ...given?.workspaceFolderValue });
  return {
    sessions: declaredIn(folder)
      .filter(({ autoStart }) => autoStart)
      .map(({ name, directory, command, env }) => ({ name, directory, command, env })),
    workspaceEnv: Object.fromEntries(
      variables.map(([name, value]) => [name, typeof value === 'string' ? resolveVariables(value, folder) : null]),
    ),
  };
}

function digestOf(plan: Plan): string {
  return createHash('sha256').update(JSON.stringify(plan)).digest('hex');
}

function describe({ sessions, workspaceEnv }: Plan): string {
  const describeVariables = (env: DeclaredSession['env']): string[] =>
    Object.entries(env ?? {}).map(([name, value]) =>
      value === null
        ? vscode.l10n.t('Environment: without {0}', spellOut(name))
        : vscode.l10n.t('Environment: {0}', spellOut(`${name}=${value}`)),
    );
  const paragraphs = sessions.map(({ name, command, directory, env }) => [
    vscode.l10n.t('Session: {0}', spellOut(name)),
    ...(command ? [vscode.l10n.t('Command: {0}', spellOut(command))] : []),
    vscode.l10n.t('Directory: {0}', spellOut(directory)),
    ...describeVariables(env),
  ]);
  const shared = describeVariables(workspaceEnv);
  if (shared.length > 0) paragraphs.push([vscode.l10n.t("For all of them, from the workspace's settings:"), ...shared]);
  return paragraphs.map((lines) => lines.join('\n')).join('\n\n');
}
