import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { waitFor } from '../support/until';
import {
  clickCell,
  closeTabs,
  execute,
  newSession,
  paste,
  PROMPT,
  reopen,
  sessions,
  stateOfTab,
  tabNames,
  until,
  useEditor,
} from '../support/workbench';

const NUMBERS = Array.from({ length: 300 }, (_, line) => `line ${line + 1} 漢字 😀\n`).join('');

describe('a reopened tab', () => {
  let editor;
  const files = { 'alpha/numbers.txt': NUMBERS };
  const homeFiles = {
    '.vimrc': 'set mouse=a ttymouse=sgr ruler autoindent noswapfile\n',
    '.tmux.conf': 'set -g mouse on\nset -g status-right ""\n',
  };
  useEditor({ files, homeFiles }, (started) => (editor = started));
  const screen = async () => (await editor.terminal.screen()).join('\n');
  const file = (name) => join(editor.folder(), name);

  // 1.139 makes a window's first terminal a column narrower than those after it.
  before(async () => {
    const { id } = await newSession(editor);
    await editor.inHost((_, api, id) => api.close(id), id);
    await closeTabs(editor);
  });

  /** Waits for the output to stop, then checks that reopening changes nothing at all. */
  async function assertReopensTheSame(id) {
    let before;
    const isStill = async () => isDeepStrictEqual(before, (before = await stateOfTab(editor.terminal)));
    await waitFor(isStill, 'the screen to be still', { intervalMs: 400 });
    await reopen(editor, id);
    const isSame = async () => isDeepStrictEqual(await stateOfTab(editor.terminal), before);
    await waitFor(isSame, 'the same state').catch(() => undefined);
    assert.deepEqual(await stateOfTab(editor.terminal), before);
  }

  async function start(command, shows) {
    const { id } = await newSession(editor);
    await editor.run('seq 101 140');
    await editor.waitForText(/^140$/m);
    await editor.run(command);
    await until(screen, shows);
    await assertReopensTheSame(id);
    // A toast would take the first Escape.
    await execute(editor, 'notifications.clearAll');
    return id;
  }

  const assertShellIsBack = () => editor.waitForText(/^101\n[^]*^140\ntest\$ [^]*^test\$ $/m);

  it('has vim as it was, taking keys, the mouse and a paste [main] [all editors]', async () => {
    await start('vim numbers.txt', /line 1 漢字/);
    await clickCell(editor, 3, 4);
    await until(screen, /5,4/);
    await editor.type('O');
    await paste(editor, '  one\ntwo');
    await until(screen, /^ {2}one\ntwo$/m);
    await editor.press('Escape');
    await editor.run(':q!');
    await assertShellIsBack();
  });

  it('has less as it was', async () => {
    await start('less --mouse numbers.txt', /^line 1 /);
    await editor.press('ArrowDown');
    await until(screen, /^line 2 /);
    await clickCell(editor, 1, 1);
    await editor.page.mouse.wheel(0, 120);
    await until(screen, /^line ([3-9]|\d\d) /);
    await editor.type('q');
    await assertShellIsBack();
  });

  it('has htop as it was', async () => {
    await start('htop -d 100 -p $$', /F10Quit/);
    const rows = await editor.terminal.screen();
    await clickCell(editor, rows.at(-1).indexOf('Quit'), rows.length - 1);
    await assertShellIsBack();
  });

  it('has tmux as it was', async () => {
    await start(`tmux -S ${file('tmux')} new 'echo left; cat' \\; split-window -h 'echo right; cat'`, /left +│right/);
    await clickCell(editor, 2, 2);
    await paste(editor, 'pasted');
    await until(screen, /^pasted +│/m);
    await editor.press('Control+C');
    await until(screen, /^right/);
    await editor.press('Control+C');
    await assertShellIsBack();
  });

  it('has every mode and attribute that the editor’s xterm.js keeps [all editors]', async () => {
    const output = [
      'gone\x1b[2Jsoft\u00adhyphen \x1b[4:3;58;5;2mcurly\x1b[m \x1b]8;;https://example.com/\x07link\x1b]8;;\x07\r\n',
      '\x1b[>1u\x1b[?7l\x1b)0\x0e\x1b7\x1b[?7h\x1b)B\x0f\x1b8qq\x0f\x1b[?1049h\x1b[>5u\x1b[2;5r\x1b[?6h\x1b[3 q\x1b[?25l',
      '\x1b[?1002h\x1b[?1006h\x1b[?1h\x1b]2;title\x07\x1b[41mdrawn',
    ];
    writeFileSync(file('modes'), output.join(''));
    await start('cat modes; sleep 999', /drawn/);
  });

  it('lets a program redraw at another size', async () => {
    const id = await start('vim numbers.txt', /line 1 漢字/);
    await closeTabs(editor);
    await editor.page.setViewportSize({ width: 900, height: 1000 });
    await reopen(editor, id);
    await waitFor(async () => /1,1 +Top/.test((await editor.terminal.screen()).at(-1)), 'the ruler on the last row');
    await editor.page.setViewportSize({ width: 1280, height: 800 });
  });

  it('has no gap and no repeat after 50 reopenings and a relaunch', async () => {
    await editor.updateSettings({ 'terminal.integrated.scrollback': 20_000 });
    const { id } = await newSession(editor);
    await editor.run('i=0; until [ -e stop ]; do echo "n$((i+=1))"; sleep 0.01; done; echo "total $i"');
    await editor.waitForText(/^n1$/m);
    for (let round = 0; round < 50; round++) await reopen(editor, id);
    await editor.terminal.evaluate((xterm) => xterm.write('stale'));
    await execute(editor, 'workbench.action.terminal.relaunch');
    await waitFor(async () => !(await editor.terminal.text()).includes('stale'), 'the relaunch');
    writeFileSync(file('stop'), '');
    const [, total] = await editor.waitForText(/^total (\d+)\ntest\$ $/m);
    const expected = Array.from({ length: Number(total) }, (_, index) => `n${index + 1}`);
    assert.deepEqual((await editor.terminal.lines()).slice(1, -2), expected);
    await until(() => tabNames(editor), ['bash']);
    await editor.updateSettings({ 'terminal.integrated.scrollback': undefined });
  }).timeout(360_000);

  it('sends the program nothing, and a query is answered once, with the theme’s colours', async () => {
    const { id } = await newSession(editor);
    await editor.run(`stty raw -echo; printf '\\e[c\\e]11;?\\a\\e[18t'; cat > input`);
    const input = () => readFileSync(file('input'), 'latin1');
    await until(input, /t$/);
    const { columns, rows } = await editor.terminal.size();
    const background = await editor.terminal.evaluate((xterm) => xterm.options.theme.background);
    const channels = background.match(/\w\w/g).map((channel) => channel.repeat(2));
    await reopen(editor, id);
    await editor.type('.');
    await until(input, /\.$/);
    assert.equal(input(), `\x1b[?1;2c\x1b]11;rgb:${channels.join('/')}\x1b\\\x1b[8;${rows};${columns}t.`);
  });

  it('tells a program that asked for focus reports that it has the focus again, with no key', async () => {
    const { id } = await newSession(editor);
    await editor.run(`stty raw -echo; printf '\\e[?1004h'; cat > focus`);
    const reports = () => readFileSync(file('focus'), 'latin1').replaceAll('\x1b[', '');
    await until(reports, 'I');
    await editor.terminal.evaluate((xterm) => xterm.blur());
    await until(reports, 'IO');
    await reopen(editor, id);
    await until(reports, 'IOI');
  });

  it('asks before another extension’s line is typed into a running program [all editors]', async () => {
    const { id } = await newSession(editor);
    await editor.run('echo waiting; cat > typed');
    await editor.waitForText(/^waiting$/m);
    await until(async () => (await sessions(editor))[0].busy, true);
    const typed = () => readFileSync(file('typed'), 'utf8');
    const reopenWith = async (line) => {
      await editor.inHost((vscode, _, line) => {
        const listening = vscode.window.onDidOpenTerminal((terminal) => (listening.dispose(), terminal.sendText(line)));
      }, line);
      await reopen(editor, id);
      await editor.waitForNotification(new RegExp(`is busy.*not been typed: ${line}$`));
    };

    await reopenWith('source .venv/bin/activate');
    await editor.screenshot('held-line');
    await editor.clickButton('Discard');
    await reopenWith('wanted');
    await editor.clickButton('Type It');
    await until(typed, 'wanted\n');
    await editor.terminal.focus();
    await editor.run('key');
    await until(typed, 'wanted\nkey\n');
    await editor.inHost((vscode) => vscode.window.activeTerminal.sendText('later'));
    await until(typed, 'wanted\nkey\nlater\n');
  });

  it('gets a large image', async () => {
    writeFileSync(file('image'), `\x1b]1337;File=inline=1:${'A'.repeat(1_200_000)}\x07`);
    await newSession(editor);
    await editor.terminal.evaluate((xterm) => {
      xterm.parser.registerOscHandler(1337, (data) => ((globalThis.imageLength = data.length), true));
    });
    await editor.run('cat image');
    await until(() => editor.page.evaluate(() => globalThis.imageLength), 1_200_014);
  });

  it('takes the mouse in a program that knows only the old encoding', async () => {
    const { id } = await newSession(editor);
    await editor.run(`stty raw -echo; printf '\\e[?1000hready'; cat > mouse`);
    await editor.waitForText(/^ready/m);
    await reopen(editor, id);
    await until(() => editor.terminal.evaluate((xterm) => xterm.modes.mouseTrackingMode), 'vt200');
    await clickCell(editor, 100, 2);
    await until(() => readFileSync(file('mouse'), 'latin1'), '\x1b[M \x85#\x1b[M#\x85#');
  });

  it('holds after a flood what it would have held, and never shows a blank frame', async () => {
    await editor.updateSettings({
      'terminal.integrated.scrollback': 20_000,
      'operatorTerminal.scrollbackMaxBytes': 999,
    });
    await newSession(editor);
    await editor.terminal.evaluate((xterm) => {
      globalThis.topRows = [];
      xterm.onRender(() =>
        globalThis.topRows.push(xterm.buffer.active.getLine(xterm.buffer.active.viewportY).translateToString(true)),
      );
    });
    await editor.run('seq 3000000');
    await editor.waitForText(`3000000\n${PROMPT}`, { intervalMs: 500 });
    // The history follows the last repaint of the screen alone.
    await waitFor(async () => (await editor.terminal.lines()).length > 20_000, 'the history', { intervalMs: 500 });
    const lines = (await editor.terminal.lines()).slice(0, -1);
    assert.equal(lines.length, 20_000 + (await editor.terminal.size()).rows - 1);
    assert.ok(lines.every((line, index) => Number(line) === 3_000_001 - lines.length + index));
    const frames = await editor.page.evaluate(() => globalThis.topRows);
    assert.ok(!frames.includes('') && new Set(frames.filter(Number)).size > 1, frames.join());
  });
});
