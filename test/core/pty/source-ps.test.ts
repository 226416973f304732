import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { parseModes } from '../../../src/core/pty/modes';
import { system } from '../../../src/core/pty/shell-process';
import { parsePs, PsSource } from '../../../src/core/pty/source-ps';
import { describeSessions, inHome, isRunning, onCleanUp, script, untilGone } from '../../support/sessions';
import { startTerminal } from '../../support/terminals';

describe("Output in the format of Apple's tools", () => {
  // Not recorded on a Mac: written from the column widths and state letters in adv_cmds-237.
  const PS = [
    '    1     0     1    0 Ss   Mon Jan  5 09:41:00 2026     /sbin/launchd',
    '99998   412 99998 12345 Ss   Thu Dec 24 23:05:09 2026     -zsh',
    '12345 99998 12345 12345 R<X+ Thu Dec 24 23:05:10 2026     node 服务器.js --name a\\012b',
    '  700 99998   700 12345 T    Thu Dec 24 23:05:11 2026     vim notes',
    '  701 99998   701 12345 Z    Thu Dec 24 23:05:12 2026     <defunct>',
    '  702 99998   702 12345 ?E   Thu Dec 24 23:05:13 2026     (git)',
    '',
  ].join('\n');

  it('gives every live process, also where a number is wider than its column', () => {
    const rows = parsePs(PS).map((info) => [
      info.pid,
      info.parent,
      info.group,
      info.foreground,
      info.isStopped,
      info.readArguments(),
    ]);
    assert.deepEqual(rows, [
      [1, 0, 1, 0, false, ['/sbin/launchd']],
      [99998, 412, 99998, 12345, false, ['-zsh']],
      [12345, 99998, 12345, 12345, false, ['node', '服务器.js', '--name', 'a\\012b']],
      [700, 99998, 700, 12345, true, ['vim', 'notes']],
      [702, 99998, 702, 12345, false, ['git']],
    ]);
  });

  it('gives start times, also on a day with one digit', () => {
    const times = parsePs(PS).map(({ started }) => new Date(started).toISOString());
    assert.deepEqual(times.slice(0, 2), ['2026-01-05T09:41:00.000Z', '2026-12-24T23:05:09.000Z']);
  });

  it("gives a terminal's signal keys, without the delayed suspend", () => {
    const stty = 'lflags: icanon isig iexten\ncchars: dsusp = ^Y; intr = ^C; kill = ^U;\n\tquit = ^\\; susp = <undef>;';
    assert.deepEqual(parseModes(stty), { raisesSignals: true, signalKeys: ['^C', '^\\', '<undef>'] });
  });
});

describeSessions('A system without /proc', () => {
  /** From here on, new terminals are read with a `ps` that is this script. */
  function usePs(body: string): void {
    writeFileSync(inHome('ps'), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
    const original = system.source;
    system.source = new PsSource(inHome('ps'));
    onCleanUp(() => (system.source = original));
  }

  it('runs one ps to inspect any number of shells, and a few to end them', async () => {
    usePs(`echo >> '${inHome('runs')}'; exec ps "$@"`);
    const runs = () => readFileSync(inHome('runs'), 'utf8').length;
    const terminals = Array.from({ length: 30 }, () => startTerminal(script('echo set; exec sleep 600')));
    for (const terminal of terminals) await terminal.sees('set');
    const inspectAll = () => Promise.all(terminals.map(({ pty }) => pty.inspect()));
    await inspectAll();

    writeFileSync(inHome('runs'), '');
    await inspectAll();
    assert.equal(runs(), 1);
    await Promise.all(terminals.map(({ pty }) => pty.end(0)));
    assert.ok(runs() <= 10, `ps ran ${runs()} times`);
    await untilGone(...terminals.map(({ pty }) => pty.pid));
  });

  for (const [fault, body] of [
    ['fails', 'exit 1'],
    // Apple's ps reports a failed sysctl, and exits with 0.
    ['prints nothing', 'exit 0'],
  ]) {
    it(`sends no signal when ps ${fault}, says so, and can still end the shell`, async () => {
      usePs(body);
      const { pty, sees } = startTerminal(script('trap "" HUP; echo set; exec sleep 600'));
      await sees('set');
      const error = { code: 'NO_SHELL', message: /Could not find out what is running.*try again/ };
      await assert.rejects(pty.inspect(), error);
      await assert.rejects(pty.signal('SIGKILL'), error);
      assert.ok(isRunning(pty.pid));
      await pty.end(0);
      await untilGone(pty.pid);
    });
  }
});
