// The newest editor is code-server from its makers' npm package, as conda-forge's build is some months older.

import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { run } from './commands.mjs';
import { condaPrefix } from './conda.mjs';
import { cache } from './paths.mjs';
import { ensurePrograms } from './programs.mjs';

/** code-server 4.139 is VS Code 1.139. */
const VERSION = '4.139.1';

/** The native modules that the editor needs in order to start, and that have no prebuilt binary. */
const COMPILED_MODULES = ['@vscode/spdlog', '@vscode/native-watchdog'];

/** The newest editor, installed on first use. Undefined where there is no conda to fetch the Node that it needs. */
export async function newestWebEditor() {
  const nodePrefix = await condaPrefix('nodejs');
  if (!nodePrefix) return undefined;
  const label = `code-server-${VERSION}`;
  const directory = join(cache, label);
  if (!existsSync(directory)) await install(directory, nodePrefix);
  return { kind: 'code-server', label, command: [join(nodePrefix, 'bin', 'node'), directory] };
}

/** Works in a draft and renames it when it is complete, so an interrupted install is never taken for an editor. */
async function install(directory, nodePrefix) {
  console.log(`Installing code-server ${VERSION} from npm into ${directory}`);
  await ensurePrograms(['tar', 'make', 'g++', 'python3']);
  mkdirSync(cache, { recursive: true });
  const draft = mkdtempSync(`${directory}.draft-`);
  process.on('exit', () => rmSync(draft, { recursive: true, force: true }));

  const env = {
    ...process.env,
    PATH: join(nodePrefix, 'bin') + delimiter + process.env.PATH,
    // With these two, node-gyp compiles against that Node's own headers and downloads nothing.
    npm_config_nodedir: nodePrefix,
    CPATH: join(nodePrefix, 'include'),
  };
  const npm = (cwd, ...args) => run(['npm', ...args, '--loglevel=error'], { cwd, env });

  await npm(draft, 'pack', `code-server@${VERSION}`);
  await run(['tar', '-xzf', `code-server-${VERSION}.tgz`], { cwd: draft });
  const unpacked = join(draft, 'package');
  // The package's own install script would compile and download much that the tests never load.
  for (const part of ['.', 'lib/vscode', 'lib/vscode/extensions']) {
    await npm(join(unpacked, part), 'install', '--omit=dev', '--ignore-scripts', '--no-audit', '--no-fund');
  }
  await npm(join(unpacked, 'lib/vscode'), 'rebuild', ...COMPILED_MODULES);
  // Another run may have finished the same install in the meantime.
  if (!existsSync(directory)) renameSync(unpacked, directory);
}
