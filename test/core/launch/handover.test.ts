import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import * as path from 'node:path';
import type { Overrides } from '../../../src/core/launch/environment';
import { canHandOver, handOver } from '../../../src/core/launch/handover';
import { integrate } from '../../../src/core/launch/integration';
import type { Launch } from '../../../src/core/pty/pty';
import { cleanUpShells, findTool, makeDirectory, NONCE, SCRIPTS, TestShell } from '../../support/shells';

const HANDED_OVER = `P;HandedOver=${NONCE}`;
const ODD = `secret 'a' "b" $(touch ran) \`touch ran\` !! \\n * = é 中\n\t\x1b[31m\n`;

/** Each prompt is made by a hook, as a theme's is, and shows the directory and the status. */
const FILES = {
  '.bashrc': `export PORT=1111 GONE=1; readonly FIXED=1; declare -i COUNT; PROMPT_COMMAND='PS1="\${PWD##*/} $?>"'; set -u`,
  '.zshrc': `export PORT=1111 GONE=1; readonly FIXED=1; integer COUNT; precmd() { PS1="\${PWD##*/} $?>" }
    setopt no_unset ksh_arrays sh_word_split rc_quotes`,
  '.config/fish/config.fish': `set -gx PORT 1111; set -gx GONE 1; set -Ux SHARED 1
    function fish_prompt; set -l last $status; echo (basename $PWD) "$last>"; end`,
};

function launchOf(name: string, directory: string): Launch {
  const plain = { shell: findTool(name), args: [], env: { skip_global_compinit: '1' } };
  return { ...plain, ...integrate({ ...plain, scripts: SCRIPTS, nonce: NONCE }), directory, ptyRoots: [] };
}

async function start(name: string) {
  const home = makeDirectory({ ...FILES, 'dist/old': '' });
  const launch = launchOf(name, home);
  const shell = await new TestShell(name, { home, env: launch.env, integration: false }).ready();
  const give = async (directory: string, env: Overrides = {}) => {
    const offer = await handOver(launch, { directory, env });
    return shell.run('').finally(() => offer.dispose());
  };
  const environment = async () => {
    await shell.run('env -0 > ~/log');
    const entries = readFileSync(path.join(home, 'log'), 'utf8').split('\0');
    return Object.fromEntries(entries.map((entry) => entry.split(/=(.*)/s)));
  };
  return { home, dist: path.join(home, 'dist'), launch, shell, give, environment };
}

(process.platform === 'win32' ? describe.skip : describe)('handing a directory and variables to a shell', () => {
  afterEach(cleanUpShells);

  it('needs bash, zsh or fish', () => {
    const able = ['bash', 'zsh', 'fish', 'sh', 'pwsh'].filter((name) => canHandOver(launchOf(name, '/')));
    assert.deepEqual(able, ['bash', 'zsh', 'fish']);
  });

  for (const name of ['bash', 'zsh', 'fish']) {
    it(`reaches ${name} as text and in silence, over its start-up file`, async () => {
      const { dist, shell, give, environment } = await start(name);
      await shell.run('sh -c "exit 7"');
      const before = shell.screen;
      const refused = { FIXED: '2', 'a.b': '1', USERNAME: 'x', status: '1', COUNT: 'a[$(touch ran)]', NUL: '\0' };
      const PATH = `/first:${process.env.PATH}`;
      const wanted = { PORT: '5173', ODD, EMPTY: '', LONG: 'x'.repeat(70_000), PATH, name: 'n', escaped: 'e' };
      const marks = await give(dist, { ...refused, GONE: null, NEVER: null, SHARED: null, ...wanted });
      assert.deepEqual(marks, ['D', HANDED_OVER, `P;Cwd=${dist}`, 'A', 'B']);
      assert.equal(shell.screen.slice(before.length).trim(), 'dist 7>');
      assert.doesNotMatch(shell.output, /secret/);

      const seen = await environment();
      for (const [variable, value] of Object.entries(wanted)) assert.equal(seen[variable], value, variable);
      assert.deepEqual([seen.GONE, seen.SHARED], [undefined, name === 'fish' ? '' : undefined]);
      assert.ok(!existsSync(path.join(dist, 'ran')));
    });

    it(`takes ${name} into a recreated directory, and does nothing for a missing one`, async () => {
      const { dist, shell, give, environment } = await start(name);
      await give(dist);
      rmSync(dist, { recursive: true });
      assert.ok(!(await give(dist, { PORT: '2' })).includes(HANDED_OVER));
      mkdirSync(dist);
      assert.ok((await give(dist)).includes(HANDED_OVER));
      await shell.run('touch new');
      assert.ok(existsSync(path.join(dist, 'new')));
      assert.equal((await environment()).PORT, '1111');
    });

    it(`is taken once by ${name}, which neither a withdrawn offer nor a dead writer holds up`, async () => {
      const { home, dist, launch, shell } = await start(name);
      const fifo = launch.env.OPERATOR_TERMINAL_HANDOVER;
      const isTaken = async () => (await shell.run('')).includes(HANDED_OVER);
      (await handOver(launch, { directory: dist, env: {} })).dispose();
      assert.ok(!existsSync(fifo) && !(await isTaken()));
      execFileSync('mkfifo', [fifo]);
      assert.ok(!(await isTaken()) && !existsSync(fifo));

      const replaced = await handOver(launch, { directory: home, env: {} });
      const offer = await handOver(launch, { directory: dist, env: {} });
      replaced.dispose();
      assert.deepEqual([await isTaken(), await isTaken()], [true, false]);
      offer.dispose();
      assert.match(shell.screen, /dist 0>$/);
    });
  }

  it('follows a shell through exec', async () => {
    const { dist, shell, give, environment } = await start('bash');
    for (const [index, line] of ['exec bash', 'exec zsh', 'exec zsh'].entries()) {
      const before = shell.marks.length;
      shell.type(`${line}\r`);
      await shell.until(() => /HasRich.*,B$/.test(shell.marks.slice(before).join()), 'the new prompt');
      await give(dist, { PORT: `${index}\n'` });
      assert.equal((await environment()).PORT, `${index}\n'`);
    }
  });
});
