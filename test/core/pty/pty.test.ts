import assert from 'node:assert/strict';
import { existsSync, readdirSync, readlinkSync, writeFileSync } from 'node:fs';
import { Owner } from '../../support/owner';
import { describeSessions, inHome, inMemory, isRunning, script, untilGone } from '../../support/sessions';

describeSessions('A PTY', () => {
  for (const isHeld of [false, true]) {
    it(`delivers 200 KB before the exit 200 times out of 200${isHeld ? ', under back-pressure' : ''}`, async () => {
      const user = inMemory();
      const text = Array.from({ length: 200 }, (_, index) => String(index).padEnd(1000, '.')).join('');
      writeFileSync(inHome('text'), text);
      if (isHeld) {
        // Reading stops after every piece, and for good when so little is left that the program can exit.
        user.backend.onOutput(({ id }) => {
          const release = user.backend.hold(id);
          if (text.length - user.outputs.get(id)!.length > 512) setImmediate(release);
        });
      }
      const worker = async () => {
        for (let run = 0; run < 50; run++) {
          const shell = await user.open({ shell: '/bin/cat', args: ['text'] });
          await shell.exit();
          assert.equal(user.lengthAtExit.get(shell.id), text.length);
          assert.ok(shell.output === text, 'The output differs');
          user.outputs.delete(shell.id);
        }
      };
      await Promise.all([worker(), worker(), worker(), worker()]);
    });
  }

  it('delivers the output of a program that exits while nothing is being read', async () => {
    const user = inMemory();
    const shell = await user.open(script('read _; printf "%0500d" 7'));
    user.backend.hold(shell.id);
    await shell.write('\x04');
    await shell.exit();
    assert.equal(shell.output, '7'.padStart(500, '0'));
  });

  it('announces the exit although a background job goes on writing', async () => {
    const shell = await inMemory().open(script('trap "" HUP; yes & read _; exit 6'));
    await shell.sees('y');
    await shell.write('\r');
    assert.deepEqual(await shell.exit(), { exitCode: 6 });
  });

  it('is not inherited by later shells', async function () {
    if (!existsSync('/proc/self/fd')) this.skip();
    const user = inMemory();
    await user.prompt();
    const { pid } = await user.prompt();
    const files = readdirSync(`/proc/${pid}/fd`).map((fd) => readlinkSync(`/proc/${pid}/fd/${fd}`));
    assert.deepEqual([...new Set(files)], [readlinkSync(`/proc/${pid}/fd/0`)]);
  });

  it('that cannot be allocated gives an error that says so, takes no slot and harms no session', async () => {
    const owner = new Owner(64);
    const first = await owner.open({ limit: 2 });
    for (const spare of [0, 1]) {
      await owner.call('useUpDescriptors', spare);
      await assert.rejects(owner.open({ limit: 2 }), { code: 'NO_SHELL', message: /could not allocate a terminal/ });
      await owner.call('freeDescriptors');
    }
    await owner.sees((await owner.open({ limit: 2 })).id, /ready>/);
    await owner.call('write', first.id, 'echo $((6 * 7))\r');
    await owner.sees(first.id, /42/);
  });

  it('can be ended when no descriptor is left, which is how to get some back', async () => {
    const owner = new Owner(64);
    const { id, pid } = await owner.open(script('trap "" HUP; echo set; exec sleep 600'));
    await owner.sees(id, /set/);
    await owner.call('useUpDescriptors', 0);
    await owner.call('close', id, 50);
    await untilGone(pid);
  });

  it('signals nothing when no descriptor is left and says why, and ending it still reaches its job', async () => {
    const owner = new Owner(64);
    const { id, pid } = await owner.open();
    await owner.call('write', id, `sh -c 'trap "" HUP; echo "job $$."; exec sleep 600'\r`);
    const job = Number(await owner.sees(id, /job (\d+)\./));
    await owner.call('useUpDescriptors', 0);
    await assert.rejects(owner.call('signal', id, 'SIGKILL'), {
      code: 'NO_SHELL',
      message: /raise the limits.*EMFILE/,
    });
    assert.deepEqual([pid, job].map(isRunning), [true, true]);
    await owner.call('close', id, 50);
    // Starting `ps` takes more descriptors than ending frees.
    await untilGone(...(process.platform === 'linux' ? [pid, job] : [pid]));
  });
});
