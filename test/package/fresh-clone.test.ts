import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { type Editor, launchEditor } from '../support/editor';
import { waitFor } from '../support/until';

const run = promisify(execFile);

// It also leaves its count in a file, which is how the test sees it go on while there is no tab.
/** Without the trap, bash can lose a Ctrl-C that comes just as `sleep` exits. */
const COUNTER =
  '(trap exit INT; i=0; while :; do i=$((i+1)); echo "tick $i of $$"; echo $i > ~/count; sleep 0.2; done)';

describe('a VSIX built from a fresh clone of the last commit, made with core.autocrlf [slow]', () => {
  let clone: string;
  let editor: Editor;
  const packages = () => readdirSync(clone).filter((file) => file.endsWith('.vsix'));

  before(async () => {
    clone = mkdtempSync(join(tmpdir(), 'ot-clone-'));
    // As Git for Windows does by default. Without .gitattributes, every text file would get CRLF.
    await run('git', ['clone', '--quiet', '--config', 'core.autocrlf=true', '.', clone]);
    // The outer npm's variables describe this checkout. Its configuration, a registry for one, still applies.
    const inherited = Object.entries(process.env).filter(([name]) => !/^npm_(package_|config_local_prefix)/.test(name));
    const env = { ...Object.fromEntries(inherited), npm_config_prefer_offline: 'true' };
    await run('npm', ['run', 'package'], { cwd: clone, env });
  });

  after(async () => {
    await editor?.dispose();
    rmSync(clone, { recursive: true, force: true });
  });

  it('is the only one that `npm run package` leaves', () => {
    assert.equal(packages().length, 1);
  });

  it('has no carriage return in its shell scripts', async () => {
    const { stdout } = await run('unzip', ['-p', join(clone, packages()[0]), 'extension/shell/*']);
    assert.ok(stdout.includes('\n') && !stdout.includes('\r'));
  });

  it('keeps a counter going while its tab is closed, in a clean editor and with the clone deleted', async () => {
    editor = await launchEditor({
      vsix: join(clone, packages()[0]),
      driver: false,
      homeFiles: { '.bashrc': 'PS1="ready> "' },
      beforeStart: () => rmSync(clone, { recursive: true }),
    });
    assert.ok(!existsSync(clone));
    const count = () => Number(readFileSync(join(editor.sandbox.home, 'count'), 'utf8'));

    await editor.palette('Open Operator Terminal');
    await editor.waitForText('ready>');
    await editor.run(COUNTER);
    const [, pid] = await editor.waitForText(/^tick 2 of (\d+)$/m);

    await editor.palette('Terminal: Kill the Active Terminal Instance');
    await waitFor(async () => (await editor.terminal.count()) === 0, 'the tab to close');
    const atClose = await waitFor(count, 'the count');
    await waitFor(() => count() >= atClose + 5, 'the counter to go on without a tab');

    await editor.palette('Open Operator Terminal');
    await editor.waitForText(`tick ${atClose + 5} of ${pid}`);
    const atReopen = await waitFor(count, 'the count');
    await editor.waitForText(`tick ${atReopen + 5} of ${pid}`);
    // The last line may be half written.
    const ticks = (await editor.terminal.lines()).slice(0, -1).filter((line) => line.startsWith('tick '));
    assert.deepEqual(
      ticks,
      ticks.map((_, index) => `tick ${index + 1} of ${pid}`),
    );

    await editor.terminal.waitForFocus();
    await editor.press('Control+C');
    await editor.waitForText(/ready> ?$/);
    await editor.run('echo "still $$"');
    await editor.waitForText(new RegExp(`^still ${pid}$`, 'm'));
  });
});
