import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { spawn } from 'node-pty';
import { Tab } from '../support/emulator';
import { describeSessions, inHome, onCleanUp, until, untilGone } from '../support/sessions';
import { environment, launcher, openEditor } from './support';

/** The client on a terminal that can stop reading, and that never answers a query. */
async function attach() {
  const window = await openEditor();
  const shell = await window.prompt({ name: 'work' });
  const terminal = new Tab(80, 24);
  const pty = spawn(launcher(), ['attach', 'work'], { cols: 80, rows: 24, env: environment() });
  pty.onData((data) => terminal.write(data));
  const exit = new Promise((resolve) => pty.onExit(resolve));
  onCleanUp(() => pty.resume());
  await until(() => terminal.text.includes('ready>'), 'the prompt');

  pty.pause();
  const job = Number(
    await shell.run(`sh -c 'echo "job $$."; while seq 1000 1999; do sleep 0.01; done'`, /job (\d+)\./),
  );
  await until(() => shell.output.length > 400_000, 'more output than the terminal holds');
  return { shell, terminal, pty, exit, job };
}

describeSessions('operator-terminal attach, on a terminal that takes no output', () => {
  it('passes Ctrl-C at once, drops what was on its way, and asks the terminal nothing', async () => {
    const { shell, terminal, pty, job } = await attach();
    pty.write('\x03');
    await untilGone(job);
    pty.write('echo $((6 * 7))-\r');
    await shell.sees('42-');
    pty.resume();
    await until(
      () => /^42-\nready> ?$/m.test(terminal.text),
      'the prompt',
      () => terminal.lines.slice(-30),
    );
    assert.equal(terminal.sent, '');
  });

  it('still detaches [slow]', async () => {
    const { shell, pty, exit } = await attach();
    pty.write('\x1c');
    await shell.has({ tab: undefined });
    pty.resume();
    assert.deepEqual(await exit, { exitCode: 0, signal: 0 });
  });
});

describeSessions('operator-terminal attach, on a terminal that hangs up', () => {
  it('detaches, and does not crash', async () => {
    const shell = await (await openEditor()).prompt();
    const line = 'trap : HUP; operator-terminal attach; echo $? > ~/status';
    const pty = spawn('/bin/sh', ['-c', line], { env: environment() });
    await until(() => shell.state.tab, 'the client to attach');
    (pty as any)._socket.destroy();
    assert.match(await until(() => readFileSync(inHome('status'), 'utf8'), 'the status'), /^(1|129)\n/);
    await shell.has({ tab: undefined, exit: undefined });
  });
});
