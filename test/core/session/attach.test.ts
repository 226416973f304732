import assert from 'node:assert/strict';
import { Tab } from '../../support/emulator';
import { describeBackends } from '../../support/backends';
import { GATE, openGate, script, until } from '../../support/sessions';
import { findTool } from '../../support/shells';

const numbers = (count: number) => Array.from({ length: count }, (_, index) => String(index + 1));
const shows = (tab: Tab, text: string) =>
  until(
    () => tab.text.includes(text),
    `a tab with ${text}`,
    () => tab.text,
  );

describeBackends('Output and tabs', (start) => {
  it('delivers a character that was split across reads whole', async () => {
    const shell = await (await start()).open(script(`printf 'a\\360\\237'; ${GATE}; printf '\\230\\200b'`));
    await shell.sees('a');
    assert.equal(shell.output, 'a');
    openGate();
    await shell.exit();
    assert.equal(shell.output, 'a😀b');
  });

  it('delivers all output before the exit, to listeners and to the tab', async () => {
    const user = await start();
    const shell = await user.open(script(`${GATE}; exec seq 50000`));
    const tab = await shell.attach();
    let lastAtExit: string | undefined;
    user.backend.onEvent((event) => event.type === 'exited' && (lastAtExit = tab.lines.at(-1)));
    openGate();
    await shell.exit();
    assert.equal(shell.output.slice(0, user.lengthAtExit.get(shell.id)), `${numbers(50_000).join('\r\n')}\r\n`);
    assert.equal(lastAtExit, '50000');
  });

  it('shows a new tab what happened while there was none', async () => {
    const user = await start();
    const shell = await user.prompt();
    const first = await shell.attach({ columns: 100, rows: 30 });
    assert.deepEqual([shell.state.tab, shell.state.columns, shell.state.hasNewOutput], [first.token, 100, false]);
    await user.backend.detach(shell.id, first.token);
    assert.ok(!shell.state.tab && shell.state.detachedAt > shell.state.startedAt);

    await shell.run('echo $((6 * 7))', /42\r\n[^]*ready> /);
    assert.equal(shell.state.hasNewOutput, true);
    assert.doesNotMatch(first.text, /42/);
    assert.match((await shell.attach({ columns: 100, rows: 30 })).text, /^42\nready> $/m);
  });

  it('gives the session to the newest tab, and heeds the old one no more', async () => {
    const user = await start();
    const shell = await user.open(script('exec cat'));
    const [old, current] = [await shell.attach(), await shell.attach()];
    await user.backend.input(shell.id, old.token, 'old\r');
    await user.backend.detach(shell.id, old.token);
    await user.backend.input(shell.id, current.token, 'new\r');
    await Promise.all([shows(current, 'new\nnew'), shell.sees('new\r\nnew\r\n')]);
    assert.deepEqual([shell.output, old.text, shell.state.tab], ['new\r\nnew\r\n', '', current.token]);
  });

  it('loses and doubles nothing between a replay or a repaint and the output after it', async () => {
    const user = await start();
    const count = 'i=0; while [ $i -lt 900 ]; do i=$((i + 1)); printf "\\033[3"; printf "$((i % 8))m$i\\n"';
    const shell = await user.open(script(`${count}; [ $((i % 100)) = 0 ] && read _; done`));
    const replays: { replay: string; from: number }[] = [];
    for (let round = 1; round <= 8; round++) {
      await shell.sees(`m${round * 100}\r\n`);
      await Promise.all([new Promise((resolve) => user.backend.onOutput(resolve)), shell.write('\x04')]);
      replays.push({ replay: await user.backend.replay(shell.id), from: shell.output.length });
    }
    const attached = await shell.attach();
    await shell.sees('m900\r\n');
    const whole = new Tab(80, 24).write(shell.output);
    assert.deepEqual(whole.lines, numbers(900));
    for (const { replay, from } of replays) {
      assert.deepEqual(new Tab(80, 24).write(replay + shell.output.slice(from)).state.normal, whole.state.normal);
    }
    await shows(attached, '900');
    assert.deepEqual(attached.lines, whole.lines);
  });

  for (const when of ['attached', 'detached', 'attached afterwards']) {
    it(`answers a query exactly once when ${when}`, async () => {
      const user = await start();
      const ask = `stty raw -echo; ${GATE}; printf '\\033[3;7H\\033[6nasked'; exec cat -v`;
      const shell = await user.open(script(ask));
      let tab = when === 'attached' && (await shell.attach());
      openGate();
      await shell.sees('^[[3;7R');
      if (when === 'attached afterwards') tab = await shell.attach();
      if (tab) await shows(tab, '^[[3;7R');
      // Behind any answer that the tab has sent.
      await new Promise(setImmediate);
      await shell.write('.');
      assert.equal(await shell.sees(/asked(.*)\./), '^[[3;7R');
    });
  }

  it('lets fish reach its prompt with no tab to answer it', async () => {
    const args = ['--init-command', 'function fish_prompt; echo -n "ready> "; end'];
    const shell = await (await start()).open({ shell: findTool('fish'), args });
    await shell.sees('ready>');
    await shell.run('math 6000 + 42', '6042');
  });

  it('neither stalls a program nor queues its output for a tab that never answers', async () => {
    const shell = await (await start()).open(script(`${GATE}; seq 400000; echo done; read _`));
    await shell.attach({ isAsleep: true });
    openGate();
    await shell.sees('done');
    const painted = shell.events('paint').reduce((sum, { data }) => sum + data.length, 0);
    assert.ok(painted < shell.output.length / 4, `${painted} characters went to the tab`);
  });
});
