import assert from 'node:assert/strict';
import { mkdirSync, symlinkSync } from 'node:fs';
import { describeBackends } from '../../support/backends';
import { untilRun, untilState } from '../../support/runs';
import { signalProcess } from '../../support/process-table';
import {
  describeSessions,
  inMemory,
  GATE,
  inHome,
  openGate,
  script,
  until,
  type Shell,
  type User,
} from '../../support/sessions';
import { findTool } from '../../support/shells';

const setTitle = (title: string) => `printf "\\033]0;${title}\\007"`;
const take = (user: User, shell: Shell) => user.backend.takeNotices(shell.id);
const integrated = (user: User) => user.integrated('zsh');

describeBackends('What a session is doing', (start) => {
  it('names the running program, and nothing at the prompt', async () => {
    const user = await start();
    const shell = await user.prompt();
    assert.equal((await user.backend.inspect(shell.id)).command, undefined);
    await shell.write('sleep 600\r');
    await shell.has({ program: 'sleep', command: 'sleep 600' });
    assert.equal((await user.backend.inspect(shell.id)).command, 'sleep 600');
    await shell.write('\x03');
    await shell.has({ program: undefined, command: undefined });
  });

  it('sees a pipeline whose first program has finished', async () => {
    const shell = await (await start()).prompt();
    await shell.write('true | sleep 600\r');
    await shell.has({ program: 'sleep' });
  });

  it('names a program whose path has spaces', async function () {
    // Elsewhere `ps` joins the arguments, and the path cannot be told from them.
    if (process.platform !== 'linux') this.skip();
    mkdirSync(inHome('my tools'));
    symlinkSync(findTool('sleep'), inHome('my tools/sleep'));
    const shell = await (await start()).prompt();
    await shell.write('"./my tools/sleep" 600\r');
    await shell.has({ program: 'sleep' });
  });

  it('gives the command as it was typed when the shell reports it', async () => {
    const shell = await integrated(await start());
    await shell.write('sleep $((300 * 2)) | cat\r');
    await shell.has({ program: 'sleep', command: 'sleep $((300 * 2)) | cat' });
  });

  it("shows a job's title while it runs, and the shell's before and after", async () => {
    const shell = await (await start()).prompt();
    await shell.run(setTitle('shell'));
    await shell.has({ title: 'shell' });
    await shell.job(setTitle('job'));
    await shell.has({ title: 'job', program: 'sleep' });
    await shell.write('\x03');
    await shell.has({ title: 'shell', program: undefined });
    await shell.job();
    await shell.has({ title: undefined, program: 'sleep' });
  });

  it('shows nothing running once the shell has exited', async () => {
    const user = await start();
    const shell = await user.prompt();
    await shell.write(`sh -c '${GATE}; kill -KILL $PPID'\r`);
    await shell.has({ program: 'sh' });
    openGate();
    await shell.exit();
    assert.deepEqual([shell.state.program, (await user.backend.inspect(shell.id)).command], [undefined, undefined]);
  });

  it('tells of the bell once for each time that a session is detached', async () => {
    const user = await start();
    const shell = await user.open(script('while read _; do printf "\\007rang"; done'));
    const ring = () => shell.run('', 'rang');
    await ring();
    await ring();
    assert.deepEqual([await take(user, shell), shell.state.hasRung], [[{ kind: 'bell' }], true]);
    const tab = await shell.attach();
    await ring();
    assert.deepEqual([await take(user, shell), shell.state.hasRung], [[], false]);
    await user.backend.detach(shell.id, tab.token);
    await ring();
    assert.deepEqual(await take(user, shell), [{ kind: 'bell' }]);
  });

  it('keeps the result of a command that fails while detached until it is taken, once, and until it is seen', async () => {
    const user = await start();
    const shell = await integrated(user);
    const tab = await shell.attach();
    await shell.run('(exit 5)', '633;D;5');
    await user.backend.detach(shell.id, tab.token);
    await shell.run('(exit 7)', '633;D;7');
    await user.backend.inspect(shell.id);
    await until(() => shell.state.run.status === 7, 'the end of the run');
    await shell.has({ hasNotices: true, hasUnseenResult: true });
    assert.deepEqual(
      (await take(user, shell)).map(({ kind, status }) => [kind, status]),
      [['failed', 7]],
    );
    const { durationMs } = shell.state.lastCommand;
    assert.deepEqual(shell.state.lastCommand, { line: '(exit 7)', status: 7, durationMs, wasInterrupted: false });
    assert.deepEqual([await take(user, shell), shell.state.hasNotices, shell.state.hasUnseenResult], [[], false, true]);
    await shell.attach();
    assert.equal(shell.state.hasUnseenResult, false);
  });

  it('does not take the user’s own Ctrl-C or SIGTSTP for a failure, but a status of 130 without one', async () => {
    const user = await start();
    const shell = await integrated(user);
    for (const stop of [() => shell.write('\x03'), () => user.backend.signal(shell.id, 'SIGTSTP')]) {
      await shell.job();
      const from = shell.output.length;
      await stop();
      await shell.sees('633;B', from);
      const { lastCommand, hasUnseenResult } = await user.backend.inspect(shell.id);
      assert.deepEqual([lastCommand.wasInterrupted, hasUnseenResult, await take(user, shell)], [true, false, []]);
    }
    await shell.run('(exit 130)', '633;D;130');
    await untilState(shell, 'failed');
    assert.deepEqual(
      (await take(user, shell)).map(({ status }) => status),
      [130],
    );
  });

  for (const when of ['attached', 'detached']) {
    it(`hands on a program’s message from the middle of a flood exactly once when ${when}`, async () => {
      const user = await start();
      const shell = await user.open(
        script(`${GATE}; seq 40000; printf '\\033]9;needs a yes\\007'; seq 40000; echo end; read _`),
      );
      if (when === 'attached') await shell.attach();
      openGate();
      await shell.sees('end');
      await shell.attach();
      assert.deepEqual(await take(user, shell), [{ kind: 'message', body: 'needs a yes' }]);
      assert.doesNotMatch(
        shell
          .events('paint')
          .map(({ data }) => data)
          .join(''),
        /needs a yes/,
      );
    });
  }

  it('has the address that the running command printed, and not one that was typed, until the command ends', async () => {
    const shell = await integrated(await start());
    await shell.write(`: http://localhost:1/ ; printf 'Local: http://local%s:\\e[1m5173\\e[22m/\\n' host; sleep 600\r`);
    await shell.has({ program: 'sleep' });
    await untilRun(shell, { addresses: ['http://localhost:5173/'] });
    await shell.write('\x03');
    await untilRun(shell, { addresses: [] });
  });

  it('follows the directory of a shell without marks, and believes no output about it', async () => {
    const user = await start();
    mkdirSync(inHome('web'));
    const shell = await user.prompt();
    await shell.run('cd web');
    assert.equal((await user.backend.inspect(shell.id)).currentDirectory, inHome('web'));
    await shell.run(`printf '\\033]633;P;Cwd=/\\007'`);
    assert.equal((await user.backend.inspect(shell.id)).currentDirectory, inHome('web'));
  });
});

for (const name of ['bash', 'zsh', 'fish']) {
  describeSessions(`Idle and busy in ${name}`, () => {
    it('counts a job in the background until it ends, with no output to say so', async () => {
      const shell = await inMemory().integrated(name);
      await shell.has({ status: 'idle', isAtPrompt: true });
      const job = await shell.job(':', { suffix: '> log &' });
      await shell.has({ status: 'busy', isAtPrompt: true, jobs: [{ state: 'background', command: 'sleep 600' }] });
      signalProcess(job, 'SIGKILL');
      await shell.has({ status: 'idle', jobs: [] });
    });

    it('counts a suspended job, a built-in command, and a program that replaced the shell', async () => {
      const shell = await inMemory().integrated(name);
      await shell.job();
      await shell.has({ program: 'sleep' });
      await shell.write('\x1a');
      await shell.has({ status: 'busy', jobs: [{ state: 'suspended', command: 'sleep 600' }] });
      const other = await inMemory().integrated(name);
      await other.write(name === 'fish' ? 'while not test -e gate; end\r' : 'until [ -e gate ]; do :; done\r');
      await other.has({ status: 'busy', isAtPrompt: false });
      openGate();
      await other.has({ status: 'idle' });
      await other.write('exec sleep 600\r');
      await other.has({ status: 'busy', command: 'sleep 600', restartLine: undefined });
    });

    it('is idle again, with no stale command, after an exec of a shell without marks', async () => {
      const shell = await inMemory().integrated(name);
      await shell.has({ isAtPrompt: true });
      await shell.write('cd . && exec env "PS1=next$TERM" sh\r');
      await shell.sees('nextxterm');
      await shell.write('sleep 600\r');
      await shell.has({ program: 'sleep' });
      await shell.write('\x03');
      await shell.has({ status: 'idle', command: undefined, restartLine: undefined });
    });
  });
}
