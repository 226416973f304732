import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { describeBackends } from '../../support/backends';
import { signalProcess } from '../../support/process-table';
import {
  entryOf,
  linesIn,
  noticeOf,
  openDeclared,
  PATIENT,
  untilLines,
  untilPromptNoted,
  untilState,
  writeScript,
} from '../../support/runs';
import {
  describeSessions,
  GATE,
  inHome,
  inMemory,
  isRunning,
  openGate,
  until,
  untilGone,
  untilProgram,
} from '../../support/sessions';
import { findTool } from '../../support/shells';

const SERVER = 'echo $$ >> ~/pids; exec sleep 600';
const RESTART = { ...PATIENT, restarts: true };
const pids = async (count, shell?) => (await untilLines('pids', count, shell)).map(Number);

for (const name of ['bash', 'zsh', 'fish']) {
  describeSessions(`A declared run in ${name}`, () => {
    const open = (user, declaration, startup = '') => openDeclared(user, declaration, { shell: name, startup });

    it('leaves no child behind on Restart, not even one that ignores Ctrl-C', async () => {
      const user = inMemory();
      const shell = await open(user, { command: `sh -c 'sleep 601 & echo $! >> ~/pids; wait'` });
      await pids(1, shell);
      await user.backend.start(shell.id, RESTART);
      assert.deepEqual((await pids(2, shell)).map(isRunning), [false, true]);
    });

    it('is stopping until a slow child has gone, and only then runs again', async () => {
      writeScript(
        'child',
        `trap 'trap "" INT; ${GATE}; rmdir ~/lock; exit' INT; mkdir ~/lock; echo "lock $?" >> ~/log; while :; do sleep 0.05; done`,
      );
      writeFileSync(inHome('wrapper.js'), "require('child_process').spawn('./child', { stdio: 'inherit' })");
      const user = inMemory();
      const shell = await open(user, { command: `${process.execPath} wrapper.js` });
      await untilLines('log', 1, shell);
      await user.backend.start(shell.id, RESTART);
      await shell.sees(';exited;');
      assert.equal((await user.backend.inspect(shell.id)).run.state, 'stopping');
      openGate();
      assert.deepEqual(await untilLines('log', 2, shell), ['lock 0', 'lock 0']);
    });

    it('gets the declaration as it is now: variables over the start-up file, and a directory made anew', async () => {
      mkdirSync(inHome('dist'));
      const [directory, env] = [inHome('dist'), { PORT: '5173', OLD: 'old' }];
      const user = inMemory();
      const command = `sh -c 'echo "$PORT $OLD" >> ~/log; exec sleep 600'`;
      const shell = await open(user, { command, directory, env }, 'export PORT=1111');
      assert.deepEqual(await untilLines('log', 1, shell), ['5173 old']);

      rmSync(directory, { recursive: true });
      mkdirSync(directory);
      writeFileSync(inHome('.env'), 'PORT=1\nTOKEN="$(touch ~/executed) s3cret"\n');
      const changes = {
        command: `sh -c 'echo "$PORT $OLD $TOKEN" > here'`,
        env: { PORT: '8080' },
        envFile: [inHome('.env')],
      };
      await user.backend.start(shell.id, { ...RESTART, entry: entryOf({ directory, ...changes }, name) });
      await untilState(shell, 'finished');
      assert.deepEqual(linesIn('dist/here'), ['8080  $(touch ~/executed) s3cret']);
      assert.deepEqual([shell.output.includes('s3cret'), existsSync(inHome('executed'))], [false, false]);
    });

    it('runs a line with "!" in it, and two lines of which the first reads its input', async () => {
      const user = inMemory();
      const shell = await open(user, {
        command: 'echo "!dist/**" >> log; echo reading; head -n 1 >> log\necho second >> log',
      });
      await untilLines('log', 1, shell);
      await shell.write('answer\r');
      await untilState(shell, 'finished');
      assert.deepEqual(linesIn('log'), ['!dist/**', 'answer', 'second']);
    });

    it('is stopped while it is suspended', async () => {
      writeScript('server', SERVER);
      const user = inMemory();
      const shell = await open(user, { command: './server' });
      const [pid] = await pids(1, shell);
      process.kill(pid, 'SIGSTOP');
      // zsh itself lets such a process go on.
      await until(() => shell.state.run.isSuspended || name === 'zsh', 'the suspension');
      await user.backend.stop(shell.id, PATIENT);
      await untilState(shell, 'stopped');
      assert.equal(isRunning(pid), false);
    });
  });
}

describeBackends('Stopping', (start) => {
  it('goes on to SIGTERM when asked again, then offers Kill with the survivors, and the restart follows', async () => {
    writeScript(
      'server',
      `trap "" INT; trap "echo term >> ~/log" TERM; echo $$ >> ~/pids; while :; do sleep 0.05; done`,
    );
    const user = await start();
    const shell = await openDeclared(user, { command: './server' });
    const [pid] = await pids(1, shell);
    await user.backend.stop(shell.id, PATIENT);
    await untilState(shell, 'stopping');
    // The second click of a double-click asks for nothing more.
    await user.backend.stop(shell.id, PATIENT);
    for (let count = 0; count < 3; count++) await user.backend.inspect(shell.id);
    assert.deepEqual(linesIn('log'), []);
    const pressUntil = (condition) => until(() => user.backend.stop(shell.id, PATIENT).then(condition), `${condition}`);
    await pressUntil(() => linesIn('log').length > 0);
    await pressUntil(() => shell.state.hasNotices);
    const { survivors, startedAt } = await noticeOf(user, shell, 'survivors');
    assert.ok(survivors.some((survivor) => survivor.pid === pid));

    await user.backend.start(shell.id, RESTART);
    await user.backend.stop(shell.id, { ...PATIENT, kills: startedAt });
    const [, second] = await pids(2, shell);
    await user.backend.stop(shell.id, { ...PATIENT, kills: startedAt });
    await untilState(shell, 'running');
    assert.deepEqual([pid, second].map(isRunning), [false, true]);
  });

  for (const kind of ['command', 'shell']) {
    it(`takes no harsher step when it calls off a Restart, in a ${kind} session`, async () => {
      // The clean-up outlasts a double-click.
      const cleanUp = `trap "" INT; sleep 1.6; echo cleaning >> log; ${GATE}; echo clean >> log; exit`;
      writeScript('server', `trap '${cleanUp}' INT; echo up >> log; while :; do sleep 0.05; done`);
      const user = await start();
      const shell =
        kind === 'shell' ? await user.integrated('bash') : await openDeclared(user, { command: './server' });
      if (kind === 'shell') await shell.write('./server\r');
      await untilLines('log', 1, shell);
      await untilState(shell, 'running');
      await user.backend.start(shell.id, RESTART);
      await untilLines('log', 2, shell);
      for (let click = 0; click < 2; click++) await user.backend.stop(shell.id, PATIENT);
      await user.backend.inspect(shell.id);
      openGate();
      await untilState(shell, 'stopped');
      assert.deepEqual(linesIn('log'), ['up', 'cleaning', 'clean']);
    });
  }

  it('sends SIGTERM by itself after the grace', async () => {
    writeScript('server', `trap "" INT; ${SERVER}`);
    const user = await start();
    const shell = await openDeclared(user, { command: './server' });
    await pids(1, shell);
    await user.backend.stop(shell.id, { graceMs: 200 });
    await untilState(shell, 'stopped');
  });

  it('comes before the hang-up of End, and not before that of close', async () => {
    const user = await start();
    // A keeper with no session left would exit.
    await user.open();
    for (const [name, stopsRun] of [
      ['closed', false],
      ['ended', true],
    ] as const) {
      const command = `sh -c 'trap "touch ${name}; exit" INT TERM; echo $$ >> pids; while :; do sleep 1; done'`;
      const shell = await openDeclared(user, { name, command });
      const pid = (await pids(stopsRun ? 2 : 1, shell)).at(-1);
      const leader = await until(() => shell.state.pid, 'the pid of the run');
      await user.backend.close(shell.id, 10_000, stopsRun);
      await untilGone(pid, leader);
      assert.equal(existsSync(inHome(name)), stopsRun);
    }
  });
});

describeSessions('A run', () => {
  it('that the user interrupted is stopped, however long it takes and whatever its status [slow]', async () => {
    writeScript('server', `trap 'sleep 6; exit 1' INT; echo $$ >> pids; while :; do sleep 0.05; done`);
    const user = inMemory();
    const shell = await openDeclared(user, { command: './server', restartOnFailure: true });
    await pids(1, shell);
    await shell.write('\x03');
    await untilState(shell, 'stopped');
    assert.deepEqual([shell.state.run.status, await user.backend.takeNotices(shell.id)], [1, []]);
  });

  it('is any line in a session that is not declared, and lasts while its job is in the background', async () => {
    const user = inMemory();
    const shell = await user.integrated('bash');
    assert.equal(shell.state.run, undefined);
    await shell.run('sh -c "echo ValueError: bad job; exit 2"', '633;D;2');
    await untilState(shell, 'failed');
    assert.deepEqual(await noticeOf(user, shell, 'failed'), {
      kind: 'failed',
      status: 2,
      cause: 'ValueError: bad job',
    });

    const earlier = await shell.job(':', { suffix: '&' });
    await until(() => shell.state.jobs.length === 1, 'the job');
    const pid = await shell.job(':', { suffix: '&' });
    await until(() => shell.state.jobs.length === 2, 'the second job');
    assert.equal(shell.state.run.state, 'running');
    await user.backend.stop(shell.id, PATIENT);
    await untilState(shell, 'stopped');
    assert.deepEqual([earlier, pid].map(isRunning), [true, false]);
  });

  for (const name of ['bash', 'zsh']) {
    it(`can be restarted in ${name} although the declared command has exec or exit in it`, async () => {
      writeScript('server', SERVER);
      const user = inMemory();
      const shell = await openDeclared(user, { command: 'test -e mended || exit 3; exec ./server' }, { shell: name });
      await untilState(shell, 'failed');
      assert.deepEqual([shell.state.run.status, shell.state.exit], [3, undefined]);
      writeFileSync(inHome('mended'), '');
      for (const count of [1, 2]) {
        await user.backend.start(shell.id, RESTART);
        await pids(count, shell);
      }
      assert.deepEqual((await pids(2)).map(isRunning), [false, true]);
    });
  }

  it('has the job of a line that the shell started before its prompt had been read', async () => {
    const user = inMemory();
    const shell = await user.integrated('bash');
    const hasJob = () => spawnSync('pgrep', ['-P', String(shell.pid), 'sleep']).status === 0;
    // The backend is kept busy from just after the prompt until the job is there, as on a loaded machine.
    const listening = user.backend.onOutput(({ data }) => {
      if (!data.includes('633;B')) return;
      listening.dispose();
      setImmediate(() => {
        user.backend.sessions.get(shell.id).press('sleep 601 &\r');
        while (!hasJob());
      });
    });
    await shell.write('true\r');
    await until(() => shell.state.lastCommand?.line === 'sleep 601 &' && shell.state.jobs.length === 1, 'the job');
    await user.backend.stop(shell.id, PATIENT);
    await untilState(shell, 'stopped');
    assert.equal(hasJob(), false);
  });

  it("leaves a typed line's job under nohup alive at End", async () => {
    const user = inMemory();
    const shell = await user.integrated('bash');
    await user.backend.inspect(shell.id);
    await shell.write(`nohup sh -c 'echo $$ >> pids; exec sleep 600' 2> /dev/null & sleep 601\r`);
    const [pid] = await pids(1, shell);
    await until(() => shell.state.jobs.length === 1 && shell.state.program === 'sleep', 'both jobs');
    await user.backend.close(shell.id, 3000, true);
    await user.backend.settle();
    assert.equal(isRunning(pid), true);
  });

  it('stops every part of a line, although the first catches Ctrl-C', async () => {
    writeScript('first', `trap 'exit 0' INT; echo $$ >> pids; while :; do sleep 0.05; done`);
    const user = inMemory();
    const shell = await openDeclared(user, { command: './first; sleep 600' });
    await pids(1, shell);
    await user.backend.stop(shell.id, PATIENT);
    await untilState(shell, 'stopped');
  });

  it('waits for the answer to a question in the start-up file that looks like a prompt', async () => {
    const user = inMemory();
    const shell = await openDeclared(
      user,
      { command: 'echo "ran $p" >> log' },
      { startup: `read -r -p 'profile> ' p` },
    );
    await shell.sees('profile> ');
    // A shell that has no marks to come takes the same question for its prompt, which shows that enough time has passed.
    const plain = await user.open({ env: { PS1: 'profile> ' }, command: { line: 'echo typed', submit: true } });
    await plain.sees(/[\r\n]typed\r\n/);
    await shell.write('work\r');
    assert.deepEqual(await untilLines('log', 1, shell), ['ran work']);
  });

  it("is restarted in fish beside a start-up file's disowned job", async () => {
    writeScript('server', SERVER);
    const user = inMemory();
    const shell = await openDeclared(user, { command: './server' }, { shell: 'fish', startup: 'sleep 777 &; disown' });
    await pids(1, shell);
    await user.backend.start(shell.id, RESTART);
    assert.deepEqual((await pids(2, shell)).map(isRunning), [false, true]);
  });

  for (const [cause, declaration, startup, expected] of [
    ['a program has replaced the shell', {}, 'exec sleep 600', 'sleep'],
    ['an env file is missing', { envFile: ['/no/such.env'] }, '', '/no/such.env'],
  ]) {
    it(`says why it cannot start when ${cause}`, async () => {
      const user = inMemory();
      const shell = await openDeclared(user, { command: 'touch ran', ...declaration }, { startup });
      await untilState(shell, 'failed');
      assert.ok(shell.state.run.error.args.includes(expected), JSON.stringify(shell.state.run));
      assert.deepEqual(
        [(await noticeOf(user, shell, 'cannotStart')).error, existsSync(inHome('ran'))],
        [shell.state.run.error, false],
      );
    });
  }

  it('that outlasts Ctrl-C in a shell session is left running there, and keeps the session from being idle', async () => {
    const user = inMemory();
    const shell = await user.integrated('bash');
    await shell.write(`sh -c 'sleep 606 & echo $! >> pids; wait'\r`);
    const [pid] = await pids(1, shell);
    // Until then the child has not begun to ignore SIGINT.
    await untilProgram(pid, 'sleep');
    await user.backend.inspect(shell.id);
    await shell.write('\x03');
    await untilState(shell, 'stopping');
    await untilState(shell, 'running');
    assert.deepEqual([isRunning(pid), shell.state.status], [true, 'busy']);
  });

  it('that a script has left in the background is stopped by End, unless it is under nohup', async () => {
    writeScript('start', 'sleep 601 & echo $! >> pids; nohup sleep 602 & echo $! >> pids');
    const user = inMemory();
    const shell = await user.integrated('bash');
    await untilPromptNoted(user, shell);
    await shell.run('./start', '633;D;0');
    const [plain, underNohup] = await pids(2, shell);
    await untilProgram(underNohup, 'sleep');
    await shell.has({ status: 'busy', isAtPrompt: true });
    await user.backend.close(shell.id, 3000, true);
    await user.backend.settle();
    assert.deepEqual([plain, underNohup].map(isRunning), [false, true]);
  });

  it('that a script has left keeps the session from being idle after a later line too', async () => {
    writeScript('start', 'sleep 601 & echo $! >> pids');
    const user = inMemory();
    const shell = await user.integrated('bash');
    await untilPromptNoted(user, shell);
    await shell.run('./start', '633;D;0');
    const [server] = await pids(1, shell);
    await untilProgram(server, 'sleep');
    await user.backend.inspect(shell.id);
    await shell.run('true', '633;D;0');
    await untilState(shell, 'finished');
    await shell.has({ status: 'busy', isAtPrompt: true, jobs: [{ state: 'background', command: 'sleep 601' }] });
    signalProcess(server, 'SIGKILL');
    await shell.has({ status: 'idle' });
    // Later snapshots need not list every process.
    assert.equal(user.backend.sessions.get(shell.id).monitor.activity.leftGroups.size, 0);
  });

  it('that a script has left in a shell without marks keeps the session from being idle, while it lasts', async () => {
    writeScript('start', 'sleep 601 & echo $! >> pids');
    writeFileSync(inHome('.shrc'), 'set -m; ./start');
    const user = inMemory();
    const shell = await user.prompt({ shell: findTool('dash'), args: [], env: { ENV: inHome('.shrc') } });
    // What the start-up file has left is not the user's work.
    assert.equal((await user.backend.inspect(shell.id)).status, 'idle');
    await shell.run('./start');
    const [, server] = await pids(2, shell);
    await shell.has({ status: 'busy', isAtPrompt: true, jobs: [{ state: 'background', command: 'sleep 601' }] });
    signalProcess(server, 'SIGKILL');
    await shell.has({ status: 'idle' });
  });

  it('is not idle in the middle of a here-document', async () => {
    const shell = await inMemory().integrated('bash');
    await shell.run('cat <<END', '> ');
    await shell.has({ status: 'busy' });
    await shell.run('END', '633;D;0');
    await shell.has({ status: 'idle' });
  });

  it('whose status is unknown is never finished', async () => {
    const shell = await inMemory().prompt();
    await shell.write(`sh -c '${GATE}; exit 1'\r`);
    await untilState(shell, 'running');
    openGate();
    await untilState(shell, 'stopped');
  });
});
