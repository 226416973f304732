import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { HangUp } from '../../../src/core/pty/hang-up';
import { ShellProcess, system } from '../../../src/core/pty/shell-process';
import { sendSignal } from '../../../src/core/pty/signals';
import { Owner } from '../../support/owner';
import { findProcesses, signalProcess } from '../../support/process-table';
import {
  describeSessions,
  FOR_EVER,
  inHome,
  inMemory,
  isRunning,
  processField,
  requestFor,
  script,
  until,
  untilGone,
} from '../../support/sessions';
import { describeSources } from '../../support/terminals';

const GRACE_MS = 400;
const DEAF = 'trap "" HUP';

/** Timers may fire a little early. */
async function expectKilledAfter(graceMs: number, end: () => Promise<unknown>, ...pids: number[]): Promise<void> {
  const started = performance.now();
  const ending = end();
  await until(() => !pids.every(isRunning), 'the first process to end');
  const lifetime = performance.now() - started;
  assert.ok(lifetime > graceMs - 20, `Gone at ${lifetime} ms`);
  await ending;
  await untilGone(...pids);
}

describeSources('Ending a session', (source) => {
  it('hangs up on the shell and its jobs, stopped ones too, and does not sit out the grace', async () => {
    const user = inMemory();
    const shell = await user.prompt();
    const background = await shell.job(':', { suffix: '&' });
    const stopped = await shell.job();
    await shell.run('\x1a', 'Stopped');
    const foreground = await shell.job();
    await user.backend.close(shell.id, FOR_EVER);
    await untilGone(shell.pid, background, stopped, foreground);
    await user.backend.settle(FOR_EVER);
  });

  it('kills a foreground job that ignores the hang-up after the grace, and not before', async () => {
    const user = inMemory();
    const shell = await user.prompt();
    const job = await shell.job(DEAF, { prefix: 'true |' });
    await expectKilledAfter(GRACE_MS, () => user.backend.close(shell.id, GRACE_MS), job);
  });

  it('kills a shell that ignores the hang-up after the grace, and not before', async () => {
    const user = inMemory();
    const shell = await user.prompt();
    await shell.run(DEAF);
    const job = await shell.job();
    await expectKilledAfter(GRACE_MS, () => user.backend.close(shell.id, GRACE_MS), shell.pid, job);
  });

  it('lets a shell finish writing, though its output was being held up', async () => {
    const user = inMemory();
    const shell = await user.open(script('trap "seq 100000; : >saved; exit" HUP; echo set; read _'));
    await shell.sees('set');
    user.backend.hold(shell.id);
    await user.backend.close(shell.id, FOR_EVER);
    await until(() => existsSync(inHome('saved')), 'the shell to save its work');
  });

  it('ends a shell that has only just been started', async () => {
    const user = inMemory();
    const pids: number[] = [];
    for (let round = 0; round < 30; round++) {
      const shell = await user.open(round % 2 ? {} : script(`${DEAF}; exec sleep 600`));
      await user.backend.close(shell.id, 50);
      pids.push(shell.pid);
    }
    await untilGone(...pids);
  });

  it('spares jobs under nohup and disown', async () => {
    const user = inMemory();
    const shell = await user.prompt();
    const spared = [
      await shell.job(':', { prefix: 'nohup', suffix: '&' }),
      await shell.job(':', { suffix: '& disown' }),
    ];
    const foreground = await shell.job(DEAF);
    await user.backend.close(shell.id, 100);
    await user.backend.settle();
    await untilGone(shell.pid, foreground);
    assert.deepEqual(spared.map(isRunning), [true, true]);
  });

  it('spares a job that a start-up file put under nohup, where /proc shows it', async () => {
    const user = inMemory();
    writeFileSync(inHome('rc'), 'PS1="ready> "; nohup sh -c "echo \\$$ > pid; exec sleep 600" > /dev/null 2>&1 &');
    const shell = await user.prompt({ args: ['--rcfile', inHome('rc')] });
    const pid = await until(() => Number(readFileSync(inHome('pid'), 'utf8')), 'the job');
    await user.backend.close(shell.id, 100);
    await user.backend.settle();
    await untilGone(shell.pid);
    assert.equal(isRunning(pid), source === '/proc');
  });

  it('never signals a process that has been given the pid of its shell', async () => {
    const heir = await inMemory().prompt();
    const ending = new HangUp(Object.assign(new ShellProcess(heir.pid), { started: -1 }));
    ending.killAfter(0);
    await ending.done;
    await heir.run('echo $((6 * 7))', '42');
  });
});

describeSessions('Ending', () => {
  async function shutDownUntilGone({ backend }, ...pids) {
    try {
      await backend.shutDown(FOR_EVER);
      await untilGone(...pids);
    } finally {
      // A process that has shut down would exit now. This one must let go of its terminals.
      for (const session of [...backend.sessions.values(), ...backend.ending.keys()]) await session.end(0);
    }
  }

  it('never signals our own group, init or every process', () => {
    // Signal 0 sends nothing, and would succeed for these.
    for (const id of [0, 1, -1, NaN]) {
      assert.deepEqual([sendSignal({ pid: id }, 0), sendSignal({ group: id }, 0)], ['gone', 'gone']);
    }
  });

  it('is left to the closer at shutdown, also for a session that was already ending', async () => {
    const user = inMemory();
    const shells = [await user.prompt(), await user.prompt()];
    const jobs = [await shells[0].job(DEAF), await shells[1].job(DEAF)];
    await user.backend.inspect(shells[0].id);
    await user.backend.close(shells[0].id, FOR_EVER);
    await shutDownUntilGone(user, ...jobs, ...shells.map(({ pid }) => pid));
  });

  it('is left to the closer for a job whose shell has taken the terminal back and is slow to exit', async () => {
    const user = inMemory();
    const shell = await user.prompt();
    await shell.run(`trap 'sleep 600' EXIT`);
    const job = await shell.job(DEAF);
    await user.backend.close(shell.id, FOR_EVER);
    await until(() => processField(shell.pid, 'tpgid').trim() !== String(job), 'the job to lose the terminal');
    await shutDownUntilGone(user, job, shell.pid);
  });
});

describeSources('An owner that is killed outright', () => {
  for (const hasChild of [true, false]) {
    const circumstance = hasChild ? 'while another child of it holds their terminals' : 'as their terminals close';
    it(`takes its shells and their foreground jobs along ${circumstance}`, async () => {
      const owner = new Owner();
      if (system.source.psProgram) await owner.call('usePs', system.source.psProgram);
      const deaf = `sh -c '${DEAF}; echo "job $$." >/dev/tty; exec sleep 600'`;
      const start = async (line: string) => {
        const { id, pid } = await owner.open();
        await owner.call('write', id, `${line}\r`);
        const job = Number(await owner.sees(id, /job (\d+)\./));
        await owner.call('inspect', id);
        return { id, pid, job };
      };
      const doomed = [await start(deaf), await start(`${DEAF}; ${deaf}`), await start(`sleep 600 | ${deaf}`)];
      const ending = await start(deaf);
      const spared = await start(`nohup ${deaf} &`);
      await owner.call('close', ending.id, FOR_EVER);
      await untilGone(ending.pid);
      const child = hasChild && (await owner.call('spawnChild', requestFor().spec.launch.env));

      signalProcess(owner.child.pid!, 'SIGKILL');
      await untilGone(...doomed.flatMap(({ pid, job }) => [pid, job]), ending.job, spared.pid);
      assert.ok(isRunning(spared.job));
      if (child) assert.ok(isRunning(child));
    });
  }
});

describeSessions('The watchdog', () => {
  const watchdogOf = (owner: Owner) =>
    findProcesses([owner.child.pid!], []).find(({ command }) => command.includes('-watchdog'))!.pid;

  it('is replaced if it is killed, and its successor takes over the shells', async () => {
    const owner = new Owner();
    const first = await owner.open(script(`${DEAF}; echo set; exec sleep 600`));
    await owner.sees(first.id, /set/);
    const killed = watchdogOf(owner);
    signalProcess(killed, 'SIGKILL');
    await until(() => sendSignal({ pid: killed }, 0) === 'gone', 'the owner to reap the watchdog');
    const second = await owner.open();
    signalProcess(owner.child.pid!, 'SIGKILL');
    await untilGone(first.pid, second.pid);
  });

  it('is dismissed only once its successor knows the shells', async () => {
    writeFileSync(
      inHome('die.js'),
      `const { prototype } = require('net').Socket;
      const { end } = prototype;
      prototype.end = function (text) {
        end.apply(this, arguments);
        if (text === 'quit\\n') process.kill(process.pid, 'SIGKILL');
        return this;
      };`,
    );
    const { env } = process;
    process.env = { ...env, NODE_OPTIONS: `--require "${inHome('die.js')}"` };
    const owner = new Owner();
    process.env = env;
    const first = await owner.open(script(`${DEAF}; echo set; exec sleep 600`));
    await owner.sees(first.id, /set/);
    const second = await owner.open();
    await untilGone(owner.child.pid!, first.pid, second.pid);
  });
});
