import assert from 'node:assert/strict';
import { rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { configure, IS_WINDOWS, isAlive, rejectsWith, useExtension } from '../../support/host';
import { signalProcess } from '../../support/process-table';
import { waitFor } from '../../support/until';

describe('settings', () => {
  const context = useExtension();
  const { run } = context;

  it('fall back to the default or the nearest bound', async () => {
    await configure('shellArgs', 'not a list');
    await configure('shellPath', 5);
    await configure('maxTerminalsPerWorkspace', -4);
    await context.api.open();
    await rejectsWith(context.api.open(), 'TOO_MANY_TERMINALS', /limit of 1 /);
    await configure('maxTerminalsPerWorkspace', 'many');
    await Promise.all(Array.from({ length: 31 }, () => context.api.open()));
    await rejectsWith(context.api.open(), 'TOO_MANY_TERMINALS', /limit of 32 /);
  });

  it('count sessions in memory and in the keeper together, and end none on a switch', async () => {
    await configure('maxTerminalsPerWorkspace', 2);
    const inMemory = await context.api.open();
    await configure('keepAliveMinutes', 1);
    const kept = await context.api.open();
    await rejectsWith(context.api.open(), 'TOO_MANY_TERMINALS');
    await configure('keepAliveMinutes', 0);
    await rejectsWith(context.api.open(), 'TOO_MANY_TERMINALS');
    for (const { id } of [inMemory, kept]) await run(id, 'echo "here$((1+1))"', /here2/);
  });

  // The rest type into a POSIX shell.
  if (IS_WINDOWS) return;

  it('start the shell with no flags, so that ~/.bashrc loads', async () => {
    const rc = join(homedir(), '.bashrc');
    writeFileSync(rc, 'FROM_RC=loaded\n', { flag: 'wx' });
    try {
      const { id, shell } = await context.api.open({ columns: 200 });
      const [, seen] = await run(id, 'echo "=$FROM_RC $TERM $COLORTERM $(ps -o args= -p $$)="', /=(loaded.*)=/);
      assert.equal(seen, `loaded xterm-256color truecolor ${shell}`);
    } finally {
      rmSync(rc);
    }
  });

  it('choose the shell, its arguments and its environment', async () => {
    await configure('shellPath', '/bin/sh');
    await configure('shellArgs', ['-c', 'echo "$0 $WHERE ${LANG-unset}"; read x', 'named']);
    const overrides = { WHERE: '${workspaceFolderBasename}', LANG: null };
    await configure(`terminal.integrated.env.${process.platform === 'darwin' ? 'osx' : 'linux'}`, overrides);
    await configure('terminal.integrated.detectLocale', 'off');
    await run((await context.api.open()).id, '', /named alpha unset/);
  });

  it('bound the history of a running session', async () => {
    const { id } = await context.api.open({ columns: 80, rows: 24 });
    await run(id, 'seq 1000 1500', /\n1001\r[^]*\n1500\r[^]*633;B/);
    await configure('scrollbackMaxBytes', 100);
    const numbers = (await context.api.replay(id)).match(/1\d{3}(?=\r\n)/g);
    assert.deepEqual([numbers.length, numbers.at(-1)], [20 + 23, '1500']);
  });

  it('turn shell integration off', async () => {
    await configure('shellIntegration', false);
    const { id } = await context.api.open();
    await run(id, 'echo "plain$((1+1))"', /plain2/);
    assert.doesNotMatch(await context.api.replay(id), /\]633;/);
  });

  it('set the wait between SIGHUP and SIGKILL', async () => {
    const endDeafShell = async (graceMs) => {
      await configure('disposeGraceMs', graceMs);
      const { id, pid } = await context.api.open();
      const script = 'trap "" HUP; echo "deaf$((1+1))"; exec sleep 600';
      await run(id, script, /deaf2/);
      await context.api.close(id);
      return pid;
    };
    // The first outlives the second only if each has the grace that was set for it.
    const [patient, hasty] = [await endDeafShell(60_000), await endDeafShell(0)];
    await waitFor(() => !isAlive(hasty), 'the shell with no grace to be killed');
    assert.ok(isAlive(patient));
    signalProcess(patient, 'SIGKILL');
  });
});
