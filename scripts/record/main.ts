import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { clickRowButton } from '../../test/support/sessions-view';
import { execute, launchWithPrompt, sessions, statusItem, until, viewRows } from '../../test/support/workbench';
import { DECLARED_SESSIONS, PROJECT_FILES, SOURCES } from './project';

const THEMES = { light: 'Default Light Modern', contrast: 'Default High Contrast', dark: 'Default Dark Modern' };

async function recordReopening(editor) {
  const frames = [];
  const film = async (milliseconds) => {
    for (const end = Date.now() + milliseconds; Date.now() < end;) {
      const started = Date.now();
      const frame = await editor.screenshot(`frame-${frames.length}`);
      await delay(Math.max(0, started + 250 - Date.now()));
      frames.push(['-delay', String(Math.round((Date.now() - started) / 10)), frame]);
    }
  };
  await editor.press('Control+Alt+`');
  await editor.waitForText('$');
  await editor.run('node server.js');
  await film(3000);
  await editor.page.getByRole('button', { name: /^Kill Terminal/ }).click();
  await editor.page.mouse.move(0, 0);
  await film(3500);
  await execute(editor, 'notifications.clearAll');
  await statusItem(editor).click();
  await editor.page.mouse.move(0, 0);
  await film(1300);
  await editor.press('Enter');
  await film(3000);
  execFileSync('convert', ['-loop', '0', ...frames.flat(), '-layers', 'Optimize', 'media/reopen.gif']);
}

/** Breaks four real tools, goes to one's error, and mends them again. Takes the picture in the dark theme. The other themes are left in out/screenshots, to be looked at. */
async function photographSessions(editor) {
  await editor.inHost((_, api) => Promise.all(api.list().map(({ id }) => api.close(id))));
  await editor.page.setViewportSize({ width: 1280, height: 680 });
  await editor.updateSettings({ 'operatorTerminal.sessions': DECLARED_SESSIONS }, 'shop');
  await execute(editor, 'operatorTerminal.startAll');
  const states = async () => (await sessions(editor)).map(({ runState }) => runState);
  const rows = () => viewRows(editor);
  const outputs = () => editor.inHost((_, api) => Promise.all(api.list().map(({ id }) => api.replay(id))));
  await until(outputs, /Found 0 errors[^]*Waiting for file changes/);
  await until(rows, /web :5173.*api :3000/);
  const save = (version) => {
    for (const [path, texts] of Object.entries(SOURCES))
      writeFileSync(join(editor.folder('shop'), path), texts[version]);
  };
  // Vite compiles a module only when a browser asks for it.
  const statesOnceLoaded = async () => (await fetch('http://localhost:5173/main.js'), states());
  await until(statesOnceLoaded, Array(5).fill('running'));
  save(1);
  await until(statesOnceLoaded, [...Array(4).fill('broken'), 'running']);
  await editor.waitForNotification(/fail|error|crashed/);
  await editor.page.getByRole('button', { name: /^Explorer Section/ }).click();
  await execute(editor, 'workbench.action.closeAllEditors');
  await execute(editor, 'workbench.actions.view.problems');
  await editor.page.getByRole('tab', { name: /^Problems.* 4 Problems/ }).waitFor();
  await clickRowButton(editor, /^api/, 'Go to Error');
  await editor.page.getByRole('tab', { name: /^index\.cjs/ }).waitFor();
  await editor.page.mouse.move(0, 0);
  await execute(editor, 'notifications.focusToasts');
  for (const [name, theme] of Object.entries(THEMES)) {
    await editor.updateSettings({ 'workbench.colorTheme': theme });
    await delay(1000);
    await editor.screenshot(`sessions-${name}`);
  }
  execFileSync('convert', [await editor.screenshot('sessions'), '-strip', 'media/sessions.png']);
  save(0);
  await until(statesOnceLoaded, Array(5).fill('running'));
}

/** Leaves the side bar to the files and the sessions. */
async function hideOtherViews(editor) {
  for (const view of ['outline', 'timeline']) await execute(editor, `${view}.removeView`);
}

async function main() {
  const editor = await launchWithPrompt({
    folders: ['shop'],
    files: PROJECT_FILES,
    homeFiles: { '.bashrc': "PS1='\\[\\e[1;34m\\]\\W\\[\\e[m\\] $ '" },
    userSettings: { 'workbench.colorTheme': THEMES.dark, 'typescript.disableAutomaticTypeAcquisition': true },
    beforeStart: (sandbox) =>
      execFileSync('npm', ['install', '--no-audit', '--no-fund'], { cwd: sandbox.folder('shop') }),
    viewport: { width: 1100, height: 560 },
  });
  try {
    await editor.inHost((vscode) => {
      const file = vscode.Uri.joinPath(vscode.workspace.workspaceFolders[0].uri, 'server.js');
      return vscode.window.showTextDocument(file).then(() => true);
    });
    await execute(editor, 'operatorTerminal.sessions.focus');
    await hideOtherViews(editor);
    await recordReopening(editor);
    await photographSessions(editor);
  } finally {
    await editor.dispose();
  }
}

main().catch((error) => {
  console.error(error);
  process.exitCode = 1;
});
