// After an update a new window meets the running keeper of release 0.2.0, and a window not yet reloaded meets today's.
// Both must go on doing what 0.2.0 did, so the same tests run in both directions.

import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dropConnection, KEEPER_SCRIPT, openWindow, type WindowOptions } from '../support/keepers';
import { release } from '../support/release';
import {
  describeSessions,
  inHome,
  type Options,
  requestFor,
  script,
  type Shell,
  until,
  untilGone,
  type User,
} from '../support/sessions';

const released = () => release('0.2.0');

/** How to be a window of one version, and to start that version's keeper and a bash with its shell integration. */
interface Side {
  keeper(): string;
  openWindow(options?: WindowOptions): Promise<User<any>>;
  openBash(window: User<any>, options: Options): Promise<Shell>;
}

const TODAY: Side = {
  keeper: () => KEEPER_SCRIPT,
  openWindow,
  openBash: (window, options) => window.open({ integration: true, args: [], ...options }),
};

const RELEASED: Side = {
  keeper: () => released().keeperScript,
  openWindow: (options) => openWindow({ ...options, Connector: released().Connector }),
  async openBash(window, options) {
    const { integrate } = require(join(released().directory, 'dist/integration.js'));
    const { spec, ...request } = requestFor({ args: [], ...options });
    const { folder, folderName, name, icon, color, command, nonce } = spec;
    const scripts = join(released().directory, 'shell');
    const launch = { ...spec.launch, ...integrate({ ...spec.launch, scripts, nonce }) };
    const fields = { folder, folderName, name, icon, color, command, nonce, launch, hasIntegration: true };
    return window.shell(await window.backend.open({ ...request, spec: fields }));
  },
};

for (const [title, windowSide, keeperSide] of [
  ["Today's window on the keeper of 0.2.0", TODAY, RELEASED],
  ["The window of 0.2.0 on today's keeper", RELEASED, TODAY],
] as const) {
  describeSessions(title, () => {
    beforeEach(() => writeFileSync(inHome('.bashrc'), "PS1='ready> '"));
    const connect = (options: WindowOptions = {}) => windowSide.openWindow({ ...options, script: keeperSide.keeper() });
    const prompt = async (window: User<any>, options: Options = {}, side = windowSide) => {
      const shell = await side.openBash(window, options);
      await shell.sees('633;B');
      return shell;
    };

    it("lists, attaches, types into and ends a session that the keeper's own version started", async () => {
      const before = await keeperSide.openWindow({ script: keeperSide.keeper() });
      const { id, pid } = await prompt(before, { name: 'build', icon: 'globe' }, keeperSide);
      await before.shell({ id, pid }).run('echo earlier $((6 * 7))', 'earlier 42');
      const placement = { label: 'build', order: 1, group: 'g', isActive: true };
      await before.backend.place(id, placement);
      before.backend.disconnect();

      const window = await connect();
      assert.equal(window.backend.pid, before.backend.pid);
      await window.backend.rollCall();
      const shell = window.shell({ id, pid });
      await shell.has({ pid, name: 'build', folder: 'alpha', icon: 'globe', placement, status: 'idle' });
      const tab = await shell.attach({ columns: 91, rows: 17 });
      await window.backend.input(id, tab.token, 'stty size\r');
      const hasBoth = () => /^earlier 42$[^]*^17 91$/m.test(tab.text);
      await until(hasBoth, 'the old screen and the answer', () => tab.text);
      await window.backend.close(id, 0);
      await untilGone(pid, window.backend.pid);
      assert.deepEqual([shell.events('removed'), window.logged], [[{ type: 'removed', id }], []]);
    });

    it('learns of a command, and is handed a bell, a failure and an exit as notices, once', async () => {
      const window = await connect();
      const shell = await prompt(window);
      await shell.write('sleep 601\r');
      await shell.has({ status: 'busy', isAtPrompt: false, command: 'sleep 601', program: 'sleep' });
      await shell.write('\x03');
      await shell.has({ status: 'idle', isAtPrompt: true });

      const expectNotice = async (line: string, wanted: object) => {
        const taken: object[] = [];
        const isWanted = (notice) => Object.entries(wanted).every(([key, value]) => notice[key] === value);
        await shell.write(`${line}\r`);
        const take = async () => taken.push(...(await window.backend.takeNotices(shell.id))) && taken.some(isWanted);
        await until(take, `a notice of ${line}`, () => taken);
        assert.equal(taken.filter(isWanted).length, 1);
      };
      await expectNotice("printf '\\a'", { kind: 'bell' });
      await expectNotice('(exit 2)', { kind: 'result', line: '(exit 2)', status: 2 });
      await expectNotice('exit 3', { kind: 'exit', exitCode: 3 });
      assert.deepEqual([await window.backend.takeNotices(shell.id), shell.state.hasUnseenResult], [[], true]);
      await window.backend.markSeen(shell.id);
      assert.deepEqual([shell.state.hasNotices, shell.state.hasUnseenResult], [false, false]);
    });

    it('runs a first command once, adopts its session by name, and restarts it', async () => {
      const window = await connect();
      const options = { name: 'web', adopt: true, command: { line: 'echo ran >>log; sleep 602', submit: true } };
      const shell = await windowSide.openBash(window, options);
      assert.equal((await windowSide.openBash(window, options)).id, shell.id);
      const hasRun = async (times: number) => {
        const log = () => readFileSync(inHome('log'), 'utf8');
        await until(() => log() === 'ran\n'.repeat(times), `${times} runs`, log);
        await shell.has({ program: 'sleep' });
      };
      await hasRun(1);
      assert.equal(await window.backend.restart(shell.id, false), 'restarted');
      await hasRun(2);
    });

    it('reads and searches the history', async () => {
      const window = await connect();
      const { backend } = window;
      const shell = await window.open(script("printf 'one\\nTwo\\n\\nthree two\\n'"));
      await shell.exit();
      assert.equal((await backend.transcript(shell.id, 1)).text.trimEnd(), 'Two\n\nthree two');
      assert.deepEqual(await backend.lastLines(shell.id, 2), ['Two', 'three two']);
      const { total, matches } = await backend.search(shell.id, 'two', 1);
      assert.deepEqual([total, matches.map(({ line, column }) => [line, column])], [2, [[3, 6]]]);
    });

    it('rejoins with its tab after a dropped connection', async () => {
      const window = await connect();
      const shell = await prompt(window);
      const tab = await shell.attach();
      await dropConnection(window.backend);
      await window.backend.input(shell.id, tab.token, 'echo $((6 * 7))\r');
      await until(() => /^42$/m.test(tab.text), 'the answer');
      assert.deepEqual(shell.events('removed'), []);
    });

    it("answers a roll call, and cannot end another window's sessions by turning the extension off", async () => {
      const window = await connect();
      const other = await keeperSide.openWindow({ workspace: 'other', folders: ['gamma'] });
      const [own, foreign] = [await prompt(window), await prompt(other, { folder: 'gamma' }, keeperSide)];
      const { token } = await own.attach();
      const sharing = await keeperSide.openWindow();
      await sharing.backend.rollCall();
      assert.equal(sharing.shell(own).state.tab, token);
      await window.backend.shutDown();
      await untilGone(own.pid);
      await foreign.run('echo $((6 * 7))', '42');
    });
  });
}
