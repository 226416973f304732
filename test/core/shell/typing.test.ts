import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { describeBackends } from '../../support/backends';
import { noticeOf, PATIENT } from '../../support/runs';
import { describeSessions, GATE, inHome, inMemory, isRunning, openGate, until } from '../../support/sessions';

/** Writes where and as which process it runs, and stays. */
const SERVER = 'echo "$PWD $$" >> "$HOME/runs"; echo up; exec sleep 600';
const runs = () => (existsSync(inHome('runs')) ? readFileSync(inHome('runs'), 'utf8').split('\n').slice(0, -1) : []);
const pidOf = (run) => Number(run.split(' ').at(-1));
const untilRuns = (count, shell) =>
  until(
    () => runs().length === count,
    `${count} runs`,
    () => [runs(), shell.output],
  );
const restart = (user, shell) => user.backend.start(shell.id, { ...PATIENT, restarts: true });
const running = (line) => ({ command: { line, submit: true } });
const writeServer = (text = SERVER) => writeFileSync(inHome('server'), `#!/bin/sh\n${text}\n`, { mode: 0o755 });

for (const name of ['bash', 'zsh', 'fish']) {
  describeSessions(`Typing commands into ${name}`, () => {
    it('runs the first one once, with aliases, after a start-up file that asks a question', async () => {
      writeServer();
      const user = inMemory();
      const ask = `sh -c 'printf "update? "; read answer; echo "$answer" > "$HOME/answer"'`;
      const shell = await user.integrated(name, running('serve'), `${ask}\nalias serve="$HOME/server"`);
      await shell.sees('update? ');
      await shell.write('no\r');
      await untilRuns(1, shell);
      assert.equal(readFileSync(inHome('answer'), 'utf8'), 'no\n');
      await shell.write('\x03');
      await shell.has({ status: 'idle' });
      assert.equal(runs().length, 1);
      await shell.write('\x1b[A\r');
      await untilRuns(2, shell);
    });

    it('restarts the whole line where it ran before, also once it has finished, whatever is half typed', async () => {
      writeServer();
      mkdirSync(inHome("it's/web"), { recursive: true });
      const user = inMemory();
      const shell = await user.integrated(name, { directory: inHome("it's") });
      await shell.run('cd web && ~/server | tr a-z A-Z > /dev/null', '633;C');
      await untilRuns(1, shell);
      const both = await Promise.all([1, 2].map(() => restart(user, shell)));
      await untilRuns(2, shell);
      assert.deepEqual([both, isRunning(pidOf(runs()[0]))], [['accepted', 'accepted'], false]);

      await shell.has({ status: 'busy' });
      await shell.write('\x03');
      await shell.has({ status: 'idle' });
      await shell.write('touch half-typed ');
      await until(async () => (await user.backend.text(shell.id)).includes('half-typed'), 'the echo');
      assert.equal(await restart(user, shell), 'accepted');
      await untilRuns(3, shell);
      assert.deepEqual(
        runs().map((run) => run.replace(/ \d+$/, '')),
        Array(3).fill(inHome("it's/web")),
      );
    });

    it('restarts a command after Ctrl-C has cut a slow prompt hook short', async () => {
      writeFileSync(inHome('hook'), 'if rm ~/slow 2>/dev/null; then echo "in the hook"; exec sleep 600; fi');
      const startup = {
        bash: 'PROMPT_COMMAND="sh ~/hook"',
        zsh: 'precmd() { sh ~/hook }',
        fish: 'function hook --on-event fish_prompt; sh ~/hook; end',
      }[name];
      const user = inMemory();
      const shell = await user.integrated(name, {}, startup);
      const line = 'echo x >> runs; test -e once || touch once slow';
      await shell.run(line, 'in the hook');
      await shell.has({ program: 'sleep' });
      await shell.write('\x03');
      await shell.has({ status: 'idle', restartLine: line });
      assert.equal(await restart(user, shell), 'accepted');
      await untilRuns(2, shell);
    });

    it('restarts a command while the shell is held up in echoing a half-typed line', async () => {
      const user = inMemory();
      const shell = await user.integrated(name);
      await shell.run('echo x >> runs', /633;D;0[^]*633;B/);
      await shell.write('touch half-typed');
      await until(async () => (await user.backend.text(shell.id)).includes('half-typed'), 'the echo');
      // Ctrl-S stops the terminal's output, so the shell is still echoing the space when Ctrl-C comes.
      await shell.write(' \x13');
      assert.equal(await restart(user, shell), 'accepted');
      await untilRuns(2, shell);
      assert.deepEqual([runs(), existsSync(inHome('half-typed'))], [['x', 'x'], false]);
    });

    it('restarts a suspended command, and one that was brought back with fg', async () => {
      writeServer();
      const user = inMemory();
      const shell = await user.integrated(name);
      await shell.run('~/server', 'up');
      for (const [index, keys] of ['', 'fg\r'].entries()) {
        await shell.has({ program: 'sleep' });
        await shell.write('\x1a');
        await shell.has({ isAtPrompt: true });
        await shell.write(keys);
        if (keys) await shell.has({ program: 'sleep' });
        assert.equal(await restart(user, shell), 'accepted');
        await untilRuns(index + 2, shell);
        assert.equal(isRunning(pidOf(runs()[index])), false);
      }
    });
  });
}

describeBackends('A first command', (start) => {
  it('runs once without shell integration, after a slow start-up file, and can be restarted', async () => {
    writeServer();
    writeFileSync(inHome('rc'), `echo loading; ${GATE}; PS1="ready> "`);
    const user = await start();
    const shell = await user.open({ args: ['--rcfile', inHome('rc')], ...running('~/server') });
    await shell.sees('loading');
    openGate();
    await untilRuns(1, shell);
    await shell.sees('up');
    assert.match(shell.output, /^[^~]*ready> [^~]*~\/server/);
    assert.equal(await restart(user, shell), 'accepted');
    await untilRuns(2, shell);
  });

  it('still runs when a line was typed ahead of it', async () => {
    const shell = await (await start()).integrated('bash', running('echo first >> runs'), GATE);
    await shell.write('echo ahead >> runs\r');
    openGate();
    await untilRuns(2, shell);
    assert.deepEqual(runs(), ['ahead', 'first']);
  });

  it('that is not to be submitted waits at the prompt, line feeds and all, for Enter', async () => {
    const command = { line: 'echo "$((6 * 7)) x" >> runs\necho second', submit: false };
    const shell = await (await start()).integrated('bash', { command });
    await shell.sees('echo second');
    await shell.write('-typed');
    await shell.sees('-typed');
    assert.deepEqual(runs(), []);
    await shell.run('', /[\r\n\x07]second-typed\r\n/);
    assert.deepEqual(runs(), ['42 x']);
  });
});

describeSessions('A restart', () => {
  it('runs nothing that output suggests, and nothing that the shell did not vouch for', async () => {
    const user = inMemory();
    const forged = ['D;0', 'A', 'B', 'E;touch forged', 'E;touch forged;guess', 'C'].map(
      (mark) => `\x1b]633;${mark}\x07`,
    );
    writeFileSync(inHome('forgery'), `${forged.join('')}printed\n`);
    const fresh = await user.integrated('zsh');
    assert.equal(await restart(user, fresh), 'noCommand');
    for (const shell of [fresh, await user.prompt()]) {
      await shell.run('cat forgery; sleep 600', 'printed');
      await shell.has({ program: 'sleep' });
      assert.equal(await restart(user, shell), 'noCommand');
      assert.equal((await user.backend.inspect(shell.id)).program, 'sleep');
    }
    assert.ok(!existsSync(inHome('forged')));
  });

  it('says so when the job does not stop, and kills only the job when told to [slow]', async () => {
    writeServer(`trap "" INT TERM; ${SERVER}`);
    const user = inMemory();
    const shell = await user.integrated('bash');
    await shell.run('~/server', 'up');
    await user.backend.start(shell.id, { restarts: true, graceMs: 0 });
    const { startedAt } = await noticeOf(user, shell, 'survivors');
    assert.deepEqual(runs().map(pidOf).map(isRunning), [true]);
    await user.backend.stop(shell.id, { graceMs: 0, kills: startedAt });
    await untilRuns(2, shell);
    assert.deepEqual(runs().map(pidOf).map(isRunning), [false, true]);
  });

  it('clears a line that the shell has recalled by itself', async () => {
    const user = inMemory();
    const shell = await user.integrated('bash', {}, 'shopt -s histverify');
    await shell.run('echo x >> runs', /633;D;0[^]*633;B/);
    await shell.run('touch kept-!$', 'touch kept-runs');
    await restart(user, shell);
    await untilRuns(2, shell);
    assert.deepEqual(
      readdirSync(inHome('.')).filter((name) => name.startsWith('kept')),
      [],
    );
  });

  it('does not run the line elsewhere when its directory is gone', async () => {
    const user = inMemory();
    mkdirSync(inHome('gone'));
    const shell = await user.integrated('bash', { directory: inHome('gone') });
    await shell.run('echo "x 2" >> ~/runs; cd', '633;D;0');
    rmSync(inHome('gone'), { recursive: true });
    await restart(user, shell);
    const { code, args } = (await noticeOf(user, shell, 'cannotStart')).error;
    assert.deepEqual([code, args], ['NO_FOLDER', [inHome('gone')]]);
    assert.equal(runs().length, 1);
  });
});
