import { existsSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { run } from './commands.mjs';
import { filesUnder } from './dist.mjs';
import { root, scratchDirectory } from './paths.mjs';
import { runWindowsNode } from './wine.mjs';

/**
 * `files` matches the paths of a suite's tests. A `.unit.test.ts` under test/host needs no editor, so it runs with the
 * core suite. `timeoutMs` is for one test or hook. A test that needs longer says so itself.
 */
const SUITES = {
  core: { files: /^test\/(core\/|keeper\/|host\/.*\.unit\.)/, timeoutMs: 60_000 },
  windows: { files: /^test\/windows\//, timeoutMs: 60_000 },
  host: { files: /^test\/host\/(?!.*\.unit\.)/, timeoutMs: 60_000 },
  ui: { files: /^test\/ui\//, timeoutMs: 180_000 },
  package: { files: /^test\/package\//, timeoutMs: 600_000 },
};

/** Mocha cannot time out a test that blocks the event loop. */
const SUITE_TIMEOUT_MS = 45 * 60_000;

/**
 * Bundles the selected tests of a suite, runs them, and returns { passed, failures, skipped }. With `tag`, only
 * the tests that have it in their full title run. `prefix` goes before each line of output.
 */
export async function runSuite(suite, selection, { node = process.execPath, env, tag, prefix } = {}) {
  const { bundleForTesting } = await import('../../esbuild.mjs');
  const directory = mkdtempSync(join(scratchDirectory(), `${suite}-`));
  const path = (name) => join(directory, name);

  const imports = selectFiles(suite, selection.filters).map((file) => `import ${JSON.stringify(file)};\n`);
  writeFileSync(path('selected-tests.js'), imports.join(''));
  const alias = { 'selected-tests': path('selected-tests.js') };
  const { grep, bail } = selection;
  const options = { root, grep, tag, bail, timeoutMs: SUITES[suite].timeoutMs, color: Boolean(process.stdout.isTTY) };
  writeFileSync(path('options.json'), JSON.stringify(options));

  if (suite === 'host') {
    await bundleForTesting('test/host/index.ts', path('index.js'), alias);
    await bundleForTesting('test/support/run-in-host.ts', path('main.js'));
  } else {
    await bundleForTesting('test/support/run-in-node.ts', path('main.js'), alias);
  }
  const args = ['--enable-source-maps', '--expose-gc', path('main.js')];
  const timeout = SUITE_TIMEOUT_MS;
  const addPrefix = function* (line) {
    yield prefix + line;
  };
  const output = prefix ? [addPrefix, 'inherit'] : 'inherit';
  if (suite === 'windows' && process.platform !== 'win32') await runWindowsNode(args, { timeout });
  else await run([node, ...args], { env, stdio: ['ignore', output, output], buffer: false, timeout });

  if (!existsSync(path('result.json'))) throw new Error('The suite stopped before its last test.');
  const result = JSON.parse(readFileSync(path('result.json'), 'utf8'));
  if (result.passed + result.failures.length === 0) throw new Error('No test ran.');
  return result;
}

function selectFiles(suite, filters) {
  const isSelected = (path) =>
    path.endsWith('.test.ts') &&
    SUITES[suite].files.test(path) &&
    (filters.length === 0 || filters.some((filter) => path.includes(filter)));
  const files = filesUnder(join(root, 'test')).filter((file) => isSelected(relative(root, file).replaceAll('\\', '/')));
  if (files.length === 0) throw new Error('No test file matches.');
  return files.sort();
}
