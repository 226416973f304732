import { join } from 'node:path';
import { main, run } from './lib/commands.mjs';
import { filesUnder } from './lib/dist.mjs';
import { findEditor, oldestNode } from './lib/editors.mjs';
import { browserEnvironment, harnessEnvironment } from './lib/harness.mjs';
import { root } from './lib/paths.mjs';
import { ensureCondaProgram, ensureTestPrograms } from './lib/programs.mjs';
import { parseSelection } from './lib/selection.mjs';
import { runSuite } from './lib/suites.mjs';
import { packVsix } from './lib/vsix.mjs';
import { CAN_RUN_WINE } from './lib/wine.mjs';

const results = [];

/** Runs one step to its end. Whatever goes wrong in it counts as a failure, and the next step still runs. */
async function step(name, body) {
  console.log(`\n== ${name}`);
  const started = performance.now();
  const result = { name, passed: 0, failures: [], skipped: 0 };
  try {
    Object.assign(result, await body());
  } catch (error) {
    console.error(error.message);
    result.failures = [`${name}: ${error.message.split('\n')[0]}`];
  }
  const failed = result.failures.length;
  results.push({ ...result, failed, seconds: Math.round((performance.now() - started) / 1000) });
  return failed === 0;
}

/** Runs a program from node_modules/.bin. */
async function runTool(...command) {
  await run(command, { preferLocal: true });
}

async function runStaticChecks({ checks }) {
  if (checks.includes('format')) await step('format', () => runTool('prettier', '--check', '.'));
  if (checks.includes('lint')) await step('lint', () => runTool('eslint', '.', '--max-warnings=0'));
  if (checks.includes('typecheck')) await step('typecheck', () => runTool('tsc', '--noEmit'));
  if (checks.includes('workflows')) {
    await step('workflows', async () => {
      await ensureCondaProgram('actionlint');
      await run(['actionlint', ...filesUnder(join(root, '.github/workflows'))]);
    });
  }
}

/** The suite keeps one processor busy, so the two versions of Node run it side by side. */
async function runCore(selection) {
  const oldest = selection.node === 'current' ? undefined : oldestNode();
  // A test needs the download that has this Node too, and must not begin a second one.
  await Promise.allSettled([oldest]);
  const runOnOldest = async () => {
    const node = await oldest;
    if (!node) throw new Error('Node 18 comes from conda-forge. Put micromamba on PATH, or pass --node current.');
    return runSuite('core', selection, { node, prefix: '[Node 18] ' });
  };
  await Promise.all([
    selection.node !== 'oldest' && step(`core on Node ${process.version}`, () => runSuite('core', selection)),
    selection.node !== 'current' && step('core on Node 18', runOnOldest),
  ]);
}

async function runWindows(selection) {
  if (process.platform === 'win32') await step('windows', () => runSuite('windows', selection));
  else if (CAN_RUN_WINE) await step('windows under Wine', () => runSuite('windows', selection));
  else console.log('\nThe windows suite is left out: it needs Windows, or Linux x64 for Wine.');
}

async function runHost(selection) {
  const runOn = async (choice) => {
    const editor = await findEditor({ choice });
    console.log(editor.label);
    return runSuite('host', selection, { env: await harnessEnvironment(editor) });
  };
  await step('host', () => runOn(selection.editor));
  for (const choice of otherEditors(selection)) await step(`host on the ${choice} editor`, () => runOn(choice));
}

async function runPackaged(selection) {
  let vsix;
  const runOn = async (suite, choice, tag) => {
    vsix ??= await packVsix({ quiet: true });
    return runSuite(suite, selection, { env: await browserEnvironment(choice, vsix), tag });
  };
  if (selection.checks.includes('ui')) {
    await step('ui', () => runOn('ui', selection.editor));
    for (const choice of otherEditors(selection)) {
      await step(`ui on the ${choice} editor`, () => runOn('ui', choice, 'all editors'));
    }
  }
  if (selection.checks.includes('package')) await step('package', () => runOn('package', selection.editor));
}

const otherEditors = ({ allEditors }) => (allEditors ? ['oldest', 'newest'] : []);

async function runSuites(selection) {
  const selected = (suite) => selection.checks.includes(suite);
  if (!['core', 'windows', 'host', 'ui', 'package'].some(selected)) return;
  await step('programs', ensureTestPrograms);
  const built = await step('build', async () => (await import('../esbuild.mjs')).build());

  if (selected('core')) await runCore(selection);
  if (!built) return;
  if (selected('windows')) await runWindows(selection);
  if (selected('host')) await runHost(selection);
  await runPackaged(selection);
}

function report() {
  console.log();
  for (const { name, passed, failed, skipped, seconds } of results) {
    const counts = passed > 0 ? `, ${passed} of ${passed + failed} tests` : '';
    const note = skipped > 0 ? `, ${skipped} skipped` : '';
    console.log(`${failed > 0 ? 'FAIL' : 'ok  '}  ${name} (${seconds} s${counts}${note})`);
  }
  // Last, because the end of a long log is often all that is kept of it.
  for (const failure of results.flatMap(({ failures }) => failures)) console.log(`\nFailed: ${failure}`);
  const total = (key) => results.reduce((sum, result) => sum + result[key], 0);
  console.log(`\n${total('passed')} passed, ${total('failed')} failed`);
  process.exitCode = total('failed') > 0 ? 1 : 0;
}

await main(async () => {
  const selection = parseSelection(process.argv.slice(2));
  await runStaticChecks(selection);
  await runSuites(selection);
  report();
});
