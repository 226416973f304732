import { execFileSync } from 'node:child_process';
import { setTimeout as delay } from 'node:timers/promises';
import { execute, launchWithPrompt, statusItem, until, viewRows, write } from '../../test/support/workbench';
import { DECLARED_SESSIONS, PROJECT_FILES } from './project';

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

/** Takes the picture in the dark theme. The other themes are left in out/screenshots, to be looked at. */
async function photographSessions(editor) {
  await editor.inHost((_, api) => Promise.all(api.list().map(({ id }) => api.close(id))));
  await editor.updateSettings({ 'operatorTerminal.sessions': DECLARED_SESSIONS }, 'shop');
  await execute(editor, 'operatorTerminal.startAll');
  await until(() => viewRows(editor), /web :\d+.*tests/);
  const deploy = { name: 'deploy', command: './deploy.sh', icon: 'rocket' };
  await editor.updateSettings({ 'operatorTerminal.sessions': [...DECLARED_SESSIONS, deploy] }, 'shop');
  const { id } = await editor.inHost((_, api) => api.open());
  await write(editor, id, 'npm run build\r');
  await editor.waitForNotification('failed');
  await editor.inHost(async (vscode) => {
    const settings = vscode.Uri.joinPath(vscode.workspace.workspaceFolders[0].uri, '.vscode', 'settings.json');
    await vscode.window.showTextDocument(settings);
  });
  for (const [name, theme] of Object.entries(THEMES)) {
    await editor.updateSettings({ 'workbench.colorTheme': theme });
    await delay(1000);
    await editor.screenshot(`sessions-${name}`);
  }
  execFileSync('convert', [await editor.screenshot('sessions'), '-strip', 'media/sessions.png']);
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
