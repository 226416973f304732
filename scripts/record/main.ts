import { execFileSync } from 'node:child_process';
import { setTimeout as delay } from 'node:timers/promises';
import { closeTabs, execute, launchWithPrompt, statusItem, until, viewRows, write } from '../../test/support/workbench';

const THEMES = { light: 'Default Light Modern', contrast: 'Default High Contrast', dark: 'Default Dark Modern' };
const SERVER = `let count = 0;
console.log('\\x1b[1;36mdev server\\x1b[0m ready');
setInterval(() => console.log('\\x1b[32m200\\x1b[0m GET /orders/' + ++count), 700);
`;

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
  await film(1300);
  await editor.press('Enter');
  await film(3000);
  execFileSync('convert', ['-loop', '0', ...frames.flat(), '-layers', 'Optimize', 'media/reopen.gif']);
}

/** The other themes are left in out/screenshots, to be looked at. */
async function photographSessions(editor) {
  for (const [name, command] of [
    ['tests', "printf '\\a'; sleep 600"],
    ['deploy', 'exit 1'],
    ['logs', 'tail -f server.js'],
  ]) {
    await write(editor, (await editor.inHost((_, api, name) => api.open({ name }), name)).id, `${command}\r`);
  }
  await until(() => viewRows(editor), /tail -f/);
  for (const [name, theme] of Object.entries(THEMES)) {
    await editor.updateSettings({ 'workbench.colorTheme': theme });
    await execute(editor, 'notifications.clearAll');
    await editor.palette('Attach Session…');
    await delay(1000);
    await editor.screenshot(`sessions-${name}`);
    await editor.press('Escape');
  }
  execFileSync('convert', [await editor.screenshot('sessions'), '-strip', 'media/sessions.png']);
}

async function main() {
  const editor = await launchWithPrompt({
    folders: ['shop'],
    files: { 'shop/server.js': SERVER },
    homeFiles: { '.bashrc': "PS1='\\[\\e[1;34m\\]\\W\\[\\e[m\\] $ '" },
    userSettings: { 'workbench.colorTheme': THEMES.dark },
    viewport: { width: 1100, height: 560 },
  });
  try {
    await editor.inHost((vscode) => {
      const file = vscode.Uri.joinPath(vscode.workspace.workspaceFolders[0].uri, 'server.js');
      return vscode.window.showTextDocument(file).then(() => true);
    });
    await execute(editor, 'operatorTerminal.sessions.focus');
    await execute(editor, 'workbench.action.increaseViewSize');
    await recordReopening(editor);
    await photographSessions(editor);
    await closeTabs(editor);
  } finally {
    await editor.dispose();
  }
}

main().catch((error) => {
  console.error(error);
  process.exitCode = 1;
});
