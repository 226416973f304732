import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { describeBackends } from '../../support/backends';
import { Owner } from '../../support/owner';
import { findProcesses } from '../../support/process-table';
import {
  declarationOf,
  entryOf,
  freePort,
  linesIn,
  listenCommand,
  noticeOf,
  openDeclared,
  PATIENT,
  untilLines,
  untilRun,
  untilState,
  writeScript,
} from '../../support/runs';
import {
  describeSessions,
  GATE,
  homeDirectory,
  inHome,
  inMemory,
  isRunning,
  openGate,
  until,
  untilGone,
} from '../../support/sessions';
import { findTool } from '../../support/shells';

const RESTART = { ...PATIENT, restarts: true };
const untilNothingLeft = () => {
  const left = () => findProcesses([], [`HOME=${homeDirectory()}`]);
  return until(() => left().length === 0, 'every process to be gone', left);
};

/** For each shell: how its start-up file sets V, defines `greet`, and sets W in a prompt hook. */
const STARTUP = {
  bash: `export V=rc; alias greet='echo hi'; PROMPT_COMMAND='export W=hook X=hook'`,
  zsh: `export V=rc; alias greet='echo hi'; precmd() { export W=hook X=hook }`,
  fish: `set -gx V rc; alias greet 'echo hi'; function h --on-event fish_prompt; set -gx W hook; set -gx X hook; end`,
  dash: `export V=rc W=hook X=hook; alias greet='echo hi'`,
  pwsh: `$env:V = 'rc'; function greet { 'hi' }; function prompt { $env:W = 'hook'; $env:X = 'hook' }`,
};

for (const [name, startup] of Object.entries(STARTUP)) {
  describeSessions(`A command session in ${name}${name === 'pwsh' ? ' [slow]' : ''}`, () => {
    const open = (user, declaration, more = '') =>
      openDeclared(user, declaration, { shell: name, startup: `${startup}\n${more}` });

    it('has the status of its command, which blocks a dependent', async () => {
      const user = inMemory();
      const failing = await open(user, { name: 'a', command: `sh -c 'exit 7'` });
      const dependent = await open(user, { name: 'b', command: 'touch ran', dependsOn: ['a'] });
      await untilRun(failing, { state: 'failed', status: 7 });
      await untilRun(dependent, { wait: { reason: 'blocked', names: ['a'] } });
      await failing.sees('[failed (7) · press Up and then Enter to run it again]');
      await failing.has({ pid: undefined, exit: undefined });
      assert.equal(existsSync(inHome('ran')), false);
      await untilNothingLeft();
    });

    it('has the aliases and the hooks of the start-up file, and "env" wins over them for as long as it is there', async () => {
      writeScript('show', 'echo "$V $W ${X-none} $(env | grep -c ^OPERATOR_TERMINAL)" >> log');
      const [user, command] = [inMemory(), 'greet > greeting; ./show'];
      const shell = await open(user, { command, env: { V: 'own', W: 'own', X: null } });
      await untilState(shell, 'finished');
      await user.backend.start(shell.id, { ...RESTART, entry: entryOf({ command }, name) });
      assert.deepEqual(await untilLines('log', 2, shell), ['own own none 0', 'rc hook hook 0']);
      assert.deepEqual(linesIn('greeting'), ['hi']);
      assert.deepEqual(
        readdirSync(homeDirectory()).filter((file) => file.endsWith('history')),
        [],
      );
    });

    it('expands an env file with what the start-up file has set, and executes nothing in it', async () => {
      const lines = [
        'USER_NAME=me',
        'URL="pg://${USER_NAME}@${HOST_NAME:-local ${V}}/x"',
        'PATH=./bin:$PATH',
        "ODD='$(touch executed) `touch executed` \"!} \\'",
        'BARE=$NOT_SET/$V${MISSING}',
        'LINES_OF="one\\ntwo"',
        'UID=1234',
        'OPTIND=a[$(touch executed)]',
        'dotted.name=kept',
      ];
      writeFileSync(inHome('.env'), lines.join('\n'));
      mkdirSync(inHome('bin'));
      writeFileSync(
        inHome('bin/dump'),
        `#!${process.execPath}\nfs = require('fs'); fs.writeFileSync('env.json', JSON.stringify({ ...process.env, uid: process.getuid() }))`,
        { mode: 0o755 },
      );
      const shell = await open(inMemory(), { command: 'dump', envFile: [inHome('.env')] });
      await untilRun(shell, { state: 'finished', unset: ['MISSING'] });
      const env = require(inHome('env.json'));
      assert.deepEqual(
        [env.URL, env.ODD, env.BARE, env.LINES_OF, env.uid, existsSync(inHome('executed'))],
        [
          'pg://me@local rc/x',
          '$(touch executed) `touch executed` "!} \\',
          '$NOT_SET/rc',
          'one\ntwo',
          process.getuid(),
          false,
        ],
      );
      assert.match(env.PATH, /^\.\/bin:.*\/usr\/bin/);
      if (name !== 'dash') assert.equal(env['dotted.name'], 'kept');
    });

    it('is stopped by Ctrl-C with nothing left, and does not hang up on a child that is cleaning up', async () => {
      writeScript(
        'child',
        `trap 'trap "" INT; ${GATE}; echo clean >> log; exit' INT; echo up >> log; while :; do sleep 0.05; done`,
      );
      writeFileSync(inHome('wrapper.js'), "require('child_process').spawn('./child', { stdio: 'inherit' })");
      const command = `sh -c 'sleep 606 & ${process.execPath} wrapper.js; wait'; touch next`;
      const user = inMemory();
      const shell = await openDeclared(user, { command }, { shell: name, stopGraceMs: 3000 });
      await untilLines('log', 1, shell);
      await shell.write('\x03');
      await untilState(shell, 'stopping');
      openGate();
      await untilState(shell, 'stopped');
      assert.deepEqual([linesIn('log'), existsSync(inHome('next'))], [['up', 'clean'], false]);
      await untilNothingLeft();
    });

    it('goes on through Ctrl-Z, which does not let the rest of the line go ahead', async () => {
      writeScript('first', 'echo up >> log; head -n 1 > /dev/null; echo first >> log');
      const shell = await open(inMemory(), { command: './first; echo second >> log' });
      await untilLines('log', 1, shell);
      for (const key of ['\x1a', '\r']) await shell.write(key);
      await untilState(shell, 'finished');
      assert.deepEqual(linesIn('log'), ['up', 'first', 'second']);
    });

    it('runs in its directory, although the start-up file goes to another', async () => {
      const directory = inHome("it's [here]");
      mkdirSync(directory);
      await untilState(await open(inMemory(), { command: 'touch ran', directory }, 'cd ~'), 'finished');
      assert.deepEqual(readdirSync(directory), ['ran']);
    });

    if (name !== 'pwsh') {
      it('goes on after a script that ends its own process group', async () => {
        writeScript('dev', `trap 'exit 0' TERM; kill -s TERM 0; sleep 600`);
        await untilRun(await open(inMemory(), { command: `./dev && sh -c 'exit 5'` }), { state: 'failed', status: 5 });
      });

      it('abandons the rest of its line at Stop, although the program reads Ctrl-C as a key', async () => {
        writeScript('watcher', 'stty raw; echo up >> log; head -c 1 > /dev/null');
        const user = inMemory();
        const shell = await open(user, { command: './watcher && echo next >> log' });
        await untilLines('log', 1, shell);
        await user.backend.stop(shell.id, PATIENT);
        await untilState(shell, 'stopped');
        assert.deepEqual(linesIn('log'), ['up']);
      });
    }

    it('fails on a syntax error, and shows no prompt', async () => {
      await untilState(await open(inMemory(), { command: 'echo "open' }), 'failed');
    });
  });
}

describeBackends('A command session', (start) => {
  it('runs again on Up and Enter in its tab, and on no other input, and has each run in its outline', async () => {
    const user = await start();
    const shell = await openDeclared(user, { command: 'echo x >> log; printf "\\033[?1049h\\033]0;cut"; false' });
    await untilState(shell, 'failed');
    const tab = await shell.attach();
    for (const keys of ['touch typed\r', '\r', '\x1b[A', 'x', '\r', '\x1b[200~\x1b[A\r\x1b[201~'])
      await user.backend.input(shell.id, tab.token, keys);
    await shell.write('\x1b[A\r');
    await user.backend.signal(shell.id, 'SIGKILL');
    assert.equal((await user.backend.inspect(shell.id)).run.state, 'failed');

    for (const keys of ['\x1b[A', '\r']) await user.backend.input(shell.id, tab.token, keys);
    await until(
      () => tab.text.match(/press Up/g)?.length === 2,
      'the second end',
      () => tab.text,
    );
    const { commands } = await user.backend.transcript(shell.id, 0);
    assert.deepEqual(
      commands.map(({ line, status }) => [line.slice(0, 6), status]),
      Array(2).fill(['echo x', 1]),
    );
    assert.deepEqual([linesIn('log'), existsSync(inHome('typed'))], [['x', 'x'], false]);
  });
});

describeSessions('A start-up file', () => {
  it('that exits before the command is named as the cause, although its status is 0', async () => {
    const user = inMemory();
    const shell = await openDeclared(user, { command: 'touch ran' }, { startup: 'exit 0' });
    assert.match((await noticeOf(user, shell, 'cannotStart')).error.template, /never ran/);
    assert.equal(shell.state.run.state, 'failed');
  });

  it('that runs "exec tmux" is named as the cause, and Stop only hangs up on that', async () => {
    const user = inMemory();
    const shell = await openDeclared(
      user,
      { command: 'touch ran' },
      { startup: 'exec tmux -S ~/socket new "sleep 600"' },
    );
    assert.match((await noticeOf(user, shell, 'cannotStart')).error.args[1], /tmux/);
    await user.backend.stop(shell.id, PATIENT);
    await untilState(shell, 'stopped');
    execFileSync('tmux', ['-S', inHome('socket'), 'kill-server']);
  });

  it('is not cut short by Stop in a way that lets the command run', async () => {
    const user = inMemory();
    const shell = await openDeclared(user, { command: 'touch ran' }, { startup: 'echo loading; sleep 600' });
    await shell.sees('loading');
    await user.backend.stop(shell.id, PATIENT);
    await untilState(shell, 'stopped');
    await untilNothingLeft();
    assert.equal(existsSync(inHome('ran')), false);
  });

  for (const startup of [
    `trap 'history -w' EXIT`,
    `PROMPT_COMMAND='history -w ~/.bash_history'`,
    `PROMPT_COMMAND='history -a; history -n'`,
  ]) {
    it(`that writes the history with ${startup} leaves it as it was`, async () => {
      writeFileSync(inHome('.bash_history'), 'one\ntwo\n');
      await untilState(await openDeclared(inMemory(), { command: 'true' }, { startup }), 'finished');
      assert.deepEqual(linesIn('.bash_history'), ['one', 'two']);
    });
  }

  it('that shows or logs each command with a DEBUG trap does not see the values of variables', async () => {
    const startup = `trap 'echo "$BASH_COMMAND"' DEBUG; PROMPT_COMMAND=:`;
    const shell = await openDeclared(inMemory(), { command: 'true', env: { TOKEN: 'hunter2' } }, { startup });
    await untilState(shell, 'finished');
    assert.doesNotMatch(shell.output, /hunter2/);
  });

  it('may have aliases for "kill", "wait" and "exit"', async () => {
    const startup = `alias kill='echo kill' wait='echo wait' exit='echo use logout'`;
    const shell = await openDeclared(inMemory(), { command: 'false' }, { startup });
    await untilRun(shell, { state: 'failed', status: 1 });
  });

  for (const [shell, startup] of [
    ['bash', 'set -u; hook() { echo $NOT_SET; }; PROMPT_COMMAND=hook'],
    ['zsh', 'precmd() { echo no-such-* }'],
  ]) {
    it(`may have a prompt hook with an error in ${shell}`, async () => {
      await untilState(await openDeclared(inMemory(), { command: 'touch ran' }, { shell, startup }), 'finished');
      assert.ok(existsSync(inHome('ran')));
    });
  }

  it('may have a slow prompt hook in fish', async () => {
    const startup = `function h --on-event fish_prompt; echo hook; sh -c '${GATE}'; end`;
    const shell = await openDeclared(inMemory(), { command: 'true' }, { shell: 'fish', startup });
    await shell.sees('hook');
    assert.deepEqual(shell.state.run.wait, { reason: 'shell' });
    openGate();
    await untilState(shell, 'finished');
  });

  for (const name of ['bash', 'zsh', 'fish']) {
    it(`may load direnv in ${name}, and start a job that is no part of the run`, async () => {
      writeFileSync(inHome('.envrc'), 'export FROM=direnv');
      execFileSync(findTool('direnv'), ['allow'], {
        cwd: homeDirectory(),
        env: { HOME: homeDirectory(), PATH: process.env.PATH },
      });
      const hook = name === 'fish' ? 'direnv hook fish | source' : `eval "$(direnv hook ${name})"`;
      const shell = await openDeclared(
        inMemory(),
        { command: 'echo $FROM >> log' },
        { shell: name, startup: `sleep 777 &\n${hook}` },
      );
      await untilState(shell, 'finished');
      assert.deepEqual(linesIn('log'), ['direnv']);
      await untilNothingLeft();
    });
  }
});

describeSessions("A shell session with an entry's variables", () => {
  for (const name of ['bash', 'zsh', 'fish']) {
    it(`keeps them from a daemon that the start-up file of ${name} starts`, async () => {
      const assignments = [{ name: 'TOKEN', value: ['hunter2'] }];
      const shell = await inMemory().integrated(name, { assignments }, 'env > ~/inherited');
      await shell.write('env | grep hunter2 >> log\r');
      assert.deepEqual(await untilLines('log', 1, shell), ['TOKEN=hunter2']);
      assert.doesNotMatch(linesIn('inherited').join('\n'), /hunter2/);
      assert.doesNotMatch(shell.output, /OPERATOR_TERMINAL/);
    });
  }
});

describeSessions('The processes of a run', () => {
  /** Runs a command on a terminal of its own, as turbo does, and leaves it there when it is interrupted. */
  const onOwnTerminal = (command) => {
    writeScript('task', `trap '' HUP; echo $$ >> pids; ${command}`);
    return `python3 -c 'import pty; pty.spawn("./task")' < /dev/null`;
  };

  for (const kind of ['command', 'shell']) {
    it(`include those on a terminal that it opened, in a ${kind} session`, async () => {
      const [user, port] = [inMemory(), await freePort()];
      const command = onOwnTerminal(listenCommand(port));
      const shell = kind === 'shell' ? await user.integrated('bash') : await openDeclared(user, { command });
      if (kind === 'shell') await shell.write(`${command}\r`);
      await untilRun(shell, { ports: [port], isReady: true });
      await user.backend.stop(shell.id, { graceMs: 200 });
      await untilState(shell, 'stopped');
      assert.equal(isRunning(Number(linesIn('pids')[0])), false);
    });
  }

  it('that have detached show their port, outlast Stop, and end only if they listen and the user says so', async () => {
    const [user, port] = [inMemory(), await freePort()];
    writeScript('server', `echo $$ >> server.pid; ${listenCommand(port).replace('&& ', '&& exec env -i ')}`);
    writeScript('browser', 'echo $$ >> browser.pid; exec sleep 600');
    const shell = await openDeclared(user, { command: 'setsid -f ./server; setsid -f ./browser; sleep 600' });
    await untilRun(shell, { ports: [port] });
    const [server, browser] = ['server.pid', 'browser.pid'].map((file) => Number(linesIn(file)[0]));
    await user.backend.stop(shell.id, { graceMs: 0 });
    const { ports, listeners, startedAt } = await noticeOf(user, shell, 'stillListening');
    assert.deepEqual([shell.state.run.state, ports, listeners.map(({ pid }) => pid)], ['stopped', [port], [server]]);
    assert.deepEqual([server, browser].map(isRunning), [true, true]);
    await user.backend.stop(shell.id, { graceMs: 0, kills: startedAt });
    await untilGone(server);
    assert.equal(isRunning(browser), true);
  });

  it('that have detached and listen are still named at Stop after a Restart', async () => {
    const [user, port] = [inMemory(), await freePort()];
    writeScript('server', listenCommand(port));
    const command = 'test -e log || setsid -f ./server; echo up >> log; sleep 600';
    const shell = await openDeclared(user, { command });
    await untilRun(shell, { ports: [port] });
    await user.backend.start(shell.id, RESTART);
    await untilLines('log', 2, shell);
    await user.backend.stop(shell.id, PATIENT);
    assert.deepEqual((await noticeOf(user, shell, 'stillListening')).ports, [port]);
  });

  it('in the background keep it running, and it is not finished when they have gone', async () => {
    const shell = await openDeclared(inMemory(), { command: `sh -c '${GATE}; exit 1' &` });
    await shell.sees(';exited;0');
    await untilState(shell, 'running');
    openGate();
    await untilState(shell, 'stopped');
  });

  it('are stopped after a moment in which no descriptor was free', async () => {
    const owner = new Owner();
    const { id } = await owner.open({ declaration: declarationOf({ command: 'echo up; sleep 600' }) });
    await owner.sees(id, /^up/m);
    await owner.call('useUpDescriptors', 0);
    await owner.call('stop', id, PATIENT);
    assert.equal((await owner.call('inspect', id)).run.state, 'stopping');
    await owner.call('freeDescriptors');
    await until(async () => (await owner.call('stateOf', id)).run.state === 'stopped', 'the stop');
  });
});
