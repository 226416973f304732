// Turns a suite's test files into jobs for jobs.mjs.

import { existsSync, mkdtempSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { run } from './commands.mjs';
import { filesUnder } from './dist.mjs';
import { root, scratchDirectory } from './paths.mjs';
import { runWindowsNode } from './wine.mjs';

/**
 * - `files` matches the paths of a suite's tests. A `.unit.test.ts` under test/host needs no editor, so it is in core.
 * - `timeoutMs` ends a test or hook that hangs. It is no measure of speed, so it has room for a slow machine.
 * - `cores` is how many cores one job keeps busy. Core tests spend about half their time waiting for a shell.
 * - Each file is a job with a process of its own, unless the suite `isOneJob` because its start is the slow part.
 */
const SUITES = {
  core: { files: /^test\/(core\/|keeper\/|cli\/|host\/.*\.unit\.)/, timeoutMs: 180_000, cores: 0.5 },
  windows: { files: /^test\/windows\//, timeoutMs: 60_000, cores: 1, isOneJob: true },
  host: { files: /^test\/host\/(?!.*\.unit\.)/, timeoutMs: 60_000, cores: 1, isOneJob: true },
  ui: { files: /^test\/ui\//, timeoutMs: 180_000, cores: 1 },
  package: { files: /^test\/package\//, timeoutMs: 600_000, cores: 1 },
};

/** Mocha cannot time out a test that blocks the event loop. */
const JOB_TIMEOUT_MS = 20 * 60_000;

const NO_TESTS = { passed: 0, failures: [], skipped: 0 };

/**
 * The jobs for the selected files of a suite. Each gives { passed, failures, skipped }, and has the `size` of its
 * source. Only tests whose full title has every tag in `tagged` and none in `untagged` run.
 */
export function suiteJobs(suite, selection, { node = process.execPath, env, tagged = [], untagged = [] }) {
  const { cores, timeoutMs, isOneJob } = SUITES[suite];
  const { grep, bail } = selection;
  const options = { root, grep, tagged, untagged, bail, timeoutMs, color: Boolean(process.stdout.isTTY) };
  const files = selectFiles(suite, selection.filters);
  return (isOneJob ? [files] : files.map((file) => [file])).map((group) => ({
    title: isOneJob ? `test/${suite}` : group[0],
    cores,
    size: group.reduce((sum, file) => sum + statSync(join(root, file)).size, 0),
    run: (output) => runFiles(suite, group, options, { node, env, output }),
  }));
}

async function runFiles(suite, files, options, { node, env, output }) {
  const { bundleForTesting } = await import('../../esbuild.mjs');
  const directory = mkdtempSync(join(scratchDirectory(), `${suite}-`));
  const path = (name) => join(directory, name);

  const imports = files.map((file) => `import ${JSON.stringify(join(root, file))};\n`);
  writeFileSync(path('selected-tests.js'), imports.join(''));
  writeFileSync(path('options.json'), JSON.stringify(options));
  const alias = { 'selected-tests': path('selected-tests.js') };
  const tests = path(suite === 'host' ? 'index.js' : 'main.js');
  await bundleForTesting(suite === 'host' ? 'test/host/index.ts' : 'test/support/run-in-node.ts', tests, alias);
  // Where a tag appears nowhere in the code, no process need be started to find that no test has it.
  if (options.tagged.some((tag) => !readFileSync(tests, 'utf8').includes(tag))) return NO_TESTS;
  if (suite === 'host') await bundleForTesting('test/support/run-in-host.ts', path('main.js'));

  const args = ['--enable-source-maps', '--expose-gc', path('main.js')];
  const common = { stdio: ['ignore', output, output], timeout: JOB_TIMEOUT_MS };
  if (suite === 'windows' && process.platform !== 'win32') await runWindowsNode(args, common);
  else await run([node, ...args], { env, ...common });

  if (!existsSync(path('result.json'))) throw new Error('The process ended before its last test.');
  return JSON.parse(readFileSync(path('result.json'), 'utf8'));
}

function selectFiles(suite, filters) {
  const isSelected = (path) =>
    path.endsWith('.test.ts') &&
    SUITES[suite].files.test(path) &&
    (filters.length === 0 || filters.some((filter) => path.includes(filter)));
  const paths = filesUnder(join(root, 'test')).map((file) => relative(root, file).replaceAll('\\', '/'));
  const files = paths.filter(isSelected);
  if (files.length === 0) throw new Error('No test file matches.');
  return files.sort();
}
