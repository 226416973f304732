import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { keepersOf } from '../support/keepers';
import { freePort, linesIn, listenCommand, openDeclared, untilLines, untilState } from '../support/runs';
import { describeSessions, inHome, inMemory, until } from '../support/sessions';
import { declare, processes, service, SHOP, states, step, verb, writeFile } from './project';
import { inFolder, install, openEditor, Pane, promptInRelease, run } from './support';

const PROJECT = [
  service('api', { dependsOn: ['migrate'] }),
  step('migrate', { dependsOn: ['db'] }),
  service('db'),
  step('reset', { dependsOn: ['db'], manual: true }),
];
const STARTED = ['start db', 'run migrate', 'start api'];

async function succeeds(...args: string[]): Promise<string> {
  const { status, stdout, stderr } = await verb(...args);
  assert.deepEqual([status, stderr], [0, '']);
  return stdout;
}

async function fails(args: string[], ...reasons: RegExp[]): Promise<void> {
  const { status, stdout, stderr } = await verb(...args);
  assert.equal(status, 1, stdout + stderr);
  for (const reason of reasons) assert.match(stderr, reason);
  assert.doesNotMatch(stdout + stderr, /SECRET/);
}

describeSessions('operator-terminal up, restart and down', () => {
  it('start in order and once, restart one by the start of its name, and stop in reverse order', async () => {
    declare(PROJECT);
    const printed = await succeeds('up');
    for (const line of ['db: running, ready', 'migrate: finished', 'api: running, ready']) {
      assert.equal(printed.split('\n').filter((other) => other === line).length, 1, printed);
    }
    assert.doesNotMatch(printed, /SECRET|\x1b/);
    assert.doesNotMatch(printed, /waiting for the shell/);
    await succeeds('up');
    await succeeds('up', 'migrate');
    assert.deepEqual(linesIn('log'), STARTED);
    assert.deepEqual(JSON.parse(await succeeds('list', '--json')), [
      { folder: SHOP(), name: 'db', runState: 'running', ports: [] },
      { folder: SHOP(), name: 'migrate', runState: 'finished', ports: [] },
      { folder: SHOP(), name: 'api', runState: 'running', ports: [] },
    ]);

    await succeeds('restart', 'a');
    await succeeds('down');
    assert.deepEqual(processes(), []);
    assert.deepEqual(linesIn('log'), [...STARTED, 'stop api', 'start api', 'stop api', 'stop db']);
    assert.equal(await succeeds('list', '--json'), '[]\n');
    assert.equal(await succeeds('down'), 'Nothing is running.\n');
  });

  it('start one copy when two run at once, and restart all in order [slow]', async () => {
    declare(PROJECT);
    await Promise.all([succeeds('up'), succeeds('up'), succeeds('up', 'api')]);
    assert.deepEqual(linesIn('log'), STARTED);
    await succeeds('restart');
    assert.deepEqual(linesIn('log'), [...STARTED, 'stop api', 'stop db', ...STARTED]);
    await succeeds('down', 'api', 'migrate');
    assert.deepEqual(await states(), { db: 'running', migrate: 'finished' });
    await succeeds('up', 'reset');
    assert.deepEqual(linesIn('log').slice(-2), ['stop api', 'run reset']);
  });

  it('name what failed and what that blocks, and print none of its output', async () => {
    declare([{ name: 'my step', command: 'echo Error: SECRET; exit 3' }, service('api', { dependsOn: ['my step'] })]);
    await fails(['up'], /my step: failed \(3\)\. .*operator-terminal attach 'my step'$/m, /api: blocked by my step/);
    assert.match(await succeeds('list'), /api +blocked by my step/);
    await succeeds('down');
    assert.deepEqual(processes(), []);
  });

  it("give the caller's environment, the env files and the folder's variables, from a subfolder [slow]", async () => {
    const env = { WHERE: '${workspaceFolderBasename} ${env:MINE} ${config:shop.size}' };
    const command = 'echo "$MINE|$WHERE|$SHARED|$NODE_OPTIONS|$TERM_PROGRAM|$ELECTRON_RUN_AS_NODE|$PWD" >> ~/log';
    const settings = { 'operatorTerminal.envFile': '.env', shop: { size: 7 } };
    declare([{ name: 'show', command, env, directory: 'src' }], settings);
    writeFile(`${SHOP()}/.env`, 'SHARED=${MINE}-file${MISSING}');
    writeFile(`${SHOP()}/src/.vscode/settings.json`, '{ "other": 1 }');
    for (const MINE of ['one', 'two']) {
      const { status, stderr } = await run(['up'], { MINE, NODE_OPTIONS: '--no-warnings' }, `${SHOP()}/src`);
      assert.deepEqual([status, /not set: MISSING\./.test(stderr)], [0, true]);
      assert.equal(linesIn('log').at(-1), `${MINE}|my shop ${MINE} 7|${MINE}-file|--no-warnings|||${SHOP()}/src`);
    }
  });

  it('follow restartOn, run stop, and leave out an entry with no command [slow]', async () => {
    const box = step('box', { stop: 'echo stop box >> ~/log' });
    declare([box, service('api', { restartOn: ['*.go'], dependsOn: ['box', 'shell'] }), { name: 'shell' }]);
    await succeeds('up');
    assert.deepEqual(await states(), { box: 'running', api: 'running' });
    await fails(['up', 'shell'], /shell was not started\. It has no command/);
    writeFile(`${SHOP()}/a.go`, '');
    await untilLines('log', 4);
    await succeeds('down');
    assert.deepEqual(linesIn('log'), ['run box', 'start api', 'stop api', 'start api', 'stop api', 'stop box']);
    assert.deepEqual(processes(), []);
  });

  it('take a worker with no sign of being ready for up, and give up on a rule at the timeout [slow]', async () => {
    const port = await freePort();
    declare([
      { name: 'worker', command: 'sleep 600' },
      { name: 'api', command: 'sleep 600', ready: { port } },
    ]);
    const { status, stderr } = await verb('up', 'worker');
    assert.deepEqual([status, /worker is running\. It has no "ready" rule/.test(stderr)], [0, true]);
    const reasons = [RegExp(`api: starting.*not listening on port ${port}`), /Timed out after 2 s.*worker, api/];
    // On a busy machine, the shell of `api` may take longer to start than the timeout.
    await verb('up', '--timeout', '1');
    await until(async () => (await states()).api === 'starting', 'api to be starting');
    await fails(['up', '--timeout', '2'], ...reasons);
    assert.deepEqual(await states(), { worker: 'running', api: 'starting' });
  });

  it('kill nothing unless asked, and name a port that is left open [slow]', async () => {
    const port = await freePort();
    const deaf = { name: 'deaf', command: `sh -c 'trap "" INT TERM HUP; echo up; sleep 600'`, ready: { text: 'up' } };
    declare([deaf], { 'operatorTerminal.stopGraceSeconds': 0 });
    await succeeds('up');
    await fails(['down'], /deaf has outlasted Ctrl-C and SIGTERM.*--kill/);
    assert.ok(processes().includes('sleep 600'));
    await succeeds('down', '--kill');
    assert.deepEqual(processes(), []);

    const detach = `child_process.spawn(process.execPath, [process.argv[1]], { detached: true, stdio: "ignore" })`;
    listenCommand(port);
    declare([{ name: 'daemon', command: `'${process.execPath}' -e '${detach}' ~/listen-${port}.js` }]);
    assert.match(await succeeds('up'), RegExp(`:${port}`));
    await fails(['down'], RegExp(`daemon has stopped, but something still listens on its port ${port}`));
  });

  it('show the states in place on a terminal, and leave all running at Ctrl-C [slow]', async () => {
    declare([service('db'), service('api', { dependsOn: ['db'], ready: { text: 'never' } })]);
    const pane = await Pane.open();
    pane.enter(`cd 'my shop'; clear; operator-terminal up; echo "status $?."`);
    await pane.sees(/^db {3}running, ready\napi {2}starting$/);
    pane.press('C-c');
    await pane.sees(/Interrupted\. Still running or waiting: db, api\.[^]*status 130\./);
    assert.deepEqual(await untilLines('log', 2), ['start db', 'start api']);
  });

  it('say that they wait for the shell once its start-up files take long [slow]', async () => {
    declare([service('db')]);
    const pane = await Pane.open();
    writeFile(inHome('.bashrc'), '[ "$ASKS" ] && read');
    pane.enter(`cd 'my shop'; clear; ASKS=1 SHELL=/bin/bash operator-terminal up`);
    await pane.sees(/^db {2}waiting for the shell$/);
  });

  it("give a restarted command the caller's SSH agent [slow]", async () => {
    declare([{ name: 'agent', command: 'readlink $SSH_AUTH_SOCK >> ~/log' }]);
    for (const [name, login] of [
      ['up', 'first'],
      ['restart', 'second'],
      ['up', 'third'],
    ]) {
      assert.equal((await run([name], { SSH_AUTH_SOCK: inHome(login), SHELL: '/bin/bash' }, SHOP())).status, 0);
      assert.equal(linesIn('log').at(-1), inHome(login));
    }
  });

  it('stop a project whose settings have since been broken or removed [slow]', async () => {
    for (const text of ['{ "operatorTerminal.sessions": [', '{}']) {
      declare(PROJECT);
      await succeeds('up');
      writeFile(`${SHOP()}/.vscode/settings.json`, text);
      await succeeds('down');
      assert.deepEqual([linesIn('log').slice(-2), processes()], [['stop api', 'stop db'], []]);
    }
  });

  it('refuse what is wrong, by name, and start no keeper for it [slow]', async () => {
    install();
    mkdirSync(SHOP());
    await fails(['up'], /No \.vscode\/settings\.json in .* has "operatorTerminal\.sessions"/);
    writeFile(`${SHOP()}/.vscode/settings.json`, '{\n"operatorTerminal.sessions": [}');
    await fails(['up'], /syntax error in line 2/);
    declare([
      step('here', { directory: '${fileDirname}/..' }),
      step('heir', { dependsOn: ['here'] }),
      step('wrong', { ready: 3000 }),
    ]);
    await fails(['up', 'heir'], /heir was not started\. The entry "here" uses \$\{fileDirname\}/);
    await fails(['up'], /"ready" is missing or of the wrong type in the entry "wrong"/);
    await fails(['up', 'he'], /Several entries start with "he"\. Choose from: here, heir\./);
    await fails(['down', 'x'], /No entry is named "x"/);
    await fails(['up', '--timeout', 'soon'], /number of seconds/);
    assert.deepEqual([existsSync(inHome('log')), processes()], [false, []]);
  });
});

describeSessions('operator-terminal, beside a window', () => {
  it("acts on a window's kept sessions, also through a symbolic link, and leaves them in the window [slow]", async () => {
    declare(PROJECT);
    symlinkSync(SHOP(), inHome('link'));
    const folder = pathToFileURL(inHome('link')).href;
    const window = await openEditor({ folders: [folder] });
    const db = await openDeclared(window, service('db'), { folder });
    await untilState(db, 'running');
    await succeeds('up');
    await succeeds('restart', 'db');
    assert.deepEqual(linesIn('log'), [...STARTED, 'stop db', 'start db']);
    assert.deepEqual(
      window.backend
        .list()
        .map(({ name }) => name)
        .slice(1),
      ['migrate', 'api'],
    );
    await succeeds('down');
    await untilState(db, 'stopped');
    assert.equal(window.backend.list().length, 1);

    await succeeds('up');
    window.backend.disconnect();
    await until(() => keepersOf().length === 0, "the window's keeper to exit");
    assert.deepEqual(await states(), { db: 'running', migrate: 'finished', api: 'running' });
  });

  it("counts a session of 0.3.0's keeper as running, attaches it, and never ends it [slow]", async () => {
    const folder = inFolder('alpha');
    declare([service('db'), service('api', { dependsOn: ['db'] })], {}, folder.directory);
    const old = await promptInRelease('0.3.0', { name: 'db', ...folder });
    const [up, down] = [await run(['up'], {}, folder.directory), await run(['down'], {}, folder.directory)];
    assert.deepEqual([up.status, down.status, linesIn('log')], [0, 1, ['start api', 'stop api']]);
    for (const { stderr } of [up, down]) assert.match(stderr, /db belongs to an earlier version/);
    assert.match((await run(['list'])).stdout, /db +earlier version/);
    const pane = await Pane.open();
    pane.attach('db');
    await pane.sees('ready>');
    pane.enter('echo $((6 * 7))');
    await old.sees('42');
  });

  it('starts no second copy of what a window runs in memory [slow]', async () => {
    declare(PROJECT);
    const db = await openDeclared(inMemory(), service('db'), { folder: pathToFileURL(SHOP()).href });
    await untilState(db, 'running');
    await fails(['up'], /window runs this project in its own memory \(db\)/);
    await fails(['down'], /db runs in the memory of an editor window/);
    assert.deepEqual(linesIn('log'), ['start db']);
  });

  it("gives a session the attached client's SSH agent [slow]", async () => {
    declare([
      { name: 'agent', command: 'echo asking; read; readlink $SSH_AUTH_SOCK > ~/agent', ready: { text: 'asking' } },
    ]);
    assert.equal((await run(['up'], { SSH_AUTH_SOCK: '/first/agent', SHELL: '/bin/bash' }, SHOP())).status, 0);
    const pane = await Pane.open();
    pane.enter('SSH_AUTH_SOCK=/second/agent operator-terminal attach agent');
    await pane.sees(/^asking/m);
    pane.enter('');
    await until(
      () => readFileSync(inHome('agent'), 'utf8') === '/second/agent\n',
      'the agent',
      () => pane.screen,
    );
  });
});
