// What is a run's, and what is not: no key or signal of a stop or a start may reach the user's other work.

import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import {
  freePort,
  linesIn,
  listenCommand,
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
} from '../../support/sessions';

describeSessions('A stop', () => {
  it('that a nested shell has outlasted interrupts none of the commands that are typed there later', async () => {
    const user = inMemory();
    const shell = await user.integrated('bash');
    await shell.run('PS1="inner> " bash --norc', /633;C[^]*inner> /);
    await user.backend.stop(shell.id, PATIENT);
    await shell.sees('^C');
    const port = await freePort();
    await shell.write(`${listenCommand(port)}\r`);
    // The snapshot that finds the port is also one on which the stop acts.
    await until(() => shell.state.run.ports.length === 1, 'the port');
    await shell.run('still here', 'still here');
    assert.equal(shell.output.split('^C').length, 2);
  });

  it('leaves an earlier job alone, although the line was typed ahead and has a quoted "&"', async () => {
    const user = inMemory();
    const shell = await user.integrated('bash');
    const earlier = await shell.job(':', { suffix: '&' });
    await shell.run(`${GATE}\rsh -c 'echo $$ >> pids; exec sleep 600' 'a&b'`, '633;C');
    openGate();
    await until(() => shell.state.command?.includes('a&b') && shell.state.program === 'sleep', 'the second line');
    await user.backend.stop(shell.id, PATIENT);
    await untilState(shell, 'stopped');
    assert.equal(isRunning(earlier), true);
  });

  it('still sends SIGTERM to what is left, although another line has been entered since', async () => {
    writeScript('child', `trap 'echo interrupted >> log' INT; echo $$ >> pids; while :; do sleep 0.05; done`);
    writeFileSync(inHome('wrapper.js'), "require('child_process').spawn('./child', { stdio: 'inherit' })");
    const user = inMemory();
    const shell = await user.integrated('bash');
    await shell.write(`${process.execPath} wrapper.js\r`);
    const [pid] = await untilLines('pids', 1, shell);
    await untilState(shell, 'running');
    await user.backend.stop(shell.id, { graceMs: 1000 });
    await shell.has({ isAtPrompt: true });
    const later = await shell.job();
    await untilGone(Number(pid));
    assert.equal(isRunning(later), true);
  });

  for (const [name, command] of [
    ['fish', 'echo input | ./server'],
    ['bash', 'echo "$(./server)"'],
    ['zsh', 'echo "$(./server)"'],
  ]) {
    it(`reaches a program that ${name} keeps in its own process group, and no job of the start-up file`, async () => {
      const port = await freePort();
      writeScript('server', `echo $$ >> pids; trap "" INT; ${listenCommand(port)} & while :; do sleep 0.05; done`);
      writeScript('helper', 'trap "" INT; echo $$ >> helpers; exec sleep 600');
      const user = inMemory();
      const shell = await user.integrated(name, {}, '~/helper &');
      await untilLines('helpers', 1, shell);
      await untilPromptNoted(user, shell);
      await shell.write(`${command}\r`);
      await until(() => shell.state.run?.ports.length === 1, 'the port');
      await user.backend.stop(shell.id, { graceMs: 0 });
      await untilState(shell, 'stopped');
      assert.deepEqual([...linesIn('pids'), ...linesIn('helpers')].map(Number).map(isRunning), [false, true]);
    });
  }
});

for (const name of ['bash', 'zsh']) {
  describeSessions(`A suspended run in ${name}`, () => {
    it('has the status of "fg", although it ends at once', async () => {
      writeScript('job', `trap 'exit 3' CONT; echo $$ >> pids; read line`);
      const shell = await inMemory().integrated(name);
      await shell.write('./job\r');
      await untilLines('pids', 1, shell);
      await shell.write('\x1a');
      await until(() => shell.state.run.isSuspended && shell.state.jobs.length === 1, 'the suspension');
      await shell.write('fg\r');
      await untilState(shell, 'failed');
      assert.equal(shell.state.run.status, 3);
    });

    it('can be stopped after an "fg" that came before any snapshot of it', async () => {
      writeScript('job', `kill -TSTP $$; echo $$ >> pids; exec sleep 600`);
      const user = inMemory();
      const shell = await user.integrated(name);
      await shell.write('./job\rfg\r');
      const [pid] = await untilLines('pids', 1, shell);
      await shell.has({ program: 'sleep' });
      await user.backend.stop(shell.id, PATIENT);
      await untilState(shell, 'stopped');
      assert.equal(isRunning(Number(pid)), false);
    });
  });
}

describeSessions('End', () => {
  it('presses no key in a full-screen program that was typed by hand, which may pass it on as tmux does', async () => {
    writeScript('viewer', `stty raw; printf '\\033[?1049h'; echo $$ >> pids; exec cat > keys`);
    const user = inMemory();
    const shell = await user.integrated('bash');
    await shell.run('./viewer', '1049h');
    await shell.has({ program: 'cat' });
    await user.backend.close(shell.id, 1500, true);
    await untilGone(shell.pid, Number(linesIn('pids')[0]));
    assert.equal(readFileSync(inHome('keys'), 'utf8'), '');
  });
});
