// What most UI tests need on top of the editor harness.

import { launchEditor } from './editor';
import { describeTerminal } from './emulator';
import { waitFor } from './until';

export const PROMPT = 'test$ ';
export const AS_DEFAULT = {
  'terminal.integrated.defaultProfile.linux': 'Operator Terminal',
  'terminal.integrated.defaultProfile.osx': 'Operator Terminal',
};

export function launchWithPrompt(options = {}) {
  return launchEditor({
    ...options,
    homeFiles: { '.bashrc': `PS1='${PROMPT}'\n`, ...options.homeFiles },
    userSettings: { 'terminal.integrated.confirmOnKill': 'never', ...options.userSettings },
  });
}

/** The `files` of an extension, which by default starts with the editor. `source` is its main.js. */
export function extensionFiles(id, source, activationEvents = ['*']) {
  const [publisher, name] = id.split('.');
  const manifest = {
    publisher,
    name,
    version: '1.0.0',
    engines: { vscode: '^1.96.0' },
    main: 'main.js',
    activationEvents,
    extensionKind: ['workspace'],
  };
  const directory = `extensions/${id}-1.0.0`;
  return { [`${directory}/package.json`]: JSON.stringify(manifest), [`${directory}/main.js`]: source };
}

/** One editor for a suite, handed to `receive`, and no session, tab or notification left between tests. */
export function useEditor(options, receive) {
  let editor;
  before(async () => receive((editor = await launchWithPrompt(options))));
  after(() => editor?.dispose());
  afterEach(async () => {
    await editor.press('Escape');
    await editor.inHost((_, api) => Promise.all(api.list().map(({ id }) => api.close(id))));
    await closeTabs(editor);
    await execute(editor, 'notifications.clearAll');
  });
}

/** Starts a command, and does not wait for it: it may be waiting for a choice. */
export function execute(editor, command, ...args) {
  return editor.inHost(
    (vscode, _, [command, ...args]) => void vscode.commands.executeCommand(command, ...args),
    [command, ...args],
  );
}

export function sessions(editor) {
  return editor.inHost((_, api) => api.list());
}

export function tabNames(editor) {
  return editor.inHost((vscode) => {
    // 1.96 lists a hidden terminal that is long gone to each new extension host. It has no tab and no process.
    const isGhost = (name) => vscode.version.startsWith('1.96.') && name === 'Operator Terminal (environment)';
    return vscode.window.terminals.map((terminal) => terminal.name).filter((name) => !isGhost(name));
  });
}

export function write(editor, id, data) {
  return editor.inHost((_, api, { id, data }) => api.write(id, data), { id, data });
}

/** Waits until `read` gives what is expected, and shows what it gave if it never does. */
export function until(read, expected) {
  const matches = (value) =>
    expected instanceof RegExp ? expected.test(String(value)) : JSON.stringify(value) === JSON.stringify(expected);
  const description = expected instanceof RegExp ? String(expected) : JSON.stringify(expected);
  return waitFor(async () => matches(await read()), description, { explain: read });
}

/** A new session in a tab, at its prompt. */
export async function newSession(editor, folder = undefined) {
  const session = await editor.inHost(
    async (vscode, api, path) => {
      await vscode.commands.executeCommand('operatorTerminal.new', path && vscode.Uri.file(path));
      return api.list().at(-1);
    },
    folder && editor.folder(folder),
  );
  await editor.waitForText(PROMPT.trim());
  return session;
}

export async function closeTabs(editor) {
  await editor.inHost((vscode) => vscode.window.terminals.forEach((terminal) => terminal.dispose()));
  await until(() => tabNames(editor), []);
  await waitFor(async () => (await sessions(editor)).every((session) => !session.attached), 'every session to detach');
}

export async function reopen(editor, id) {
  await closeTabs(editor);
  await editor.inHost((_, api, id) => api.show(id), id);
  await editor.terminal.waitForFocus();
}

/** All the state of a tab on show. */
export async function stateOfTab(terminal) {
  const xterm = await terminal.handle();
  return xterm.evaluate((xterm, source) => (0, eval)(`(${source})`)(xterm), describeTerminal.toString());
}

export async function paste(editor, text) {
  await editor.terminal.evaluate((xterm, text) => xterm.paste(text), text);
}

/** Clicks a cell of the tab on show, counting from 0. */
export async function clickCell(editor, column, row, modifier = undefined) {
  // Through the xterm.js instance, because sticky scroll adds a second screen element to the tab.
  const box = await editor.terminal.evaluate((xterm) => xterm._core.screenElement.getBoundingClientRect().toJSON());
  const { columns, rows } = await editor.terminal.size();
  await editor.page.mouse.move(
    box.x + ((column + 0.5) * box.width) / columns,
    box.y + ((row + 0.5) * box.height) / rows,
  );
  if (modifier) await editor.page.keyboard.down(modifier);
  await editor.page.mouse.down();
  await editor.page.mouse.up();
  if (modifier) await editor.page.keyboard.up(modifier);
}

export const statusItem = (editor) => editor.page.locator('.statusbar-item', { hasText: /detached|已分离/ });

/** The accessible labels of the Sessions view's rows. */
export function viewRows(editor) {
  const rows = editor.page.locator(
    '.pane:has([aria-label^="Terminal Sessions"], [aria-label^="终端会话"]) .monaco-list-row',
  );
  return rows.evaluateAll((elements) => elements.map((element) => element.getAttribute('aria-label')));
}
