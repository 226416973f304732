// What an earlier release stored must mean the same today. So its own code runs in the editor, and then today's.

import assert from 'node:assert/strict';
import { cpSync, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { EXTENSION_ID } from '../support/editor';
import { release, type Version } from '../support/release';
import type { Sandbox } from '../support/sandbox';
import { clickRowButton, openSessionsView } from '../support/sessions-view';
import { waitFor } from '../support/until';
import { execute, newSession, PROMPT, sessions, until, useEditor } from '../support/workbench';

const RELEASES = ['0.2.0', '0.3.0'] as const;
const TODAY = 'today’s code';

/** Entries with every key that 0.2.0 knew, since each may be part of what an answer to autoStart stands for. */
const entriesThatRun = (command: string) => [
  {
    name: 'web',
    directory: 'web',
    command,
    env: { PORT: '5173', DEBUG: null },
    icon: 'globe',
    color: 'terminal.ansiGreen',
    autoStart: true,
  },
  { name: 'shell', autoStart: true },
  { name: 'manual', command: 'true' },
];

describe('stored data', () => {
  let editor;
  let running: string;

  /** Puts one version's programs and shell scripts in the installed extension, for its next extension host. */
  function install(code: string, { extensionsDir }: Sandbox): void {
    const name = readdirSync(extensionsDir).find((name) => name.startsWith(EXTENSION_ID))!;
    for (const part of ['dist/extension.js', 'dist/keeper.js', 'shell']) {
      const source = join(code === TODAY ? '.' : release(code as Version).directory, part);
      rmSync(join(extensionsDir, name, part), { recursive: true });
      cpSync(source, join(extensionsDir, name, part), { recursive: true });
    }
    running = code;
  }

  async function switchTo(code: string): Promise<void> {
    if (code === running) return;
    install(code, editor.sandbox);
    await editor.reload();
  }

  const env = { SHARED: '${workspaceFolderBasename}', UNWANTED: null };
  const settings = { 'terminal.integrated.env.linux': env, 'terminal.integrated.env.osx': env };
  const files = { 'alpha/web/index.html': '', 'alpha/.vscode/settings.json': JSON.stringify(settings) };
  useEditor({ files, beforeStart: (sandbox) => install(RELEASES[0], sandbox) }, (started) => (editor = started));

  const inHome = (name: string) => join(editor.sandbox.home, name);
  const stored = () => {
    const records = join(editor.sandbox.userDataDir, 'User/globalStorage', EXTENSION_ID, 'remembered');
    return readdirSync(records).map((file) => readFileSync(join(records, file), 'utf8'));
  };
  const names = async () => (await sessions(editor)).map(({ name }) => name).sort();

  describe('of remembered sessions', () => {
    for (const [index, writer] of RELEASES.entries()) {
      it(`from ${writer} lets ${TODAY} tell of them and start them again`, async () => {
        await switchTo(writer);
        const [line, ran] = [`touch ~/ran${index}; sleep 601`, inHome(`ran${index}`)];
        const directory = join(editor.folder(), 'web');
        await editor.inHost(
          async (vscode, api, { line, directory }) => {
            await api.open({ name: 'notes' });
            await api.open({ name: 'watcher', directory: vscode.Uri.file(directory), command: line });
          },
          { line, directory },
        );
        await until(stored, /sleep 601/);
        await waitFor(() => existsSync(ran), 'the command to run');
        rmSync(ran);

        await switchTo(TODAY);
        await editor.waitForNotification(/^1 terminal session ended when the window .* starts: watcher\.$/);
        await editor.clickButton('Start Again');
        await until(names, ['watcher']);
        await openSessionsView(editor);
        await clickRowButton(editor, /^notes stopped/, /^Start Session/);
        await until(names, ['notes', 'watcher']);
        const watcher = (await sessions(editor)).find(({ name }) => name === 'watcher');
        await editor.inHost((_, api, id) => api.show(id), watcher.id);
        await editor.waitForText(PROMPT + line);
        assert.deepEqual([watcher.directory, existsSync(ran)], [directory, false]);
      });
    }
  });

  it('from 0.3.0 lets Start Again start the entry that was running, and not the one that had finished', async () => {
    await switchTo('0.3.0');
    const entries = [
      { name: 'reset', command: 'true' },
      { name: 'api', command: 'sleep 602' },
    ];
    await editor.updateSettings({ 'operatorTerminal.sessions': entries }, 'alpha');
    await execute(editor, 'operatorTerminal.startAll');
    await until(async () => (await sessions(editor)).map(({ runState }) => runState), ['finished', 'running']);
    await until(stored, /sleep 602/);
    await switchTo(TODAY);
    await editor.waitForNotification(/ Start Again starts: api\.$/);
  });

  describe('of an answer to autoStart', () => {
    const dialogs = () => editor.page.locator('.monaco-dialog-box').count();

    // Entries that start with the next window would leave nothing to ask about.
    afterEach(() => editor.updateSettings({ 'operatorTerminal.sessions': undefined }, 'alpha'));

    async function answer(button: string, log: string): Promise<void> {
      const entries = entriesThatRun(`echo $PORT $SHARED >> ~/${log}`);
      await editor.updateSettings({ 'operatorTerminal.sessions': entries }, 'alpha');
      await editor.clickButton('Review');
      await editor.clickButton(button);
      await until(dialogs, 0);
    }

    for (const [index, writer] of RELEASES.entries()) {
      it(`from ${writer} lets ${TODAY} start the sessions with no question`, async () => {
        await switchTo(writer);
        const runs = () => readFileSync(inHome(`allowed${index}`), 'utf8');
        await answer('Start', `allowed${index}`);
        await until(runs, '5173 alpha\n');
        await switchTo(TODAY);
        await until(runs, '5173 alpha\n5173 alpha\n');
        await until(names, ['shell', 'web']);
        assert.equal(await dialogs(), 0);
      });
    }

    it(`from 0.3.0 keeps ${TODAY} from starting what was refused, and from asking again`, async () => {
      await switchTo('0.3.0');
      await answer('Do Not Start', 'refused');
      await switchTo(TODAY);
      // A question or a start from the window's opening would come before the prompt of this session.
      await newSession(editor);
      assert.deepEqual([await names(), await dialogs(), existsSync(inHome('refused'))], [['bash'], 0, false]);
    });
  });
});
