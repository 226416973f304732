import assert from 'node:assert/strict';
import { copyFileSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { symlinkSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { installLauncher, refreshLauncher } from '../../src/host/ui/commands/launcher';
import { signalProcess } from '../support/process-table';
import { describeSessions, inHome, isRunning, script, until, untilGone } from '../support/sessions';
import { CLI_SCRIPT, inFolder, install, launcher, openEditor, promptInRelease, run, useTestHome } from './support';

const { version } = JSON.parse(readFileSync('package.json', 'utf8'));

async function assertRefuses(args: string[], reason: RegExp): Promise<void> {
  const { status, stdout, stderr } = await run(args);
  assert.deepEqual([status, stdout], [1, '']);
  assert.match(stderr, /^operator-terminal: .*\n$/);
  assert.match(stderr, reason);
}

describeSessions('operator-terminal', () => {
  it('has a help and a version, and no verb that types or prints output', async () => {
    install();
    const [help, printed, unknown] = await Promise.all([run(['--help']), run(['--version']), run(['send', 'ls'])]);
    assert.deepEqual(help.stdout.split('Commands:')[1].match(/(?<=^ {2})\w+/gm), [
      'up',
      'down',
      'restart',
      'list',
      'attach',
      'help',
    ]);
    assert.equal(printed.stdout, `${version}\n`);
    assert.equal(unknown.status, 1);
  });

  it('starts without loading an emulator', () => {
    assert.ok(!readFileSync(CLI_SCRIPT, 'utf8').includes('node_modules/@xterm/'));
  });

  it("lists the sessions of every editor's keeper, with their names as text", async () => {
    const first = await openEditor();
    const second = await openEditor({ storage: inHome('long-'.repeat(20)) });
    await first.prompt({ name: '构建\x1b[2J\nx', ...inFolder('alpha') });
    await second.prompt(inFolder('beta'));
    await (await second.open(script('exit 3', { name: 'gone', ...inFolder('beta') }))).exit();
    await (await second.open(script('exit 0'))).exit();
    const table = [
      'FOLDER   NAME        STATE       PORTS',
      '~/alpha  构建 [2J x  -           -',
      '~/beta   (bash)      -           -',
      '~/beta   gone        exited (3)  -',
    ];
    assert.deepEqual(await run(['list']), { status: 0, stdout: `${table.join('\n')}\n`, stderr: '' });
  });

  it("lists a run's state and its ports", async () => {
    const shell = await (await openEditor()).integrated('bash', { name: 'api' });
    const server = `net.createServer().listen(0, "127.0.0.1", function () { console.log("on " + this.address().port + ".") })`;
    const port = await shell.run(`'${process.execPath}' -e '${server}'`, /on (\d+)\./);
    const list = async () => (await run(['list'])).stdout;
    await until(async () => new RegExp(`api +running +${port}$`, 'm').test(await list()), 'the port', list);
    await shell.write('\x03');
    await until(async () => /api +stopped/.test(await list()), 'the stop', list);
    await shell.run('sleep 1.5; echo $((6 * 7))', '42');
    await until(async () => /api +finished +-$/m.test(await list()), 'the end', list);
  });

  it('keeps no session alive by listing it', async () => {
    const window = await openEditor({ keepAliveMs: 1500 });
    const shell = await window.prompt();
    window.backend.disconnect();
    await until(async () => (await run(['list'])) && !isRunning(shell.pid), 'the session to run out of time');
  });

  it('refuses without a terminal, and without a keeper', async () => {
    const window = await openEditor();
    await window.prompt({ name: 'work' });
    await assertRefuses(['attach', 'work'], /needs a terminal/);
    signalProcess(window.backend.pid, 'SIGKILL');
    await untilGone(window.backend.pid);
    await assertRefuses(['list'], /in the editor's memory.*keepAliveMinutes/);
  });

  for (const old of ['0.1.0', '0.2.0'] as const) {
    it(`refuses a keeper of ${old}, leaves it running, and lists the others [slow]`, async () => {
      const shell = await promptInRelease(old);
      await assertRefuses(['list'], /too old/);
      await (await openEditor({ storage: inHome('other') })).prompt({ name: 'new' });
      const { status, stdout, stderr } = await run(['list']);
      assert.deepEqual([status, stdout.includes(' new '), stderr.includes('too old')], [0, true, true]);
      await shell.run('echo $((6 * 7))', '42');
    });
  }

  it('gives up on a keeper that is stopped [slow]', async () => {
    const window = await openEditor();
    await window.prompt();
    signalProcess(window.backend.pid, 'SIGSTOP');
    await assertRefuses(['list'], /does not answer/);
  });
});

describeSessions('The launcher', () => {
  const installed = { version: '1.10.0', root: resolve('.'), node: process.execPath };
  const versionWithoutNode = async () => (await run(['--version'], { PATH: inHome('empty') })).stdout.trim();

  it('needs no Node on PATH, and outlasts an update of the extension and of the editor', async () => {
    useTestHome();
    const server = (digit: string) => inHome(`it's $x/Stable-${digit.repeat(40)}`);
    mkdirSync(server('a'), { recursive: true });
    writeFileSync(`${server('a')}/node`, `#!/bin/sh\nexec '${process.execPath}' "$@"\n`, { mode: 0o755 });
    mkdirSync(inHome('extension/dist'), { recursive: true });
    copyFileSync(CLI_SCRIPT, inHome('extension/dist/cli.js'));
    installLauncher({ ...installed, root: inHome('extension'), node: `${server('a')}/node` });
    assert.equal(await versionWithoutNode(), version);

    rmSync(inHome('extension'), { recursive: true });
    renameSync(server('a'), server('b'));
    assert.equal(await versionWithoutNode(), version);

    rmSync(server('b'), { recursive: true });
    assert.match((await run(['list'], { PATH: inHome('empty') })).stderr, /has moved\. Start it once/);
    assert.equal((await run(['--version'], { PATH: dirname(process.execPath) })).stdout.trim(), version);
    refreshLauncher(installed);
    assert.equal(await versionWithoutNode(), version);
  });

  it('is not created by a refresh, nor replaced by an older extension', () => {
    useTestHome();
    refreshLauncher(installed);
    assert.ok(!existsSync(inHome('.local/bin')) && !existsSync(inHome('.local/state')));
    installLauncher(installed);
    refreshLauncher({ ...installed, version: '1.9.0' });
    assert.match(readFileSync(launcher(), 'utf8'), /1\.10\.0/);
  });

  it('does not replace another program, or a link to one', () => {
    useTestHome();
    mkdirSync(dirname(launcher()), { recursive: true });
    writeFileSync(launcher(), '#!/bin/sh\necho mine\n');
    assert.throws(() => installLauncher(installed), /is another program/);
    refreshLauncher(installed);
    assert.equal(readFileSync(launcher(), 'utf8'), '#!/bin/sh\necho mine\n');
    rmSync(launcher());
    symlinkSync(inHome('not-built-yet'), launcher());
    assert.throws(() => installLauncher(installed), /is another program/);
  });
});
