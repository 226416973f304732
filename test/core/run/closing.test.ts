// However a session ends without the user's End, its run is first stopped as Stop does it.

import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { postgres, redis } from '../../support/databases';
import { openWindow } from '../../support/keepers';
import { Owner } from '../../support/owner';
import { findProcesses, signalProcess } from '../../support/process-table';
import { declarationOf, linesIn, openDeclared, untilLines, untilRun, writeScript } from '../../support/runs';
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

/** The watchdog has all of a process's terminals once it has as many as that process. */
async function untilHeld(pid: number) {
  const terminals = (holder) =>
    new Set(
      process.platform === 'linux'
        ? readdirSync(`/proc/${holder}/fdinfo`).flatMap(
            (fd) => /tty-index:.*/.exec(readFileSync(`/proc/${holder}/fdinfo/${fd}`, 'utf8')) ?? [],
          )
        : [],
    );
  const watchdogs = () => findProcesses([pid], []).filter(({ command }) => command.includes('-watchdog'));
  await until(
    () => watchdogs().length === 1 && terminals(watchdogs()[0].pid).size === terminals(pid).size,
    'the watchdog',
  );
}

/** Each gives a way to open sessions, and a way for them to end that is not the user's End. */
const ENDINGS = {
  'the extension host is killed': async () => {
    const owner = new Owner();
    const end = () => untilHeld(owner.child.pid).then(() => signalProcess(owner.child.pid, 'SIGKILL'));
    return { open: (options) => owner.open(options), call: (...args) => owner.call(...args), end };
  },
  'the window is reloaded': async () => {
    const owner = new Owner();
    const end = () => owner.call('shutDown', 3000).then(() => signalProcess(owner.child.pid, 'SIGKILL'));
    return { open: (options) => owner.open(options), call: (...args) => owner.call(...args), end };
  },
  'the keeper gets SIGTERM': () => inKeeper({}, ({ pid }) => signalProcess(pid, 'SIGTERM')),
  'the keep-alive time runs out': () => inKeeper({ keepAliveMs: 1 }, (backend) => backend.disconnect()),
  'the extension is turned off': () => inKeeper({}, (backend) => backend.shutDown()),
};

async function inKeeper(options, end) {
  const window = await openWindow(options);
  return {
    open: (given) => window.open(given),
    call: (name, ...args) => window.backend[name](...args),
    end: () => end(window.backend),
  };
}

const declared = (holder, given) => holder.open({ declaration: declarationOf(given) });
const untilFact = (holder, id, holds) => until(async () => holds(await holder.call('inspect', id)), `${holds}`);

for (const [title, start] of Object.entries(ENDINGS)) {
  describeSessions(`When ${title}`, () => {
    it('runs are stopped in order and with their whole grace, "stop" is run, and the next Start waits', async () => {
      const name = `db of ${homeDirectory()}`;
      const service = (word, wait) =>
        `trap 'trap "" INT; echo "${word} stopping" >> log; ${wait}; seq 30000; echo "${word} down" >> log; exit' INT; echo up; while :; do sleep 0.05; done`;
      writeScript('db', service('db', 'true'));
      writeScript('api', service('api', GATE));
      const holder = await start();
      await declared(holder, { name, command: './db', ready: { text: 'up' } });
      await declared(holder, { name: 'migrate', command: 'true', dependsOn: [name] });
      const api = await declared(holder, {
        name: 'api',
        command: './api',
        dependsOn: ['migrate'],
        ready: { text: 'up' },
      });
      const compose = await declared(holder, { name: 'compose', command: 'true', stop: 'touch stopped' });
      for (const { id } of [api, compose]) await untilFact(holder, id, ({ run }) => run.isReady);
      await holder.end();

      await untilLines('log', 1);
      const next = await openDeclared(inMemory(), { name, command: 'echo again >> log' });
      await untilRun(next, { wait: { reason: 'stops', names: [name] } });
      openGate();
      assert.deepEqual(await untilLines('log', 5, next), [
        'api stopping',
        'api down',
        'db stopping',
        'db down',
        'again',
      ]);
      assert.ok(existsSync(inHome('stopped')));
    });

    it('a typed line is stopped, a full-screen program is only hung up on, and a job under nohup survives', async () => {
      writeScript(
        'server',
        `trap '' HUP; trap 'echo clean >> log; exit' INT; echo $$ >> pids; while :; do sleep 0.05; done`,
      );
      writeScript('viewer', `stty raw; printf '\\033[?1049h'; echo $$ >> pids; exec cat > keys`);
      const holder = await start();
      const shells = [];
      for (const line of ['./server', './viewer', `nohup sh -c 'echo $$ >> pids; exec sleep 600' &`]) {
        shells.push(await holder.open({ args: [], integration: true }));
        await holder.call('writeAtFirstPrompt', shells.at(-1).id, `${line}\r`);
        await untilLines('pids', shells.length);
        await untilFact(holder, shells.at(-1).id, ({ run }) => run?.state === 'running');
      }
      const [server, viewer, spared] = linesIn('pids').map(Number);
      await holder.end();
      await untilGone(server, viewer, ...shells.map(({ pid }) => pid));
      assert.deepEqual(
        [linesIn('log'), readFileSync(inHome('keys'), 'utf8'), isRunning(spared)],
        [['clean'], '', true],
      );
    });

    it('a typed Redis and a declared PostgreSQL keep their data [slow]', async () => {
      const [cache, db] = [await redis(), await postgres()];
      const holder = await start();
      const typed = await holder.open({ args: [], integration: true, command: { line: cache.command, submit: true } });
      const { id } = await declared(holder, { name: db.command, command: db.command });
      for (const each of [typed.id, id]) await untilFact(holder, each, ({ run }) => run.ports.length > 0);
      for (const database of [cache, db]) await until(database.write, 'the write');
      await holder.end();
      await untilGone(typed.pid);

      const next = inMemory();
      for (const { command } of [cache, db]) await openDeclared(next, { name: command, command });
      for (const database of [cache, db]) await until(() => database.read() === 'paid', 'the data', database.read);
    });
  });
}

describeSessions('When the extension host is killed before the watchdog has a terminal', () => {
  it('a run that ignores the hang-up is still interrupted', async () => {
    writeScript('db', `trap '' HUP; trap 'echo clean >> log; exit' INT; echo up; while :; do sleep 0.05; done`);
    const owner = new Owner();
    // Only the first terminal is handed to a watchdog at once.
    await owner.open();
    const { id } = await declared(owner, { command: './db', ready: { text: 'up' } });
    await untilFact(owner, id, ({ run }) => run.isReady);
    signalProcess(owner.child.pid, 'SIGKILL');
    assert.deepEqual(await untilLines('log', 1), ['clean']);
  });
});

describeSessions('A command that is cleaning up after Ctrl-C in its tab', () => {
  it('gets no second interrupt at a reload [slow]', async () => {
    writeFileSync(
      inHome('server.js'),
      `const log = (word) => require('fs').appendFileSync('log', word + '\\n');
      process.on('SIGINT', () => log('interrupted')).on('SIGTERM', () => process.exit(log('terminated')));
      setInterval(() => {}, 1000); log('up');`,
    );
    const holder = await ENDINGS['the window is reloaded']();
    const declaration = declarationOf({ command: `${process.execPath} server.js` });
    const { id } = await holder.open({ declaration, stopGraceMs: 1500 });
    await untilLines('log', 1);
    await untilFact(holder, id, ({ run }) => run.state === 'running');
    await holder.call('write', id, '\x03');
    await holder.end();
    await until(
      () => linesIn('log').includes('terminated'),
      'SIGTERM',
      () => linesIn('log'),
    );
    assert.deepEqual(linesIn('log'), ['up', 'interrupted', 'terminated']);
  });
});
