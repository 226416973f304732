import assert from 'node:assert/strict';
import { findProcesses, signalProcess } from '../support/process-table';
import { describeSessions, homeDirectory, untilGone } from '../support/sessions';
import { startSshd } from './sshd';
import { launcher, openEditor, Pane } from './support';

describeSessions('operator-terminal attach, over SSH', () => {
  it("follows the size, only detaches when the connection drops, and gives the shell's status", async () => {
    const window = await openEditor();
    const shell = await window.prompt({ name: 'work' });
    await shell.run('echo "before $((6 * 7))"', 'before 42');
    const { ssh } = await startSshd();
    const pane = await Pane.open();
    const logIn = () => pane.enter(`clear; ${ssh().join(' ')} ${launcher()} attach work; echo "status $?."`);

    logIn();
    await pane.sees('before 42');
    pane.tmux('resize-window', '-x', '70', '-y', '20');
    await shell.has({ columns: 70, rows: 20 });
    const job = await shell.job();
    await pane.shows(window, shell);

    const client = findProcesses([], [`HOME=${homeDirectory()}`]).find(({ command }) =>
      command.includes('dist/cli.js'),
    );
    signalProcess(pane.clientPid, 'SIGKILL');
    await untilGone(client.pid);
    await shell.has({ tab: undefined, exit: undefined });
    assert.equal((await window.backend.inspect(shell.id)).program, 'sleep');
    await pane.sees('status 137.');

    logIn();
    await pane.sees('before 42');
    await pane.shows(window, shell);
    pane.press('C-c');
    await untilGone(job);
    pane.enter('exit 5');
    await pane.sees('status 5.');
  });
});
