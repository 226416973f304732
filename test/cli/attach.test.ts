import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { signalProcess } from '../support/process-table';
import { describeSessions, inHome, isRunning, type Options, script, until, untilGone } from '../support/sessions';
import { environment, inFolder, openEditor, Pane } from './support';

const DETACH = 'C-\\';
/** Turns on all that a full-screen program might. */
const MESS = String.raw`printf '\033[?1049h\033[?1002h\033[?1006h\033[?1h\033=\033[?25l\033[?7l\033[4h\033[3;9r\033[?6h\033[3g\033]2;inner\007\033[31m\033(0'`;

async function attached(options: Options = {}, before = '') {
  const window = await openEditor();
  const shell = await window.prompt({ name: 'work', ...options });
  if (before) await shell.run(`${before}; echo "done $((6 * 7))"`, 'done 42');
  const pane = await Pane.open();
  pane.enter('echo "mine $((6 * 7))"');
  pane.attach('work');
  await until(() => shell.state.tab?.startsWith('cli:'), 'the client to attach');
  return { window, shell, pane };
}

const numbers = (first: number, last: number) =>
  Array.from({ length: last - first + 1 }, (_, index) => String(first + index));
const numbered = (pane: Pane) => pane.lines.filter((line) => /^\d+$/.test(line));

describeSessions('operator-terminal attach, in tmux', () => {
  it("shows the history below the terminal's own, once, and passes keys until the detach key", async () => {
    const { window, shell, pane } = await attached({}, String.raw`printf '\0337'; seq 300`);
    await pane.shows(window, shell);
    const { lines } = pane;
    assert.match(lines[lines.findIndex((line) => line.startsWith('ready> ')) - 1], /operator-terminal attach/);

    for (const [columns, rows] of [
      [60, 20],
      [100, 30],
    ]) {
      pane.tmux('resize-window', '-x', String(columns), '-y', String(rows));
      await shell.has({ columns, rows });
      pane.enter('stty size');
      await pane.sees(`${rows} ${columns}`);
      await pane.shows(window, shell);
    }
    assert.deepEqual(numbered(pane), numbers(1, 300));

    pane.enter(String.raw`clear; printf '\033c'; echo "cleared $((6 * 7))"`);
    await pane.sees(/^cleared 42/);
    pane.press(DETACH);
    await pane.sees(/^ready>\n\[detached from work\]\nstatus 0\.\nouter\$$/m);
    assert.ok(pane.lines.includes('mine 42'));
    await shell.has({ tab: undefined });
    await shell.run('echo $((7 * 7))', '49');
  });

  it('takes the start of a name, a name as list shows it, and another detach key', async () => {
    const window = await openEditor();
    await window.prompt({ name: 'worker' });
    await window.prompt({ name: 'work' });
    await window.prompt();
    await window.prompt({ name: 'database' });
    const pane = await Pane.open();
    for (const [name, label] of [
      ['work', 'work'],
      ['d', 'database'],
      ["'(bash)'", '(bash)'],
    ]) {
      pane.enter('clear');
      pane.attach(`${name} --detach-key ctrl-]`);
      await pane.sees('ready>');
      pane.press('C-]');
      await pane.sees(`[detached from ${label}]\nstatus 0.`);
    }
    pane.attach('wo');
    await pane.sees('Attach which (1-2)?');
  });

  it("keeps the terminal's own lines when a larger size pulls them back onto the screen", async () => {
    const { window, shell, pane } = await attached();
    await pane.sees('ready>');
    pane.tmux('resize-window', '-x', '80', '-y', '40');
    await shell.has({ rows: 40 });
    await pane.shows(window, shell);
    assert.ok(pane.lines.includes('mine 42'));
  });

  it('shows vim, less and wide characters as the session has them, and the shell again after each', async () => {
    const line = (number: string) => `${number} 宽字符 ${'表格'.repeat(Number(number) % 30)} é 🚀 end`;
    writeFileSync(inHome('wide.txt'), `${numbers(1, 200).map(line).join('\n')}\n`);
    const { window, shell, pane } = await attached({}, 'head -n 25 wide.txt');
    await pane.shows(window, shell);

    for (const [program, keys, quit] of [
      ['vim -u NONE -N -n', '90G\x05\x05\x19', ':q\r'],
      ['less', '90gkk', 'q'],
    ]) {
      pane.enter(`${program} wide.txt`);
      await until(() => pane.format('#{alternate_on}') === '1', program);
      pane.type(keys);
      await pane.sees(/^91 /m);
      await pane.shows(window, shell);

      pane.press(DETACH);
      await pane.sees(/status 0\.\nouter\$$/);
      pane.attach('work');
      await pane.sees(/^91 /m);
      await pane.shows(window, shell);
      pane.type(quit);
      await pane.sees(/wide\.txt\nready>$/);
      await pane.shows(window, shell);
    }
  });

  it('moves straight down at a bare line feed', async () => {
    const { pane } = await attached();
    pane.enter(String.raw`stty -opost; printf 'ab\ncd\r\n'; stty opost`);
    await pane.sees(/ab\n +cd\n/);
  });

  it('passes mouse reports and pastes, and has each query answered once', async () => {
    const ask = String.raw`printf '\033[?1000h\033[?2004h\033[c\033[5n\033]11;?\007asked'`;
    const window = await openEditor();
    await window.open(script(`stty raw -echo; head -c 1 >/dev/null; ${ask}; cat > input`, { name: 'work' }));
    const pane = await Pane.open();
    pane.attach('work');
    await until(() => window.backend.list()[0].tab, 'the client to attach');
    pane.type('x');
    await pane.sees('asked');
    assert.equal(pane.format('#{mouse_any_flag}'), '1');

    const pasted = `${'长'.repeat(20_000)}\x1c\x03end`;
    writeFileSync(inHome('pasted'), pasted);
    pane.type('\x1b[<0;3;4M\x1b[<0;3;4m');
    pane.tmux('load-buffer', inHome('pasted'));
    pane.tmux('paste-buffer', '-p');
    const input = () => readFileSync(inHome('input'), 'utf8');
    await until(() => input().endsWith('\x1b[201~'), 'the paste');
    const answers = '\x1b[?1;2c\x1b[0n\x1b]11;rgb:1818/1818/1818\x1b\\';
    assert.equal(input(), `${answers}\x1b[M #$\x1b[M##$\x1b[200~${pasted}\x1b[201~`);
  });

  it('ends a flood with the newest history, and stops one at Ctrl-C [slow]', async () => {
    const { window, shell, pane } = await attached();
    pane.enter('seq 300000');
    const hasNewest = () => numbered(pane).slice(-900).join() === numbers(299_101, 300_000).join();
    await until(hasNewest, 'the newest lines', () => numbered(pane).slice(-50));
    await pane.shows(window, shell);

    pane.enter('yes');
    await pane.sees(/^y\ny\ny$/m);
    pane.press('C-c');
    await pane.sees(/ready>$/);
    await pane.shows(window, shell);
  });

  type Attached = Awaited<ReturnType<typeof attached>>;
  const ENDINGS: Record<string, [(all: Attached) => unknown, RegExp]> = {
    'the detach key': [({ pane }) => pane.press(DETACH), /detached from work\]\nstatus 0\./],
    'the detach key, as vim has xterm send it': [({ pane }) => pane.type('\x1b[27;5;92~'), /detached.*\nstatus 0\./],
    SIGTERM: [({ pane }) => signalProcess(pane.clientPid, 'SIGTERM'), /detached from work\]\nstatus 143\./],
    SIGHUP: [({ pane }) => signalProcess(pane.clientPid, 'SIGHUP'), /detached from work\]\nstatus 129\./],
    "the shell's exit": [({ pane }) => pane.enter(''), /work exited with status 7\]\nstatus 7\./],
    'a tab that takes the session': [({ shell }) => shell.attach(), /attached in the editor\]\nstatus 0\./],
    'the end of the session': [({ window, shell }) => window.backend.close(shell.id, 0), /ended\]\nstatus 1\./],
    'a lost keeper': [({ window }) => signalProcess(window.backend.pid, 'SIGKILL'), /lost the keeper.*\nstatus 1\./],
  };
  for (const [index, [how, [end, lastLines]]] of Object.entries(ENDINGS).entries()) {
    it(`leaves the terminal as it was after ${how}${index % 2 ? ' [slow]' : ''}`, async () => {
      const window = await openEditor();
      const shell = await window.open(script(`${MESS}; echo 1234; read _; exit 7`, { name: 'work' }));
      await shell.sees('1234');
      const pane = await Pane.open();
      const before = [await pane.stty(), pane.modes];
      pane.attach('work');
      await pane.sees('1234');
      await until(() => /alternate_on=1 cursor_flag=0 insert_flag=1.*inner/.test(pane.modes), 'the modes');
      await end({ window, shell, pane });
      await pane.sees(lastLines);
      assert.deepEqual([await pane.stty(), pane.modes], before);
      assert.ok(!pane.tmux('capture-pane', '-p', '-e').includes('\x1b'));
    });
  }

  it('keeps the session alive with no window, which then has its own time again', async () => {
    const keepAliveMs = 400;
    const window = await openEditor({ keepAliveMs });
    const [shell, other] = [await window.prompt({ name: 'work' }), await window.prompt()];
    const pane = await Pane.open();
    pane.attach('work');
    await pane.sees('ready>');
    window.backend.disconnect();
    await untilGone(other.pid);
    pane.enter('sleep 0.5; echo $((6 * 7))');
    await pane.sees('42');
    assert.ok(isRunning(shell.pid));
    pane.press(DETACH);
    await untilGone(shell.pid, window.backend.pid);
  });

  it("leaves the owner's settings in force", async () => {
    const { window, shell, pane } = await attached();
    await window.backend.shutDown();
    await untilGone(shell.pid);
    await pane.sees('work was ended');
  });

  it('prefers the folder that holds the current directory, and else asks', async () => {
    const window = await openEditor();
    await window.prompt({ name: 'api', ...inFolder('alpha'), env: { PS1: 'alpha ready> ' } });
    await window.prompt({ name: 'api', ...inFolder('beta'), env: { PS1: 'beta ready> ' } });
    await window.prompt({ ...inFolder('beta'), env: { PS1: 'unnamed ready> ' } });
    inFolder('beta/src');
    const pane = await Pane.open();
    for (const [directory, name, choices, prompt] of [
      ['beta/src', 'api', [], 'beta'],
      ['', 'api', ['9', '1'], 'alpha'],
      ['', '', ['3'], 'unnamed'],
    ] as const) {
      pane.enter(`clear; cd ~/${directory}`);
      pane.attach(name);
      for (const choice of choices) {
        await pane.sees(/Attach which \(1-\d\)\?$/);
        pane.enter(choice);
      }
      await pane.sees(new RegExp(`^${prompt} ready>$`));
      pane.press(DETACH);
      await pane.sees('status 0.');
    }
    pane.attach('nothing');
    await pane.sees(/No kept session is named "nothing"[^\n]*\nstatus 1\./);
  });

  it('refuses a session from inside itself, also by way of another', async () => {
    const { window, shell, pane } = await attached({ env: environment() });
    const other = await window.prompt({ name: 'other', env: { ...environment(), PS1: 'other ready> ' } });
    const { tab } = shell.state;
    pane.attach('work');
    await pane.sees(/cannot be attached inside itself\.\nstatus 1\./);
    pane.enter('operator-terminal attach other');
    await pane.sees(/^other ready>$/);
    pane.attach('work');
    await pane.sees(/cannot be attached inside itself\.\nstatus 1\./);
    const tabOf = async ({ id }) => (await window.backend.inspect(id)).tab;
    assert.equal(await tabOf(shell), tab);
    assert.ok(await tabOf(other), pane.screen);
  });
});
