import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { MAX_WAITING_INPUT } from '../../../src/core/session/backend';
import { describeBackends } from '../../support/backends';
import { signalProcess } from '../../support/process-table';
import { BUNDLED_PTY, FOR_EVER, inHome, oldestEditorsPty, script, until, untilGone } from '../../support/sessions';

const IDLE = 'exec sleep 600';

describeBackends('Opening a session', (start) => {
  it('starts the shell in its folder with exactly its arguments and environment', async () => {
    const directory = inHome('a földer');
    mkdirSync(directory);
    const args = ['-c', 'printf "[%s]" "$(pwd -P)" "$PWD" "$MINE" "$$" "$0" "$@"', 'zero', 'a b', '', '*'];
    const shell = await (await start()).open({ shell: '/bin/sh', args, directory, env: { MINE: 'x=y' }, name: 'one' });
    await shell.exit();
    assert.equal(shell.output, `[${directory}][${directory}][x=y][${shell.pid}][zero][a b][][*]`);
    assert.deepEqual([shell.state.name, shell.state.shell, shell.state.folder], ['one', '/bin/sh', 'alpha']);
  });

  it('clamps sizes, and keeps the last good value in place of a bad one', async () => {
    const user = await start();
    const shell = await user.open(script('while read _; do stty size; done', { size: { columns: 0, rows: 30.9 } }));
    const expectSize = async (columns: number, rows: number) => {
      assert.deepEqual([shell.state.columns, shell.state.rows], [columns, rows]);
      assert.equal(await shell.run('', /(\d+ \d+)\r\n/), `${rows} ${columns}`);
    };
    await expectSize(80, 30);
    for (const [columns, rows, ...expected] of [
      [100.7, NaN, 100, 30],
      [0.5, 1, 100, 1],
      [70_000, 1e9, 2000, 1000],
      [40, -3, 40, 1000],
      [Infinity, 10, 40, 10],
    ]) {
      await user.backend.resize(shell.id, { columns, rows });
      await expectSize(expected[0], expected[1]);
    }
  });

  it('refuses a folder that is gone or is a file, and takes no slot for it', async () => {
    const user = await start();
    writeFileSync(inHome('file'), '');
    for (const directory of [inHome('gone'), inHome('file')]) {
      await assert.rejects(user.open({ directory, limit: 1 }), { code: 'NO_FOLDER', args: [directory] });
    }
    assert.deepEqual(user.events, []);
    await user.prompt({ limit: 1 });
  });

  it('says so when no node-pty loads, and takes no slot', async () => {
    const user = await start();
    await assert.rejects(user.open({ ptyRoots: [inHome('none')], limit: 1 }), {
      code: 'NO_SHELL',
      message: /node-pty/,
    });
    await user.prompt({ limit: 1 });
  });

  for (const [title, root] of [
    ['the next copy of node-pty', () => BUNDLED_PTY],
    ["the oldest editor's node-pty [slow]", oldestEditorsPty],
  ] as const) {
    it(`falls back to ${title}`, async () => {
      const user = await start();
      const shell = await user.prompt({ ptyRoots: [inHome('none'), root()] });
      await user.backend.resize(shell.id, { columns: 91, rows: 17 });
      await shell.run('stty size; exit 4', '17 91');
      assert.deepEqual(await shell.exit(), { exitCode: 4 });
    });
  }
});

describeBackends("A folder's limit", (start) => {
  const limited = (limit: number, options = {}) => script(IDLE, { limit, ...options });

  it('lets exactly 3 of 20 simultaneous opens through, whatever other folders have', async () => {
    const user = await start();
    await user.open(limited(1, { folder: 'beta' }));
    const results = await Promise.allSettled(Array.from({ length: 20 }, () => user.open(limited(3))));
    const refusals = results.flatMap((result) => (result.status === 'rejected' ? [result.reason] : []));
    assert.deepEqual(
      refusals.map(({ code, args }) => [code, ...args]),
      Array(17).fill(['TOO_MANY_TERMINALS', 'Alpha', '3']),
    );
    assert.equal(user.backend.list().length, 4);
  });

  it('counts the sessions in the other backend', async () => {
    const user = await start();
    await user.open(limited(3, { liveElsewhere: 2 }));
    await assert.rejects(user.open(limited(3, { liveElsewhere: 2 })), { code: 'TOO_MANY_TERMINALS' });
  });

  it('frees the slot when the shell exits, and as soon as a session is ended', async () => {
    const user = await start();
    await (await user.open(script('exit', { limit: 1 }))).exit();
    const stubborn = await user.open(script(`trap '' HUP; echo set; ${IDLE}`, { limit: 1 }));
    await stubborn.sees('set');
    await assert.rejects(user.open(limited(1)), { code: 'TOO_MANY_TERMINALS' });
    await user.backend.close(stubborn.id, FOR_EVER);
    await user.open(limited(1));
    signalProcess(stubborn.pid, 'SIGKILL');
  });

  it('evicts nothing when it is lowered', async () => {
    const user = await start();
    const shells = [await user.prompt({ limit: 2 }), await user.prompt({ limit: 2 })];
    await assert.rejects(user.open(limited(1)), { code: 'TOO_MANY_TERMINALS' });
    for (const shell of shells) await shell.run('echo $((6 * 7))', '42');
  });
});

describeBackends("A session's life", (start) => {
  it('rejects every call on an unknown id, except that closing one is no error', async () => {
    const { backend, events } = await start();
    for (const call of [
      () => backend.write('x', 'a'),
      () => backend.resize('x', { columns: 9, rows: 9 }),
      () => backend.signal('x', 'SIGINT'),
      () => backend.replay('x'),
      () => backend.text('x'),
      () => backend.inspect('x'),
      () => backend.rename('x', 'a'),
      () => backend.clear('x'),
      () => backend.attach('x', 'tab', {}),
    ]) {
      await assert.rejects(call, { code: 'NO_TERMINAL' });
    }
    await backend.close('x', 0);
    assert.deepEqual(events, []);
  });

  it('keeps an exited session readable, refuses its input and ignores its resizing', async () => {
    const user = await start();
    const shell = await user.open(script('printf "last words"; exit 3'));
    assert.deepEqual(await shell.exit(), { exitCode: 3 });
    await assert.rejects(shell.write('a'), { code: 'EXITED' });
    await assert.rejects(user.backend.signal(shell.id, 'SIGINT'), { code: 'EXITED' });
    await user.backend.resize(shell.id, { columns: 5, rows: 5 });
    assert.deepEqual([shell.state.columns, shell.state.exit], [80, { exitCode: 3 }]);
    assert.equal((await user.backend.text(shell.id)).trim(), 'last words');
    assert.equal((await shell.attach()).text, 'last words');
  });

  it('reports the signal that killed a shell', async () => {
    const shell = await (await start()).open(script('kill -TERM $$'));
    assert.deepEqual(await shell.exit(), { exitCode: 143, signal: 15 });
  });

  it('lists the 8 sessions of each folder that exited last', async () => {
    const user = await start();
    const other = await user.open(script('exit', { folder: 'beta' }));
    const slow = await user.open(script('read _'));
    const ids: string[] = [];
    for (let count = 0; count < 9; count++) {
      const shell = await user.open(script('exit'));
      await shell.exit();
      ids.push(shell.id);
    }
    await slow.write('\r');
    await until(() => user.events.filter(({ type }) => type === 'removed').length === 2, 'two to be unlisted');
    assert.deepEqual(
      user.backend.list().map(({ id }) => id),
      [other.id, slow.id, ...ids.slice(2)],
    );
  });

  it('refuses input past 64 MiB waiting, and still takes Ctrl-C', async () => {
    const shell = await (await start()).open(script(`stty -icanon -echo; echo set; ${IDLE}`));
    await shell.sees('set');
    await assert.rejects(shell.write('a'.repeat(MAX_WAITING_INPUT + 1)), { code: 'BAD_ARGUMENT' });
    await shell.write('a'.repeat(MAX_WAITING_INPUT));
    // The kernel took a little, so fill up to the very last byte.
    for (let size = 1 << 20; size >= 1;) {
      await shell.write('a'.repeat(size)).catch((error) => {
        assert.equal(error.code, 'BAD_ARGUMENT');
        size >>= 1;
      });
    }
    await shell.write('\x03');
    assert.equal((await shell.exit()).signal, 2);
  });

  it('announces an end with one removal and nothing else', async () => {
    const user = await start();
    const shell = await user.open(script('trap "echo bye; exit 1" HUP; echo set; while :; do sleep 0.02; done'));
    await shell.sees('set');
    await Promise.all([user.backend.close(shell.id, FOR_EVER), user.backend.close(shell.id, FOR_EVER)]);
    const witness = await user.open(script('read _'));
    await untilGone(shell.pid);
    await witness.write('\r');
    await witness.exit();
    assert.deepEqual([shell.events('removed'), shell.events('exited')], [[{ type: 'removed', id: shell.id }], []]);
    assert.deepEqual([shell.state, shell.output], [undefined, 'set\r\n']);
  });

  it('sends each signal to the whole foreground job, and not to the shell', async () => {
    const user = await start();
    const shell = await user.prompt();
    await shell.run('ulimit -c 0');
    const statuses = { SIGHUP: 129, SIGINT: 130, SIGQUIT: 131, SIGKILL: 137, SIGTERM: 143 };
    for (const [signal, status] of Object.entries(statuses)) {
      const last = await shell.job(':', { prefix: 'sleep 600 |' });
      // Until the first program has started, it is a copy of the shell, and ignores what the shell ignores.
      await until(async () => (await user.backend.inspect(shell.id)).program === 'sleep', 'the pipeline');
      const from = shell.output.length;
      await user.backend.signal(shell.id, signal as 'SIGINT');
      await shell.sees('ready> ', from);
      await untilGone(last);
      assert.equal(await shell.run('echo "${PIPESTATUS[*]}."', /(\d+ \d+)\./), `${status} ${status}`);
    }
    await shell.job();
    await user.backend.signal(shell.id, 'SIGTSTP');
    await shell.sees('Stopped');
  });

  it('carries on past a listener that throws, and logs none of the output', async () => {
    const user = await start();
    let heard = '';
    user.backend.onEvent(() => assert.fail('no'));
    user.backend.onOutput(({ data }) => {
      throw new Error(`\n    at ${data}`);
    });
    user.backend.onOutput(({ data }) => (heard += data));
    await (await user.open(script('printf secret'))).exit();
    assert.equal(heard, 'secret');
    assert.match(user.logged.join(), /A listener threw/);
    assert.doesNotMatch(user.logged.join(), /secret/);
  });

  it('tells every listener the same order when one of them ends the session', async () => {
    const user = await start();
    const heard: string[] = [];
    user.backend.onEvent((event) => event.type === 'exited' && void user.backend.close(event.id, 0));
    user.backend.onEvent(({ type }) => type !== 'changed' && heard.push(type));
    await user.open(script('exit'));
    await until(() => heard.length === 2, 'two events');
    assert.deepEqual(heard, ['exited', 'removed']);
  });

  it('renames, and clears the screen and history', async () => {
    const user = await start();
    const shell = await user.prompt();
    await user.backend.rename(shell.id, 'build');
    assert.equal(shell.state.name, 'build');
    await user.backend.rename(shell.id, '');
    assert.equal(shell.state.name, undefined);

    const tab = await shell.attach();
    await shell.run('seq 100');
    assert.match(await user.backend.text(shell.id), /\n1\n2\n[^]*\n100\n/);
    await user.backend.clear(shell.id);
    assert.equal((await user.backend.text(shell.id)).trim(), 'ready>');
    await until(
      () => tab.text.trim() === 'ready>',
      'the tab to be cleared',
      () => tab.text,
    );
  });
});
