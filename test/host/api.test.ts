import assert from 'node:assert/strict';
import { mkdirSync, renameSync } from 'node:fs';
import { tmpdir } from 'node:os';
import * as vscode from 'vscode';
import { alpha, beta, closeTabs, configure, IS_WINDOWS, isAlive, rejectsWith, useExtension } from '../support/host';
import { waitFor } from '../support/until';

for (const [home, keepAliveMinutes] of Object.entries({ memory: 0, 'the keeper': 1 })) {
  describe(`the API, with sessions in ${home}`, () => {
    const context = useExtension();
    const { record, info, run } = context;
    let api;
    beforeEach(async () => {
      api = context.api;
      await configure('keepAliveMinutes', keepAliveMinutes);
    });

    it('starts a detached shell in the first folder', async () => {
      const { id, pid, shell, folder, ...rest } = await api.open({ name: 'build', columns: 200, rows: 30.9 });
      assert.deepEqual(rest, {
        name: 'build',
        columns: 200,
        rows: 30,
        live: true,
        attached: false,
        directory: alpha.fsPath,
        busy: false,
        ports: [],
      });
      assert.equal(folder.toString(), alpha.toString());
      assert.ok(isAlive(pid) && shell);
      await run(id, 'echo "<$PWD>"', /<[^$]*alpha>/);
      assert.equal(vscode.window.terminals.length, 0);
    });

    it('announces an open, an attach, a detach and a close once each', async () => {
      const changes = record(api.onDidChange);
      const exits = record(api.onDidExit);
      const { id, pid } = await api.open();
      await api.show(id);
      await api.show(id);
      assert.equal(vscode.window.terminals.length, 1);
      await closeTabs();
      await waitFor(() => !info(id).attached, 'the detach');
      await api.close(id);
      await api.close(id);
      await waitFor(() => !isAlive(pid), 'the shell to go');
      assert.deepEqual(
        changes.map((list) => list.map((session) => session.attached)),
        [[false], [true], [false], []],
      );
      assert.deepEqual(exits, []);
    });

    it('keeps an exited session readable, and refuses it input', async () => {
      const exits = record(api.onDidExit);
      const { id } = await api.open({ columns: 80 });
      await run(id, 'echo "last$((1+1))"; exit 3', /last2/);
      await waitFor(() => exits.length > 0, 'the exit');
      assert.deepEqual(exits, [{ id, exitCode: 3 }]);
      await rejectsWith(api.write(id, 'x'), 'EXITED');
      await rejectsWith(api.signal(id, 'SIGINT'), 'EXITED');
      await api.resize(id, 50, 10);
      assert.deepEqual([info(id).live, info(id).exitCode, info(id).columns], [false, 3, 80]);
      assert.match(await api.replay(id), /last2/);
    });

    it('gives exactly 3 of 20 simultaneous opens against a limit of 3, and each folder its own limit', async () => {
      await configure('maxTerminalsPerWorkspace', 3);
      await configure('maxTerminalsPerWorkspace', 1, beta);
      const results = await Promise.allSettled(
        [alpha, beta].flatMap((folder) => Array.from({ length: 20 }, () => api.open({ folder }))),
      );
      assert.deepEqual([api.list(alpha).length, api.list(beta).length], [3, 1]);
      assert.equal(results.filter((result) => result.reason?.code === 'TOO_MANY_TERMINALS').length, 36);
      await configure('maxTerminalsPerWorkspace', 1);
      await rejectsWith(api.open(), 'TOO_MANY_TERMINALS', /limit of 1 .*maxTerminalsPerWorkspace/);
      assert.equal(api.list(alpha).length, 3);
    });

    it('clamps a size and never refuses one', async () => {
      const { id } = await api.open({ columns: 0, rows: Infinity });
      const sizeAfter = async (columns, rows) => {
        await api.resize(id, columns, rows);
        return [info(id).columns, info(id).rows];
      };
      assert.deepEqual(await sizeAfter(NaN, 0.5), [80, 24]);
      assert.deepEqual(await sizeAfter(70_000, 10.7), [2000, 10]);
      assert.deepEqual(await sizeAfter(-1, 5000), [2000, 1000]);
      assert.deepEqual(await sizeAfter(90, -Infinity), [90, 1000]);
    });

    it('carries on when a listener throws', async () => {
      const fail = () => assert.fail('from a listener');
      for (const event of [api.onDidOutput, api.onDidChange]) event(fail, undefined, context.subscriptions);
      const outputs = record(api.onDidOutput);
      const { id } = await api.open();
      await run(id, 'echo "sum$((2+3))"', /sum5/);
      assert.match(outputs.map(({ data }) => data).join(''), /sum5/);
    });

    it('names what is wrong with an argument', async () => {
      const { id } = await api.open();
      const calls = [
        ...[api.open(null), api.open({ folder: alpha.fsPath }), api.open({ name: 1 }), api.open({ rows: '9' })],
        ...[api.write(id, 7), api.write(7, ''), api.resize(id, '80', 24), api.signal(id, 'SIGUSR1'), api.show()],
        ...[{ directory: 'web' }, { command: 1 }, { command: 'a\x03' }, { env: { A: 1 } }, { env: ['a'] }].map(
          api.open,
        ),
        api.write(id, 'x'.repeat(64 * 1024 * 1024 + 1)),
      ];
      await Promise.all(calls.map((call) => rejectsWith(call, 'BAD_ARGUMENT')));
      const unknown = [api.show('?'), api.write('?', ''), api.resize('?', 9, 9), api.signal('?', 'SIGINT')];
      await Promise.all([...unknown, api.replay('?')].map((call) => rejectsWith(call, 'NO_TERMINAL')));
      await rejectsWith(api.open({ folder: vscode.Uri.file(tmpdir()) }), 'NO_FOLDER', /not in this workspace/);
    });

    it('takes no slot and leaves no tab for a shell that cannot start', async () => {
      for (const path of [`${tmpdir()}/no-such-shell`, tmpdir(), 'bash']) {
        await configure('shellPath', path);
        await rejectsWith(api.open(), 'NO_SHELL', /operatorTerminal\.shellPath/);
        await vscode.commands.executeCommand('operatorTerminal.new', alpha);
      }
      assert.deepEqual([api.list(), vscode.window.terminals], [[], []]);
    });

    it('ends everything and refuses more when it is turned off', async () => {
      const { id, pid } = await api.open();
      await api.show(id);
      await configure('enabled', false);
      await waitFor(() => !isAlive(pid) && vscode.window.terminals.length === 0, 'the session and its tab to go');
      await rejectsWith(api.open(), 'DISABLED', /operatorTerminal\.enabled/);
      await rejectsWith(api.write(id, ''), 'DISABLED');
      await assert.rejects(async () => vscode.commands.executeCommand('operatorTerminal.new', alpha), /not found/);
      await configure('enabled', true);
      assert.ok((await api.open()).live);
    });

    // Windows has no signals, and does not let a folder in use be moved.
    if (IS_WINDOWS) return;

    it('starts in a directory with a command and an environment, and tells what it is doing', async () => {
      const directory = vscode.Uri.joinPath(beta, 'api');
      mkdirSync(directory.fsPath, { recursive: true });
      const changes = record(api.onDidChange);
      const command = 'echo "<$MINE ${COLORTERM:+set} ${USER-unset}>"; cd ..; read -r _; (exit 3)';
      const { id, folder } = await api.open({ directory, command, env: { MINE: '${workspaceFolder}', USER: null } });
      assert.deepEqual([folder.toString(), info(id).directory], [beta.toString(), directory.fsPath]);
      await waitFor(async () => (await api.replay(id)).includes('<${workspaceFolder} set unset>'), 'the command');
      await waitFor(() => info(id).busy, 'the session to be busy');
      await api.write(id, '\r');
      const { line, status, durationMs } = await waitFor(() => info(id).lastCommand, 'the result');
      assert.deepEqual([line, status, info(id).busy, info(id).directory], [command, 3, false, beta.fsPath]);
      assert.ok(durationMs > 0);
      assert.equal(changes.length, 1);
    });

    it('says so when the folder is gone from disk', async () => {
      renameSync(beta.fsPath, `${beta.fsPath}-moved`);
      try {
        await rejectsWith(api.open({ folder: beta }), 'NO_FOLDER', /gone from disk/);
      } finally {
        renameSync(`${beta.fsPath}-moved`, beta.fsPath);
      }
    });

    it('signals the foreground job, and reports a shell that a signal killed', async () => {
      const exits = record(api.onDidExit);
      const { id } = await api.open();
      await run(id, `sh -c 'trap "echo got\\$((1+2)); exit" QUIT; echo up$((1+1)); read x'`, /up2/);
      await api.signal(id, 'SIGQUIT');
      await waitFor(async () => /got3[^]*633;B/.test(await api.replay(id)), 'the job to take the signal, and a prompt');
      assert.ok(info(id).live);
      await api.signal(id, 'SIGKILL');
      await waitFor(() => exits.length > 0, 'the exit');
      assert.deepEqual(exits, [{ id, exitCode: 137, signal: 9 }]);
    });
  });
}
