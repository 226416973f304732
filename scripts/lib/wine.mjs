// Runs Windows programs on Linux x64, for the windows suite.

import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { run, which } from './commands.mjs';
import { condaPrefix } from './conda.mjs';
import { install } from './programs.mjs';

export const CAN_RUN_WINE = process.platform === 'linux' && process.arch === 'x64';

/** Debian's wine64 package puts nothing on PATH. */
const findWineProgram = (...names) =>
  names
    .flatMap((name) => [`/usr/lib/wine/${name}`, name])
    .map(which)
    .find(Boolean);

/** Installs Wine and Node for Windows if need be, and returns the command that starts that Node. */
export async function ensureWine() {
  const nodePrefix = await condaPrefix('nodejs-windows');
  if (!nodePrefix) throw new Error('Node for Windows comes from conda-forge. Put micromamba on PATH.');
  if (!findWineProgram('wine64', 'wine')) await install(['wine64']);
  return [findWineProgram('wine64', 'wine'), join(nodePrefix, 'node.exe')];
}

/**
 * Runs Node for Windows with these arguments, in a Wine prefix of its own that is gone afterwards. `stdio` must be
 * files, because Node under Wine cannot use a Unix pipe.
 */
export async function runWindowsNode(args, { stdio, timeout }) {
  const [wine, node] = await ensureWine();
  const directory = mkdtempSync(join(tmpdir(), 'ot-wine-'));
  const env = {
    PATH: process.env.PATH,
    CI: process.env.CI,
    HOME: directory,
    LANG: 'C.UTF-8',
    WINEPREFIX: join(directory, 'prefix'),
    WINEDEBUG: '-all',
    // Left on, these offer to download .NET and a browser engine, and add entries to the desktop's menus.
    WINEDLLOVERRIDES: 'mscoree,mshtml,winemenubuilder.exe=',
    OPERATOR_TERMINAL_UNDER_WINE: '1',
  };
  // A prefix has its own server, so this ends only the processes that were started here.
  const cleanUp = () => {
    for (const flag of ['--kill', '--wait']) spawnSync(findWineProgram('wineserver'), [flag], { env });
    rmSync(directory, { recursive: true, force: true });
  };
  process.on('exit', cleanUp);

  try {
    // ConPTY came with Windows 10, and Wine 8 poses as Windows 7.
    await run([wine, 'winecfg', '-v', 'win10'], { env, stdio: 'ignore', timeout });
    await run([wine, node, ...args], { env, stdio, timeout });
  } finally {
    process.off('exit', cleanUp);
    cleanUp();
  }
}
