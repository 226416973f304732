import assert from 'node:assert/strict';
import { readFileSync, statSync } from 'node:fs';
import { describeBackends } from '../../support/backends';
import { describeSessions, GATE, inHome, openGate, script, until } from '../../support/sessions';
import { startTerminal } from '../../support/terminals';

/** Lines that differ, so that a piece out of place shows. */
function paste(bytes: number): string {
  return Array.from({ length: Math.ceil(bytes / 50) }, (_, index) => `${String(index).padEnd(43, '.')}é😀\n`).join('');
}

/** Runs `program` on a terminal with the given modes, once they are set. */
async function terminal(modes: string, program: string) {
  const started = startTerminal(script(`stty ${modes}; echo set; ${program}`));
  await started.sees('set');
  return started;
}

async function expectReceived(expected: string): Promise<void> {
  const received = () => readFileSync(inHome('received'), 'utf8');
  const explain = () => `${received().length}, ending in ${JSON.stringify(received().slice(-40))}`;
  const bytes = Buffer.byteLength(expected);
  await until(() => statSync(inHome('received')).size >= bytes, `${expected.length} characters`, explain);
  assert.ok(received() === expected, `Expected ${expected.length} characters, and got ${explain()}`);
}

describeBackends('A paste', (start) => {
  for (const modes of ['icanon', 'raw']) {
    it(`of 5 MB arrives whole and in order in ${modes} mode, and so do the keys after it`, async () => {
      const shell = await (await start()).open(script(`stty ${modes} -echo; echo set; exec cat >received`));
      await shell.sees('set');
      const text = paste(5_000_000);
      await Promise.all([shell.write(text), shell.write('a'), shell.write('b\n')]);
      await expectReceived(`${text}ab\n`);
    });
  }
});

describeSessions('An interrupt', () => {
  for (const modes of ['icanon echo', '-icanon -echo']) {
    for (const bytes of [100, 3950, 4150, 10_000, 60_000, 5_000_000]) {
      it(`gets past ${bytes} bytes that nobody reads (${modes})`, async () => {
        const { type, exit } = await terminal(modes, 'exec sleep 600');
        type(paste(bytes), '\x03');
        assert.equal((await exit()).signal, 2);
      });
    }
  }

  it('gets past many small writes, also as Ctrl-\\', async () => {
    const { type, exit } = await terminal('icanon', 'ulimit -c 0; exec sleep 600');
    type(...Array(2000).fill('echo hello\n'), '\x1c');
    assert.equal((await exit()).signal, 3);
  });

  it('leaves none of the paste for the next reader, and all that is typed after it', async () => {
    const { type } = await terminal('-echo', `trap 'exec cat >received' INT; while :; do sleep 0.02; done`);
    type(paste(1_000_000), '\x03', 'after\n');
    await expectReceived('after\n');
  });

  for (const [name, key] of [
    ['Ctrl-C', '\x03'],
    ["kitty's Ctrl-C", '\x1b[99;5u'],
  ]) {
    it(`is the next thing that a stuck raw program reads, after the end of its paste (${name})`, async () => {
      const { type, sent } = await terminal('raw -echo', `head -c 6 >/dev/null; ${GATE}; exec cat >received`);
      type(`\x1b[200~${paste(1_000_000)}\x1b[201~`, key);
      await sent();
      openGate();
      await expectReceived(`\x1b[201~${key}`);
    });
  }

  // These never pause for long enough to look stuck. The signal must come long before the paste is through.
  for (const [modes, reader] of [
    ['icanon', 'while read line; do echo "$line"; done'],
    ['raw isig', 'dd bs=1'],
  ]) {
    it(`overtakes a paste that is being read slowly (${modes})`, async () => {
      const { type, exit } = await terminal(`${modes} -echo`, `trap 'exit 9' INT; ${reader} >>received`);
      const text = `${'x'.repeat(49)}\n`.repeat(400_000);
      type(text);
      await until(() => statSync(inHome('received')).size > 0, 'the paste to begin');
      type('\x03');
      assert.equal((await exit()).exitCode, 9);
      assert.ok(statSync(inHome('received')).size < text.length / 2);
    });
  }

  it('gives a program the end of its bracketed paste, which the signal would discard', async () => {
    const { type } = await terminal('raw isig -echo', `trap '' INT; exec dd bs=1 of=received`);
    type(`\x1b[200~${'x'.repeat(20_000_000)}\x1b[201~`);
    await until(() => statSync(inHome('received')).size > 6, 'the paste to begin');
    type('\x03');
    await until(() => readFileSync(inHome('received'), 'utf8').endsWith('x\x1b[201~'), 'the end of the paste');
  });

  it("overtakes a paste to a shell's line editor, which runs no line that is spliced from its pieces", async () => {
    const lines = Array.from({ length: 200_000 }, (_, index) => `echo ${index} >>ran\r`).join('');
    for (let round = 0; round < 10; round++) {
      const bash = startTerminal();
      await bash.run(': >ran');
      bash.type(lines);
      await until(() => statSync(inHome('ran')).size > 0, 'the first line to run');
      bash.type('\x03');
      await bash.sent();
      await bash.pty.end(0);
      const ran = readFileSync(inHome('ran'), 'utf8').trimEnd().split('\n');
      assert.deepEqual(
        ran.filter((line, index) => line !== String(index)),
        [],
      );
    }
  });

  it('takes nothing from a busy program to which it is an ordinary key, as in Emacs', async () => {
    const { type } = await terminal("-icanon -echo intr '^G'", 'sleep 2.5; exec cat >received');
    const text = paste(120_000);
    type(text, '\x03');
    await expectReceived(`${text}\x03`);
  });

  it('overtakes an earlier key that raises no signal', async () => {
    const { type, exit } = await terminal('susp undef', 'exec sleep 600');
    type(paste(120_000), '\x1a', '\x03');
    assert.equal((await exit()).signal, 2);
  });

  it('takes nothing from a raw program that reads slowly', async () => {
    const slowly = 'for i in 1 2 3 4 5 6 7 8; do dd bs=2000 count=4 2>/dev/null; sleep 0.1; done';
    const { type } = await terminal('raw -echo', `{ ${slowly}; cat; } >received`);
    const text = paste(120_000);
    type(text, '\x03');
    await expectReceived(`${text}\x03`);
  });

  for (const [name, modes] of [
    ['in raw mode', 'raw'],
    ['when the interrupt is another key, as in Emacs', "-icanon intr '^G'"],
  ]) {
    it(`keeps what was typed ahead of a busy program ${name}`, async () => {
      const text = paste(5000);
      const program = `head -c ${Buffer.byteLength(text)} >/dev/null; echo busy; ${GATE}; exec cat >received`;
      const { type, sent, heard } = await terminal(`${modes} -echo`, program);
      type(text);
      await until(() => heard.output.includes('busy'), 'the paste to be read');
      type('ahead', '\x03', 'after');
      await sent();
      openGate();
      await expectReceived('ahead\x03after');
    });
  }
});

describeSessions('A terminal that has ended', () => {
  it('passes no input and no size to the terminal that gets its descriptor', async () => {
    for (let round = 0; round < 10; round++) {
      const old = await terminal('raw -echo', 'exec sleep 600');
      old.type(paste(200_000));
      await (round % 2 ? old.pty.end(0) : old.pty.signal('SIGKILL'));
      await old.exit();

      const next = await terminal('-echo', 'read line; echo "[$line $(stty size)]"');
      old.type('stray\n');
      old.pty.resize({ columns: 11, rows: 11 });
      await old.pty.signal('SIGKILL');
      next.type('mine\n');
      await next.exit();
      assert.equal(next.heard.output, 'set\r\n[mine 24 80]\r\n');
    }
  });
});
