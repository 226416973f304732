import assert from 'node:assert/strict';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePort } from '../support/runs';
import {
  clickRowButton,
  clickViewButton,
  focusSessionsView,
  openSessionsView,
  runsItem,
  viewRow,
} from '../support/sessions-view';
import {
  closeTabs,
  execute,
  newSession,
  PROMPT,
  sessions,
  until,
  useEditor,
  viewRows,
  write,
} from '../support/workbench';

const homeFiles = {
  '.bashrc': `PS1='${PROMPT}'\nexport PORT=1111\nalias serve='echo "$PORT \${PWD##*/}" >> ~/runs; echo serving; sleep 600'\n`,
};
const WEB = { name: 'web', directory: './web/', command: 'serve', env: { PORT: '5173' } };

describe('declared sessions', () => {
  let editor;
  useEditor({ files: { 'alpha/web/index.html': '' }, homeFiles }, (started) => (editor = started));
  before(() => openSessionsView(editor));
  afterEach(async () => {
    const limits = {
      'operatorTerminal.maxTerminalsPerWorkspace': undefined,
      'operatorTerminal.stopGraceSeconds': undefined,
    };
    await declare(undefined, limits);
    for (const name of ['runs', 'mended']) rmSync(inHome(name), { force: true });
  });
  const inHome = (name) => join(editor.sandbox.home, name);
  const declare = (entries, more = {}) =>
    editor.updateSettings({ 'operatorTerminal.sessions': entries, ...more }, 'alpha');
  const names = async () => (await sessions(editor)).map(({ name }) => name);
  const states = async () => (await sessions(editor)).map(({ runState }) => runState);
  const runs = () => (existsSync(inHome('runs')) ? readFileSync(inHome('runs'), 'utf8').split('\n').slice(0, -1) : []);
  const rows = () => viewRows(editor);
  const click = (name, button) => clickRowButton(editor, name, button);
  const focusView = () => focusSessionsView(editor);

  it('[main] start once, stop, and restart as they are declared now, in one row whatever their name', async () => {
    await declare([WEB, { name: 'scratch' }]);
    await until(rows, /web stopped,scratch stopped/);
    await click(/^web/, /^Start Session/);
    await editor.waitForText(/^serving$/m);
    await editor.terminal.waitForFocus();
    await editor.inHost(async (vscode) => {
      const calls = [['start', 'web'], ['startAll'], ['startAll'], ['start', 'scratch']];
      await Promise.all(
        calls.map(([name, ...args]) => vscode.commands.executeCommand(`operatorTerminal.${name}`, ...args)),
      );
    });
    assert.deepEqual([await names(), runs()], [['web', 'scratch'], ['5173 web']]);
    const [{ id }] = await sessions(editor);
    await editor.inHost((_, api, id) => api.show(id), id);

    await declare([{ name: 'scratch' }, { ...WEB, env: { PORT: '8080' } }]);
    await execute(editor, 'operatorTerminal.rename', id);
    await editor.page.locator('.quick-input-box input:focus').fill('site');
    await editor.press('Enter');
    await until(rows, /sessions,scratch, [^:]*,site [^,]*declaration changed, attached$/);
    await click(/^site/, /^Restart/);
    await until(runs, ['5173 web', '8080 web']);
    await until(rows, /site (running|\d+ s), attached$/);
    await editor.screenshot('declared-running');

    await click(/^site/, /^Stop/);
    await until(rows, /site stopped, attached$/);
    await execute(editor, 'operatorTerminal.startAll');
    await until(() => runs().length, 3);
    await declare([]);
    await until(rows, /site [^,]*no longer declared/);
    assert.deepEqual(
      (await sessions(editor)).map((session) => session.id === id),
      [true, false],
    );
  });

  it('[main] say what failed and what that blocks, stay red when seen, and carry on once mended', async () => {
    const migrate = { name: 'migrate', command: 'test -e ~/mended || { echo "ERROR: no such table"; false; }' };
    await declare([{ ...WEB, dependsOn: ['migrate'] }, migrate, { name: 'worker', command: 'sleep 600' }]);
    await clickViewButton(editor, /^Start All Sessions/);
    await until(
      rows,
      /web blocked by migrate, detached,migrate failed \(1\), detached,worker (running|\d+ s), detached$/,
    );
    await editor.waitForNotification(/^migrate: ERROR: no such table/);
    await until(() => runsItem(editor).innerText(), /1 running · 1 failing/);
    await editor.screenshot('declared-blocked');

    await runsItem(editor).click();
    await until(rows, /migrate failed \(1\), attached/);
    assert.match(await runsItem(editor).innerText(), /1 failing/);
    writeFileSync(inHome('mended'), '');
    await editor.clickButton('Restart');
    await until(runs, ['5173 web']);
    await clickViewButton(editor, /^Stop All Sessions/);
    await until(states, ['finished', 'stopped', 'stopped']);
  });

  it('have no prompt: Up and Enter runs again, Split gives a shell with their variables, and Open passes over them', async () => {
    await declare([WEB]);
    await execute(editor, 'operatorTerminal.start', 'web');
    await editor.waitForText(/^serving$/m);
    await editor.terminal.waitForFocus();
    await editor.press('Control+c');
    await until(states, ['stopped']);
    await editor.run('touch ~/mended');
    await editor.screenshot('declared-between-runs');
    await editor.press('ArrowUp', 'Enter');
    await until(runs, ['5173 web', '5173 web']);
    assert.equal(existsSync(inHome('mended')), false);

    await execute(editor, 'operatorTerminal.split');
    await until(async () => (await sessions(editor)).length, 2);
    await write(editor, (await sessions(editor))[1].id, 'echo "split $PORT ${PWD##*/}" >> ~/runs\r');
    await until(() => runs()[2], 'split 5173 web');
    await until(() => editor.terminal.count(), 2);
    await editor.screenshot('declared-split');
    await editor.inHost((_, api) => api.close(api.list()[1].id));
    await closeTabs(editor);
    await editor.palette('Open Operator Terminal');
    await editor.waitForText(PROMPT.trim());
    await until(async () => (await sessions(editor)).map(({ attached }) => attached), [false, true]);
  });

  it('offer to copy .env.example, name what it leaves unset, and restart when a file changes', async () => {
    const inWeb = (name) => join(editor.folder(), 'web', name);
    writeFileSync(inWeb('.env.example'), 'PORT=40${SUFFIX}\n');
    await declare([{ ...WEB, env: undefined, envFile: '.env', restartOn: ['*.html'] }]);
    await execute(editor, 'operatorTerminal.startAll');
    await editor.waitForNotification(/\.env/);
    await editor.screenshot('declared-no-env');
    await editor.clickButton(/^Copy/);
    await editor.waitForNotification(/^Not set: SUFFIX\./);
    await until(runs, ['40 web']);
    writeFileSync(inWeb('index.html'), 'changed');
    await until(rows, /web .*index\.html/);
    await until(runs, ['40 web', '40 web']);
    await editor.screenshot('declared-restart-on');
  });

  it('that run or have failed say what has changed since, and Restart Changed Sessions runs them again', async () => {
    const envFile = inHome('api.env');
    writeFileSync(envFile, 'STATUS=1\n');
    const api = { name: 'api', command: 'sh -c "exit $STATUS"', envFile };
    const worker = { name: 'worker', command: 'test $STATUS = 0 || sleep 600', envFile };
    await declare([worker, api, { name: 'job', command: 'false' }]);
    await execute(editor, 'operatorTerminal.startAll');
    await until(rows, /worker (running|\d+ s).*api failed \(1\), detached,job failed \(1\), detached$/);
    writeFileSync(envFile, 'STATUS=0\n');
    await until(rows, /worker (running|\d+ s)[^,]* · env file changed, .*api failed \(1\) · env file changed, /);
    await declare([worker, api, { name: 'job', command: 'true' }]);
    await until(rows, /job failed \(1\) · declaration changed, /);
    await editor.screenshot('declared-changed');
    await execute(editor, 'operatorTerminal.restartChanged');
    await until(rows, /worker finished, detached,api finished, detached,job finished, detached$/);
  });

  it('that fail together share a notification, and a tab in a closed panel does not silence one', async () => {
    await declare(
      ['a', 'b', 'c'].map((name) => ({ name, command: 'until test -e ~/mended; do sleep 0.05; done; false' })),
    );
    await execute(editor, 'operatorTerminal.startAll');
    await until(states, ['running', 'running', 'running']);
    writeFileSync(inHome('mended'), '');
    await editor.waitForNotification(/^3 sessions are failing/);
    assert.equal((await editor.notifications()).length, 1);

    const { id } = await newSession(editor);
    await execute(editor, 'workbench.action.closePanel');
    await until(() => editor.terminal.count(), 0);
    await write(editor, id, 'ls /no-such-file\r');
    await editor.waitForNotification(/no-such-file.*failed with status 2/);
  });

  for (const hasReady of [true, false]) {
    it(`that fail of a taken port are told once, ${hasReady ? 'with' : 'without'} "ready"`, async () => {
      const port = await freePort();
      writeFileSync(inHome('listen.js'), `require('net').createServer().listen(${port}, '127.0.0.1');`);
      const command = `${process.execPath} ~/listen.js`;
      await declare([
        { name: 'first', command },
        { name: 'second', command, dependsOn: ['first'], ready: hasReady ? { port } : undefined },
        { name: 'last', command: 'until test -e ~/mended; do sleep 0.05; done; echo "ERROR: the last one"; false' },
      ]);
      await execute(editor, 'operatorTerminal.startAll');
      await until(states, ['running', 'failed', 'running']);
      await editor.waitForNotification(/^Port \d+ is already taken by the session first, so second/);
      // Failures are told in their order, so one of `second` would come before this one, or together with it.
      writeFileSync(inHome('mended'), '');
      await editor.waitForNotification(/^last: ERROR: the last one/);
      assert.equal((await editor.notifications()).filter((text) => text.includes('second')).length, 1);
    });
  }

  it('that are wrong or do not fit are named, and the others start', async () => {
    const entries = [{ name: 'lost', directory: 'nowhere' }, WEB, { name: 'web' }, { name: 'extra' }];
    await declare(entries, { 'operatorTerminal.maxTerminalsPerWorkspace': 1 });
    await execute(editor, 'notifications.clearAll');
    await clickViewButton(editor, /^Start All Sessions/);
    await editor.waitForNotification(/limit of 1 live sessions: extra\./);
    assert.match(await editor.waitForNotification(/"lost" does not exist: .*nowhere/), /"web" is a duplicate/);
    assert.deepEqual(await names(), ['web']);
  });

  it('stop being started by Stop All', async () => {
    await declare(Array.from({ length: 30 }, (_, index) => ({ name: `shell ${index}` })));
    const left = await editor.inHost(async ({ commands }, api) => {
      const first = new Promise((resolve) => api.onDidChange(resolve));
      const starting = commands.executeCommand('operatorTerminal.startAll');
      await first;
      const ending = commands.executeCommand('operatorTerminal.stopAll');
      await Promise.all([starting, ending]);
      return api.list().length;
    });
    assert.ok(left < 5, `${left} were started`);
  });

  it('offer Kill with the survivors, and the pending restart follows', async () => {
    await declare([], { 'operatorTerminal.stopGraceSeconds': 0 });
    await newSession(editor);
    await editor.terminal.waitForFocus();
    await editor.palette('Restart Command');
    await editor.waitForNotification(/no command to restart/);
    await editor.terminal.focus();
    await editor.run(`sh -c 'trap "" INT TERM; echo x >> ~/runs; exec sleep 600'`);
    await until(runs, ['x']);
    await editor.palette('Restart Command');
    await editor.waitForNotification(/has not stopped\. Still running: sleep \(process \d+\)/);
    await editor.screenshot('declared-kill');
    await editor.clickButton('Kill');
    await until(runs, ['x', 'x']);
  });

  it('[all editors] are started by Enter, stopped as a selection, and leave the focus to a neighbour after Delete', async () => {
    await declare(['one', 'two'].map((name) => ({ name, command: 'sleep 600' })));
    await until(rows, /one stopped,two stopped/);
    await viewRow(editor, /^one/).click({ position: { x: 50, y: 10 } });
    await focusView();
    await editor.press('Enter');
    await until(states, ['running']);
    await editor.terminal.waitForFocus();
    await execute(editor, 'operatorTerminal.startAll');
    await until(rows, /one (running|\d+ s).*two (running|\d+ s)/);
    await viewRow(editor, /^two/).click({ position: { x: 50, y: 10 }, modifiers: ['ControlOrMeta'] });
    await click(/^two/, /^Stop/);
    await until(states, ['stopped', 'stopped']);

    for (const name of ['third', 'fourth']) await editor.inHost((_, api, name) => api.open({ name }), name);
    await until(rows, /third.*fourth/);
    await focusView();
    await editor.press('End', 'Delete');
    await until(names, ['one', 'two', 'third']);
    await until(
      () => editor.page.locator('.monaco-list:focus .monaco-list-row.focused').getAttribute('aria-label'),
      /^third/,
    );
  });

  it('lose one row to a slow double-click on the trash button', async () => {
    for (const name of ['first', 'second']) await editor.inHost((_, api, name) => api.open({ name }), name);
    await until(rows, /first, detached, new output,second, detached, new output/);
    await click(/^first/, /^End Session/);
    await until(rows, /first ended,second/);
    await editor.page.mouse.down();
    await editor.page.mouse.up();
    await until(rows, /sessions,second/);
    assert.deepEqual(await names(), ['second']);
  });

  it('move into the keeper on Restart, if they are not kept', async () => {
    await declare([WEB]);
    await execute(editor, 'operatorTerminal.start', 'web');
    await until(runs, ['5173 web']);
    await editor.updateSettings({ 'operatorTerminal.keepAliveMinutes': 1 });
    await until(rows, /web [^,]*not kept, attached/);
    await click(/^web/, /^Restart/);
    await until(runs, ['5173 web', '5173 web']);
    await until(rows, /1 of 32 live sessions,web (running|\d+ s), attached$/);
    await editor.updateSettings({ 'operatorTerminal.keepAliveMinutes': undefined });
  });
});
