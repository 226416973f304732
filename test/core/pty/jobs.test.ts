import assert from 'node:assert/strict';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { isInteractiveShell, oldestFirst } from '../../../src/core/pty/jobs';
import { describeSources, startTerminal, type Terminal } from '../../support/terminals';
import { homeDirectory, inHome, script, until } from '../../support/sessions';
import { findTool } from '../../support/shells';

/** Waits until the terminal runs exactly these jobs, each written as `state: command line`. */
async function expectJobs({ pty }: Terminal, ...expected: string[]): Promise<void> {
  async function jobs(): Promise<string[]> {
    const { foreground, replacement, otherJobs } = await pty.inspect();
    return [
      ...(foreground ? [`foreground: ${foreground.commandLine}`] : []),
      ...(replacement ? [`replacement: ${replacement.commandLine}`] : []),
      ...otherJobs.map((job) => `${job.state}: ${job.commandLine}`),
    ];
  }
  await until(async () => isDeepStrictEqual(await jobs(), expected), `the jobs [${expected}]`, jobs);
}

/** Starts a shell with `rc` as its start-up file, and waits until it has run a command. */
async function startShell(name: string, rc = '', integration = false): Promise<Terminal> {
  mkdirSync(inHome('.config/fish'), { recursive: true });
  for (const file of ['.bashrc', '.zshrc', '.config/fish/config.fish']) writeFileSync(inHome(file), `${rc}\n`);
  const terminal = startTerminal({ shell: findTool(name), args: [], integration });
  await terminal.run('true');
  return terminal;
}

describeSources('The jobs of a shell', (source) => {
  for (const name of source.includes('Apple') ? ['zsh'] : ['bash', 'zsh', 'fish', 'sh']) {
    for (const integration of name === 'sh' || source !== '/proc' ? [false] : [false, true]) {
      it(`are seen in ${name}${integration ? ' with integration' : ''}, wherever they run`, async () => {
        const terminal = await startShell(name, '', integration);
        await expectJobs(terminal);
        await terminal.run('sleep 601 > log &');
        await expectJobs(terminal, 'background: sleep 601');

        terminal.type('vim -u NONE -n notes\r');
        await terminal.sees('\x1b[23;1H~');
        await expectJobs(terminal, 'foreground: vim -u NONE -n notes', 'background: sleep 601');
        terminal.type('\x1a');
        await expectJobs(terminal, 'background: sleep 601', 'suspended: vim -u NONE -n notes');

        terminal.type('env true | sleep 602\r');
        await expectJobs(terminal, 'foreground: sleep 602', 'background: sleep 601', 'suspended: vim -u NONE -n notes');
        await terminal.pty.signal('SIGTSTP');
        await expectJobs(terminal, 'background: sleep 601', 'suspended: vim -u NONE -n notes', 'suspended: sleep 602');
      });

      it(`include what ${name}${integration ? ' with integration' : ''} turned into by exec`, async () => {
        const terminal = await startShell(name, '', integration);
        const { image } = await terminal.pty.inspect();
        writeFileSync(inHome('server'), 'sleep 600; true');
        terminal.type('exec sh server\r');
        await expectJobs(terminal, 'replacement: sh server');
        assert.notEqual((await terminal.pty.inspect()).image, image);
      });
    }
  }

  it('include a nested shell, and then its job alone', async () => {
    const terminal = await startShell('bash');
    terminal.type('zsh\r');
    await expectJobs(terminal, 'foreground: zsh');
    await terminal.run('true');
    terminal.type('sleep 600\r');
    await expectJobs(terminal, 'foreground: sleep 600');
  });

  it('include the command of a shell that runs a script', async () => {
    await expectJobs(startTerminal(script('sleep 600; true')), 'foreground: sleep 600');
  });

  it("leave out a prompt's workers and daemons", async () => {
    const daemon = `${process.execPath} -e 'child_process.spawn("sleep", ["603"], { detached: true, stdio: "ignore" }).unref()'`;
    // In turn: as zsh-async, gitstatusd and ssh-agent start.
    const rc = `zmodload zsh/zpty; zpty worker sleep 601; exec {fd}< <(sleep 602 &!); ${daemon} >/dev/null; echo up`;
    const terminal = await startShell('zsh', rc);
    await terminal.sees('up');
    await expectJobs(terminal);
  });

  it('leave out a wrapper script, and the shell that it or a start-up file turns into', async () => {
    writeFileSync(inHome('my shell'), '#!/bin/sh\necho waiting; read _; exec bash', { mode: 0o755 });
    writeFileSync(inHome('.bashrc'), 'exec zsh -f');
    const terminal = startTerminal({ shell: inHome('my shell'), args: ['--flag'] });
    await terminal.sees('waiting');
    await expectJobs(terminal);
    terminal.type('\r');
    await until(async () => (await terminal.pty.inspect()).image.includes('zsh'), 'zsh');
    await expectJobs(terminal);
  });

  it('are none in a shell that is still being forked', async () => {
    for (let round = 0; round < 10; round++) {
      assert.equal((await startTerminal().pty.inspect()).replacement, undefined);
    }
  });

  it('never come with our own directory, which a shell has until it has been started', async () => {
    // A chain of long links is slow to enter.
    const link = (index) => (index === 0 ? homeDirectory() : inHome(`link${index}`));
    for (let index = 1; index <= 20; index++) symlinkSync(link(index - 1) + '/.'.repeat(400), link(index));
    for (let round = 0; round < 10; round++) {
      const { pty } = startTerminal({ directory: link(20) });
      const [{ directory }, asked] = await Promise.all([pty.inspect(), pty.currentDirectory()]);
      assert.ok(![directory, asked].includes(process.cwd()));
    }
  });

  it("come with the shell's directory", async () => {
    mkdirSync(inHome('a b'));
    const terminal = await startShell('bash');
    assert.equal(await terminal.pty.currentDirectory(), homeDirectory());
    await terminal.run('cd "a b"');
    assert.equal(await terminal.pty.currentDirectory(), inHome('a b'));
    assert.equal((await terminal.pty.inspect()).directory, source === '/proc' ? inHome('a b') : undefined);
    await terminal.run('rmdir "$PWD"');
    assert.equal(await terminal.pty.currentDirectory(), undefined);
  });

  if (source !== '/proc') return;

  for (const name of ['bash', 'zsh']) {
    it(`leave out what ${name} talks to through a pipe, but not a job that inherits one`, async () => {
      const terminal = await startShell(name, 'exec 7< <(exec sleep 601) 8> >(exec sleep 602)');
      await expectJobs(terminal);
      await terminal.run('exec > >(exec cat)');
      await terminal.run('sleep 603 &');
      await expectJobs(terminal, 'background: sleep 603');
    });
  }

  for (const [name, line] of [
    ['bash', 'set +m; sleep 600'],
    ['bash', 'x=$(exec sleep 600)'],
    ['bash', 'while read line; do :; done < <(exec sleep 600)'],
    ['fish', 'echo hello | sleep 600'],
    ['fish', 'sleep 600 | while read line; end'],
  ]) {
    it(`include what ${name} runs in its own group: ${line}`, async () => {
      const terminal = startTerminal({ shell: findTool(name), args: [] });
      terminal.type(`${line}\r`);
      const job = async () => (await terminal.pty.inspect()).foreground;
      await until(async () => (await job())?.commandLine.endsWith('sleep 600'), 'the job', job);
    });
  }

  it("leave out what bash's start-up file put in the background", async () => {
    await expectJobs(await startShell('bash', 'sleep 600 &'));
  });

  it('show a new image when the shell replaces itself with the same arguments', async () => {
    const terminal = await startShell('bash');
    const { image } = await terminal.pty.inspect();
    await terminal.run('true');
    assert.equal((await terminal.pty.inspect()).image, image);
    terminal.type(`exec ${findTool('bash')}\r`);
    await until(async () => (await terminal.pty.inspect()).image !== image, 'a new image');
    await expectJobs(terminal);
  });
});

describe('An interactive shell', () => {
  it('is told from a script by its arguments', () => {
    const yes = ['-zsh', '/bin/bash -il', 'bash --rcfile rc', 'bash -o vi', 'fish -C cd', 'zsh-5.9 --no-rcs', 'nu'];
    yes.push('pwsh -NoLogo', 'pwsh -NoExit -Command setup');
    const no = [
      'bash build.sh',
      'sh -c true',
      'zsh -ic true',
      'fish --command=ls',
      'ssh',
      'node',
      'bash -o vi x',
      'pwsh x.ps1',
    ];
    const isInteractive = (line: string) => isInteractiveShell(line.split(' '));
    assert.deepEqual([...yes, ...no].filter(isInteractive), yes);
  });
});

describe('Jobs that start within one second', () => {
  it('keep their order when the pids wrap around', () => {
    const processes = [301, 32_760, 300, 32_767].map((pid) => ({ pid, started: 1000 }));
    assert.deepEqual(
      processes.sort(oldestFirst).map(({ pid }) => pid),
      [32_760, 32_767, 300, 301],
    );
  });
});
