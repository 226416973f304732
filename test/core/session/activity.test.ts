import assert from 'node:assert/strict';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { describeBackends } from '../../support/backends';
import { GATE, inHome, openGate, script, type Shell, until, type User } from '../../support/sessions';
import { findTool } from '../../support/shells';

const setTitle = (title: string) => `printf "\\033]0;${title}\\007"`;
const noticesOf = (shell: Shell) => shell.events('notice').map(({ notice }) => notice);

function integrated(user: User): Promise<Shell> {
  writeFileSync(inHome('.zshrc'), 'PS1="ready> "\n');
  return user.prompt({ shell: findTool('zsh'), args: [], integration: true });
}

describeBackends('What a session is doing', (start) => {
  it('names the running program, and nothing at the prompt', async () => {
    const user = await start();
    const shell = await user.prompt();
    assert.equal(await user.backend.runningCommand(shell.id), undefined);
    await shell.write('sleep 600\r');
    await shell.has({ program: 'sleep', command: 'sleep 600' });
    assert.equal(await user.backend.runningCommand(shell.id), 'sleep 600');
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
    assert.deepEqual([shell.state.program, await user.backend.runningCommand(shell.id)], [undefined, undefined]);
  });

  it('tells of the bell once for each time that a session is detached', async () => {
    const user = await start();
    const shell = await user.open(script('while read _; do printf "\\007rang"; done'));
    const ring = () => shell.run('', 'rang');
    await ring();
    await ring();
    assert.deepEqual([noticesOf(shell), shell.state.hasRung], [[{ kind: 'bell' }], true]);
    const tab = await shell.attach();
    await ring();
    assert.deepEqual([noticesOf(shell).length, shell.state.hasRung], [1, false]);
    await user.backend.detach(shell.id, tab.token);
    await ring();
    assert.equal(noticesOf(shell).length, 2);
  });

  it('tells of a command that fails while detached, and of no other', async () => {
    const user = await start();
    const shell = await integrated(user);
    const tab = await shell.attach();
    await shell.run('(exit 5)', '633;D;5');
    await user.backend.detach(shell.id, tab.token);
    await shell.run('true', '633;D;0');
    await shell.write('(exit 7)\r');
    await until(() => noticesOf(shell).length, 'a notice');
    assert.deepEqual(noticesOf(shell), [{ kind: 'failure', command: '(exit 7)', status: 7 }]);
  });
});
