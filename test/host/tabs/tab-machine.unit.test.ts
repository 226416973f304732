import assert from 'node:assert/strict';
import { setImmediate as turn } from 'node:timers/promises';
import { TabMachine } from '../../../src/host/tabs/tab-machine';
import { Tab } from '../../support/emulator';
import { describeSessions, inMemory, script, until } from '../../support/sessions';

const FALLBACK = { columns: 80, rows: 30 };
const SESSION = { columns: 92, rows: 11 };
const OTHER = { columns: 60, rows: 20 };

/** A machine between a real session and a headless xterm.js, which is hidden until `layOut`. */
async function start({ program = 'printf "\\033[999;999Hx"; exec cat', attach = undefined } = {}) {
  const user = inMemory();
  const { backend } = user;
  const shell = await user.open(script(program, { size: SESSION }));
  await shell.sees('x');
  const { id } = shell;
  const xterm = new Tab(FALLBACK.columns, FALLBACK.rows);
  const seen = { inputs: [], sizes: [], closes: [], orphaned: 0, isDrawn: false, isActive: true };

  const machine = new TabMachine(
    {
      state: () => backend.stateOf(id),
      attach: (token, size) => attach?.(size) ?? backend.attach(id, token, size),
      detach: (token) => void backend.detach(id, token),
      resize: (size) => void backend.resize(id, size),
      input: (token, data) => void (seen.inputs.push(data), backend.input(id, token, data)),
    },
    {
      // All the replies to a write come back joined, which is the worst that an editor could do.
      write: (data) =>
        setImmediate(() => {
          xterm.sent = '';
          machine.handleInput(xterm.write(data).sent);
        }),
      close: (isOpen) => seen.closes.push(isOpen),
      isActive: () => seen.isActive,
      describe: (ending) => `[${ending.kind}]`,
      handleKeys: (keys) => machine.sendKeys(keys),
      handleWillPaint: () => undefined,
      handleSize: (size) => seen.sizes.push(size),
      handleOrphaned: () => seen.orphaned++,
      handleReclaimed: () => seen.orphaned--,
    },
  );
  backend.onEvent((event) => machine.handleEvent(event));
  xterm.terminal.options.windowOptions = { getWinSizeChars: true, getCellSizePixels: true };
  xterm.terminal.parser.registerCsiHandler({ final: 't' }, ([query]) => {
    if (query === 16 && seen.isDrawn) xterm.sent += '\x1b[6;17;8t';
    return query === 16;
  });

  return {
    machine,
    shell,
    backend,
    xterm,
    seen,
    /** As the editor opens a tab. */
    async open(guess) {
      machine.open(guess);
      machine.setDimensions(guess);
      await turn();
    },
    layOut(size) {
      seen.isDrawn = true;
      xterm.terminal.resize(size.columns, size.rows);
    },
    /** Every size that the session has had. */
    sizes: () => [...new Set(shell.events('changed').map(({ state }) => `${state.columns}x${state.rows}`))],
    shows: (pattern) =>
      until(
        () => pattern.test(xterm.text),
        String(pattern),
        () => xterm.text,
      ),
  };
}

/** A tab that shows its session at the session's size. */
async function showing(options = undefined) {
  const tab = await start(options);
  tab.layOut(SESSION);
  await tab.open(SESSION);
  await tab.machine.ready;
  return tab;
}

const IN_THE_CORNER = /^\n{10} {91}x$/;

describeSessions('a tab’s states', () => {
  it('wait for the size that the editor announces, and give the session no other', async () => {
    const { machine, open, layOut, sizes, seen, xterm } = await start();
    await open(FALLBACK);
    assert.deepEqual([machine.kind, xterm.text], ['waitingForSize', '']);
    layOut(OTHER);
    machine.setDimensions(OTHER);
    await machine.ready;
    assert.deepEqual([machine.kind, machine.isAttached], ['showing', true]);
    assert.deepEqual([sizes(), seen.sizes], [['92x11', '60x20'], [OTHER]]);
  });

  for (const [name, guess] of Object.entries({ fallback: FALLBACK, other: OTHER, same: SESSION })) {
    it(`keep the ${name} guess from a hidden tab’s session, and repaint when it is shown unannounced`, async () => {
      const { machine, open, layOut, sizes, seen, shows, xterm } = await start();
      await open(guess);
      await machine.ready;
      assert.deepEqual([machine.isAttached, seen.sizes], [true, []]);
      layOut(SESSION);
      xterm.write('cut up');
      machine.measure();
      await shows(IN_THE_CORNER);
      assert.deepEqual([sizes(), seen.sizes], [['92x11'], [SESSION]]);
    });
  }

  // The editor's messages often arrive together, with no turn of the event loop between them.
  it('pass on keys that come together with the size', async () => {
    const { machine, open, shell } = await start();
    await open(FALLBACK);
    machine.setDimensions(OTHER);
    machine.handleInput('early');
    await shell.sees('early');
  });

  it('leave the session detached when the close comes together with the size', async () => {
    const { machine, open, shell } = await start();
    await open(FALLBACK);
    assert.ok(shell.state.tab);
    machine.setDimensions(OTHER);
    machine.close();
    await turn();
    assert.equal(shell.state.tab, undefined);
  });

  it('paint once when the guess was right', async () => {
    const { shell, seen, shows } = await showing();
    await shows(IN_THE_CORNER);
    assert.deepEqual([shell.events('paint').length, seen.sizes], [1, [SESSION]]);
  });

  it('close an open prompt before a later attachment’s repaint', async () => {
    const program = 'printf "\\033]633;A\\007x\\033]633;B\\007"; exec cat';
    const { machine, open, layOut, xterm, shell } = await start({ program });
    let marks = '';
    xterm.terminal.parser.registerOscHandler(633, ([letter]) => Boolean((marks += letter.replace('P', ''))));
    await open(SESSION);
    await machine.ready;
    layOut(SESSION);
    machine.measure();
    await until(
      () => marks === 'ABCEDAB',
      'an empty command between the prompts',
      () => marks,
    );
    assert.equal(new Set(shell.events('paint').map(({ tab }) => tab)).size, 2);
  });

  it('believe 80x30 of the active tab on show', async () => {
    const { open, layOut, shell } = await start();
    layOut(FALLBACK);
    await open(FALLBACK);
    await shell.has(FALLBACK);
  });

  it('do not believe 80x30 of a tab that was drawn and hidden again', async () => {
    const { machine, open, layOut, sizes, seen } = await start();
    seen.isActive = false;
    layOut(FALLBACK);
    await open(FALLBACK);
    await machine.ready;
    assert.deepEqual(sizes(), ['92x11']);
  });

  it('follow later sizes, 80x30 too', async () => {
    const { machine, sizes } = await showing();
    for (const size of [OTHER, FALLBACK]) machine.setDimensions(size);
    assert.deepEqual(sizes(), ['92x11', '60x20', '80x30']);
  });

  it('pass on each reply by itself, as a 0.1.0 keeper needs, and none of the window’s own', async () => {
    const { machine, seen } = await showing();
    machine.handleInput('k\x1b[?7777;0$y');
    assert.deepEqual(seen.inputs, ['\x1b[8;11;92t', '\x1b[?7777;0$y', 'k', '\x1b[?7777;0$y']);
  });

  it('take keys before the size is known', async () => {
    const { machine, open, shell } = await start();
    await open(FALLBACK);
    machine.handleInput('early');
    await shell.sees('early');
  });

  it('detach on closing, and attach again for a relaunch', async () => {
    const { machine, open, shell, xterm, shows } = await showing();
    machine.close();
    machine.close();
    assert.deepEqual([machine.kind, shell.state.tab], ['closed', undefined]);
    xterm.write('stale');
    await open(SESSION);
    await shows(IN_THE_CORNER);
    assert.equal(machine.isAttached, true);
  });

  it('say that the shell failed, also after a repaint, and close on Enter alone', async () => {
    const { machine, shows, seen, shell, backend } = await showing({ program: 'echo x; read _; exit 7' });
    machine.handleInput('\r');
    await shows(/x\n[^]*\[exited\]/);
    await backend.clear(shell.id);
    await shows(/^\s*\[exited\] $/);
    machine.handleInput('q');
    assert.deepEqual([machine.kind, seen.closes], ['exited', []]);
    machine.handleInput('\r');
    assert.deepEqual([machine.kind, seen.closes, shell.state.tab], ['dismissed', [true], undefined]);
  });

  it('close when the shell exits with 0', async () => {
    const { machine, seen, shell } = await showing({ program: 'echo x; read _' });
    machine.handleInput('\r');
    await shell.exit();
    assert.deepEqual(seen.closes, [true]);
  });

  it('show an exited session though resizing it fails', async () => {
    const attach = (size) => (size.columns ? Promise.reject(new Error('Cannot resize')) : undefined);
    const { machine, open, shows, shell, seen } = await start({ program: 'echo x; exit 7', attach });
    await shell.exit();
    await open(FALLBACK);
    machine.setDimensions(OTHER);
    await shows(/x\n[^]*\[exited\]/);
    assert.deepEqual(seen.closes, []);
  });

  it('close when the session cannot be attached', async () => {
    const { machine, open, seen } = await start({ attach: () => Promise.reject(new Error('No answer')) });
    await open(SESSION);
    assert.deepEqual([machine.kind, seen.closes], ['dismissed', [true]]);
  });

  it('leave a session that another tab took to that tab, and never take it back', async () => {
    const { machine, open, shows, seen, shell } = await showing();
    const { token } = await shell.attach();
    await shows(/\[elsewhere\]/);
    assert.deepEqual([machine.kind, machine.isAttached, seen.orphaned], ['orphaned', false, 1]);
    machine.close();
    await open(SESSION);
    assert.deepEqual([seen.closes, shell.state.tab], [[true], token]);
  });

  it('leave a full-screen program’s screen to say that the session was taken, and write over nothing', async () => {
    const program = 'printf "one\\ntwo\\n\\033[?1049h\\033[Hx\\nits text\\033[H"; exec cat';
    const { shows, open, shell, machine } = await start({ program });
    await open(SESSION);
    await shows(/its text/);
    await shell.attach();
    await shows(/one\s+two\s+\[elsewhere\]/);
    assert.equal(machine.kind, 'orphaned');
  });

  it('say that the command-line client took the session, and take it back on Enter alone', async () => {
    const { machine, shows, seen, shell, backend } = await showing();
    await backend.attach(shell.id, 'cli:1', OTHER);
    await shows(/\[commandLine\]/);
    machine.handleInput('q');
    assert.deepEqual([machine.kind, shell.state.tab, seen.orphaned], ['lent', 'cli:1', 1]);
    machine.handleInput('\r');
    await shell.has(SESSION);
    await shows(/^[^[]*$/);
    assert.deepEqual([machine.isAttached, seen.orphaned, seen.closes], [true, 0, []]);
    assert.deepEqual(
      seen.inputs.filter((input) => !input.startsWith('\x1b')),
      [],
    );
  });

  it('close when a session ends that the command-line client has', async () => {
    const { shows, seen, shell, backend } = await showing();
    await backend.attach(shell.id, 'cli:1', OTHER);
    await shows(/\[commandLine\]/);
    await backend.close(shell.id, 0);
    assert.deepEqual(seen.closes, [true]);
  });

  it('say that a session was lost', async () => {
    const { machine, shows, shell } = await showing();
    machine.handleEvent({ type: 'removed', id: shell.id, isLost: true });
    await shows(/\[lost\]/);
  });

  it('close a tab whose session ended before the editor opened it', async () => {
    const { machine, open, seen, shell, backend } = await start();
    await backend.close(shell.id, 0);
    await machine.ready;
    await open(SESSION);
    assert.deepEqual(seen.closes, [false, true]);
  });
});
