import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { clickRowButton, focusSessionsView, openSessionsView, runsItem } from '../support/sessions-view';
import { waitFor } from '../support/until';
import {
  closeTabs,
  execute,
  launchWithPrompt,
  newSession,
  reopen,
  sessions,
  statusItem,
  tabNames,
  until,
  useEditor,
  viewRows,
  write,
} from '../support/workbench';

const SERVER = `const server = require('node:http').createServer((_, response) => response.end());
server.listen(0, '127.0.0.1', () => console.log('Local: http://127.0.0.1:' + server.address().port + '/shop?token=a'));`;

describe('keeping track of sessions', () => {
  let editor;
  const files = { 'alpha/web/src/app.ts': '' };
  useEditor({ folders: ['alpha', 'beta'], files }, (started) => (editor = started));
  before(() => openSessionsView(editor));
  const rows = () => viewRows(editor);
  const detached = (name) => editor.inHost((_, api, name) => api.open({ name }), name);
  const row = (name) => editor.page.getByRole('treeitem', { name });
  const click = (name, button) => clickRowButton(editor, name, button);
  const iconOf = async (name) =>
    (await row(name).locator('.custom-view-tree-node-item-icon').getAttribute('class')).match(/codicon-([\w-]+)/)[1];
  const badge = () => editor.page.locator('.activitybar .badge-content:visible').allTextContents();
  const focusView = () => focusSessionsView(editor);
  /** Types a line into a session, and waits until its command has finished. */
  const runIn = async (id, line) => {
    await write(editor, id, `${line}\r`);
    await until(async () => (await sessions(editor)).find((session) => session.id === id).lastCommand?.line, line);
  };

  it('the view welcomes when empty, and its button asks for the folder', async () => {
    await editor.page.getByRole('button', { name: 'Open Operator Terminal' }).click();
    await editor.pick('beta');
    await until(rows, ['alpha: 0 of 32 live sessions', 'beta: 1 of 32 live sessions', 'bash, attached']);
    await closeTabs(editor);
    await editor.waitForNotification('still running');
  });

  it('[main] the view, the picker and the status bar say what each session is doing', async () => {
    await newSession(editor, 'beta');
    const [server, bell, failed] = [await detached('server'), await detached('bell'), await detached('failed')];
    await write(editor, server.id, 'echo "up $((1+1))"; sleep 999 | cat\r');
    await write(editor, bell.id, "printf '\\a'\r");
    await write(editor, failed.id, 'exit 2\r');
    await until(rows, /^alpha: 2 of 32 live sessions,server (running|\d+ s), detached,bell/);
    await until(rows, /,bell finished · <?\d+ s, detached, rang the bell, new output,/);
    await until(rows, /,failed exited \(2\), new output,beta: 1 of 32 live sessions,bash, attached$/);
    await until(
      () => Promise.all([/^server/, /^bell/, /^failed/, /^bash/].map(iconOf)),
      ['play-circle', 'bell-dot', 'error', 'terminal'],
    );
    await until(() => statusItem(editor).innerText(), /2 detached/);
    await until(() => runsItem(editor).innerText(), /1 running · 1 failing/);
    await until(badge, ['1']);

    await statusItem(editor).click();
    await until(async () => (await editor.pickItems()).map(({ label }) => label), ['bash', 'server', 'bell', 'failed']);
    const { description, detail } = (await editor.pickItems())[1];
    assert.match(description, /^(running|\d+ s) · detached$/);
    assert.equal(detail, 'up 2');
    await editor.pick('failed');
    await until(badge, []);
    // The new tab takes the focus once it is drawn.
    await editor.waitForText('exit 2');
    await editor.terminal.waitForFocus();

    await focusView();
    await editor.press('Home', 'ArrowDown', 'Enter');
    await until(rows, /server [^,]*, attached/);
    await until(() => statusItem(editor).innerText(), /^\s*1 detached$/);
  });

  it('a row without a name has its directory and command, then its time, then its result until that is seen', async () => {
    const { id } = await detached();
    await runIn(id, 'cd web');
    await write(editor, id, "sh -c 'read x; exit 2'\r");
    await until(rows, /,web: sh -c 'read x; exit 2' \d+ s, detached/);
    await write(editor, id, '\r');
    await until(rows, /,web: sh -c 'read x; exit 2' failed \(2\) · \d+ s, detached/);
    await editor.waitForNotification(`web: sh -c 'read x; exit 2' (alpha): failed with status 2`);
    await until(badge, ['1']);
    await editor.clickButton('Show');
    await until(rows, /,web: bash, attached/);
    await until(badge, []);

    await editor.run('false');
    await until(async () => (await sessions(editor))[0].lastCommand.line, 'false');
    await until(async () => [await statusItem(editor).count(), (await rows())[1]], [0, 'web: bash, attached']);
  });

  it('going back to a tab counts as seeing its failure, without a key', async () => {
    await newSession(editor, 'alpha');
    const flag = join(editor.folder(), 'go');
    await editor.run('until [ -e go ]; do sleep 0.1; done; false');
    await focusView();
    writeFileSync(flag, '');
    await until(badge, ['1']);
    await editor.terminal.focus();
    await until(badge, []);
  });

  it('a busy session never looks like an idle shell, and being interrupted is no failure', async () => {
    const ids = [];
    for (const line of ['sleep 901 &', 'sleep 902', 'exec sleep 903', 'sleep 904']) {
      ids.push((await detached()).id);
      await write(editor, ids.at(-1), `${line}\r`);
    }
    await until(rows, /sleep 901 [^,]*in the background.*sleep 902.*sleep 903.*sleep 904/);
    await until(
      () => ['902', '904'].every((time) => editor.processes().some(({ command }) => command === `sleep ${time}`)),
      true,
    );
    await editor.inHost((_, api, id) => api.signal(id, 'SIGTSTP'), ids[1]);
    await write(editor, ids[3], '\x03');
    await until(rows, /,sleep 902 suspended, .*,bash, detached/);
    await until(() => Promise.all([/901/, /902/, /903/].map(iconOf)), ['play-circle', 'debug-pause', 'play-circle']);
    await write(editor, ids[0], "printf '\\e]9;last\\a'\r");
    await editor.waitForNotification(/: last$/);
    assert.deepEqual([(await editor.notifications()).length, await badge()], [1, []]);
  });

  it('[all editors] a row’s hover has the last lines of its screen, as text', async () => {
    const { id } = await detached('lines');
    await runIn(id, "seq 100; printf '%s\\n' '```' '[x](command:a) <b>y</b> $(bug)'");
    await until(rows, /lines finished/);
    const hover = editor.page.locator('.monaco-hover:visible');
    const read = async () => {
      // If the editor redraws the row, it drops the hover, and opens none until the pointer comes again.
      if ((await hover.count()) === 0) {
        await editor.page.mouse.move(0, 0);
        await row(/^lines/).hover({ position: { x: 50, y: 10 } });
      }
      const describe = (element) =>
        `${element.querySelectorAll('a, b, .codicon').length} marked up: ${element.innerText}`;
      return (await hover.evaluate(describe, undefined, { timeout: 5000 })).replaceAll('\u200b', '');
    };
    await until(read, /^0 marked up: [^]*99\n100\n```\n\[x\]\(command:a\).<b>y<\/b>.\$\(bug\)/);
    await editor.page.mouse.move(0, 0);
  });

  it('shells that exit with 0 leave no row, though the API still lists them', async () => {
    await detached('stays');
    for (const name of ['one', 'two']) await write(editor, (await detached(name)).id, 'exit 0\r');
    await until(async () => (await sessions(editor)).map(({ live }) => live), [true, false, false]);
    await until(rows, /^alpha: 1 of 32 live sessions,stays, detached, new output,beta/);
  });

  it('leaving a shell after a failed command, with exit or Ctrl-D, leaves no row, tab or notification', async () => {
    await detached('stays');
    for (const keys of ['exit\r', '\x04']) {
      const { id } = await newSession(editor, 'alpha');
      await runIn(id, 'false');
      await editor.waitForText(/false\ntest\$ $/);
      await write(editor, id, keys);
      await until(() => tabNames(editor), []);
      await until(rows, /^alpha: 1 of 32 live sessions,stays, detached, new output,beta/);
    }
    assert.deepEqual([await badge(), await editor.notifications()], [[], []]);
  });

  it('[all editors] F2 renames and Delete ends the row that has the focus, not the selected one', async () => {
    const [{ id }] = [await detached('opened'), await detached('old')];
    await until(rows, /opened, detached, new output,old, detached, new output/);
    await row(/^opened/).click({ position: { x: 50, y: 10 } });
    await editor.terminal.waitForFocus();
    await editor.waitForText('test$');
    // Until the tab has said that it has the focus, the click takes the focus back. It is asked at most twice, and
    // answers before it shows the echo of any later input.
    for (const word of ['first', 'second']) {
      await editor.terminal.evaluate((xterm, word) => xterm.input(word), word);
      await editor.waitForText(word);
      await editor.terminal.waitForFocus();
    }
    await focusView();
    await editor.press('ArrowDown', 'F2');
    await editor.page.locator('.quick-input-box input:focus').fill('new');
    await editor.press('Enter');
    await until(rows, /opened, attached,new, detached/);
    await focusView();
    await editor.press('Delete');
    await until(async () => (await sessions(editor)).map((session) => session.id), [id]);
  });

  it('a row’s button ends it, and asks while a job runs', async () => {
    const { id } = await detached('job');
    await write(editor, id, 'sleep 999 &\r');
    await until(rows, /job (running|\d+ s) · in the background: sleep 999/);
    await click(/^job/, /End Session/);
    await until(() => editor.page.locator('.monaco-dialog-box').innerText(), /job[^]*sleep 999[^]*erases its history/);
    await editor.clickButton('Cancel');
    assert.equal((await sessions(editor)).length, 1);
    await editor.palette('End All Sessions');
    await editor.clickButton('End');
    await until(rows, []);
  });

  it('a server’s port is on its row while it runs, and its address opens only when asked', async () => {
    const { id } = await detached('site');
    const script = join(editor.sandbox.root, 'site.js');
    writeFileSync(script, SERVER);
    await write(editor, id, `'${process.execPath}' '${script}'\r`);
    await until(rows, /site :\d+ · /);
    const context = editor.page.context();
    assert.equal(context.pages().length, 1);
    const [page] = await Promise.all([context.waitForEvent('page'), execute(editor, 'operatorTerminal.openUrl', id)]);
    // code-server opens it through its proxy, at /proxy/PORT/.
    const [, port] = String(await rows()).match(/site :(\d+)/);
    await until(() => page.url(), new RegExp(`[:/]${port}/shop\\?token=a$`));
    await page.close();

    await write(editor, id, '\x03');
    await until(rows, /,site, detached/);
    await execute(editor, 'operatorTerminal.openUrl', id);
    await editor.waitForNotification('No running command in the session site listens on a port');
  });

  it('declared sessions are stopped rows, with their icon, which gets its colour when they start', async () => {
    const web = { name: 'web', command: 'sleep 999', icon: 'globe', color: 'terminal.ansiGreen' };
    await editor.updateSettings({ 'operatorTerminal.sessions': [web] }, 'alpha');
    const look = async () => [
      await iconOf(/^web/),
      await row(/^web/)
        .locator('.custom-view-tree-node-item-icon')
        .evaluate((icon) => icon.style.color),
    ];
    try {
      await until(rows, ['alpha: 0 of 32 live sessions', 'web stopped', 'beta: 0 of 32 live sessions']);
      await until(() => runsItem(editor).innerText(), /^\s*1 stopped$/);
      await execute(editor, 'workbench.action.closeSidebar');
      await until(() => row(/^web/).count(), 0);
      await runsItem(editor).click();
      await row(/^web/).waitFor();
      const [stoppedIcon, stoppedColour] = await look();
      await click(/^web/, /^Start/);
      await until(rows, /^alpha: 1 of 32 live sessions,web (running|\d+ s), attached,beta/);
      const [icon, colour] = await look();
      assert.deepEqual([stoppedIcon, icon], ['globe', 'globe']);
      assert.ok(colour && colour !== stoppedColour, colour);
    } finally {
      await editor.updateSettings({ 'operatorTerminal.sessions': undefined }, 'alpha');
    }
  });

  it('a row’s button never acts on the active tab instead, though the click crosses a change of the view', async () => {
    await newSession(editor, 'alpha');
    const [, , leaving] = [await detached('first'), await detached('meant'), await detached('leaving')];
    // A click is lost if its row is redrawn between the press and the release.
    await until(rows, /first, detached, new output,meant, detached, new output,leaving, detached, new output/);
    // A command's first use waits for a round trip, in which the view would catch up.
    await click(/^first/, /End Session/);
    await until(rows, /attached,meant, detached, new output,leaving, detached, new output/);
    const [isHeld, isClicked] = ['held', 'clicked'].map((name) => join(editor.sandbox.root, name));
    const closeAheadOfClick = async (_, api, { id, isHeld, isClicked }) => {
      const fs = require('node:fs');
      // From here the event loop runs the view's timers, if they are due, before it reads the click.
      await new Promise(setImmediate);
      fs.writeFileSync(isHeld, '');
      const [due, end] = [Date.now() + 500, Date.now() + 30_000];
      while (Date.now() < (fs.existsSync(isClicked) ? due : end));
      await api.close(id);
    };
    const closed = editor.inHost(closeAheadOfClick, { id: leaving.id, isHeld, isClicked });
    await waitFor(() => existsSync(isHeld), 'the extension host to be held');
    await click(/^meant/, /End Session/);
    writeFileSync(isClicked, '');
    await closed;
    const names = async () => (await sessions(editor)).map(({ name }) => name);
    await waitFor(async () => (await editor.pickItems()).length > 0 || (await names()).length < 2, 'the click');
    if ((await editor.pickItems()).length > 0) await editor.pick('meant');
    await until(names, ['bash']);
  });

  it('the view keeps up with a title that never rests, and its row takes every click', async () => {
    const { id } = await detached();
    await write(editor, id, `while sleep 0.02; do printf '\\e]2;step %d\\a' $((i+=1)); done\r`);
    const step = async () => Number(String(await rows()).match(/step (\d+)/)?.[1]);
    for (let round = 0; round < 5; round++) {
      const before = await waitFor(step, 'the title in the view');
      await waitFor(async () => (await step()) > before, 'a later title');
      await row(/ step \d/).click({ position: { x: 50, y: 10 } });
      await until(async () => (await sessions(editor))[0].attached, true);
      await closeTabs(editor);
    }
  });

  for (const leaving of ['its tab is closed', 'it is ended']) {
    it(`a clicked row’s session does not come back if ${leaving} as it takes the focus`, async () => {
      const { id } = await detached();
      const clickAndLeave = async (vscode, api, { id, ends }) => {
        await api.show(id);
        const [terminal] = vscode.window.terminals;
        // Turning focus reports on is how a tab is asked whether it has the focus.
        terminal.creationOptions.pty.onDidWrite((data) => {
          if (!data.includes('\x1b[?1004h')) return;
          terminal.dispose();
          if (ends) void api.close(id);
        });
        await vscode.commands.executeCommand('operatorTerminal.attach', { sessionId: id });
      };
      await editor.inHost(clickAndLeave, { id, ends: leaving === 'it is ended' });
      assert.deepEqual(await tabNames(editor), []);
      await write(editor, (await detached('later')).id, "printf '\\e]9;last\\a'\r");
      await editor.waitForNotification('later: last');
      assert.doesNotMatch(String(await editor.notifications()), /no session/);
    });
  }

  it('a profile whose question for a folder is dismissed opens nothing, and says nothing', async () => {
    await editor.palette('Create New Terminal (With Profile)');
    // The editor asks too, and keeps the answer to itself.
    await editor.pick('beta');
    await editor.pick('Operator Terminal');
    await until(async () => (await editor.pickItems()).map(({ label }) => label), ['alpha', 'beta']);
    await editor.press('Escape');
    await until(() => editor.pickItems(), []);
    await newSession(editor, 'alpha');
    assert.deepEqual([(await sessions(editor)).length, await editor.notifications()], [1, []]);
  });

  it('a signal can be picked for the active tab’s job, and its screen cleared', async () => {
    await newSession(editor, 'alpha');
    await editor.run('sleep 999');
    await until(() => tabNames(editor), ['sleep']);
    await editor.palette('Send Signal…');
    await editor.pick('SIGTERM');
    await editor.waitForText(/Terminated\ntest\$ $/);
    await editor.palette('Clear Screen and History');
    await until(() => editor.terminal.text(), 'test$ ');
  });

  it('a detached session tells once of a thousand bells, a failed command or a failed exit', async () => {
    const cases = [
      ["for i in $(seq 1000); do printf '\\a'; done", /^The detached session job rang the bell/],
      ['false; (exit 4); exit 5', /^The detached session job .*exited with status 5/],
      ['ls /no-such-file', /^job.*: ls: .*no-such-file.* \(failed with status \d\)$/],
    ];
    for (const [command, message] of cases) {
      const { id } = await detached('job');
      await write(editor, id, `${command}\r`);
      await editor.waitForNotification(message);
      await until(() => editor.inHost((_, api, id) => api.replay(id), id), /633;D|exit\r\n/);
      assert.equal((await editor.notifications()).length, 1);
      await editor.clickButton('Show');
      await waitFor(async () => (await sessions(editor)).at(-1).attached, 'the session to be shown');
    }
  });

  it('a detached command that succeeds notifies only if it ran for notifyAfterSeconds', async () => {
    const { id } = await detached('build');
    const notificationsAfter = async (seconds, line) => {
      await editor.updateSettings({ 'operatorTerminal.notifyAfterSeconds': seconds });
      await runIn(id, line);
      await write(editor, id, `printf '\\e]9;after %s\\a' ${seconds}\r`);
      await editor.waitForNotification(`build: after ${seconds}`);
      const told = (await editor.notifications()).filter((message) => message.includes(line));
      await execute(editor, 'notifications.clearAll');
      return told.join();
    };
    assert.equal(await notificationsAfter(0, 'sleep 1.1'), '');
    assert.equal(await notificationsAfter(60, 'sleep 0.1'), '');
    await editor.updateSettings({ 'operatorTerminal.notifyAfterSeconds': 1 });
    await write(editor, id, 'sleep 1.2\r');
    await editor.waitForNotification(/^"sleep 1.2" finished after \d+ s in the detached session build\.$/);
    await editor.updateSettings({ 'operatorTerminal.notifyAfterSeconds': undefined });
  });

  it('a program’s message shows once, with or without a tab, and in a flood', async () => {
    const { id } = await detached('agent');
    const tells = async (line, message) => {
      await runIn(id, line);
      await editor.waitForNotification(message);
      assert.deepEqual(await editor.notifications(), [message]);
      await editor.clickButton('Show');
      await until(async () => [(await sessions(editor))[0].attached, await editor.notifications()], [true, []]);
    };
    await tells("printf '\\e]9;needs a yes\\a'", 'agent: needs a yes');
    await tells("printf '\\e]99;;attached\\e\\\\'", 'agent: attached');
    await tells("seq 200000; printf '\\e]777;notify;Build;done\\a'; seq 200000", 'agent: Build: done');
  });

  it('an attached session does not notify, nor any when the setting is off', async () => {
    await newSession(editor, 'alpha');
    await editor.run("printf '\\a'; exit 1");
    await editor.waitForText('exited with status 1');
    await editor.updateSettings({ 'operatorTerminal.notifyWhenDetached': false });
    await write(editor, (await detached('quiet')).id, "printf '\\a'; exit 1\r");
    await until(rows, /quiet exited/);
    // Notices are told in order, so the ones above have been passed over when this one shows.
    await newSession(editor, 'alpha');
    await editor.run("printf '\\e]9;last\\a'");
    await editor.waitForNotification(/: last$/);
    assert.equal((await editor.notifications()).length, 1);
    await editor.updateSettings({ 'operatorTerminal.notifyWhenDetached': undefined });
  });

  it('a tab shows the program, then its title, and above both the user’s name', async () => {
    const { id } = await newSession(editor, 'alpha');
    const names = () => tabNames(editor);
    await editor.run(`sh -c 'read x; printf "\\033]2;building\\007"; read x'`);
    await until(names, ['sh']);
    await editor.press('Enter');
    await until(names, ['building']);
    await editor.press('Enter');
    await until(names, ['bash']);

    await execute(editor, 'workbench.action.terminal.renameWithArg', { name: 'mine' });
    await until(names, ['mine']);
    await until(rows, /,mine, attached/);
    await editor.run("printf '\\e]2;theirs\\a'; sleep 999");
    await until(rows, /mine .* · theirs, attached/);
    await reopen(editor, id);
    assert.deepEqual(await names(), ['mine']);

    await editor.palette('Rename Session…');
    await editor.page.locator('.quick-input-box input').fill('');
    await editor.press('Enter');
    await until(names, ['theirs']);
  });

  it('a title, a command or a message cannot put a link or an icon into a notification, a tab or the picker', async () => {
    const { id } = await detached();
    const markup = '[x](command:a) $(bug) https://a.b';
    await write(
      editor,
      id,
      `(printf '\\e]%s;%s\\a' 2 '${markup}'; sleep 1; printf '\\e]9;%s\\a' '${markup}'; sleep 999)\r`,
    );
    await editor.waitForNotification(/command:a.*command:a/);
    assert.equal(await editor.page.locator('.notification-list-item-message a').count(), 0);
    await editor.palette('Attach Session…');
    await until(async () => (await editor.pickItems())[0].label, /\(bug\)/);
    await editor.pick('command:a');
    await until(() => editor.page.locator('.single-terminal-tab:visible').first().innerText(), /\(bug\)/);
  });

  it('the log has the lifecycle, and no file has the output', async () => {
    const { id } = await newSession(editor, 'alpha');
    await editor.run("printf 'top%s\\e]2;top%s\\a\\n' secret secret");
    await editor.waitForText('topsecret');
    await closeTabs(editor);
    const filesWith = (text) =>
      execFileSync('sh', ['-c', 'grep -rlF "$0" "$1" || true', text, editor.sandbox.root]).toString();
    await until(() => filesWith(`Session ${id} detached`), /Operator Terminal\.log/);
    assert.equal(filesWith('topsecret'), '');
  });

  it('a removed folder’s sessions keep running, and are shown as such', async () => {
    const { id } = await newSession(editor, 'beta');
    await editor.inHost((vscode) => vscode.workspace.updateWorkspaceFolders(1, 1));
    await until(rows, /beta \(removed from workspace\): 1 of 32/);
    await write(editor, id, 'echo "alive $((1+1))"\r');
    await editor.waitForText('alive 2');
  });
});

describe('in Chinese, with no folder open', () => {
  let editor;
  before(async () => (editor = await launchWithPrompt({ locale: 'zh-cn', folders: [] })));
  after(() => editor?.dispose());

  it('starts in the home directory, and speaks Chinese', async () => {
    await editor.palette('打开 Operator Terminal');
    await editor.run('echo "in $PWD"');
    await editor.waitForText(`in ${editor.sandbox.home}\ntest$`);
    await closeTabs(editor);
    await editor.waitForNotification('仍在运行');
    await until(() => statusItem(editor).innerText(), /1 个已分离/);
    await execute(editor, 'operatorTerminal.sessions.focus');
    await until(() => viewRows(editor), ['主目录：1 个活动会话，上限 32 个', 'bash, 已分离']);
  });

  it('with the keeper on, a row says that a session in memory is not kept', async () => {
    await editor.updateSettings({ 'operatorTerminal.keepAliveMinutes': 1 });
    await editor.inHost((_, api) => api.open({ name: '构建' }));
    await until(() => viewRows(editor), /,bash 不会保留, 已分离,构建, 已分离/);
  });

  it('a command that failed while no window was open is told once, and stays on its row', async () => {
    const { id } = (await sessions(editor)).at(-1);
    const [isClosed, hasFailed] = ['closed', 'failed'].map((name) => join(editor.sandbox.home, name));
    await write(editor, id, 'build() { until [ -e closed ]; do sleep 0.1; done; touch failed; return 2; }; build\r');
    await until(() => viewRows(editor), /构建 (运行中|正在运行|\d+ 秒)/);
    const host = await editor.extensionHostPid();
    await editor.close();
    await until(() => editor.processes().some(({ pid }) => pid === host), false);
    writeFileSync(isClosed, '');
    await waitFor(() => existsSync(hasFailed), 'the command to fail');
    await editor.reopen();
    await editor.waitForNotification(/^构建: .*执行失败，状态码为 2/);
    await execute(editor, 'operatorTerminal.sessions.focus');
    await until(() => viewRows(editor), /构建 失败（2） · <?\d+ 秒/);
    await until(() => runsItem(editor).innerText(), /1 个出错/);
    assert.equal((await editor.notifications()).filter((message) => message.includes('执行失败')).length, 1);
  });
});
