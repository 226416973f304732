// With no terminal open, "Run Selected Text" and "Run Active File" ask the default profile for one and use it before
// it exists, so the text is lost (VS Code 1.96 to 1.139). Only then, and only while we are the default, we run them.

import * as vscode from 'vscode';
import { runFileLine } from '../../core/launch/quoting';
import type { SessionState } from '../../core/session/backend';
import { CommandOverride } from '../editor/command-override';
import { showError } from '../errors';
import type { Services } from '../services';
import { chooseFolder, type Folder } from '../sessions/folders';
import { provideSession, replacesDefaultCommands } from './profile';
import { withinLimit } from './refusals';

type TextFor = (shell: string) => string;
/** What a command would type from this editor, or nothing to leave it to the editor's own. */
type Reader = (editor: vscode.TextEditor) => TextFor | undefined;

const READERS: Record<string, Reader> = {
  'workbench.action.terminal.runSelectedText': ({ document, selection }) => {
    const text = selection.isEmpty ? document.lineAt(selection.start).text.trim() : document.getText(selection);
    return () => text.replace(/\r?\n/g, '\r').replace(/\r$/, '');
  },
  'workbench.action.terminal.runActiveFile': ({ document: { uri } }) =>
    uri.scheme === 'file' ? (shell) => runFileLine(shell, uri.fsPath) : undefined,
};

export function overrideRunCommands(services: Services): vscode.Disposable {
  /** The session that is on its way to its first prompt. What is run meanwhile goes to it too, in order. */
  let starting: Promise<SessionState> | undefined;

  const showSession = async (folder: Folder): Promise<SessionState> => {
    const session = await provideSession(services, folder);
    await services.tabs.show(session.id, { preserveFocus: true });
    return session;
  };
  const runIn = async (folder: Folder, textFor: TextFor): Promise<void> => {
    try {
      const { id, shell } = await (starting ??= showSession(folder));
      await services.sessions.writeAtFirstPrompt(id, `${textFor(shell)}\r`);
    } finally {
      starting = undefined;
      update();
    }
  };
  const run = async (textFor: TextFor): Promise<void> => {
    const folder = await chooseFolder();
    if (folder) await withinLimit(services, folder, () => runIn(folder, textFor));
  };
  const overrides = Object.entries(READERS).map(
    ([id, read]) =>
      new CommandOverride(id, (_, original) => {
        const textFor = vscode.window.activeTextEditor && read(vscode.window.activeTextEditor);
        return textFor ? run(textFor).catch(showError) : original();
      }),
  );
  const update = (): void => {
    // `activeTerminal` may go on naming the last terminal after it has closed.
    const hasActive = vscode.window.terminals.some((terminal) => terminal === vscode.window.activeTerminal);
    const hasNoTerminal = starting !== undefined || !hasActive;
    for (const override of overrides) override.setActive(hasNoTerminal && replacesDefaultCommands());
  };

  update();
  return vscode.Disposable.from(
    vscode.workspace.onDidChangeConfiguration(update),
    vscode.window.onDidChangeActiveTerminal(update),
    vscode.window.onDidCloseTerminal(update),
    ...overrides,
  );
}
