import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { addressOf, dial } from '../../src/keeper/protocol/address';
import { untilRun } from '../support/runs';
import { inMemory, requestFor, until, type User } from '../support/sessions';
import { cleanUpShells } from '../support/shells';
import { waitFor } from '../support/until';
import {
  CMD,
  CONSOLE_PROGRAM,
  consoleHosts,
  IS_UNDER_WINE,
  isAlive,
  joinKeeper,
  openCmd,
  showsLine,
  untilDead,
} from '../support/windows';

const GRACE_MS = 5000;

/** The worker threads that are running in this process. */
const workers = new Set();
process.on('worker', (worker) => {
  workers.add(worker);
  worker.on('exit', () => workers.delete(worker));
});

async function closeAll({ backend }: User): Promise<void> {
  await Promise.all(backend.list().map(({ id }) => backend.close(id, GRACE_MS)));
}

/** What must hold wherever a session lives. */
function testSessions(start: () => User | Promise<User>): void {
  let user: User;
  before(async () => (user = await start()));
  afterEach(async () => {
    await closeAll(user);
    assert.deepEqual(user.logged, []);
  });

  it('opens cmd.exe, which has a pid and runs what is typed', async () => {
    const shell = await openCmd(user, { env: { ...CMD.env, GREETING: 'hello' } });
    assert.ok(isAlive(shell.pid));
    await shell.write('echo %GREETING% there\r');
    await showsLine(user, shell, 'hello there');
  });

  it("starts in a directory with an upper-case drive letter, though the editor's paths have a lower-case one", async () => {
    const drive = CMD.directory![0];
    const shell = await openCmd(user, { directory: `${drive.toLowerCase()}:\\` });
    await shell.write('echo in %CD%\r');
    await showsLine(user, shell, `in ${drive.toUpperCase()}:\\`);
  });

  it("is named after its program, where ConPTY's title is that program's path", async () => {
    const shell = await openCmd(user);
    await shell.has({ title: 'cmd' });
  });

  it('gives the program its size, and can be resized', async () => {
    const shell = await user.open({ ...CONSOLE_PROGRAM, size: { columns: 70, rows: 20 } });
    await showsLine(user, shell, 'started');
    await shell.write('\r');
    await showsLine(user, shell, 'size 70x20.');
    await user.backend.resize(shell.id, { columns: 100, rows: 35 });
    await shell.has({ columns: 100, rows: 35 });
    // Wine's ResizePseudoConsole does nothing.
    if (IS_UNDER_WINE) return;
    // A size and a key reach the console by different pipes, in either order.
    const reportsNewSize = async () => {
      await shell.write('\r');
      return (await user.backend.text(shell.id)).includes('size 100x35.');
    };
    await waitFor(reportsNewSize, 'the new size', { intervalMs: 200, explain: () => user.backend.text(shell.id) });
  });

  for (const [how, interrupt] of Object.entries({
    'Ctrl-C': (id: string) => user.backend.write(id, '\x03'),
    SIGINT: (id: string) => user.backend.signal(id, 'SIGINT'),
  })) {
    it(`interrupts the program on ${how}`, async () => {
      const shell = await user.open(CONSOLE_PROGRAM);
      await showsLine(user, shell, 'started');
      // Wine now and then drops a Ctrl-C that comes as the program starts to read, so press it until it works.
      const hasExited = async () => shell.state.exit ?? void (await interrupt(shell.id));
      await waitFor(hasExited, 'the program to exit', { intervalMs: 500 });
      await untilDead(shell.pid);
    });
  }

  it('reports the exit status, and can be resized at every moment of the exit', async () => {
    const shell = await openCmd(user);
    await shell.write('exit 7\r');
    const deadline = performance.now() + 15_000;
    for (let turn = 0; !shell.state.exit && performance.now() < deadline; turn++) {
      await user.backend.resize(shell.id, { columns: 80 + (turn % 2), rows: 24 });
      await delay(10);
    }
    assert.equal((await shell.exit()).exitCode, 7);
  });

  it('takes a declared command’s status from the system, and blocks or starts what depends on it', async () => {
    const open = (name: string, command: string, more = {}) =>
      user.open({ ...CMD, args: ['/d'], declaration: { name, command, directory: CMD.directory, ...more } });
    const step = await open('step', 'exit %STATUS%', { env: { STATUS: '7' } });
    const after = await open('after', 'exit 0', { dependsOn: ['step'] });
    await untilRun(step, { state: 'failed', status: 7 });
    await untilRun(after, { wait: { reason: 'blocked', names: ['step'] } });
    const { launch } = requestFor({ ...CMD, args: ['/d'] }).spec;
    const declaration = { name: 'step', command: 'exit 0', directory: CMD.directory };
    await user.backend.start(step.id, { entry: { declaration, shell: { launch } }, graceMs: 0 });
    await untilRun(after, { state: 'finished', status: 0 });
  });

  it('stops a declared command, and leaves nothing of it', async () => {
    const command = `"${process.execPath}" "${CONSOLE_PROGRAM.args[0]}"`;
    const declaration = { name: 'server', command, directory: CMD.directory };
    const server = await user.open({ ...CMD, args: ['/d'], declaration });
    await showsLine(user, server, 'started');
    const pid = await until(() => server.state.pid, 'the pid of the run');
    await user.backend.stop(server.id, { graceMs: 1000 });
    await untilRun(server, { state: 'stopped' });
    await untilDead(pid);
  });

  it('ends its program when it is ended', async () => {
    const shell = await user.open(CONSOLE_PROGRAM);
    await showsLine(user, shell, 'started');
    await user.backend.close(shell.id, GRACE_MS);
    await untilDead(shell.pid);
    assert.deepEqual(user.backend.list(), []);
  });

  it("refuses a session over the folder's limit, until one ends", async () => {
    const first = await openCmd(user, { limit: 1 });
    await assert.rejects(user.open({ ...CMD, limit: 1 }), { code: 'TOO_MANY_TERMINALS' });
    await user.backend.close(first.id, GRACE_MS);
    await openCmd(user, { limit: 1 });
  });

  it('repaints a new tab with the history, and takes its keys', async () => {
    const shell = await openCmd(user, { size: { columns: 80, rows: 24 } });
    await shell.write('for /l %i in (1,1,40) do @echo line %i.\r');
    await showsLine(user, shell, 'line 40.');
    const tab = await shell.attach({ columns: 80, rows: 24 });
    await user.backend.input(shell.id, tab.token, 'echo typed\r');
    await until(
      () => /^typed *$/m.test(tab.text),
      'the answer in the tab',
      () => tab.text,
    );
    const wanted = Array.from({ length: 40 }, (_, index) => `line ${index + 1}.`);
    assert.deepEqual(tab.text.match(/^line \d+\./gm), wanted);
  });
}

describe('On ConPTY', () => {
  after(cleanUpShells);

  describe('a session in memory', () => {
    testSessions(inMemory);

    for (const ending of ['exits', 'is ended']) {
      it(`leaves no console and no worker thread when it ${ending}`, async () => {
        const leftOver = () => ({ consoles: consoleHosts(), workers: workers.size });
        const untilNothingIsLeft = () =>
          waitFor(() => workers.size === 0 && consoleHosts().length === 0, 'nothing to be left', { explain: leftOver });
        await untilNothingIsLeft();

        const user = inMemory();
        const shell = await openCmd(user);
        // The bundled conpty.dll starts OpenConsole.exe. It does not launch under Wine, which so tests the fallback.
        assert.deepEqual(leftOver(), { consoles: [IS_UNDER_WINE ? 'conhost.exe' : 'OpenConsole.exe'], workers: 1 });
        if (ending === 'exits') await shell.write('exit\r');
        else await closeAll(user);
        await untilNothingIsLeft();
        await closeAll(user);
      });
    }
  });

  describe('a session in a keeper', () => {
    const storage = mkdtempSync(join(tmpdir(), 'ot-keeper-'));
    const windows: { leave(): void }[] = [];
    const openWindow = async () => {
      const window = await joinKeeper({ storage });
      windows.push(window);
      return window;
    };
    after(() => {
      for (const window of windows) window.leave();
      rmSync(storage, { recursive: true, force: true, maxRetries: 5 });
    });

    testSessions(openWindow);

    it('outlives its window, and the next window finds it through the named pipe', async () => {
      const first = await openWindow();
      const { id, pid } = await openCmd(first);
      await first.backend.write(id, 'set KEPT=still here\r');
      for (const window of windows.splice(0)) window.leave();

      const address = addressOf(storage);
      assert.match(address.socket, /^\\\\\.\\pipe\\/);
      const socket = await dial(address);
      assert.ok(socket, 'nothing listens on the pipe');
      socket.destroy();

      const second = await openWindow();
      const shell = second.shell({ id, pid });
      assert.equal(shell.state.pid, pid);
      await shell.write('echo %KEPT%\r');
      await showsLine(second, shell, 'still here');
      await closeAll(second);
      await untilDead(pid);
    });
  });
});
